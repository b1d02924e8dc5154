//! Slab tests for many rays of one octant at once, on the ranges of their origins and directions, as in
//! Boulos, Wald and Shirley, "Geometric and Arithmetic Culling Methods for Entire Ray Packets" (2006).
//!
//! There are two: the whole packet against a node's eight children, and then each of its groups, in
//! a lane of its own, against one child.

use super::columns::{Column, RayColumns, VectorColumns};
use crate::batch::GROUPS;
use lanecast_core::Vec3;
use lanecast_simd::Vec3Lanes;
use lanecast_simd::fan::Fan;
use lanecast_simd::slab::{Reciprocals, Slabs, reciprocals};
use lanecast_simd::{FARTHEST_ORIGIN, Floats, Floats8, Lanes, Mask, OCTET, Octet, Simd, Simd8};

/// A lane for each group. With sixteen lanes, only the first vector is used.
type ByGroup<T> = [T; GROUPS / OCTET];

/// Slab tests on the intervals that hold all the rays of a packet, and those of each group.
pub(crate) struct IntervalTest<S: Simd> {
    /// The whole packet's test. Its range ends where the farthest ray's does.
    pub slabs: Slabs<S::Narrow>,
    groups: ByGroup<Slabs<S>>,
    /// The rays' fan, if they share an origin.
    pub fan: Option<Fan>,
}

impl<S: Simd> IntervalTest<S> {
    const VECTORS: usize = GROUPS / S::WIDTH;

    /// The tests for the rays whose ranges end at or after zero. They must all have these sign
    /// bits, x lowest. `origin` is the one that they share, if they do.
    #[inline(always)]
    pub fn of(s: S, rays: &RayColumns, origin: Option<[f32; 3]>, signs: u32) -> Self {
        let (eight, mut t_min) = (s.eight(), s.splat(f32::INFINITY));
        for group in 0..rays.groups {
            t_min = rays
                .t_min
                .get(s, group)
                .nan_where(rays.t_max.get(s, group).lt(s.splat(0.0)))
                .min(t_min);
        }
        let directions = Ranges::of(s, rays, &rays.direction);
        let whole = directions.whole(s, t_min);
        let [x, y, z, t_min, i, j, k, _] = whole.to_array();
        let fan = origin.map(|origin| Fan { origin, low: [x, y, z], high: [-i, -j, -k] });

        // Entries are earliest from the foremost origin at the greatest speed; exits, the reverse.
        let Reciprocals { near, far } = reciprocals(eight, foremost_first(eight, whole, signs));
        let origin = origin.unwrap_or_default();
        let mut slabs = Slabs {
            near_origin: eight.splat3(origin),
            far_origin: eight.splat3(origin),
            inverse: Reciprocals { near: eight.spread(near), far: eight.spread(far.swap_halves()) },
            t_min: eight.splat(t_min),
            t_max: eight.splat(f32::INFINITY),
        };
        let (origin, t_min) = (s.splat3(origin), s.splat(t_min));
        let inverse = Reciprocals { near: origin, far: origin };
        let mut groups =
            [Slabs { near_origin: origin, far_origin: origin, inverse, t_min, t_max: t_min };
                GROUPS / OCTET];
        for (i, slabs) in groups[..Self::VECTORS].iter_mut().enumerate() {
            let [fastest, slowest] = directions.foremost_first(i, signs);
            slabs.inverse = Reciprocals {
                near: Reciprocals::new(s, fastest).near,
                far: Reciprocals::new(s, slowest).far,
            };
        }
        if fan.is_none() {
            let origins = Ranges::of(s, rays, &rays.origin);
            let whole = foremost_first(eight, origins.whole(s, t_min), signs);
            (slabs.near_origin, slabs.far_origin) =
                (eight.spread(whole), eight.spread(whole.swap_halves()));
            for (i, slabs) in groups[..Self::VECTORS].iter_mut().enumerate() {
                [slabs.near_origin, slabs.far_origin] = origins.foremost_first(i, signs);
            }
        }
        let mut intervals = Self { slabs, groups, fan };
        intervals.shorten(s, rays);
        intervals
    }

    /// How far to [`pad`](Self::pad) the origins, for boxes that grow by so much for each unit of
    /// them. None if that is too far for the slab test.
    #[inline(always)]
    pub fn room(&self, growth: f64) -> Option<f32> {
        let size =
            self.slabs.near_origin.norm_max().max(self.slabs.far_origin.norm_max()).to_array()[0];
        let margin = (growth * f64::from(size)) as f32;
        // Enough more that the sums cannot round inwards.
        (margin <= FARTHEST_ORIGIN).then_some(margin + (margin + size) * f32::EPSILON)
    }

    /// Grows every box, by moving the origins ahead for entries and back for exits.
    #[inline(always)]
    pub fn pad(&mut self, s: S, ahead: [f32; 3]) {
        self.slabs = padded(s.eight(), self.slabs, ahead);
        for slabs in &mut self.groups[..Self::VECTORS] {
            *slabs = padded(s, *slabs, ahead);
        }
    }

    /// A box's faces, measured from the origin of a fan.
    #[inline(always)]
    pub fn relative(&self, near: Vec3<S::F>, far: Vec3<S::F>) -> [Vec3<S::F>; 2] {
        [near - self.groups[0].near_origin, far - self.groups[0].far_origin]
    }

    /// Ends the ranges where the rays' now end.
    #[inline(always)]
    pub fn shorten(&mut self, s: S, rays: &RayColumns) {
        let mut farthest = s.splat(f32::NEG_INFINITY);
        for (i, slabs) in self.groups[..Self::VECTORS].iter_mut().enumerate() {
            slabs.t_max = -by_group(
                s,
                rays,
                i,
                #[inline(always)]
                |group| -rays.t_max.get(s, group),
            );
            farthest = farthest.max(slabs.t_max);
        }
        self.slabs.t_max = s.eight().splat(farthest.greatest());
    }

    /// The farthest that any ray still looks.
    #[inline(always)]
    pub fn farthest(&self) -> f32 {
        self.slabs.t_max.to_array()[0]
    }

    /// The bits of the groups that may meet a box, given the faces that they reach first and last.
    #[inline(always)]
    pub fn groups_in(&self, near: Vec3<S::F>, far: Vec3<S::F>) -> u32 {
        let mut bits = 0;
        for (i, slabs) in self.groups[..Self::VECTORS].iter().enumerate() {
            bits |= slabs.test(near, far).meets.bits() << (i * S::WIDTH);
        }
        bits
    }
}

#[inline(always)]
fn padded<S: Simd>(s: S, slabs: Slabs<S>, ahead: [f32; 3]) -> Slabs<S> {
    Slabs {
        near_origin: slabs.near_origin + s.splat3(ahead),
        far_origin: slabs.far_origin - s.splat3(ahead),
        ..slabs
    }
}

/// For each group and axis, the least of some vectors and the negated greatest.
struct Ranges<S: Simd>(ByGroup<[[S::F; 2]; 3]>);

impl<S: Simd> Ranges<S> {
    #[inline(always)]
    fn of(s: S, rays: &RayColumns, vectors: &VectorColumns) -> Self {
        let mut ranges = [[[s.splat(f32::INFINITY); 2]; 3]; GROUPS / OCTET];
        for (i, ranges) in ranges[..IntervalTest::<S>::VECTORS].iter_mut().enumerate() {
            for (range, column) in ranges.iter_mut().zip(&vectors.0) {
                for (end, sign) in range.iter_mut().zip([0.0, -0.0]) {
                    *end = least_of_busy(s, rays, i, column, s.splat(sign));
                }
            }
        }
        Self(ranges)
    }

    /// Over all groups: the least in lanes 0 to 2, and the negated greatest in 4 to 6. Lane 3 takes
    /// the least of `other`.
    #[inline(always)]
    fn whole(&self, s: S, other: S::F) -> Octet<S> {
        let mut all = self.0[0];
        if IntervalTest::<S>::VECTORS > 1 {
            for (all, more) in all.as_flattened_mut().iter_mut().zip(self.0[1].as_flattened()) {
                *all = all.min(*more);
            }
        }
        let [[x, i], [y, j], [z, k]] = all;
        s.least_of_each([x, y, z, other, i, j, k, other])
    }

    /// For one vector of groups, the ends that lie ahead, and then the others.
    #[inline(always)]
    fn foremost_first(&self, vector: usize, signs: u32) -> [Vec3<S::F>; 2] {
        let mut ends = self.0[vector];
        for (axis, ends) in ends.iter_mut().enumerate() {
            let [low, high] = [ends[0], -ends[1]];
            *ends = if signs >> axis & 1 == 0 { [high, low] } else { [low, high] };
        }
        let [x, y, z] = ends;
        [Vec3::new(x[0], y[0], z[0]), Vec3::new(x[1], y[1], z[1])]
    }
}

/// [`by_group`] of a column, with its signs flipped by `sign`, over the rays that are not idle.
#[inline(always)]
fn least_of_busy<S: Simd>(
    s: S,
    rays: &RayColumns,
    vector: usize,
    column: &Column,
    sign: S::F,
) -> S::F {
    by_group(
        s,
        rays,
        vector,
        #[inline(always)]
        |group| {
            rays.t_max
                .get(s, group)
                .lt(s.splat(0.0))
                .select(s.splat(f32::INFINITY), column.get(s, group) ^ sign)
        },
    )
}

/// For one vector of groups, the least of each one's lanes; infinity for those not in use.
#[inline(always)]
fn by_group<S: Simd>(
    s: S,
    rays: &RayColumns,
    vector: usize,
    lanes: impl Fn(usize) -> S::F,
) -> S::F {
    let least = s.join(
        #[inline(always)]
        |octet| {
            let first = vector * S::WIDTH + octet * OCTET;
            if first >= rays.groups {
                return s.eight().splat(f32::INFINITY);
            }
            let mut groups = [s.splat(0.0); OCTET];
            for (i, group) in groups.iter_mut().enumerate() {
                *group = lanes(first + i);
            }
            s.least_of_each(groups)
        },
    );
    s.mask(((1 << rays.groups) - 1) >> (vector * S::WIDTH)).select(least, s.splat(f32::INFINITY))
}

/// From [`Ranges::whole`], the ends that lie ahead in lanes 0 to 2, and the others in 4 to 6.
#[inline(always)]
fn foremost_first<S: Simd8>(s: S, range: S::F, signs: u32) -> S::F {
    let ends = s.mask(0xf0).select(-range, range);
    s.mask(signs | signs << (OCTET / 2)).select(ends, ends.swap_halves())
}
