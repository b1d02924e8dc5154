//! Whether a point may be on or beside some boxes or triangles.

use crate::shapes::kernel::{LARGEST_SIZE, ROUNDOFF};
use crate::triangle::bounds;
use crate::{Fields, Floats, Lanes, Mask, Simd, Vec3Floats, Vec3Lanes};
use lanecast_core::Vec3;

/// The bits of the boxes that hold a point. One on a face at zero may count as outside.
#[inline(always)]
pub fn holding<S: Simd>(s: S, [low, high]: [Vec3<S::F>; 2], point: [f32; 3]) -> u32 {
    let (above, below) = (s.splat3(point) - low, high - s.splat3(point));
    S::ALL & !((above.x | above.y | above.z) | (below.x | below.y | below.z)).sign_bits()
}

/// Triangles with the planes that bound them, to test against one point after another.
pub struct NearTest<S: Simd> {
    first: Vec3<S::F>,
    bounds: [Vec3<S::F>; 2],
    /// The normal, and then the outward normals of the edges.
    axes: [Vec3<S::F>; 4],
    /// Along each, how far from the first vertex a near point can be.
    limits: [S::F; 4],
}

impl<S: Simd> NearTest<S> {
    /// A point is near a triangle if it is within `margin` of its box, and on each axis within `margin` plus
    /// `share` of the size of its coordinates of the triangle itself.
    #[inline(always)]
    pub fn new(s: S, triangles: &impl Fields<S>, margin: f32, share: f32) -> Self {
        let (first, [low, high]) = (triangles.vector(s, 0), bounds(s, triangles));
        let (ab, ac) = (triangles.vector(s, 3) - first, triangles.vector(s, 6) - first);
        let (margins, sizes) = (s.splat3([margin; 3]), (low + high).abs() + (high - low));
        // Any axis may part the two, however it was rounded. Only the steps along it need a bound.
        let steps = (high - low + margins) * s.splat(16.0 * ROUNDOFF);
        let reach = sizes * s.splat(0.501 * share) + steps + margins;
        let normal = ab.fast_cross(ac);
        let axes =
            [normal, ab.fast_cross(normal), (ac - ab).fast_cross(normal), normal.fast_cross(ac)];
        let mut limits = [s.splat(0.0); 4];
        for (i, (limit, axis)) in limits.iter_mut().zip(axes).enumerate() {
            let (b, c) = (axis.fast_dot(ab), axis.fast_dot(ac));
            let farthest = if i == 0 { b.abs().max(c.abs()) } else { b.max(c).max(s.splat(0.0)) };
            // Nothing is parted along an axis whose products may have overflowed or underflowed.
            let is_huge = s.splat(LARGEST_SIZE * LARGEST_SIZE).lt(axis.norm1());
            let room = axis.abs().fast_dot(reach) + s.splat(f32::MIN_POSITIVE);
            *limit = (farthest + room).nan_where(is_huge);
        }
        Self { first, bounds: [low - margins, high + margins], axes, limits }
    }

    /// The bits of the triangles that a point may be near.
    #[inline(always)]
    pub fn test(&self, s: S, point: [f32; 3]) -> u32 {
        let (step, [normal, edges @ ..]) = (s.splat3(point) - self.first, self.axes);
        let mut is_apart = self.limits[0].lt(normal.fast_dot(step).abs());
        for (axis, limit) in edges.into_iter().zip(&self.limits[1..]) {
            is_apart = is_apart | limit.lt(axis.fast_dot(step));
        }
        holding(s, self.bounds, point) & !is_apart.bits()
    }
}
