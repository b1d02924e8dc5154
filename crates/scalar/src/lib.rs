//! Internal to [lanecast](https://docs.rs/lanecast): the definition of the right answer.
//!
//! Every query is plain code over one ray and one shape. Whether they meet is decided exactly, and
//! `t` is within one `f32` step of the true value: see [`exact::refine`]. Rays and shapes must be
//! valid. Nothing here is a stable interface. Depend on `lanecast` instead.
#![forbid(unsafe_code)]

pub mod aabb;
pub mod affine;
pub mod camera;
pub mod convex;
pub mod exact;
pub mod frustum;
pub mod hull;
pub mod measure;
pub mod nearest;
pub mod overlap;
pub mod planar;
pub mod plane;
mod primitives;
mod range;
pub mod real;
pub mod sensor;
pub mod sphere;
pub mod sweep;
pub mod triangle;
pub mod winding;

use lanecast_core::{Crossing, Ray, Validate};
pub use primitives::{Primitives, first_at_each_position};

/// A shape that a ray can hit.
pub trait Surface: Validate {
    /// Whether a ray can cross it twice.
    const IS_SOLID: bool = false;

    /// The first crossing within the ray's range.
    fn intersect(&self, ray: &Ray) -> Option<Crossing>;

    /// The unit outward normal at the ray's crossing on the given side.
    fn normal(&self, ray: &Ray, front: bool) -> [f32; 3];
}

/// Every crossing of a ray with a shape, in order. An entry and exit at one `t` count as one.
#[inline(always)]
pub fn crossings<T: Surface>(shape: &T, ray: &Ray) -> impl Iterator<Item = Crossing> {
    let first = shape.intersect(ray);
    let entry = first.filter(|first| T::IS_SOLID && first.front);
    first.into_iter().chain(
        entry.and_then(|entry| shape.intersect(&ray.with_range(entry.t.next_up(), ray.t_max()))),
    )
}
