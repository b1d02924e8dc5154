//! What the rays of a packet have found so far.
//!
//! A triangle that the filter is sure of, and that is surely the nearest yet, is only noted as its
//! ray's candidate. The `f64` formula runs once at the end, in lanes. Anything less clear goes to
//! [`ExactStep`].

use super::columns::{Column, IDLE, RayColumns};
use super::exact_step::{ExactStep, LeafLane, plain_ids};
use crate::batch::{GROUPS, Output, PACKET, Tile};
use bytemuck::Zeroable;
use lanecast_bvh::filter::Side;
use lanecast_bvh::tree::{ID_BIAS, ID_MASK, LEAF_SIZE, Leaf, Link, TWIN_MASK, TreeRef};
use lanecast_core::{INVALID_ID, Triangle};
use lanecast_simd::settle::is_firm;
use lanecast_simd::{Crossings, Fields, Filtered, Floats, Kernel, Lanes, MAX_WIDTH, Mask, OCTET};
use lanecast_simd::{RayLanes, Simd, Simd8, lanes_in, set_bits};

/// The most leaves that one packet visits, plus one that stands for no candidate.
const MAX_LEAVES: usize = 1024;

/// Rays that miss more of the triangles that the filter left open are quicker one by one.
const MOST_MISSES: u32 = 256;

pub(super) struct Candidates {
    /// Each candidate's [`place_number`], or zero.
    places: Column,
    exact_step: ExactStep,
    leaves: [Link; MAX_LEAVES],
    visits: usize,
}

impl Candidates {
    pub fn new() -> Self {
        Self {
            places: Zeroable::zeroed(),
            exact_step: Zeroable::zeroed(),
            leaves: [Link::END; MAX_LEAVES],
            visits: 0,
        }
    }

    /// Forgets all that was found, for new rays.
    #[inline(always)]
    pub fn start<S: Simd>(&mut self, s: S, rays: &RayColumns, side: Side) {
        for group in 0..rays.groups {
            self.exact_step.best.clear.set(s, group, rays.t_max.get(s, group));
            self.places.set(s, group, s.splat(0.0));
        }
        self.exact_step.start(side);
        self.visits = 0;
    }

    /// Whether no leaf was noted.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.visits == 0
    }

    /// Whether the packet must give up. A fan's leaf may be noted twice.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        (self.visits >= MAX_LEAVES - 2) | (self.exact_step.misses > MOST_MISSES)
    }

    /// Notes a leaf that may come to hold candidates, and returns its index.
    #[inline(always)]
    pub fn note(&mut self, link: Link) -> usize {
        self.visits += 1;
        self.leaves[self.visits % MAX_LEAVES] = link;
        self.visits
    }

    /// Updates a group's best candidates from the filter's result for one primitive.
    #[inline(always)]
    pub fn offer<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        rays: &mut RayColumns,
        filtered: &Filtered<S>,
        place: LeafLane,
    ) {
        let group = place.group;
        // No hit is in an idle ray's range. That matters, as a fan's bounds do not hold for it.
        let t_max = rays.t_max.get(s, group);
        let taken = if ANY {
            self.exact_step.best.has_hit[group % GROUPS] |= filtered.hit.bits();
            rays.t_max.set(s, group, s.splat(IDLE).nan_where(!filtered.hit).min(t_max));
            filtered.hit
        } else {
            // Written with `select`, these become masked stores, which are slow on AMD's CPUs.
            let (clear, places) =
                (self.exact_step.best.clear.get(s, group), self.places.get(s, group));
            let wins = filtered.hit & filtered.t_high.lt(clear);
            let new_place = s.splat(place_number(place.visit, place.lane));
            rays.t_max.set(s, group, filtered.t_high.nan_where(!wins).min(t_max));
            self.exact_step.best.clear.set(s, group, filtered.t_low.nan_where(!wins).min(clear));
            self.places.set(s, group, new_place.zero_unless(wins).max(places));
            wins
        };
        let open = s.splat(IDLE).lt(t_max).and_not(filtered.miss | taken).bits();
        if open != 0 {
            self.exact_step.decide::<S, ANY>(s, tree, rays, [open, filtered.hit.bits()], place);
        }
    }

    /// Filters the leaf of triangles that was noted last, for one ray.
    #[inline(always)]
    pub fn offer_leaf<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        leaf: Leaf<'_>,
        rays: &mut RayColumns,
        ray: usize,
    ) {
        let (eight, ray) = (s.eight(), ray % PACKET);
        let single_ray = rays.ray(ray);
        let filtered = Triangle::filter(eight, &RayLanes::splat(eight, &single_ray), &leaf);
        let filtered = self.exact_step.side.sift(eight, filtered);
        let (visible, best) = (leaf.visible(eight), &mut self.exact_step.best);
        let (mut open, sure) = (visible & !filtered.miss.bits(), visible & filtered.hit.bits());
        if ANY && sure != 0 {
            best.has_hit[ray / S::WIDTH % GROUPS] |= 1 << (ray % S::WIDTH);
            rays.t_max.0[ray] = IDLE;
            return;
        }
        let (t_low, t_high) = (filtered.t_low.to_array(), filtered.t_high.to_array());
        for lane in lanes_in(sure) {
            if t_high[lane] < best.clear.0[ray] {
                (best.clear.0[ray], rays.t_max.0[ray]) = (t_low[lane], t_high[lane]);
                self.places.0[ray] = place_number(self.visits, lane);
                open &= !(1 << lane);
            } else if t_low[lane] > rays.t_max.0[ray] {
                open &= !(1 << lane);
            }
        }
        if open != 0 {
            self.exact_step.defer::<S, ANY>(s, leaf, open, rays, ray);
        }
    }

    /// Decides the candidates, and writes every ray's result.
    #[inline(always)]
    pub fn write<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        rays: &mut RayColumns,
        tile: Tile,
        out: &mut Output<'_>,
    ) {
        self.exact_step.flush::<S, ANY>(s, rays);
        if ANY {
            for octet in 0..rays.groups * S::OCTETS {
                out.set_hits(
                    tile.octet(octet),
                    tile.step,
                    self.exact_step.best.has_hit[octet / S::OCTETS % GROUPS]
                        >> (octet % S::OCTETS * OCTET),
                );
            }
            return;
        }
        for group in 0..rays.groups {
            let (places, starts) = (self.places.get(s, group), tile.group::<S>(group));
            let (noted, no_id) = (s.splat(0.0).lt(places), s.splat(f32::from_bits(INVALID_ID)));
            let (noted, is_decided) =
                (noted.bits(), self.exact_step.best.has_hit[group % GROUPS] != 0);
            let (mut crossings, mut ids) = (Crossings::misses(s), no_id);
            if noted != 0 {
                let ((triangles, stored), group_rays) =
                    (self.gather(s, tree, group, noted), rays.get(s, group));
                crossings = Triangle::decide_sure(s, &group_rays, &triangles).only(s, noted);
                ids = plain_ids(s, stored, noted);
                let twins = stored & s.splat(f32::from_bits(TWIN_MASK | ID_BIAS));
                let mut unsure = s.splat(f32::from_bits(ID_BIAS)).lt(twins).bits() & noted;
                if unsure != 0 {
                    unsure &= !is_firm(s, &group_rays, &triangles);
                }
                if is_decided || unsure != 0 {
                    let biased = stored & s.splat(f32::from_bits(ID_MASK | ID_BIAS));
                    self.exact_step.best.offer(s, group, &crossings, biased);
                    self.decide_twins::<S>(tree, rays, group, unsure);
                    (crossings, ids) = self.exact_step.best.get(s, group);
                }
            } else if is_decided {
                (crossings, ids) = self.exact_step.best.get(s, group);
            }
            out.set_lanes(s, &starts, tile.step, &crossings, ids);
        }
    }

    /// Decides the twins of some rays' candidates.
    #[inline(always)]
    fn decide_twins<S: Simd>(
        &mut self,
        tree: TreeRef<'_>,
        rays: &mut RayColumns,
        group: usize,
        bits: u32,
    ) {
        for ray in set_bits::<MAX_WIDTH>(bits).map(|i| (group * S::WIDTH + i) % PACKET) {
            let link = self.leaves[self.visit(ray)];
            let lane_bit = 1 << (self.places.0[ray].to_bits() as usize % LEAF_SIZE);
            let twins = tree.leaf(link, &mut None).with_twins(lane_bit) & !lane_bit;
            self.exact_step.best.decide_one::<S, false>(tree, rays, ray, link, twins);
        }
    }

    /// The fields and the stored id of each candidate of the given rays. They lie in few leaves, and a
    /// leaf's rows are small enough to look up with one permutation each.
    #[inline(always)]
    fn gather<S: Simd>(
        &self,
        s: S,
        tree: TreeRef<'_>,
        group: usize,
        mut rays: u32,
    ) -> ([S::F; Triangle::FIELDS], S::F) {
        let places = self.places.get(s, group);
        let visits = places & s.splat(f32::from_bits(!(LEAF_SIZE as u32 - 1)));
        let (mut fields, mut ids) = ([s.splat(0.0); Triangle::FIELDS], s.splat(0.0));
        while rays != 0 {
            let visit = self.visit((group * S::WIDTH + rays.trailing_zeros() as usize) % PACKET);
            let room = &mut None;
            let leaf = tree.leaf(self.leaves[visit], room);
            let within = visits.eq(s.splat(place_number(visit, 0)));
            for (index, field) in fields.iter_mut().enumerate() {
                let row = s.join(
                    #[inline(always)]
                    |_| leaf.field(s.eight(), index),
                );
                *field = within.select(row.permute(places), *field);
            }
            let row = s.join(
                #[inline(always)]
                |_| s.eight().load(&leaf.biased_ids()),
            );
            ids = within.select(row.permute(places), ids);
            rays &= !within.bits();
        }
        (fields, ids)
    }

    /// The index of the leaf that holds a ray's candidate, or zero.
    #[inline(always)]
    fn visit(&self, ray: usize) -> usize {
        self.places.0[ray].to_bits() as usize / LEAF_SIZE % MAX_LEAVES
    }
}

/// A place as an ordinary `f32` with the lane in its low bits. A later one is greater.
#[inline(always)]
fn place_number(visit: usize, lane: usize) -> f32 {
    f32::from_bits(1f32.to_bits() | (visit * LEAF_SIZE + lane) as u32)
}
