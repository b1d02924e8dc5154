//! Unions of boxes.

use lanecast_core::{Aabb, Vec3};
use lanecast_scalar::{Primitive, Primitives, with_primitives};

/// Overlaps nothing, and changes no union.
pub const EMPTY: Aabb = Aabb { min: [f32::INFINITY; 3], max: [f32::NEG_INFINITY; 3] };

/// The box around both.
#[inline(always)]
pub fn union(a: &Aabb, b: &Aabb) -> Aabb {
    let min = [0, 1, 2].map(|i| if b.min[i] < a.min[i] { b.min[i] } else { a.min[i] });
    Aabb::new(min, [0, 1, 2].map(|i| if b.max[i] > a.max[i] { b.max[i] } else { a.max[i] }))
}

/// The part that two boxes share, if they overlap.
#[inline]
pub fn intersection(a: &Aabb, b: &Aabb) -> Aabb {
    Aabb::new([0, 1, 2].map(|i| a.min[i].max(b.min[i])), [0, 1, 2].map(|i| a.max[i].min(b.max[i])))
}

/// A box that stops at the largest `f32` may stand for a shape that goes on. This one does too.
#[inline(always)]
pub fn unclamped(Aabb { min, max }: &Aabb) -> Aabb {
    let min = min.map(|x| if x == f32::MIN { f32::NEG_INFINITY } else { x });
    Aabb::new(min, max.map(|x| if x == f32::MAX { f32::INFINITY } else { x }))
}

/// The finite box that [`unclamped`] would give back.
#[inline(always)]
pub fn clamped(Aabb { min, max }: &Aabb) -> Aabb {
    let low = min.map(|x| if x < f32::MIN { f32::MIN } else { x });
    Aabb::new(low, max.map(|x| if x > f32::MAX { f32::MAX } else { x }))
}

/// The box between two corners, each brought into the range of `f32` from either side.
#[inline(always)]
pub fn finite(min: [f32; 3], max: [f32; 3]) -> Aabb {
    let clamp = |x: f32| x.clamp(f32::MIN, f32::MAX);
    Aabb::new(min.map(clamp), max.map(clamp))
}

/// The box around some primitives; none for planes, or if there are none.
pub fn around(all: &Primitives) -> Option<Aabb> {
    all.kind()?;
    if let Some(field) = all.height_field() {
        return field.bounds();
    }
    with_primitives!(all, |get| (0..all.count())
        .map(|i| get(i).bounds())
        .reduce(|a, b| union(&a, &b)))
}

/// The box around some points.
#[inline]
pub fn around_points(points: impl IntoIterator<Item = [f32; 3]>) -> Aabb {
    points.into_iter().fold(EMPTY, |all, point| union(&all, &Aabb::new(point, point)))
}

/// Whether a point is in a box, or on it.
#[inline]
pub fn holds(Aabb { min, max }: &Aabb, point: Vec3<f64>) -> bool {
    (0..3).all(|i| (f64::from(min[i])..=f64::from(max[i])).contains(&point.to_array()[i]))
}
