//! What the rays of a packet have found so far.
//!
//! A triangle that the filter is sure of, and that is surely the nearest yet, is only noted as its
//! ray's candidate. The `f64` formula runs once at the end, in lanes. Anything less clear is decided
//! at once by the scalar code.

use super::columns::{Column, RayColumns, groups};
use crate::bvh::layout::{ID_BIAS, LEAF_SIZE, Link, TreeRef};
use crate::ray::batch::{Output, PACKET, TILE_OCTETS, Tile};
use crate::ray::reference;
use bytemuck::Zeroable;
use lanecast_core::{INVALID_ID, TreeHit, Triangle};
use lanecast_simd::{
    Crossings, Fields, Filtered, Floats, Kernel, Lanes, MAX_WIDTH, Mask, OCTET, Simd, Simd8,
    set_bits, vectorize,
};

/// The most leaves that one packet visits, plus one that stands for no candidate.
pub(super) const MAX_LEAVES: usize = 256;
/// The end of the range of a ray that is in another octant, or needs nothing more.
pub(super) const IDLE: f32 = f32::NEG_INFINITY;

/// A primitive in a leaf that a packet is visiting.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub link: Link,
    /// What [`Candidates::note`] gave for the leaf.
    pub visit: usize,
    pub lane: usize,
}

pub(super) struct Candidates {
    /// Each range ends at or just after the best hit so far, or is [`IDLE`].
    pub rays: RayColumns,
    /// A hit before this beats all that was found.
    clear: Column,
    /// Each candidate's [`place_number`], or zero.
    places: Column,
    /// The bits of the rays that have an entry in `decided`; for any-hit, of those that hit.
    has_hit: u64,
    decided: [TreeHit; PACKET],
    leaves: [Link; MAX_LEAVES],
    visits: usize,
}

impl Candidates {
    pub fn new() -> Self {
        Self {
            rays: Zeroable::zeroed(),
            clear: Zeroable::zeroed(),
            places: Zeroable::zeroed(),
            has_hit: 0,
            decided: [TreeHit::MISS; PACKET],
            leaves: [Link::END; MAX_LEAVES],
            visits: 0,
        }
    }

    /// Forgets all that was found, once `rays` holds new ones.
    #[inline(always)]
    pub fn start<S: Simd>(&mut self, s: S) {
        for group in 0..groups::<S>() {
            self.clear.set(s, group, self.rays.t_max.get(s, group));
            self.places.set(s, group, s.splat(0.0));
        }
        (self.has_hit, self.visits) = (0, 0);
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
        group: usize,
        filtered: &Filtered<S>,
        place: Place,
    ) {
        // No hit is in an idle ray's range. That matters, as a fan's bounds do not hold for it.
        let t_max = self.rays.t_max.get(s, group);
        let taken = if ANY {
            self.has_hit |= u64::from(filtered.hit.bits()) << (group * S::WIDTH);
            self.rays.t_max.set(s, group, s.splat(IDLE).nan_where(!filtered.hit).min(t_max));
            filtered.hit
        } else {
            // Written with `select`, these become masked stores, which are slow on AMD's CPUs.
            let (clear, places) = (self.clear.get(s, group), self.places.get(s, group));
            let wins = filtered.hit & filtered.t_high.lt(clear);
            let own = s.splat(place_number(place.visit, place.lane));
            self.rays.t_max.set(s, group, filtered.t_high.nan_where(!wins).min(t_max));
            self.clear.set(s, group, filtered.t_low.nan_where(!wins).min(clear));
            self.places.set(s, group, own.zero_unless(wins).max(places));
            wins
        };
        let open = s.splat(IDLE).lt(t_max).and_not(filtered.miss | taken).bits();
        if open != 0 {
            self.decide::<S, ANY>(s, tree, group, open, place.link, place.lane);
        }
    }

    /// Decides one primitive of a leaf for some rays of a group, with the scalar code.
    #[cold]
    #[inline(never)]
    fn decide<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        group: usize,
        rays: u32,
        link: Link,
        lane: usize,
    ) {
        vectorize!(
            s,
            for i in set_bits::<MAX_WIDTH>(rays).map(|i| group * S::WIDTH + i) {
                let mut best =
                    if self.has_hit >> i & 1 == 0 { TreeHit::MISS } else { self.decided[i] };
                reference::decide(tree, link, 1 << lane, &self.rays.ray(i), &mut best);
                if best.is_hit() {
                    (self.decided[i], self.has_hit) = (best, self.has_hit | 1 << i);
                    let t_max = if ANY { IDLE } else { best.crossing.t.min(self.rays.t_max.0[i]) };
                    (self.rays.t_max.0[i], self.clear.0[i]) = (t_max, self.clear.0[i].min(t_max));
                }
            }
        )
    }

    /// Decides the candidates, and writes every ray's result.
    #[inline(always)]
    pub fn write<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        tile: Tile,
        out: &mut Output<'_>,
    ) {
        if ANY {
            return (0..TILE_OCTETS)
                .for_each(|i| out.set_hits(tile.octet(i), (self.has_hit >> (OCTET * i)) as u32));
        }
        for group in 0..groups::<S>() {
            let (places, starts) = (self.places.get(s, group), tile.group::<S>(group));
            let (noted, no_id) = (s.splat(0.0).lt(places), s.splat(f32::from_bits(INVALID_ID)));
            if noted.bits() == 0 {
                out.set_lanes(s, &starts, &Crossings::misses(s), no_id);
                continue;
            }
            let (triangles, ids) = self.gather(s, tree, group, noted.bits());
            let crossings = Triangle::decide_sure(s, &self.rays.get(s, group), &triangles);
            out.set_lanes(s, &starts, &crossings.only(s, noted.bits()), ids);
        }
        // Rays with a decided hit, which their candidate may yet beat.
        let mut rays = self.has_hit;
        while rays != 0 {
            let ray = rays.trailing_zeros() as usize;
            if self.visit(ray) != 0 {
                let (link, lane) = (
                    self.leaves[self.visit(ray)],
                    self.places.0[ray].to_bits() as usize % LEAF_SIZE,
                );
                self.decide::<S, ANY>(s, tree, ray / S::WIDTH, 1 << (ray % S::WIDTH), link, lane);
            }
            out.set::<ANY>(tile.ray(ray), &self.decided[ray]);
            rays &= rays - 1;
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
