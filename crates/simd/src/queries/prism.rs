//! Lower bounds on the distance from a triangle, for the search of two meshes.
//!
//! A triangle lies in a thin prism: a slab about its plane, and a wall along each edge. Any axes of at
//! most unit length give true bounds, so only their use has to be accurate. A NaN drops out.

use crate::{Floats, Lanes, Mask, Simd, Simd8, Vec3Floats, Vec3Lanes};
use lanecast_core::Vec3;

/// Lanes of triangles.
pub type Corners<F> = [Vec3<F>; 3];

/// What lies from `low` to `high` along an axis.
#[derive(Clone, Copy)]
struct Slab<F> {
    axis: Vec3<F>,
    low: F,
    high: F,
}

/// The prisms of lanes of triangles.
#[derive(Clone, Copy)]
pub struct Prism<F> {
    plane: Slab<F>,
    /// Outwards, and at right angles to the plane's axis.
    walls: [Slab<F>; 3],
}

impl<F: Floats> Slab<F> {
    #[inline(always)]
    fn around(axis: Vec3<F>, corners: &Corners<F>, pad: F) -> Self {
        let (low, high) = span(axis, corners);
        Self { axis, low: low - pad, high: high + pad }
    }

    #[inline(always)]
    fn lane(&self, index: F) -> Self {
        Self {
            axis: spread(self.axis, index),
            low: self.low.permute(index),
            high: self.high.permute(index),
        }
    }
}

impl<F: Floats> Prism<F> {
    /// `pad` covers the rounding of the corners, and of a dot product with any of them.
    #[inline(always)]
    pub fn new<S: Simd<F = F>>(s: S, corners @ &[a, b, c]: &Corners<F>, pad: F) -> Self {
        let (ab, bc, ca) = (b - a, c - b, a - c);
        let normal = at_most_unit(s, ab.fast_cross(bc));
        Self {
            plane: Slab::around(normal, corners, pad),
            walls: [
                Slab::around(at_most_unit(s, ab).fast_cross(normal), corners, pad),
                Slab::around(at_most_unit(s, bc).fast_cross(normal), corners, pad),
                Slab::around(at_most_unit(s, ca).fast_cross(normal), corners, pad),
            ],
        }
    }

    /// One of them, in every lane.
    #[inline(always)]
    pub fn lane<S: Simd8<F = F>>(&self, s: S, lane: usize) -> Self {
        let (index, [a, b, c]) = (lane_index(s, lane), &self.walls);
        Self { plane: self.plane.lane(index), walls: [a.lane(index), b.lane(index), c.lane(index)] }
    }

    /// At most its squared distance from a box, whose half extents cover the rounding of its centre.
    #[inline(always)]
    pub fn square_to_box<S: Simd<F = F>>(&self, s: S, center: Vec3<F>, half: Vec3<F>) -> F {
        let (zero, Slab { axis, low, high }) = (s.splat(0.0), self.plane);
        let (along, radius) = (axis.fast_dot(center), axis.abs().fast_dot(half));
        let height = ((along - high).max(low - along) - radius).max(zero);
        let mut aside = zero;
        for Slab { axis, high, .. } in &self.walls {
            aside = (axis.fast_dot(center) - *high - axis.abs().fast_dot(half)).max(aside);
        }
        height.mul_add(height, aside * aside)
    }

    /// The same from a triangle, whose rounding `pad` covers.
    #[inline(always)]
    pub fn square_to_triangle<S: Simd<F = F>>(&self, s: S, corners: &Corners<F>, pad: F) -> F {
        let (zero, (low, high)) = (s.splat(0.0), span(self.plane.axis, corners));
        let height = ((low - self.plane.high).max(self.plane.low - high) - pad).max(zero);
        let mut aside = zero;
        for wall in &self.walls {
            aside = (span(wall.axis, corners).0 - wall.high - pad).max(aside);
        }
        height.mul_add(height, aside * aside)
    }
}

/// At most the squared distance between triangles, along the line between their middles. It is close
/// for those that are far apart for their size. `pad` covers the rounding of both.
#[inline(always)]
pub fn square_between<S: Simd>(
    s: S,
    first: &Corners<S::F>,
    second: &Corners<S::F>,
    pad: S::F,
) -> S::F {
    let axis =
        at_most_unit(s, (second[0] - first[0]) + (second[1] - first[1]) + (second[2] - first[2]));
    let gap = (span(axis, second).0 - span(axis, first).1 - pad).max(s.splat(0.0));
    gap * gap
}

/// For two triangles that are each in every lane, axes across an edge of each: eight of the nine pairs.
#[inline(always)]
pub fn edge_axes<S: Simd8>(s: S, first: &Corners<S::F>, second: &Corners<S::F>) -> Vec3<S::F> {
    let (first, second) =
        (edges(s, first, [0b0000_0111, 0b0011_1000]), edges(s, second, [0b0100_1001, 0b1001_0010]));
    at_most_unit(s, first.fast_cross(second))
}

/// The first edge in some lanes, the second in others, and the third in the rest.
#[inline(always)]
fn edges<S: Simd8>(s: S, &[a, b, c]: &Corners<S::F>, [first, second]: [u32; 2]) -> Vec3<S::F> {
    let (first, second, ab, bc, ca) = (s.mask(first), s.mask(second), b - a, c - b, a - c);
    Vec3::new(
        first.select(ab.x, second.select(bc.x, ca.x)),
        first.select(ab.y, second.select(bc.y, ca.y)),
        first.select(ab.z, second.select(bc.z, ca.z)),
    )
}

/// The least and the greatest dot product of an axis with the corners.
#[inline(always)]
pub fn span<F: Floats>(axis: Vec3<F>, [a, b, c]: &Corners<F>) -> (F, F) {
    let (a, b, c) = (axis.fast_dot(*a), axis.fast_dot(*b), axis.fast_dot(*c));
    (a.min(b).min(c), a.max(b).max(c))
}

/// Of unit length, unless its square is too small or too large to be held.
#[inline(always)]
pub fn at_most_unit<S: Simd>(s: S, v: Vec3<S::F>) -> Vec3<S::F> {
    v * (s.splat(1.0) / (v.fast_dot(v) + s.splat(f32::MIN_POSITIVE)).sqrt())
}

/// What [`spread`] takes to name a lane.
#[inline(always)]
pub fn lane_index<S: Simd8>(s: S, lane: usize) -> S::F {
    s.splat(f32::from_bits(lane as u32))
}

/// One lane of a vector, in every lane.
#[inline(always)]
pub fn spread<F: Floats>(v: Vec3<F>, index: F) -> Vec3<F> {
    Vec3::new(v.x.permute(index), v.y.permute(index), v.z.permute(index))
}
