use super::query::{Query, Question, checked_motion, options};
use super::{BodyHit, Clearance, Contacts, Slide};
use crate::{Error, Geometry, Pose, Scene};
use lanecast_accel::bodies::{Placed, Workspace};
use lanecast_dispatch::float_mode::in_default_briefly;

/// A body at one pose. Chain the options, then ask a question.
///
/// It runs on the caller's thread, and allocates nothing once that thread's buffers have grown. Each
/// question fails as it does for [`PlacedBodies`](crate::PlacedBodies).
#[derive(Clone, Copy, Debug)]
#[must_use = "a placed body does nothing until it is asked a question"]
pub struct PlacedBody<'a> {
    query: Query<'a>,
    pose: Pose,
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
    pub fn place_one<'a>(&'a self, body: &'a Geometry, pose: Pose) -> PlacedBody<'a> {
        PlacedBody { query: Query::new(self, body), pose }
    }
}

impl PlacedBody<'_> {
    options!();

    /// Whether it touches anything.
    pub fn collides(self) -> Result<bool, Error> {
        self.ask(Question::Collisions, |placed| Ok(self.query.collides(placed)))
    }

    /// Its nearest point to the scene; none if it sees nothing.
    pub fn clearance(self) -> Result<Option<Clearance>, Error> {
        self.ask(Question::Clearances, |placed| Ok(self.query.clearance(placed)))
    }

    /// Replaces the contents of `contacts` with its own.
    pub fn contacts(self, contacts: &mut Contacts) -> Result<(), Error> {
        contacts.clear();
        self.ask(Question::Contacts, |placed| {
            Workspace::with(|space| {
                placed.contacts(self.query.margin(), self.query.limit(), space)?;
                contacts.push(&space.contacts, placed.position)
            })
        })
    }

    /// What it meets first as its position moves by `motion`.
    pub fn cast(self, motion: impl Into<[f32; 3]>) -> Result<Option<BodyHit>, Error> {
        let motion = checked_motion(0, motion.into())?;
        self.ask(Question::Motions, |placed| self.query.cast(placed, motion))
    }

    /// Where it ends up if it tries to move by `motion`.
    pub fn slide(self, motion: impl Into<[f32; 3]>) -> Result<Slide, Error> {
        let motion = checked_motion(0, motion.into())?;
        self.ask(Question::Motions, |placed| self.query.slide(placed, motion))
    }

    pub(crate) fn by_brute_force(mut self) -> Self {
        self.query.by_brute_force = true;
        self
    }

    #[inline]
    fn ask<T>(
        &self,
        question: Question,
        answer: impl FnOnce(&Placed<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.query.check(question)?;
        let Scene { isa, filter, .. } = *self.query.scene;
        in_default_briefly(|| answer(&self.query.placed(isa, filter, &self.pose)))
    }
}
