use super::assembly::sealed::Poses;
use super::query::{At, Query, Question, checked_motion, options};
use super::{Assembly, Body, BodyHit, Clearance, Contacts, Slide};
use crate::{Error, Pose, Scene};
use lanecast_bvh::options::WalkOptions;
use lanecast_dispatch::float_mode::in_default;
use lanecast_proximity::bodies::Workspace;
use lanecast_simd::Isa;

/// A body at one pose. Chain the options, then ask a question.
///
/// It runs on the caller's thread, and allocates nothing once that thread's buffers have grown and a
/// mesh has its tree. Each
/// question fails as it does for [`PlacedBodies`](crate::PlacedBodies).
#[derive(Clone, Copy, Debug)]
#[must_use = "a placed body does nothing until it is asked a question"]
pub struct PlacedBody<'a> {
    query: Query<'a>,
    poses: Poses<'a>,
}

impl Scene {
    /// [`place`](Self::place) for one pose.
    ///
    /// ```
    /// use lanecast::{Geometry, Pose, Scene};
    ///
    /// let mut builder = Scene::builder();
    /// builder.add(&Geometry::planes(&[[0.0, 1.0, 0.0, 0.0]])?);
    /// let (scene, ball) = (builder.build()?, Geometry::spheres(&[[0.0, 0.0, 0.0, 0.5]])?);
    ///
    /// let placed = scene.place_one(&ball, Pose::from_position([0.0, 2.0, 0.0])?);
    /// assert_eq!(placed.clearance()?.unwrap().distance(), 1.5);
    /// assert_eq!(placed.margin(0.25).slide([3.0, -2.0, 0.0])?.position(), [3.0, 0.75, 0.0]);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn place_one<'a, B: Body>(&'a self, body: &'a B, pose: B::Pose<'a>) -> PlacedBody<'a> {
        PlacedBody { query: Query::new(Some(self), body), poses: pose.into() }
    }
}

impl Assembly {
    /// [`place`](Self::place) for one configuration.
    pub fn place_one<'a>(&'a self, poses: &'a [Pose]) -> PlacedBody<'a> {
        PlacedBody { query: Query::new(None, self), poses: poses.into() }
    }
}

impl PlacedBody<'_> {
    options!();

    /// Whether it touches anything.
    pub fn collides(self) -> Result<bool, Error> {
        self.ask(Question::Collisions, |at| self.query.collides(at))
    }

    /// Its nearest point to the scene; none if it sees nothing.
    pub fn clearance(self) -> Result<Option<Clearance>, Error> {
        self.ask(Question::Clearances, |at| Ok(self.query.clearance(at)))
    }

    /// Replaces the contents of `contacts` with its own.
    pub fn contacts(self, contacts: &mut Contacts) -> Result<(), Error> {
        let lists = &mut contacts.0;
        lists.clear();
        let fill = |at: &At<'_>| Workspace::with(|space| self.query.contacts(at, space, lists));
        self.ask(Question::Contacts, fill).map(drop).inspect_err(|_| lists.clear())
    }

    /// Replaces the contents of `objects` with the ids of those that it touches, in order.
    pub fn overlaps(self, objects: &mut Vec<u32>) -> Result<(), Error> {
        objects.clear();
        let fill = |at: &At<'_>| Workspace::with(|space| self.query.overlaps(at, space, objects));
        self.ask(Question::Overlaps, fill).map(drop)
    }

    /// What it meets first as its position moves by `motion`.
    pub fn cast(self, motion: impl Into<[f32; 3]>) -> Result<Option<BodyHit>, Error> {
        let motion = checked_motion(0, motion.into())?;
        self.ask(Question::Casts, |at| self.query.cast(at, motion))
    }

    /// Where it ends up if it tries to move by `motion`.
    pub fn slide(self, motion: impl Into<[f32; 3]>) -> Result<Slide, Error> {
        let motion = checked_motion(0, motion.into())?;
        self.ask(Question::Slides, |at| self.query.slide(at, motion))
    }

    #[inline]
    fn ask<T>(
        &self,
        question: Question,
        answer: impl FnOnce(&At<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.query.check(question)?;
        let options = match self.query.scene {
            Some(scene) => scene.walk_options(),
            None => WalkOptions::unfiltered(Some(Isa::best())),
        };
        let poses = self.query.configuration(&self.poses)?;
        self.query.build_trees(options.isa, 0)?;
        in_default(|| answer(&At { options, poses }))
    }
}
