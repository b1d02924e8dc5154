//! What one pose and many have in common.

use super::{BodyHit, Clearance, Slide};
use crate::{DEFAULT_PAIR_LIMIT, Error, ErrorKind, Geometry, Pose, Scene};
use lanecast_accel::bodies::{Placed, Workspace};
use lanecast_accel::scene::Filter;
use lanecast_core::{Vec3, error};
use lanecast_simd::Isa;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Question {
    Collisions,
    Clearances,
    Contacts,
    Motions,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Query<'a> {
    pub scene: &'a Scene,
    pub body: &'a Geometry,
    pub margin: Option<f32>,
    pub within: Option<f32>,
    pub limit: Option<usize>,
    pub is_solid: bool,
    pub by_brute_force: bool,
}

impl<'a> Query<'a> {
    pub fn new(scene: &'a Scene, body: &'a Geometry) -> Self {
        let (margin, within, limit, is_solid, by_brute_force) = Default::default();
        Self { scene, body, margin, within, limit, is_solid, by_brute_force }
    }

    #[inline]
    pub fn check(&self, question: Question) -> Result<(), Error> {
        for (name, is_set, suits) in [
            ("margin", self.margin.is_some(), question != Question::Clearances),
            ("within", self.within.is_some(), question == Question::Clearances),
            ("limit", self.limit.is_some(), question == Question::Contacts),
            ("solid", self.is_solid, question == Question::Collisions),
        ] {
            if is_set && !suits {
                return refuse(format!("`{name}` is not an option of this query"));
            }
        }
        if let Some(margin) = self.margin.filter(|own| !(0.0..f32::INFINITY).contains(own)) {
            return refuse(format!("the margin is {margin}; it must be finite, and zero or more"));
        }
        self.within.map_or(Ok(()), crate::queries::check_distance)?;
        let unsupported = |message| Err(error(ErrorKind::Unsupported, message));
        if self.body.as_planes().is_some() {
            return unsupported(
                "planes cannot be a body, as they have no bounds; put them in the scene",
            );
        } else if question == Question::Motions && self.body.is_mesh() {
            return unsupported(
                "a mesh cannot be cast or slid; use its hull, or other convex shapes",
            );
        }
        Ok(())
    }

    #[inline]
    pub fn placed(&self, isa: Option<Isa>, filter: Filter, pose: &Pose) -> Placed<'a> {
        Placed {
            scene: &self.scene.tree,
            isa,
            by_brute_force: self.by_brute_force,
            filter,
            body: self.body.shared(),
            axes: pose.axes,
            position: pose.position.into(),
        }
    }

    pub fn margin(&self) -> f32 {
        self.margin.unwrap_or(0.0)
    }

    pub fn limit(&self) -> usize {
        self.limit.unwrap_or(DEFAULT_PAIR_LIMIT / 4)
    }

    pub fn collides(&self, placed: &Placed<'_>) -> bool {
        placed.collides(self.margin()) || self.is_solid && placed.is_nested()
    }

    pub fn clearance(&self, placed: &Placed<'_>) -> Option<Clearance> {
        let nearest = placed.clearance(self.within.unwrap_or(f32::INFINITY))?;
        Some(Clearance::new(nearest, placed.position))
    }

    pub fn cast(&self, placed: &Placed<'_>, motion: Vec3<f64>) -> Result<Option<BodyHit>, Error> {
        Ok(placed.cast(motion, self.margin().into())?.map(|own| BodyHit::new(own, placed.position)))
    }

    pub fn slide(&self, placed: &Placed<'_>, motion: Vec3<f64>) -> Result<Slide, Error> {
        Workspace::with(|space| placed.slide(motion, self.margin().into(), space)).map(Slide::new)
    }
}

pub(super) fn checked_motion(index: usize, motion: [f32; 3]) -> Result<Vec3<f64>, Error> {
    match motion.iter().find(|x| !x.is_finite()) {
        Some(x) => refuse(format!("motion {index}: it holds {x}; every number must be finite")),
        None => Ok(motion.into()),
    }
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

        /// Also counts it as a collision if a part of the body lies wholly inside a closed mesh, or a
        /// part of the scene inside a mesh body.
        pub fn solid(mut self) -> Self {
            self.query.is_solid = true;
            self
        }

        /// Gives no clearance that is over this. A short search is quicker.
        pub fn within(mut self, distance: f32) -> Self {
            self.query.within = Some(distance);
            self
        }

        /// Sets the most contacts that are kept. The default is a quarter of
        /// [`DEFAULT_PAIR_LIMIT`](crate::DEFAULT_PAIR_LIMIT).
        pub fn limit(mut self, contacts: usize) -> Self {
            self.query.limit = Some(contacts);
            self
        }
    };
}
pub(super) use options;
