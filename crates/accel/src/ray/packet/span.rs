//! One slab test for many rays of one octant, on the ranges of their origins and directions, as in
//! Boulos, Wald and Shirley, "Geometric and Arithmetic Culling Methods for Entire Ray Packets" (2006).

use super::columns::{RayColumns, VectorColumns, groups};
use lanecast_simd::fan::Fan;
use lanecast_simd::slab::{Reciprocals, Slabs, reciprocals};
use lanecast_simd::{Floats, Floats8, Lanes, Mask, OCTET, Octet, Simd, Simd8};

/// What holds for all of some rays.
pub(crate) struct Span<S: Simd8> {
    /// The test, with no end to its range.
    pub slabs: Slabs<S>,
    /// The rays' fan, if they share an origin.
    pub fan: Option<Fan>,
    /// The farthest that any looks.
    pub farthest: f32,
}

impl<N: Simd8> Span<N> {
    /// Of the rays whose ranges end at or after zero. They must all have these sign bits, x lowest.
    /// They are a fan if all start where ray `first` does.
    #[inline(always)]
    pub fn of<S: Simd<Narrow = N>>(s: S, rays: &RayColumns, first: usize, signs: u32) -> Self {
        let (eight, infinity) = (s.eight(), s.splat(f32::INFINITY));
        let (mut t_min, mut t_max, mut is_fan) = (infinity, -infinity, s.mask(S::ALL));
        let first = rays.ray(first).origin();
        for group in 0..groups::<S>() {
            let (own, first) = (rays.get(s, group), s.splat3(first));
            (t_min, t_max) = (own.t_min.min(t_min), own.t_max.max(t_max));
            let is_same =
                own.origin.x.eq(first.x) & own.origin.y.eq(first.y) & own.origin.z.eq(first.z);
            is_fan = is_fan & (is_same | own.t_max.lt(s.splat(0.0)));
        }
        let directions = range(s, rays, &rays.direction, [t_min, -t_max]);
        let [x, y, z, t_min, i, j, k, t_max] = directions.to_array();
        let (low, high) = ([x, y, z], [-i, -j, -k]);

        // Entries are earliest from the foremost origin at the greatest speed; exits, the reverse.
        let Reciprocals { near, far } =
            reciprocals(eight, foremost_first(eight, directions, signs));
        let inverse =
            Reciprocals { near: eight.spread(near), far: eight.spread(far.swap_halves()) };
        let mut slabs = Slabs {
            near_origin: eight.splat3(first),
            far_origin: eight.splat3(first),
            inverse,
            t_min: eight.splat(t_min),
            t_max: eight.splat(f32::INFINITY),
        };
        let fan = (is_fan.bits() == S::ALL).then_some(Fan { origin: first, low, high });
        if fan.is_none() {
            let origins = foremost_first(eight, range(s, rays, &rays.origin, [infinity; 2]), signs);
            (slabs.near_origin, slabs.far_origin) =
                (eight.spread(origins), eight.spread(origins.swap_halves()));
        }
        Self { slabs, fan, farthest: -t_max }
    }
}

/// The least of each component in lanes 0 to 2, and the negated greatest in 4 to 6. The other two
/// lanes take the least of `others`.
#[inline(always)]
fn range<S: Simd>(s: S, rays: &RayColumns, vectors: &VectorColumns, others: [S::F; 2]) -> Octet<S> {
    let (mut low, mut high) = ([s.splat(f32::INFINITY); 3], [s.splat(f32::NEG_INFINITY); 3]);
    for group in 0..groups::<S>() {
        let is_idle = rays.t_max.get(s, group).lt(s.splat(0.0));
        for (axis, lanes) in vectors.get(s, group).to_array().into_iter().enumerate() {
            let lanes = lanes.nan_where(is_idle);
            (low[axis], high[axis]) = (lanes.min(low[axis]), lanes.max(high[axis]));
        }
    }
    s.least_of_each([low[0], low[1], low[2], others[0], -high[0], -high[1], -high[2], others[1]])
}

/// From a [`range`], the ends that lie ahead in lanes 0 to 2, and the others in 4 to 6.
#[inline(always)]
fn foremost_first<S: Simd8>(s: S, range: S::F, signs: u32) -> S::F {
    let ends = s.mask(0xf0).select(-range, range);
    s.mask(signs | signs << (OCTET / 2)).select(ends, ends.swap_halves())
}
