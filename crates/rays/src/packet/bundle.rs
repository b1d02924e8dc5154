//! The rays of a packet, made ready for a walk, and parted by octant.

use super::columns::{Column, IDLE, RayColumns, VectorColumns};
use crate::batch::GROUPS;
use lanecast_simd::slab::Reciprocals;
use lanecast_simd::vectorize;
use lanecast_simd::{Floats, Lanes, MAX_WIDTH, Mask, RayLanes, Simd, Vec3Lanes, set_bits};

pub(crate) struct PacketRays {
    /// Each range ends at or just after the best hit so far, or is [`IDLE`].
    pub rays: RayColumns,
    pub(super) inverse: Reciprocals<VectorColumns>,
    /// While one octant has its pass, where the other rays' ranges end.
    ends: Column,
    /// For each group, the bits of the rays that a packet cannot take. They are idle.
    irregular: [u32; GROUPS],
    /// For each group, the bits of the rays that met the last box that it was tested against.
    pub(super) met: [u32; GROUPS],
    /// The origin of all the regular rays, if they share one.
    pub(super) origin: Option<[f32; 3]>,
    /// The bits of the axes on which all directions are negative, x lowest.
    pub(super) negative: u32,
    /// The bits of the axes on which only some directions are negative.
    pub(super) mixed: u32,
}

impl Default for PacketRays {
    fn default() -> Self {
        Self {
            rays: bytemuck::Zeroable::zeroed(),
            inverse: Reciprocals {
                near: bytemuck::Zeroable::zeroed(),
                far: bytemuck::Zeroable::zeroed(),
            },
            ends: bytemuck::Zeroable::zeroed(),
            irregular: [0; GROUPS],
            met: [0; GROUPS],
            origin: None,
            negative: 0,
            mixed: 0,
        }
    }
}

impl PacketRays {
    /// Takes some groups, which `rays` gives. A ray must be regular, and have a component of at
    /// least `min_speed`.
    #[inline(always)]
    pub fn load<S: Simd>(
        &mut self,
        s: S,
        groups: usize,
        min_speed: f32,
        mut rays: impl FnMut(usize) -> RayLanes<S>,
    ) {
        self.rays.groups = groups;
        for group in 0..groups {
            self.rays.set(s, group, &rays(group));
        }
        vectorize!(s, self.survey(s, min_speed));
    }

    /// Whether any ray is left to other code.
    #[inline(always)]
    pub fn has_irregular(&self) -> bool {
        self.irregular != [0; GROUPS]
    }

    /// The rays that a packet cannot take.
    #[inline(always)]
    pub fn irregular<S: Simd>(&self) -> impl Iterator<Item = usize> {
        let groups = self.irregular.into_iter().enumerate().take(if self.has_irregular() {
            GROUPS
        } else {
            0
        });
        groups.flat_map(|(group, bits)| {
            set_bits::<MAX_WIDTH>(bits).map(move |lane| group * S::WIDTH + lane)
        })
    }

    #[inline(always)]
    fn survey<S: Simd>(&mut self, s: S, min_speed: f32) {
        let (origin, mut strays) = (self.rays.ray(0).origin(), s.splat(0.0));
        // For each axis, a sign bit is set if any direction is negative, or if any is positive.
        let (mut negative, mut positive) = ([s.splat(0.0); 3], [s.splat(0.0); 3]);
        self.irregular = [0; GROUPS];
        for group in 0..self.rays.groups {
            let rays = self.rays.get(s, group);
            let regular = rays.regular(s) & s.splat(min_speed).le(rays.direction.norm_max());
            if regular.bits() != S::ALL {
                self.irregular[group % GROUPS] = S::ALL & !regular.bits();
                self.rays.t_max.set(s, group, regular.select(rays.t_max, s.splat(IDLE)));
            }
            let (origins, first) = (rays.origin, s.splat3(origin));
            strays = strays
                | ((origins.x ^ first.x) | (origins.y ^ first.y) | (origins.z ^ first.z))
                    .zero_unless(regular);
            for (axis, lanes) in rays.direction.to_array().into_iter().enumerate() {
                negative[axis] = negative[axis] | lanes.zero_unless(regular);
                positive[axis] = positive[axis] | (-lanes).zero_unless(regular);
            }
            let Reciprocals { near, far } = Reciprocals::new(s, rays.direction);
            self.inverse.near.set(s, group, near);
            self.inverse.far.set(s, group, far);
        }
        let (mut any_negative, mut any_positive) = (0, 0);
        for axis in 0..3 {
            any_negative |= u32::from(negative[axis].sign_bits() != 0) << axis;
            any_positive |= u32::from(positive[axis].sign_bits() != 0) << axis;
        }
        (self.negative, self.mixed) = (any_negative & !any_positive, any_negative & any_positive);
        let strays = strays.to_array().as_ref().iter().fold(0, |all, lane| all | lane.to_bits());
        self.origin = (strays == 0).then_some(origin);
    }

    /// Makes the rays of other octants idle. Returns whether any is left.
    #[inline(always)]
    pub(super) fn begin_pass<S: Simd>(&mut self, s: S, signs: u32) -> bool {
        let (rays, signs, mut left) = (&mut self.rays, s.splat3(signed(0.0, signs)), 0);
        for group in 0..rays.groups {
            let (d, t_max) = (rays.direction.get(s, group), rays.t_max.get(s, group));
            let others = ((d.x ^ signs.x) | (d.y ^ signs.y) | (d.z ^ signs.z)).sign_bits();
            self.ends.set(s, group, s.mask(others).select(t_max, s.splat(IDLE)));
            // With `select`, this becomes a masked store, which is slow on AMD's CPUs.
            let cap = s.mask(others).select(s.splat(IDLE), s.splat(f32::INFINITY));
            rays.t_max.set(s, group, t_max.min(cap));
            left |= s.splat(0.0).le(t_max).bits() & !others;
        }
        left != 0
    }

    /// Gives them back their ranges.
    #[inline(always)]
    pub(super) fn end_pass<S: Simd>(&mut self, s: S) {
        for group in 0..self.rays.groups {
            let t_max = self.rays.t_max.get(s, group).max(self.ends.get(s, group));
            self.rays.t_max.set(s, group, t_max);
        }
    }
}

/// A size on each axis, with these sign bits, x lowest.
#[inline(always)]
pub(super) fn signed(size: f32, signs: u32) -> [f32; 3] {
    [0, 1, 2].map(|axis| f32::from_bits(size.to_bits() | signs >> axis << 31))
}
