use super::query::{At, Query, Question, checked_motion, options, refuse};
use super::{Assembly, Body, BodyHit, Clearance, Contacts, Lists, Overlaps, Slide};
use crate::setters::{filter_setters, options_setter, run_setters};
use crate::{Bulk, Error, Pose, Scene};
use lanecast_bvh::options::QueryOptions;
use lanecast_core::{Vec3, memory};
use lanecast_dispatch::float_mode::in_default;
use lanecast_dispatch::interrupt;
use lanecast_proximity::bodies::Workspace;
use lanecast_proximity::poses::{Checker, Configurations, Tests};
use std::sync::atomic::{AtomicUsize, Ordering};

/// Fewer poses take less time than it does to wake a thread for them.
const SMALLEST_PART: usize = 32;
/// Fewer poses do not repay putting them in lanes.
const FEWEST_IN_LANES: usize = 16;
/// The poses between two looks for an interrupt.
const PIECE: usize = 4;

/// Adds the list of one configuration, and says how long it is.
type AddList<'a, T> =
    fn(&Query<'a>, &At<'_>, &mut Workspace, &mut Lists<T>) -> Result<usize, Error>;

/// A body at each of many poses. Chain the options, then ask a question.
///
/// Each question replaces the contents of its buffer, in the order of the poses, with the same bits
/// as for each pose alone.
///
/// # Errors
/// An option that is out of range or does not suit the question, a body of planes, a motion that is
/// not finite, lists of different lengths, more than 1,024 threads, a back end that this CPU lacks,
/// or too little memory. The buffer is then empty.
#[derive(Clone, Copy, Debug)]
#[must_use = "placed bodies do nothing until they are asked a question"]
pub struct PlacedBodies<'a> {
    query: Query<'a>,
    poses: &'a [Pose],
    options: QueryOptions<'a>,
}

impl Scene {
    /// Puts a body at each of some poses, to ask what it touches. The scene does not change.
    ///
    /// Spheres, boxes, capsules, cylinders and hulls are solid, and planes and meshes are surfaces.
    /// Touching counts. The body sees what the scene's [filter](Self::filtered) does.
    ///
    /// An [`Assembly`] takes a pose for each part. It also collides if one of its own pairs does, while its
    /// clearances, contacts and overlaps are those with the scene. A [`Robot`](crate::Robot) takes joint values.
    ///
    /// ```
    /// use lanecast::{Geometry, Pose, Scene};
    ///
    /// let mut builder = Scene::builder();
    /// builder.add(&Geometry::boxes(&[[2.0, 0.0, -5.0, 3.0, 3.0, 5.0]])?);
    /// let scene = builder.build()?;
    ///
    /// let walker = Geometry::capsules(&[[0.0, 0.5, 0.0, 0.0, 1.5, 0.0, 0.5]])?;
    /// let poses = [Pose::IDENTITY, Pose::from_position([1.5, 0.0, 0.0])?];
    /// let (mut collides, mut hits) = (Vec::new(), Vec::new());
    /// scene.place(&walker, &poses).collisions(&mut collides)?;
    /// scene.place(&walker, &poses).casts(&[[3.0, 0.0, 0.0], [-1.0, 0.0, 0.0]], &mut hits)?;
    /// assert_eq!(collides, [false, true]);
    /// assert_eq!((hits[0].unwrap().t(), hits[1]), (0.5, None));
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn place<'a, B: Placeable>(&'a self, body: &'a B, poses: &'a [B::Place]) -> B::Placed<'a> {
        body.placed_in(self, poses)
    }
}

/// What [`Scene::place`] takes: any [`Body`] with its poses, or a [`Robot`](crate::Robot) with its joint values.
pub trait Placeable {
    /// A pose, or a joint's value.
    type Place;
    /// The query that this starts.
    type Placed<'a>
    where
        Self: 'a;

    #[doc(hidden)]
    fn placed_in<'a>(&'a self, scene: &'a Scene, places: &'a [Self::Place]) -> Self::Placed<'a>;
}

impl<B: Body> Placeable for B {
    type Place = Pose;
    type Placed<'a>
        = PlacedBodies<'a>
    where
        B: 'a;

    fn placed_in<'a>(&'a self, scene: &'a Scene, poses: &'a [Pose]) -> PlacedBodies<'a> {
        PlacedBodies { query: Query::new(Some(scene), self), poses, options: scene.options() }
    }
}

impl Assembly {
    /// Puts it in each of some configurations, to ask which of its pairs touch. In a result, the lower
    /// part of a pair stands for the scene, and its index for the object's id. It takes no filters.
    pub fn place<'a>(&'a self, poses: &'a [Pose]) -> PlacedBodies<'a> {
        PlacedBodies { query: Query::new(None, self), poses, options: QueryOptions::default() }
    }
}

impl<'a> PlacedBodies<'a> {
    options!();
    run_setters!(options);
    filter_setters!('a, "pose", options);
    options_setter!('a, options);

    /// Whether each touches anything.
    pub fn collisions(self, results: &mut Vec<bool>) -> Result<(), Error> {
        if self.count() < FEWEST_IN_LANES {
            return self.collisions_in_turn(results);
        }
        in_default(|| self.collisions_in_lanes(results)).inspect_err(|_| results.clear())
    }

    fn collisions_in_turn(&self, results: &mut Vec<bool>) -> Result<(), Error> {
        self.each(Question::Collisions, results, |_, at| self.query.collides(at))
    }

    fn collisions_in_lanes(&self, results: &mut Vec<bool>) -> Result<(), Error> {
        self.prepare(Question::Collisions)?;
        let (query, margin) = (&self.query, self.query.margin());
        let tests = Tests {
            scene: query.scene.map(|scene| &*scene.tree),
            parts: &memory::collect(query.parts.iter().map(|part| &**part.shared()))?,
            pairs: query.pairs.unwrap_or_default(),
            margin,
            self_margin: margin,
            is_solid: query.is_solid,
            options: self.options,
        };
        let checker = Checker::new(tests, self.count())?;
        if !checker.pays() {
            return self.collisions_in_turn(results);
        }
        let pose = |index: usize| {
            let Pose { position, axes: [x, y, z] } = self.poses[index];
            [x, y, z, position]
        };
        let work = |_, first, flags: &mut [bool]| {
            checker.collisions(Configurations::Poses(&pose), first, flags)
        };
        Bulk::new(self.count(), 2 * SMALLEST_PART, work)
            .with_options(self.options.unfiltered())
            .collect(results)
    }

    /// The nearest points of each and the scene; none where it sees nothing. Equal distances go to
    /// the lowest object, then primitive, part and body primitive.
    pub fn clearances(self, results: &mut Vec<Option<Clearance>>) -> Result<(), Error> {
        self.each(Question::Clearances, results, |_, at| Ok(self.query.clearance(at)))
    }

    /// One contact for each pair of primitives that touch. More than the [`limit`](Self::limit) is an error.
    pub fn contacts(self, contacts: &mut Contacts) -> Result<(), Error> {
        self.each_list(Question::Contacts, &mut contacts.0, Query::contacts)
    }

    /// The objects that each touches, each once. This is much quicker than its contacts. More than the
    /// [`limit`](Self::limit) is an error.
    pub fn overlaps(self, overlaps: &mut Overlaps) -> Result<(), Error> {
        self.each_list(Question::Overlaps, &mut overlaps.0, |query, at, space, lists| {
            query.overlaps(at, space, &mut lists.all)?;
            lists.end_pose()
        })
    }

    /// What each meets first as its position moves by its motion. It passes through nothing, at any speed.
    ///
    /// A body that starts within its margin of something hits that at 0 if it moves closer. Otherwise
    /// it hits neither that nor a seam of the same flat surface. An assembly moves as one, and has a motion for
    /// each configuration.
    pub fn casts(
        self,
        motions: &[[f32; 3]],
        results: &mut Vec<Option<BodyHit>>,
    ) -> Result<(), Error> {
        self.each_motion(Question::Casts, motions, results, Query::cast)
    }

    /// Where each ends up if it tries to move by its motion, and glides along what it meets. One that
    /// starts free never ends in anything. One that starts in something first leaves by the shortest free
    /// way, or is [stuck](Slide::is_stuck). The body must not be a mesh or an assembly.
    pub fn slides(self, motions: &[[f32; 3]], results: &mut Vec<Slide>) -> Result<(), Error> {
        self.each_motion(Question::Slides, motions, results, Query::slide)
    }

    /// The number of configurations.
    fn count(&self) -> usize {
        self.poses.len() / self.query.part_count()
    }

    /// Checks the question, and builds what it needs.
    fn prepare(&self, question: Question) -> Result<(), Error> {
        let (poses, parts) = (self.poses.len(), self.query.part_count());
        self.query.check(question)?;
        if poses % parts != 0 {
            return refuse(format!(
                "there are {poses} poses, which is no multiple of the {parts} parts"
            ));
        }
        let is_filtered = self.options.filters.vary();
        if is_filtered && self.query.scene.is_none() {
            return refuse(
                "masks and groups are of a scene's objects, and there is no scene".into(),
            );
        }
        self.options
            .filters
            .check(self.count(), if parts == 1 { "poses" } else { "configurations" })?;
        self.options.check()?;
        self.query.build_trees(self.options.isa(), self.options.threads)
    }

    fn at(&self, index: usize) -> At<'a> {
        let parts = self.query.part_count();
        At { options: self.options.get(index), poses: &self.poses[index * parts..][..parts] }
    }

    fn each<T: Clone + Default + Send>(
        &self,
        question: Question,
        results: &mut Vec<T>,
        answer: impl Fn(usize, &At<'_>) -> Result<T, Error> + Send + Sync,
    ) -> Result<(), Error> {
        self.prepare(question).inspect_err(|_| results.clear())?;
        let work = |_, start, results: &mut [T]| {
            (start..).zip(results).try_for_each(|(index, result)| {
                answer(index, &self.at(index)).map(|own| *result = own)
            })
        };
        let bulk = Bulk::new(self.count(), SMALLEST_PART, work).in_pieces_of(PIECE);
        bulk.with_options(self.options.unfiltered()).collect(results)
    }

    fn each_motion<T: Clone + Default + Send>(
        &self,
        question: Question,
        motions: &[[f32; 3]],
        results: &mut Vec<T>,
        answer: fn(&Query<'a>, &At<'_>, Vec3<f64>) -> Result<T, Error>,
    ) -> Result<(), Error> {
        if self.query.check(question).is_ok() && motions.len() != self.count() {
            results.clear();
            return refuse(format!(
                "there are {} motions but {} poses",
                motions.len(),
                self.count()
            ));
        }
        self.each(question, results, |index, at| {
            answer(&self.query, at, checked_motion(index, motions[index])?)
        })
    }

    fn each_list<T: Copy + Send>(
        &self,
        question: Question,
        lists: &mut Lists<T>,
        add: AddList<'a, T>,
    ) -> Result<(), Error> {
        lists.clear();
        self.fill_lists(question, lists, add).inspect_err(|_| lists.clear())
    }

    fn fill_lists<T: Copy + Send>(
        &self,
        question: Question,
        lists: &mut Lists<T>,
        add: AddList<'a, T>,
    ) -> Result<(), Error> {
        self.prepare(question)?;
        let count = self.count();
        let length = match self.options.threads {
            1 => count.max(1),
            threads => lanecast_dispatch::part_length(threads, count, 1, SMALLEST_PART),
        };
        let total = AtomicUsize::new(0);
        let work = |(): &mut (), (part, found): (usize, &mut Lists<T>)| {
            Workspace::with(|space| {
                for index in part * length..count.min((part + 1) * length) {
                    let more = add(&self.query, &self.at(index), space, found)?;
                    if more > 0 {
                        let before = total.fetch_add(more, Ordering::Relaxed);
                        self.query.check_count(question, before + more)?;
                    }
                    if index % PIECE == 0 {
                        interrupt::check()?;
                    }
                }
                Ok(0)
            })
        };
        // The first part fills the caller's buffer, and the others are added to that.
        let mut later = memory::collect((1..count.div_ceil(length)).map(|_| Lists::default()))?;
        let mut parts: Vec<&mut Lists<T>> = memory::with_capacity(later.len() + 1)?;
        parts.extend(std::iter::once(&mut *lists).chain(&mut later));
        lanecast_dispatch::try_run(
            self.options.threads,
            parts.into_iter().enumerate(),
            || (),
            work,
        )?;
        later.into_iter().try_for_each(|part| lists.append(&part))
    }
}
