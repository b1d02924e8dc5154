//! Separating axes, which rule out triangles before a distance or a time of contact is worked out.
//! Any axis gives a bound, so only its use has to be accurate.

use crate::real::RealLanes;
use crate::{Fields, Floats, Lanes, Mask, Simd, Vec3Floats, Vec3Lanes};
use lanecast_core::Vec3;
use lanecast_scalar::{body::Body, narrow::Basis};
use lanecast_scalar::{exact::power_of_two, real::Real, triangle::TriangleBody};

/// A triangle whose normal is under this share of its size squared is a needle.
const NEEDLE: f32 = 1.0 / (1 << 18) as f32;

/// The bits of the triangles that are surely more than `reach` from a point. A triangle is no nearer
/// than its nearest vertex is along the line to its middle.
#[inline(always)]
pub fn from_point<S: Simd>(
    s: S,
    triangles: &impl Fields<S>,
    point: [f32; 3],
    weights: Option<[f32; 3]>,
    reach: f32,
) -> u32 {
    let ([a, b, c], tiny) = (corners(s, triangles, point), s.splat(f32::MIN_POSITIVE));
    let (a, b, c) = (weighted(s, a, weights), weighted(s, b, weights), weighted(s, c, weights));
    let axis = a + b + c;
    // Its use is rounded 5 times, and the quotient 6 more.
    let error = (axis.norm1() * (a.norm1() + b.norm1() + c.norm1()))
        .mul_add(s.splat(8.0 * f32::EPSILON), tiny);
    let along = a.fast_dot(axis).min(b.fast_dot(axis)).min(c.fast_dot(axis));
    s.splat(reach).lt((along - error) / (axis.fast_dot(axis) + tiny).sqrt()).bits()
}

/// The bits of the triangles whose planes are so far from a point that `Body::nearest` surely gives
/// more than `square`. In `f64`, this tells apart faces that are all but equally far.
#[inline(always)]
pub fn planes_from_point<S: Simd>(
    s: S,
    triangles: &TriangleBody<RealLanes<S>>,
    point: Vec3<f64>,
    square: f64,
) -> u32 {
    let (TriangleBody { a, b, c }, like) = (*triangles, RealLanes::splat(s, square));
    let (ab, ac, ap) = (lanes(b - a), lanes(c - a), lanes(like.like3(point) - a));
    let (normal, size) = (ab.cross(ac), ab.norm1() + ac.norm1());
    // This covers the rounding here and in the formula, which is under 2⁻⁴⁸ of the same.
    let error = size * size * (ap.norm1() + size) * s.splat64(power_of_two(-44));
    let height = (normal.dot(ap).abs() - error).max(s.splat64(0.0));
    (normal.dot(normal) * like.lanes + s.splat64(f64::MIN_POSITIVE)).lt(height * height).bits()
}

/// The bits of the triangles that are surely more than `reach` from a segment.
///
/// A sphere may count as touching a triangle a little past a sharp corner. The bound has room for
/// that, but needles are never ruled out.
#[inline(always)]
pub fn from_segment<S: Simd>(
    s: S,
    triangles: &impl Fields<S>,
    start: [f32; 3],
    step: [f32; 3],
    reach: f32,
) -> u32 {
    let (corners @ [a, b, c], step) = (corners(s, triangles, start), s.splat3(step));
    let (zero, tiny) = (s.splat(0.0), s.splat(f32::MIN_POSITIVE));
    let segment = Segment {
        step,
        reach: s.splat(reach),
        size: a.norm1() + b.norm1() + c.norm1() + step.norm1(),
    };

    let middle = (a + b + c) * s.splat(1.0 / 3.0);
    let time = (middle.fast_dot(step) / step.fast_dot(step)).max(zero).min(s.splat(1.0));
    // From the vertices as they are stored, as the start may be far enough off to round them together.
    let first = triangles.vector(s, 0);
    let (ab, ac) = (triangles.vector(s, 3) - first, triangles.vector(s, 6) - first);
    let (normal, size) = (ab.fast_cross(ac), ab.norm1() + ac.norm1());
    let away = normal * (s.splat(1.0) | s.signs(normal.fast_dot(a)));
    let is_clear =
        segment.is_clear(s, &corners, middle - step * time) | segment.is_clear(s, &corners, away);
    (is_clear & (size * size).mul_add(s.splat(NEEDLE), tiny).lt(normal.norm1())).bits()
}

/// The bits of the triangles that are surely more than `reach` from a box, all along a step. That
/// leaves room for the tolerances of the narrow phase.
#[inline(always)]
pub fn from_box<S: Simd>(
    s: S,
    triangles: &TriangleBody<RealLanes<S>>,
    around: &Basis,
    step: Vec3<f64>,
    reach: f64,
) -> u32 {
    let (TriangleBody { a, b, c }, like) = (*triangles, RealLanes::splat(s, 0.0));
    let center = like.like3(around.center);
    let own = around.center.norm1() + around.half_extents().norm1() + reach;
    let size = lanes(a).norm1() + lanes(b).norm1() + lanes(c).norm1() + s.splat64(own);
    let reach = RealLanes::new(s, size * s.splat64(power_of_two(-32)) + s.splat64(reach));
    let centered = TriangleBody { a: a - center, b: b - center, c: c - center };
    let mut clear = 0;
    let [x, y, z] = around.axes;
    let towards = triangles.nearest(center).offset;
    for axis in [(b - a).cross(c - a), towards, like.like3(x), like.like3(y), like.like3(z)] {
        let half = axis.dot(like.like3(x)).abs()
            + axis.dot(like.like3(y)).abs()
            + axis.dot(like.like3(z)).abs();
        let travel = axis.dot(like.like3(step));
        let ahead = -centered.extent(-axis) - travel.greater(like);
        let gap = (ahead.greater(travel.lesser(like) - centered.extent(axis)) - half).greater(like);
        let square = axis.dot(axis) + like.like(f64::MIN_POSITIVE);
        clear |= (reach * reach * square).lt(gap * gap).bits();
    }
    clear
}

/// A step with each axis scaled by its weight, if there are any.
#[inline(always)]
pub fn weighted<S: Simd>(s: S, step: Vec3<S::F>, weights: Option<[f32; 3]>) -> Vec3<S::F> {
    let Some([x, y, z]) = weights else { return step };
    Vec3::new(step.x * s.splat(x), step.y * s.splat(y), step.z * s.splat(z))
}

/// A segment from the origin.
struct Segment<S: Simd> {
    step: Vec3<S::F>,
    reach: S::F,
    /// Of the step and the corners together.
    size: S::F,
}

impl<S: Simd> Segment<S> {
    /// Whether the corners all lie past its reach along an axis.
    #[inline(always)]
    fn is_clear(&self, s: S, [a, b, c]: &[Vec3<S::F>; 3], axis: Vec3<S::F>) -> S::M {
        let tiny = s.splat(f32::MIN_POSITIVE);
        // Half is for the rounding of 16 steps, and half for sharp corners.
        let error = (axis.norm1() * self.size).mul_add(s.splat(32.0 * f32::EPSILON), tiny);
        let along = a.fast_dot(axis).min(b.fast_dot(axis)).min(c.fast_dot(axis));
        let gap = along - self.step.fast_dot(axis).max(s.splat(0.0)) - error;
        (self.reach * (axis.fast_dot(axis) + tiny).sqrt()).lt(gap)
    }
}

#[inline(always)]
fn corners<S: Simd>(s: S, triangles: &impl Fields<S>, from: [f32; 3]) -> [Vec3<S::F>; 3] {
    let from = s.splat3(from);
    [triangles.vector(s, 0) - from, triangles.vector(s, 3) - from, triangles.vector(s, 6) - from]
}

#[inline(always)]
fn lanes<S: Simd>(v: Vec3<RealLanes<S>>) -> Vec3<S::D> {
    Vec3::new(v.x.lanes, v.y.lanes, v.z.lanes)
}
