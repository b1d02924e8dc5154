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
use lanecast_scalar::Kind;
use lanecast_simd::{
    Crossings, Fields, Filtered, Floats, Floats8, Kernel, Lanes, MAX_WIDTH, Mask, OCTET, Simd,
    Simd8, set_bits, vectorize,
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

/// A leaf that may hold candidates, laid out so that any of them are quick to gather.
#[derive(Clone, Copy, Zeroable)]
#[repr(align(32))]
struct Noted {
    /// The first eight fields of each triangle.
    rows: [[f32; OCTET]; LEAF_SIZE],
    ninth: [f32; LEAF_SIZE],
    biased_ids: [f32; LEAF_SIZE],
    link: u32,
}

pub(super) struct Candidates {
    /// Each range ends at or just after the best hit so far, or is [`IDLE`].
    pub rays: RayColumns,
    /// A hit before this beats all that was found.
    clear: Column,
    /// Each candidate's visit and lane as one whole number, or zero. A later one is greater.
    places: Column,
    /// The bits of the rays that have an entry in `decided`; for any-hit, of those that hit.
    has_hit: u64,
    decided: [TreeHit; PACKET],
    leaves: Box<[Noted; MAX_LEAVES]>,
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
            leaves: bytemuck::zeroed_box(),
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

    /// Notes a leaf if it can hold candidates, and returns its index.
    #[inline(always)]
    pub fn note<S: Simd8, const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        link: Link,
    ) -> usize {
        let leaf = tree.leaf(link);
        if !ANY && leaf.kind() == Kind::Triangles {
            let mut rows = [s.splat(0.0); OCTET];
            for (index, row) in rows.iter_mut().enumerate() {
                *row = leaf.field(s, index);
            }
            self.visits += 1;
            let noted = &mut self.leaves[self.visits % MAX_LEAVES];
            (noted.ninth, noted.biased_ids) = (leaf.field(s, OCTET).to_array(), leaf.biased_ids());
            noted.link = link.0;
            for (row, lanes) in noted.rows.iter_mut().zip(S::F::transpose(rows)) {
                *row = lanes.to_array();
            }
        }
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
            let own = s.splat((place.visit * LEAF_SIZE + place.lane) as i32 as f32);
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
            let (triangles, ids) = self.gather(s, places);
            let crossings = Triangle::decide_sure(s, &self.rays.get(s, group), &triangles);
            out.set_lanes(s, &starts, &crossings.only(s, noted.bits()), noted.select(ids, no_id));
        }
        // Rays with a decided hit, which their candidate may yet beat.
        let mut rays = self.has_hit;
        while rays != 0 {
            let (ray, place) = (
                rays.trailing_zeros() as usize,
                self.places.0[rays.trailing_zeros() as usize] as usize,
            );
            if place != 0 {
                let link = Link(self.leaves[place / LEAF_SIZE].link);
                self.decide::<S, ANY>(
                    s,
                    tree,
                    ray / S::WIDTH,
                    1 << (ray % S::WIDTH),
                    link,
                    place % LEAF_SIZE,
                );
            }
            out.set::<ANY>(tile.ray(ray), &self.decided[ray]);
            rays &= rays - 1;
        }
    }

    /// The fields and the id of the triangle at each place.
    #[inline(always)]
    fn gather<S: Simd>(&self, s: S, places: S::F) -> ([S::F; Triangle::FIELDS], S::F) {
        let places =
            [s.octet(places, 0).to_integers(), s.octet(places, S::OCTETS - 1).to_integers()];
        let (mut rows, mut ninth, mut ids) =
            ([s.splat(0.0); OCTET], [0.0; MAX_WIDTH], [0.0; MAX_WIDTH]);
        for (ray, row) in rows.iter_mut().enumerate() {
            *row = s.join(
                #[inline(always)]
                |octet| {
                    let (place, at) = (places[octet][ray] as usize, octet * OCTET + ray);
                    let (leaf, lane) =
                        (&self.leaves[place / LEAF_SIZE % MAX_LEAVES], place % LEAF_SIZE);
                    (ninth[at], ids[at]) = (leaf.ninth[lane], leaf.biased_ids[lane]);
                    s.eight().load(&leaf.rows[lane])
                },
            );
        }
        let [a, b, c, d, e, f, g, h] = S::F::transpose(rows);
        (
            [a, b, c, d, e, f, g, h, s.load_from(&ninth)],
            s.load_from(&ids) & s.splat(f32::from_bits(!ID_BIAS)),
        )
    }
}
