//! Internal to [lanecast](https://docs.rs/lanecast): the definition of the right answer.
//!
//! Every query is plain code over one ray and one shape. Whether they meet is decided exactly, and
//! `t` is within one `f32` step of the true value: see [`exact::refine`]. Rays and shapes must be
//! valid. Nothing here is a stable interface. Depend on `lanecast` instead.
#![forbid(unsafe_code)]

pub mod aabb;
pub mod camera;
pub mod convex;
pub mod exact;
pub mod frustum;
pub mod hull;
pub mod nearest;
pub mod overlap;
pub mod planar;
pub mod plane;
mod primitives;
mod range;
pub mod real;
pub mod sphere;
pub mod sweep;
pub mod triangle;

use lanecast_core::{Crossing, Ray, Validate};
pub use primitives::{Primitives, closest};

/// A shape that a ray can hit.
pub trait Surface: Validate {
    /// The first crossing within the ray's range.
    fn intersect(&self, ray: &Ray) -> Option<Crossing>;

    /// The unit outward normal at the ray's crossing on the given side.
    fn normal(&self, ray: &Ray, front: bool) -> [f32; 3];
}
