//! What the rays of a packet have found so far.
//!
//! A triangle that the filter is sure of, and that is surely the nearest yet, is only noted as its
//! ray's candidate. The `f64` formula runs once at the end, in lanes. Anything less clear is decided
//! at once by the scalar code.

use super::columns::{Column, IDLE, RayColumns};
use crate::bvh::layout::{ID_BIAS, LEAF_SIZE, Leaf, Link, TreeRef};
use crate::ray::batch::{GROUPS, Output, PACKET, Tile};
use crate::ray::reference;
use crate::support::boxes::unclamped;
use bytemuck::Zeroable;
use lanecast_core::{INVALID_ID, TreeHit, Triangle};
use lanecast_scalar::{Primitive, with_kind};
use lanecast_simd::slab::meet_box;
use lanecast_simd::{
    Crossings, Fields, Filtered, Floats, Kernel, Lanes, MAX_WIDTH, Mask, OCTET, RayLanes, Simd,
    Simd8, set_bits, vectorize,
};

/// The most leaves that one packet visits, plus one that stands for no candidate.
const MAX_LEAVES: usize = 1024;

/// A group, and a primitive in a leaf that it is visiting.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub group: usize,
    pub link: Link,
    /// What [`Candidates::note`] gave for the leaf.
    pub visit: usize,
    pub lane: usize,
}

pub(super) struct Candidates {
    /// A hit before this beats all that was found.
    clear: Column,
    /// Each candidate's [`place_number`], or zero.
    places: Column,
    /// For each group, the bits of the rays that have an entry in `decided`; for any-hit, of those that hit.
    has_hit: [u32; GROUPS],
    decided: [TreeHit; PACKET],
    leaves: [Link; MAX_LEAVES],
    visits: usize,
}

impl Candidates {
    pub fn new() -> Self {
        Self {
            clear: Zeroable::zeroed(),
            places: Zeroable::zeroed(),
            has_hit: [0; GROUPS],
            decided: [TreeHit::MISS; PACKET],
            leaves: [Link::END; MAX_LEAVES],
            visits: 0,
        }
    }

    /// Forgets all that was found, for new rays.
    #[inline(always)]
    pub fn start<S: Simd>(&mut self, s: S, rays: &RayColumns) {
        for group in 0..rays.groups {
            self.clear.set(s, group, rays.t_max.get(s, group));
            self.places.set(s, group, s.splat(0.0));
        }
        (self.has_hit, self.visits) = ([0; GROUPS], 0);
    }

    /// Whether no leaf was noted.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.visits == 0
    }

    /// Whether no more leaves can be noted.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.visits == MAX_LEAVES - 1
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
        place: Place,
    ) {
        let group = place.group;
        // No hit is in an idle ray's range. That matters, as a fan's bounds do not hold for it.
        let t_max = rays.t_max.get(s, group);
        let taken = if ANY {
            self.has_hit[group % GROUPS] |= filtered.hit.bits();
            rays.t_max.set(s, group, s.splat(IDLE).nan_where(!filtered.hit).min(t_max));
            filtered.hit
        } else {
            // Written with `select`, these become masked stores, which are slow on AMD's CPUs.
            let (clear, places) = (self.clear.get(s, group), self.places.get(s, group));
            let wins = filtered.hit & filtered.t_high.lt(clear);
            let own = s.splat(place_number(place.visit, place.lane));
            rays.t_max.set(s, group, filtered.t_high.nan_where(!wins).min(t_max));
            self.clear.set(s, group, filtered.t_low.nan_where(!wins).min(clear));
            self.places.set(s, group, own.zero_unless(wins).max(places));
            wins
        };
        let open = s.splat(IDLE).lt(t_max).and_not(filtered.miss | taken).bits();
        if open != 0 {
            self.decide::<S, ANY>(s, tree, rays, open, place);
        }
    }

    /// Decides one primitive of a leaf for some rays of a group, with the scalar code.
    #[cold]
    #[inline(never)]
    fn decide<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        rays: &mut RayColumns,
        bits: u32,
        Place { group, link, lane, .. }: Place,
    ) {
        vectorize!(s, {
            let bits = bits & near_primitive(s, &rays.get(s, group), tree.leaf(link), lane);
            for (i, bit) in set_bits::<MAX_WIDTH>(bits).map(|i| (group * S::WIDTH + i, 1 << i)) {
                let mut best =
                    if self.has_hit[group] & bit == 0 { TreeHit::MISS } else { self.decided[i] };
                reference::decide(tree, link, 1 << lane, &rays.ray(i), &mut best);
                if best.is_hit() {
                    self.decided[i] = best;
                    self.has_hit[group] |= bit;
                    let t_max = if ANY { IDLE } else { best.crossing.t.min(rays.t_max.0[i]) };
                    (rays.t_max.0[i], self.clear.0[i]) = (t_max, self.clear.0[i].min(t_max));
                }
            }
        })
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
        if ANY {
            for octet in 0..rays.groups * S::OCTETS {
                out.set_hits(
                    tile.octet(octet),
                    tile.step,
                    self.has_hit[octet / S::OCTETS % GROUPS] >> (octet % S::OCTETS * OCTET),
                );
            }
            return;
        }
        for group in 0..rays.groups {
            let (places, starts) = (self.places.get(s, group), tile.group::<S>(group));
            let (noted, no_id) = (s.splat(0.0).lt(places), s.splat(f32::from_bits(INVALID_ID)));
            if noted.bits() == 0 {
                out.set_lanes(s, &starts, tile.step, &Crossings::misses(s), no_id);
                continue;
            }
            let (triangles, ids) = self.gather(s, tree, group, noted.bits());
            let crossings = Triangle::decide_sure(s, &rays.get(s, group), &triangles);
            out.set_lanes(s, &starts, tile.step, &crossings.only(s, noted.bits()), ids);
        }
        // Rays with a decided hit, which their candidate may yet beat.
        if self.has_hit == [0; GROUPS] {
            return;
        }
        for (group, bits) in self.has_hit.into_iter().enumerate() {
            for (ray, bit) in set_bits::<MAX_WIDTH>(bits).map(|i| (group * S::WIDTH + i, 1 << i)) {
                if self.visit(ray) != 0 {
                    let lane = self.places.0[ray].to_bits() as usize % LEAF_SIZE;
                    let visit = self.visit(ray);
                    self.decide::<S, ANY>(
                        s,
                        tree,
                        rays,
                        bit,
                        Place { group, link: self.leaves[visit], visit, lane },
                    );
                }
                out.set::<ANY>(tile.ray(ray), &self.decided[ray]);
            }
        }
    }

    /// The fields and the id of each candidate of the given rays. They lie in few leaves, and a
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
        let (mut fields, mut ids) =
            ([s.splat(0.0); Triangle::FIELDS], s.splat(f32::from_bits(INVALID_ID)));
        while rays != 0 {
            let visit = self.visit((group * S::WIDTH + rays.trailing_zeros() as usize) % PACKET);
            let (leaf, within) =
                (tree.leaf(self.leaves[visit]), visits.eq(s.splat(place_number(visit, 0))));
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
            ids = within.select(row.permute(places) & s.splat(f32::from_bits(!ID_BIAS)), ids);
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

/// The bits of a group's rays that meet a primitive's box. The filter has no opinion on a triangle
/// that is seen edge on, wherever a ray goes.
#[inline(always)]
fn near_primitive<S: Simd>(s: S, rays: &RayLanes<S>, leaf: Leaf<'_>, lane: usize) -> u32 {
    let bounds = with_kind!(leaf.kind(), |Shape| leaf.shape::<Shape>(lane).bounds());
    meet_box(s, rays, &unclamped(&bounds)).bits()
}
