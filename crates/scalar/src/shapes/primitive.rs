//! What every kind of primitive provides.

use super::body::Place;
use crate::narrow::{Frame, Shape};
use lanecast_core::{Aabb, Crossing, Ray, Validate, Vec3};

/// A tangent plane, seen from a point.
#[derive(Clone, Copy, Debug)]
pub struct Face {
    /// The outward normal, not of unit length; zero if there is none.
    pub normal: Vec3<f64>,
    /// Its dot product with the step from the plane to the point. The sign is exact.
    pub height: f64,
}

/// A shape that a scene can hold. Its lane twin is `lanecast_simd::Kernel`.
pub trait Primitive: Validate + Send + Sync {
    /// Whether it has an inside, so that a ray can cross it twice.
    const IS_SOLID: bool = false;

    /// Its form for distances and moving spheres.
    type Body: Place;

    /// The same shape in that form.
    fn widen(&self) -> Self::Body;

    /// The same shape for the narrow phase, in a frame.
    fn to_shape(&self, frame: &Frame) -> Shape<'static>;

    /// A box around it, rounded outwards but stopping at the largest `f32`.
    fn bounds(&self) -> Aabb;

    /// The greatest distance from a point to any part of it.
    fn farthest_from(&self, point: Vec3<f64>) -> f64;

    /// The first crossing within the ray's range.
    fn intersect(&self, ray: &Ray) -> Option<Crossing>;

    /// The unit outward normal at the ray's crossing on the given side.
    fn normal(&self, ray: &Ray, front: bool) -> [f32; 3];

    /// The direction of the outward normal at a point on it; zero if there is none.
    fn normal_at(&self, point: Vec3<f64>) -> Vec3<f64>;

    /// The tangent plane of each of its faces that is nearest to a point.
    fn faces(&self, point: [f32; 3]) -> impl Iterator<Item = Face>;

    /// A point that is close to the face with this outward normal, put on that face.
    fn project(&self, point: Vec3<f64>, normal: Vec3<f64>) -> Vec3<f64>;

    /// The nearest point that is at least `distance` from a border where another primitive may join
    /// it, or else the farthest from that border.
    fn inset(&self, point: Vec3<f64>, _distance: f64) -> Vec3<f64> {
        point
    }

    /// Whether it meets the box that has this centre and these half extents.
    fn meets_box(&self, center: Vec3<f64>, half: Vec3<f64>) -> bool;

    /// The greatest dot product of a direction with the step from a point to any part of it.
    fn extent_from(&self, point: Vec3<f64>, direction: Vec3<f64>) -> f64;

    /// Whether the inside test counts a point as in it or on it.
    fn holds(&self, point: Vec3<f64>) -> bool;

    /// Its part of the winding number at a point. That is infinite where it holds the point, so
    /// that nothing cancels it.
    fn winding(&self, point: Vec3<f64>) -> f64 {
        if self.holds(point) { f64::INFINITY } else { 0.0 }
    }

    /// For each axis, the size of the numbers that a point on it is computed from.
    fn coordinate_sizes(&self, _point: Vec3<f64>) -> Vec3<f64> {
        let Aabb { min, max } = self.bounds();
        [0, 1, 2].map(|i| min[i].abs().max(max[i].abs())).into()
    }
}

/// Every crossing of a ray with a shape, in order. An entry and exit at one `t` count as one.
#[inline(always)]
pub fn crossings<T: Primitive>(shape: &T, ray: &Ray) -> impl Iterator<Item = Crossing> {
    let first = shape.intersect(ray);
    let entry = first.filter(|first| T::IS_SOLID && first.front);
    first.into_iter().chain(
        entry.and_then(|entry| shape.intersect(&ray.with_range(entry.t.next_up(), ray.t_max()))),
    )
}

/// Evaluates `$body` with `$name` bound to a shape's body, under an optional map.
#[macro_export]
macro_rules! with_placed {
    ($shape:expr, $map:expr, |$name:ident| $body:expr) => {{
        let $name = $crate::Primitive::widen($shape);
        match $map {
            None => $body,
            Some(map) => {
                let $name = $crate::body::Place::place(&$name, map);
                $body
            }
        }
    }};
}
