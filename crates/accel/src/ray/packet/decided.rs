//! The best hit of each ray of a packet, among those that have been worked out in full.

use super::columns::Column;
use crate::bvh::layout::{ID_BIAS, ID_MASK};
use crate::ray::batch::GROUPS;
use lanecast_core::{Crossing, INVALID_ID, TreeHit};
use lanecast_simd::{Crossings, Lanes, Mask, Simd};

#[derive(bytemuck::Zeroable)]
pub(super) struct Decided {
    /// For each group, the bits of the rays that have an entry; for any-hit, of those that hit.
    pub has_hit: [u32; GROUPS],
    front: [u32; GROUPS],
    t: Column,
    u: Column,
    v: Column,
    /// With [`ID_BIAS`], so that they compare as `f32`.
    ids: Column,
}

impl Decided {
    /// Keeps the hits of a group that beat its entries. The ids have [`ID_BIAS`].
    #[inline(always)]
    pub fn offer<S: Simd>(&mut self, s: S, group: usize, found: &Crossings<S>, ids: S::F) {
        let (t, group) = (self.t.get(s, group), group % GROUPS);
        let beats = found.t.lt(t) | (found.t.eq(t) & ids.lt(self.ids.get(s, group)));
        let wins = found.hit & (beats.bits() | !self.has_hit[group]);
        let columns = [&mut self.t, &mut self.u, &mut self.v, &mut self.ids];
        for (column, new) in columns.into_iter().zip([found.t, found.u, found.v, ids]) {
            column.set(s, group, s.mask(wins).select(new, column.get(s, group)));
        }
        self.front[group] = self.front[group] & !wins | found.front & wins;
        self.has_hit[group] |= wins;
    }

    /// The same for one ray.
    #[inline(always)]
    pub fn offer_one<S: Simd>(&mut self, s: S, group: usize, lane: usize, found: &TreeHit) {
        let Crossing { t, uv: [u, v], front } = found.crossing;
        let (t, u, v, front) = (s.splat(t), s.splat(u), s.splat(v), u32::from(front) << lane);
        let crossings = Crossings { t, u, v, front, hit: 1 << lane, unsure: 0 };
        self.offer(s, group, &crossings, s.splat(f32::from_bits(found.id | ID_BIAS)));
    }

    /// A group's entries, and their plain ids. The other rays have misses.
    #[inline(always)]
    pub fn get<S: Simd>(&self, s: S, group: usize) -> (Crossings<S>, S::F) {
        let (t, u, v) = (self.t.get(s, group), self.u.get(s, group), self.v.get(s, group));
        let (hit, front) = (self.has_hit[group % GROUPS], self.front[group % GROUPS]);
        let crossings = Crossings { t, u, v, front, hit, unsure: 0 };
        (crossings.only(s, hit), plain_ids(s, self.ids.get(s, group), hit))
    }
}

/// Stored ids as they are reported, for the rays that hit.
#[inline(always)]
pub(super) fn plain_ids<S: Simd>(s: S, ids: S::F, hit: u32) -> S::F {
    let plain = ids & s.splat(f32::from_bits(ID_MASK));
    s.mask(hit).select(plain, s.splat(f32::from_bits(INVALID_ID)))
}
