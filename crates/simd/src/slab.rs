//! The conservative slab test that tree nodes use, after Ize, "Robust BVH Ray Traversal" (2013).
//! Its scalar twin is `lanecast_scalar::aabb::may_hold_hit`.

use crate::{Lanes, RayLanes, Simd};
use lanecast_core::Vec3;

/// The difference of an origin within this and any finite face cannot overflow.
pub const FARTHEST_ORIGIN: f32 = (1u128 << 100) as f32;

/// Covers four roundings here and that of a reported `t`, even where the reciprocal of a huge
/// direction is subnormal and has lost two bits.
const PADDING: f32 = 1.0 / (1 << 20) as f32;

/// Whether a ray, given as its eight numbers, is valid and suits the `f32` tests, which assume that `t` is never negative and
/// that differences are finite. The scalar code answers the others.
#[inline(always)]
pub fn is_regular<S: Simd>(s: S, row: S::F) -> bool {
    const FAR: f32 = FARTHEST_ORIGIN;
    const MAX: f32 = f32::MAX;
    const INF: f32 = f32::INFINITY;
    let above = s.load(&[-FAR, -FAR, -FAR, -MAX, -MAX, -MAX, 0.0, -INF]).le(row);
    let below = row.le(s.load(&[FAR, FAR, FAR, MAX, MAX, MAX, INF, INF]));
    const DIRECTION: u32 = 0b111 << 3;
    ((above & below).bits() == crate::ALL) & (row.eq(s.splat(0.0)).bits() & DIRECTION != DIRECTION)
}

/// Reciprocals of directions, padded so that entries come early and exits late.
#[derive(Clone, Copy)]
pub struct Reciprocals<T> {
    /// For entries: too small in size, and finite, since a tiny component does get there in the end.
    pub near: T,
    /// For exits: too large in size, and perhaps infinite.
    pub far: T,
}

/// The padded reciprocal of each lane.
#[inline(always)]
pub fn reciprocals<S: Simd>(s: S, x: S::F) -> Reciprocals<S::F> {
    let inverse = s.splat(1.0) / x;
    let finite = inverse.min(s.splat(f32::MAX)).max(s.splat(f32::MIN));
    Reciprocals { near: finite * s.splat(1.0 - PADDING), far: inverse * s.splat(1.0 + PADDING) }
}

impl<F: Lanes> Reciprocals<Vec3<F>> {
    /// The padded reciprocals of eight directions.
    #[inline(always)]
    pub fn new<S: Simd<F = F>>(s: S, d: Vec3<F>) -> Self {
        let (x, y, z) = (reciprocals(s, d.x), reciprocals(s, d.y), reciprocals(s, d.z));
        Self { near: Vec3::new(x.near, y.near, z.near), far: Vec3::new(x.far, y.far, z.far) }
    }
}

/// Rays made ready for slab tests.
///
/// A lane may also stand for many rays of one octant, with the extreme value of each field.
#[derive(Clone, Copy)]
pub struct Slabs<S: Simd> {
    /// The origin that gives the earliest entries.
    pub near_origin: Vec3<S::F>,
    /// The origin that gives the latest exits.
    pub far_origin: Vec3<S::F>,
    /// The reciprocals of the direction.
    pub inverse: Reciprocals<Vec3<S::F>>,
    /// The start of the range. A NaN fails every test.
    pub t_min: S::F,
    /// The end of the range.
    pub t_max: S::F,
}

impl<S: Simd> Slabs<S> {
    /// One ray in each lane.
    #[inline(always)]
    pub fn new(rays: &RayLanes<S>, inverse: &Reciprocals<Vec3<S::F>>) -> Self {
        let RayLanes { origin, t_min, t_max, .. } = *rays;
        Self { near_origin: origin, far_origin: origin, inverse: *inverse, t_min, t_max }
    }

    /// The mask of the boxes that may hold a hit, and a `t` that no such hit comes before.
    ///
    /// Takes the faces that the rays reach first, and those that they reach last.
    #[inline(always)]
    pub fn test(&self, near: Vec3<S::F>, far: Vec3<S::F>) -> (S::F, S::F) {
        let (near, far) = (near - self.near_origin, far - self.far_origin);
        let Reciprocals { near: a, far: b } = self.inverse;
        let entry = (near.x * a.x).max(near.y * a.y).max((near.z * a.z).max(self.t_min));
        // A ray that lies in a far face gives 0 × ∞. In this order, that NaN drops out.
        let exit = (far.x * b.x).min((far.y * b.y).min((far.z * b.z).min(self.t_max)));
        (entry.le(exit), entry)
    }
}
