//! What one pose and many have in common.

use super::assembly::sealed::Poses;
use super::{Body, BodyHit, Clearance, Contact, Lists, Slide};
use crate::limits::DEFAULT_CONTACT_LIMIT;
use crate::{Error, ErrorKind, Geometry, Pose, Scene};
use lanecast_bvh::options::WalkOptions;
use lanecast_core::{Vec3, error, memory};
use lanecast_proximity::bodies::{Part, Placed, Workspace, has_many_shapes};
use lanecast_simd::Isa;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Question {
    Collisions,
    Clearances,
    Contacts,
    Overlaps,
    Casts,
    Slides,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Query<'a> {
    /// None for an assembly against itself alone.
    pub scene: Option<&'a Scene>,
    pub parts: &'a [Geometry],
    /// None for a geometry.
    pub pairs: Option<&'a [[u32; 2]]>,
    pub margin: Option<f32>,
    pub within: Option<f32>,
    pub limit: Option<usize>,
    pub is_solid: bool,
}

/// One configuration, and how to look at it.
#[derive(Clone, Copy)]
pub(crate) struct At<'a> {
    pub options: WalkOptions<'a>,
    /// One for each part.
    pub poses: &'a [Pose],
}

impl<'a> Query<'a> {
    #[inline]
    pub fn new(scene: Option<&'a Scene>, body: &'a impl Body) -> Self {
        let (margin, within, limit, is_solid) = Default::default();
        let (parts, pairs) = (body.geometries(), body.checked_pairs());
        Self { scene, parts, pairs, margin, within, limit, is_solid }
    }

    /// How many poses make a configuration.
    #[inline]
    pub fn part_count(&self) -> usize {
        self.parts.len()
    }

    /// Checks that there is a pose for each part, and gives them.
    #[inline]
    pub fn configuration<'b>(&self, poses: &'b Poses<'_>) -> Result<&'b [Pose], Error> {
        let poses = match poses {
            Poses::One(pose) => std::slice::from_ref(pose),
            Poses::Each(poses) => poses,
        };
        if poses.len() != self.part_count() {
            return refuse(format!(
                "there are {} poses but {} parts",
                poses.len(),
                self.part_count()
            ));
        }
        Ok(poses)
    }

    #[inline]
    pub fn check(&self, question: Question) -> Result<(), Error> {
        let is_list = matches!(question, Question::Contacts | Question::Overlaps);
        for (name, is_set, suits) in [
            ("margin", self.margin.is_some(), question != Question::Clearances),
            ("within", self.within.is_some(), question == Question::Clearances),
            ("limit", self.limit.is_some(), is_list),
            ("solid", self.is_solid, is_list || question == Question::Collisions),
        ] {
            if is_set && !suits {
                return refuse(format!("`{name}` is not an option of this query"));
            }
        }
        check_margin(self.margin())?;
        self.within.map_or(Ok(()), crate::queries::check_distance)?;
        let unsupported = |message| Err(error(ErrorKind::Unsupported, message));
        if self.parts[0].as_planes().is_some() {
            return unsupported(
                "planes cannot be a body, as they have no bounds; put them in the scene",
            );
        } else if question == Question::Overlaps && self.scene.is_none() {
            return unsupported(
                "overlaps are with a scene's objects; ask an assembly for its contacts",
            );
        } else if question == Question::Casts && self.scene.is_none() {
            return unsupported("a cast is at a scene's objects, and there is no scene");
        } else if question == Question::Slides && self.pairs.is_some() {
            return unsupported("an assembly cannot be slid; slide a convex shape around it");
        } else if question == Question::Slides && self.parts[0].shared().is_mesh() {
            return unsupported("a mesh cannot be slid; use its hull, or other convex shapes");
        }
        Ok(())
    }

    /// A mesh needs its tree, as does a part that another is placed against.
    #[inline]
    pub fn build_trees(&self, isa: Option<Isa>, threads: usize) -> Result<(), Error> {
        let all = self.parts.iter().map(Geometry::shared);
        all.filter(|own| own.is_mesh() || self.pairs.is_some() && has_many_shapes(own))
            .try_for_each(|own| own.ensure_tree(isa, threads))
    }

    #[inline]
    fn part(&self, at: &At<'_>, index: u32) -> Part<'a> {
        let Pose { position, axes } = at.poses[index as usize];
        Part::new(index, self.parts[index as usize].shared(), axes, position)
    }

    /// Each part against the scene, if there is one.
    #[inline]
    fn in_scene<'b>(&'b self, at: &'b At<'_>) -> impl Iterator<Item = Placed<'b>> {
        let placed = move |index| {
            Some(Placed::in_scene(self.part(at, index), &self.scene?.tree, at.options))
        };
        (0..self.parts.len() as u32).map_while(placed)
    }

    /// Asks a question of a pair of parts, unless they are surely more than `reach` apart.
    #[inline]
    fn between<R>(
        &self,
        at: &At<'_>,
        [lower, higher]: [u32; 2],
        reach: f32,
        ask: impl FnOnce(&Placed<'_>) -> R,
    ) -> Option<R> {
        Placed::between([self.part(at, higher), self.part(at, lower)], at.options, reach, ask)
    }

    /// The pairs that a clearance or a contact may be between. Beside a scene's, their ids would clash.
    fn pairs_alone(&self) -> &'a [[u32; 2]] {
        self.pairs.filter(|_| self.scene.is_none()).unwrap_or_default()
    }

    pub fn margin(&self) -> f32 {
        self.margin.unwrap_or(0.0)
    }

    pub fn limit(&self) -> usize {
        self.limit.unwrap_or(DEFAULT_CONTACT_LIMIT)
    }

    pub fn collides(&self, at: &At<'_>) -> Result<bool, Error> {
        let collides = |placed: &Placed<'_>| {
            Ok(placed.collides(self.margin()) || self.is_solid && placed.nested_point()?.is_some())
        };
        let pairs = self.pairs.unwrap_or_default().iter();
        let with_itself = pairs.filter_map(|&pair| self.between(at, pair, self.margin(), collides));
        let mut each = self.in_scene(at).map(|placed| collides(&placed)).chain(with_itself);
        each.find(|own| !matches!(own, Ok(false))).unwrap_or(Ok(false))
    }

    pub fn clearance(&self, at: &At<'_>) -> Option<Clearance> {
        let (most, mut best) = (self.within.unwrap_or(f32::INFINITY), None);
        let nearer = |placed: &Placed<'_>, best: &Option<(_, _)>| {
            Some((placed.clearance(most, best.as_ref().map(|own| &own.0))?, placed.body.position))
        };
        for placed in self.in_scene(at) {
            best = nearer(&placed, &best).or(best);
        }
        for &pair in self.pairs_alone() {
            let reach = best.map_or(most, |own| own.0.separation.gap as f32);
            best = self.between(at, pair, reach, |placed| nearer(placed, &best)).flatten().or(best);
        }
        best.map(|(nearest, position)| Clearance::new(nearest, position))
    }

    /// Adds those of one configuration, and says how many there are.
    pub fn contacts(
        &self,
        at: &At<'_>,
        space: &mut Workspace,
        contacts: &mut Lists<Contact>,
    ) -> Result<usize, Error> {
        let mut add = |placed: &Placed<'_>| {
            match self.is_solid {
                true => placed.solid_contacts(self.margin(), self.limit(), space),
                false => placed.contacts(self.margin(), self.limit(), space),
            }?;
            let found =
                space.contacts.iter().map(|found| Contact::new(found, placed.body.position));
            memory::extend(&mut contacts.all, found)?;
            self.check_count(Question::Contacts, contacts.pending().len())
        };
        self.in_scene(at).try_for_each(|placed| add(&placed))?;
        for &pair in self.pairs_alone() {
            self.between(at, pair, self.margin(), &mut add).transpose()?;
        }
        contacts.pending().sort_unstable_by_key(|contact| contact.ids);
        contacts.end_pose()
    }

    /// Adds the objects that one configuration touches, and says how many there are.
    pub fn overlaps(
        &self,
        at: &At<'_>,
        space: &mut Workspace,
        objects: &mut Vec<u32>,
    ) -> Result<usize, Error> {
        space.objects.get_mut().clear();
        for placed in self.in_scene(at) {
            placed.overlaps(self.margin(), self.is_solid, &space.objects)?;
        }
        let found = space.objects.get_mut().sorted();
        self.check_count(Question::Overlaps, found.len())?;
        memory::append(objects, found).map(|()| found.len())
    }

    /// Checks a number of contacts or overlaps against the limit.
    pub fn check_count(&self, question: Question, count: usize) -> Result<(), Error> {
        if count <= self.limit() { Ok(()) } else { Err(too_many(question, self.limit())) }
    }

    pub fn cast(&self, at: &At<'_>, motion: Vec3<f64>) -> Result<Option<BodyHit>, Error> {
        let mut first = None;
        for placed in self.in_scene(at) {
            let arrival = placed.cast(motion, self.margin().into())?;
            first = BodyHit::earlier(
                first,
                arrival.map(|arrival| BodyHit::new(arrival, placed.body.position)),
            );
        }
        Ok(first)
    }

    pub fn slide(&self, at: &At<'_>, motion: Vec3<f64>) -> Result<Slide, Error> {
        let Some(placed) = self.in_scene(at).next() else { return Ok(Slide::default()) };
        Workspace::with(|space| placed.slide(motion, self.margin().into(), space)).map(Slide::new)
    }
}

#[inline]
pub(crate) fn check_margin(margin: f32) -> Result<(), Error> {
    match (0.0..f32::INFINITY).contains(&margin) {
        true => Ok(()),
        false => refuse(format!("the margin is {margin}; it must be finite, and zero or more")),
    }
}

pub(crate) fn checked_motion(index: usize, motion: [f32; 3]) -> Result<Vec3<f64>, Error> {
    match motion.iter().find(|x| !x.is_finite()) {
        Some(x) => refuse(format!("motion {index}: it holds {x}; every number must be finite")),
        None => Ok(motion.into()),
    }
}

/// The error for more contacts or overlaps than the caller allows.
#[cold]
pub(crate) fn too_many(question: Question, limit: usize) -> Error {
    Workspace::too_many(if question == Question::Overlaps { "overlaps" } else { "contacts" }, limit)
}

#[cold]
pub(super) fn refuse<T>(message: String) -> Result<T, Error> {
    Err(error(ErrorKind::InvalidArgument, message))
}

/// The options of a type that has a `query`.
macro_rules! options {
    () => {
        /// Counts the body as touching whatever is at most this far from it. A slide keeps this distance.
        /// Like the three options below, it is an error in a query that it does not suit.
        pub fn margin(mut self, margin: f32) -> Self {
            self.query.margin = Some(margin);
            self
        }

        /// Gives closed meshes an inside, in the body and in the scene. A piece that lies wholly inside
        /// one then collides, and overlaps. Among contacts, two pieces that overlap have one, which frees them whole.
        pub fn solid(mut self) -> Self {
            self.query.is_solid = true;
            self
        }

        /// Gives no clearance that is over this. A short search is quicker.
        pub fn within(mut self, distance: f32) -> Self {
            self.query.within = Some(distance);
            self
        }

        /// Sets the most contacts or overlaps that are kept. The default is a quarter of
        /// [`DEFAULT_PAIR_LIMIT`](crate::DEFAULT_PAIR_LIMIT).
        pub fn limit(mut self, results: usize) -> Self {
            self.query.limit = Some(results);
            self
        }
    };
}
pub(crate) use options;
