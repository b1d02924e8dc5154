//! The conservative slab test that tree nodes use, after Ize, "Robust BVH Ray Traversal" (2013).
//! Its scalar twin is `lanecast_scalar::aabb::may_hold_hit`.

use crate::{Lanes, Mask, RayLanes, Simd};
use lanecast_core::{Aabb, Vec3};

/// Covers four roundings here and that of a reported `t`, even where the reciprocal of a huge
/// direction is subnormal and has lost two bits.
const PADDING: f32 = 1.0 / (1 << 20) as f32;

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
    /// The padded reciprocals of some directions.
    #[inline(always)]
    pub fn new<S: Simd<F = F>>(s: S, d: Vec3<F>) -> Self {
        let (x, y, z) = (reciprocals(s, d.x), reciprocals(s, d.y), reciprocals(s, d.z));
        Self { near: Vec3::new(x.near, y.near, z.near), far: Vec3::new(x.far, y.far, z.far) }
    }
}

/// What a query learns about a box in each lane.
#[derive(Clone, Copy)]
pub struct BoxTest<S: Simd> {
    /// The boxes that may hold something of use.
    pub meets: S::M,
    /// For each, a value that nothing in it comes before: a `t`, or a squared distance.
    pub entries: S::F,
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

    /// Tests boxes, given the faces that the rays reach first and those that they reach last.
    #[inline(always)]
    pub fn test(&self, near: Vec3<S::F>, far: Vec3<S::F>) -> BoxTest<S> {
        let (near, far) = (near - self.near_origin, far - self.far_origin);
        let Reciprocals { near: a, far: b } = self.inverse;
        let entry = (near.x * a.x).max(near.y * a.y).max((near.z * a.z).max(self.t_min));
        // A ray that lies in a far face gives 0 × ∞. In this order, that NaN drops out.
        let exit = (far.x * b.x).min((far.y * b.y).min((far.z * b.z).min(self.t_max)));
        BoxTest { meets: entry.le(exit), entries: entry }
    }

    /// The same for a range that may begin behind the origin. There the two reciprocals change roles.
    #[inline(always)]
    pub fn test_both_ways(&self, near: Vec3<S::F>, far: Vec3<S::F>) -> BoxTest<S> {
        let (near, far) =
            ((near - self.near_origin).to_array(), (far - self.far_origin).to_array());
        let (small, large) = (self.inverse.near.to_array(), self.inverse.far.to_array());
        let (mut entry, mut exit) = (self.t_min, self.t_max);
        for i in 0..3 {
            // A ray that lies in a face gives 0 × ∞. In this order, that NaN takes its axis out.
            entry = (near[i] * small[i]).min(near[i] * large[i]).max(entry);
            exit = (far[i] * small[i]).max(far[i] * large[i]).min(exit);
        }
        BoxTest { meets: entry.le(exit), entries: entry }
    }
}

/// The rays, of any octants, that may meet a box.
#[inline(always)]
pub fn meet_box<S: Simd>(s: S, rays: &RayLanes<S>, aabb: &Aabb) -> S::M {
    let (mut near, mut far) = (s.splat3(aabb.min).to_array(), s.splat3(aabb.max).to_array());
    for (axis, direction) in rays.direction.to_array().into_iter().enumerate() {
        let (is_negative, low, high) = (s.mask(direction.sign_bits()), near[axis], far[axis]);
        (near[axis], far[axis]) = (is_negative.select(high, low), is_negative.select(low, high));
    }
    let ([a, b, c], [x, y, z]) = (near, far);
    Slabs::new(rays, &Reciprocals::new(s, rays.direction))
        .test(Vec3::new(a, b, c), Vec3::new(x, y, z))
        .meets
}
