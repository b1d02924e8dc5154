//! Moving spheres for a mesh.

use fastrand::Rng;
use glam::Vec3;
use lanecast::Sweep;

use crate::{Bounds, random};

/// A moving sphere, in a form that every engine accepts.
#[derive(Clone, Copy)]
pub struct MovingSphere {
    /// The centre at time 0.
    pub start: Vec3,
    /// The centre at time 1.
    pub end: Vec3,
    /// The sphere's radius.
    pub radius: f32,
}

impl MovingSphere {
    /// Endless spheres that move between points within `bounds`, with radii of 0.2% to 1% of its diagonal.
    pub fn across(bounds: Bounds) -> impl Iterator<Item = Self> {
        let mut rng = Rng::with_seed(10);
        std::iter::repeat_with(move || Self {
            start: random::point(&mut rng, bounds.min, bounds.max),
            end: random::point(&mut rng, bounds.min, bounds.max),
            radius: bounds.diagonal() * (0.002 + 0.008 * rng.f32()),
        })
    }

    /// The same for lanecast.
    pub fn sweep(&self) -> Sweep {
        Sweep::new(self.start, self.end, self.radius)
    }
}
