//! Runs the `f64` test on the hits that the `f32` filter could not decide, for the rays of a packet.

use super::columns::{Column, IDLE, RayColumns};
use crate::batch::{GROUPS, PACKET};
use crate::pending::Pending;
use crate::reference;
use crate::undecided::{decide_for_rays, lies_in_plane};
use lanecast_bvh::filter::Side;
use lanecast_bvh::tree::{ID_BIAS, ID_MASK, Leaf, Link, TreeRef};
use lanecast_core::{Crossing, INVALID_ID, TreeHit};
use lanecast_scalar::Kind;
use lanecast_simd::{Crossings, Floats, Lanes, MAX_WIDTH, Mask, Simd, lanes_in};
use lanecast_simd::{set_bits, vectorize};

/// A group, and a primitive in a leaf that it is visiting.
#[derive(Clone, Copy)]
pub(super) struct LeafLane {
    pub group: usize,
    pub link: Link,
    /// The leaf's index among those that the packet has noted.
    pub visit: usize,
    pub lane: usize,
}

#[derive(bytemuck::Zeroable)]
pub(super) struct ExactStep {
    pub side: Side,
    pub best: Best,
    pending: Pending,
    /// How many undecided pairs have missed, or will. Rays in the plane of a floor have many.
    pub misses: u32,
}

/// Each ray's best hit.
#[derive(bytemuck::Zeroable)]
pub(super) struct Best {
    /// A hit before this beats all that was found, candidates included.
    pub clear: Column,
    /// For each group, the bits of the rays that have an entry; for any-hit, of those that hit.
    pub has_hit: [u32; GROUPS],
    front: [u32; GROUPS],
    t: Column,
    u: Column,
    v: Column,
    /// With [`ID_BIAS`], so that they compare as `f32`.
    ids: Column,
}

impl ExactStep {
    #[inline(always)]
    pub fn start(&mut self, side: Side) {
        self.side = side;
        (self.best.has_hit, self.pending.count, self.misses) = ([0; GROUPS], 0, 0);
    }

    /// Decides one primitive of a leaf, and its twins, for some rays of a group. The filter is
    /// `sure` that some of them hit.
    #[cold]
    #[inline(never)]
    pub fn decide<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        rays: &mut RayColumns,
        [bits, sure]: [u32; 2],
        place @ LeafLane { group, link, lane, .. }: LeafLane,
    ) {
        let room = &mut None;
        let leaf = tree.leaf(link, room);
        if leaf.kind() != Kind::Triangles {
            return self.best.decide::<S, ANY>(s, tree, rays, [bits, 0], place);
        }
        let ray = |i: usize| (group * S::WIDTH + i) % PACKET;
        if bits.count_ones() as usize <= S::WIDTH / 2 && bits & !sure != 0 {
            for i in set_bits::<MAX_WIDTH>(bits) {
                self.defer::<S, ANY>(s, leaf, 1 << lane, rays, ray(i));
            }
            return;
        }
        let first = rays.ray(ray(bits.trailing_zeros() as usize));
        self.misses += u32::from(lies_in_plane(&first, &leaf.shape(lane)));
        for twin in lanes_in(leaf.with_twins(1 << lane)) {
            let (sure, place) =
                (if twin == lane { sure } else { 0 }, LeafLane { lane: twin, ..place });
            self.best.decide::<S, ANY>(s, tree, rays, [bits, sure], place);
        }
    }

    /// Pairs one ray with some triangles of a leaf and their twins, to be decided with other pairs.
    #[inline(always)]
    pub fn defer<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        leaf: Leaf<'_>,
        lanes: u32,
        rays: &mut RayColumns,
        ray: usize,
    ) {
        let single_ray = rays.ray(ray);
        for lane in lanes_in(leaf.with_twins(lanes)) {
            if self.pending.push::<S>(ray, &single_ray, &leaf.shape(lane), leaf.id(lane)) {
                self.flush::<S, ANY>(s, rays);
            }
        }
    }

    /// Decides the pairs that are waiting.
    #[inline(always)]
    pub fn flush<S: Simd, const ANY: bool>(&mut self, s: S, rays: &mut RayColumns) {
        if self.pending.count != 0 {
            self.misses += self.pending.count as u32;
            let found = |ray, hit: &TreeHit| {
                self.misses -= 1;
                if self.side.takes(hit.crossing.front) {
                    self.best.offer_one::<S, ANY>(rays, ray, hit);
                }
            };
            vectorize!(s, self.pending.flush_unsure::<S, ANY>(s, found));
        }
    }
}

impl Best {
    /// Decides one primitive at once, and ends each range at the best hit.
    #[inline(always)]
    fn decide<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        rays: &mut RayColumns,
        bits: [u32; 2],
        place: LeafLane,
    ) {
        // Its callers share this one copy, which is large.
        vectorize!(s, self.decide_in_lanes::<S, ANY>(s, tree, rays, bits, place))
    }

    #[inline(always)]
    fn decide_in_lanes<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        rays: &mut RayColumns,
        [bits, sure]: [u32; 2],
        LeafLane { group, link, lane, .. }: LeafLane,
    ) {
        let room = &mut None;
        let (leaf, group_rays) = (tree.leaf(link, room), rays.get(s, group));
        let found = decide_for_rays(s, tree, &group_rays, (link, lane), [bits, sure], ANY);
        if found.hit != 0 {
            self.offer(s, group, &found, s.splat(f32::from_bits(leaf.id(lane) | ID_BIAS)));
            let end = if ANY { s.splat(IDLE) } else { found.t }.nan_where(!s.mask(found.hit));
            rays.t_max.set(s, group, end.min(group_rays.t_max));
            self.clear.set(s, group, end.min(self.clear.get(s, group)));
        }
        for i in set_bits::<MAX_WIDTH>(found.unsure & bits) {
            self.decide_one::<S, ANY>(tree, rays, (group * S::WIDTH + i) % PACKET, link, 1 << lane);
        }
    }

    /// Decides some lanes of a leaf for one ray, with the scalar formula.
    #[inline(never)]
    pub fn decide_one<S: Simd, const ANY: bool>(
        &mut self,
        tree: TreeRef<'_>,
        rays: &mut RayColumns,
        ray: usize,
        link: Link,
        lanes: u32,
    ) {
        let mut hit = TreeHit::MISS;
        reference::decide_out_of_line(tree, link, lanes, &rays.ray(ray), &mut hit);
        if hit.is_hit() {
            self.offer_one::<S, ANY>(rays, ray, &hit);
        }
    }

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

    /// Keeps one ray's hit if it is the best so far, and ends the ray's range there.
    #[inline(always)]
    fn offer_one<S: Simd, const ANY: bool>(
        &mut self,
        rays: &mut RayColumns,
        ray: usize,
        found: &TreeHit,
    ) {
        let (ray, group, lane) = (ray % PACKET, ray / S::WIDTH % GROUPS, ray % S::WIDTH);
        let (Crossing { t, uv: [u, v], front }, id) = (found.crossing, found.id | ID_BIAS);
        let is_first = self.has_hit[group] >> lane & 1 == 0;
        self.has_hit[group] |= 1 << lane;
        if ANY {
            rays.t_max.0[ray] = IDLE;
        } else if is_first || (t, id) < (self.t.0[ray], self.ids.0[ray].to_bits()) {
            (self.t.0[ray], self.u.0[ray], self.v.0[ray]) = (t, u, v);
            self.ids.0[ray] = f32::from_bits(id);
            self.front[group] = self.front[group] & !(1 << lane) | u32::from(front) << lane;
            for end in [&mut rays.t_max.0[ray], &mut self.clear.0[ray]] {
                *end = if t < *end { t } else { *end };
            }
        }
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
