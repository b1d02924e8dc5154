//! What the rays of a packet have found so far.
//!
//! A triangle that the filter is sure of, and that is surely the nearest yet, is only noted as its
//! ray's candidate. The `f64` formula runs once at the end, in lanes. Anything less clear is decided
//! at once.

use super::columns::{Column, IDLE, RayColumns};
use super::decided::{Decided, plain_ids};
use crate::bvh::layout::{ID_BIAS, ID_MASK, LEAF_SIZE, Link, TWIN_MASK, TreeRef};
use crate::ray::batch::{GROUPS, Output, PACKET, Tile};
use crate::ray::reference;
use bytemuck::Zeroable;
use lanecast_core::{INVALID_ID, TreeHit, Triangle, paths::Path};
use lanecast_scalar::{Kind, with_kind};
use lanecast_simd::settle::{is_firm, settle};
use lanecast_simd::{
    Crossings, Fields, Filtered, Floats, Kernel, Lanes, MAX_WIDTH, Mask, OCTET, Simd, Simd8, Splat,
    lanes_in, set_bits, vectorize,
};

/// Fewer rays than this are quicker one by one, against anything but a triangle.
const FEWEST_IN_LANES: u32 = 3;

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
    decided: Decided,
    leaves: [Link; MAX_LEAVES],
    visits: usize,
}

impl Candidates {
    pub fn new() -> Self {
        Self {
            clear: Zeroable::zeroed(),
            places: Zeroable::zeroed(),
            decided: Zeroable::zeroed(),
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
        (self.decided.has_hit, self.visits) = ([0; GROUPS], 0);
    }

    /// Whether no leaf was noted.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.visits == 0
    }

    /// Whether another leaf cannot be noted twice, as that of a fan may be.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.visits >= MAX_LEAVES - 2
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
            self.decided.has_hit[group % GROUPS] |= filtered.hit.bits();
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

    /// Decides one primitive of a leaf, and its twins, for some rays of a group.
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
            let (leaf, own) = (tree.leaf(link), rays.get(s, group));
            let is_triangle = leaf.kind() == Kind::Triangles;
            for lane in lanes_in(if is_triangle { leaf.with_twins(1 << lane) } else { 1 << lane }) {
                let mut found = Crossings { unsure: bits, ..Crossings::misses(s) };
                if is_triangle {
                    Path::Settle.count();
                    found = settle::<S, ANY>(s, &own, &Splat(&leaf.shape::<Triangle>(lane)), bits);
                } else if bits.count_ones() >= FEWEST_IN_LANES {
                    found = with_kind!(leaf.kind(), |Shape| {
                        Shape::decide(s, &own, &Splat(&leaf.shape::<Shape>(lane)))
                    });
                    found.hit &= bits & !found.unsure;
                }
                self.decided.offer(
                    s,
                    group,
                    &found,
                    s.splat(f32::from_bits(leaf.id(lane) | ID_BIAS)),
                );
                for i in set_bits::<MAX_WIDTH>(found.unsure & bits) {
                    let mut hit = TreeHit::MISS;
                    reference::decide(
                        tree,
                        link,
                        1 << lane,
                        &rays.ray(group * S::WIDTH + i),
                        &mut hit,
                    );
                    if hit.is_hit() {
                        self.decided.offer_one(s, group, i, &hit);
                    }
                }
            }
            let (best, _) = self.decided.get(s, group);
            let end = if ANY { s.splat(IDLE) } else { best.t };
            let end = end.nan_where(!s.mask(best.hit));
            rays.t_max.set(s, group, end.min(own.t_max));
            self.clear.set(s, group, end.min(self.clear.get(s, group)));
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
                    self.decided.has_hit[octet / S::OCTETS % GROUPS] >> (octet % S::OCTETS * OCTET),
                );
            }
            return;
        }
        for group in 0..rays.groups {
            let (places, starts) = (self.places.get(s, group), tile.group::<S>(group));
            let (noted, no_id) = (s.splat(0.0).lt(places), s.splat(f32::from_bits(INVALID_ID)));
            let (noted, is_decided) = (noted.bits(), self.decided.has_hit[group % GROUPS] != 0);
            let (mut crossings, mut ids) = (Crossings::misses(s), no_id);
            if noted != 0 {
                let ((triangles, stored), own) =
                    (self.gather(s, tree, group, noted), rays.get(s, group));
                crossings = Triangle::decide_sure(s, &own, &triangles).only(s, noted);
                ids = plain_ids(s, stored, noted);
                let twins = stored & s.splat(f32::from_bits(TWIN_MASK | ID_BIAS));
                let mut unsure = s.splat(f32::from_bits(ID_BIAS)).lt(twins).bits() & noted;
                if unsure != 0 {
                    unsure &= !is_firm(s, &own, &triangles);
                }
                if is_decided || unsure != 0 {
                    let biased = stored & s.splat(f32::from_bits(ID_MASK | ID_BIAS));
                    self.decided.offer(s, group, &crossings, biased);
                    self.decide_twins::<S>(s, tree, rays, group, unsure);
                    (crossings, ids) = self.decided.get(s, group);
                }
            } else if is_decided {
                (crossings, ids) = self.decided.get(s, group);
            }
            out.set_lanes(s, &starts, tile.step, &crossings, ids);
        }
    }

    /// Decides the twins of some rays' candidates.
    #[inline(always)]
    fn decide_twins<S: Simd>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        rays: &mut RayColumns,
        group: usize,
        bits: u32,
    ) {
        for i in set_bits::<MAX_WIDTH>(bits) {
            let ray = (group * S::WIDTH + i) % PACKET;
            let (visit, lane) =
                (self.visit(ray), self.places.0[ray].to_bits() as usize % LEAF_SIZE);
            let place = Place { group, link: self.leaves[visit], visit, lane };
            self.decide::<S, false>(s, tree, rays, 1 << i, place);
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
