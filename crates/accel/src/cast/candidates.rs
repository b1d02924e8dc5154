//! What eight rays of a packet have found so far.
//!
//! A triangle that the filter is sure of, and that is surely the nearest yet, is only noted as its
//! ray's candidate. The `f64` formula runs once at the end, on all eight. Anything less clear is
//! decided at once by the scalar code.

use super::{Output, reference};
use crate::tree::{ID_BIAS, Link, View};
use lanecast_core::{Found, INVALID_ID, Ray, Triangle, Vec3};
use lanecast_simd::slab::Reciprocals;
use lanecast_simd::{
    Crossings, Fields, Filtered, Floats, Kernel, LANES, Lanes, RayLanes, Simd, lanes_in, vectorize,
};

/// The most leaves that one packet visits.
pub(super) const MAX_LEAVES: usize = 256;

/// A primitive in a leaf that a packet is visiting.
pub(super) struct Place {
    pub link: Link,
    /// The leaf's index in the packet's list.
    pub visit: usize,
    pub lane: usize,
    /// As [`Leaf::biased_id`](crate::tree::Leaf::biased_id).
    pub id: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Group<S: Simd> {
    /// Each range ends at or just after the best hit so far.
    pub rays: RayLanes<S>,
    pub inverse: Reciprocals<Vec3<S::F>>,
    /// The mask of the rays that are in another octant, or need nothing more.
    pub idle: S::F,
    /// A hit before this beats all that was found.
    clear: S::F,
    /// Each candidate's biased id, or zero.
    ids: S::F,
    /// Each candidate's visit and lane, as one integer.
    places: S::F,
    /// The bits of the rays that have an entry in `decided`; for any-hit, of those that hit.
    has_hit: u32,
    decided: [Found; LANES],
}

impl<S: Simd> Group<S> {
    #[inline(always)]
    pub fn new(s: S) -> Self {
        let (rays, zero) = (RayLanes::splat(s, &bytemuck::Zeroable::zeroed()), s.splat(0.0));
        let inverse = Reciprocals { near: rays.origin, far: rays.origin };
        let decided = [Found::MISS; LANES];
        Self {
            rays,
            inverse,
            idle: zero,
            clear: zero,
            ids: zero,
            places: zero,
            has_hit: 0,
            decided,
        }
    }

    #[inline(always)]
    pub fn start(&mut self, s: S, rays: RayLanes<S>) {
        (self.rays, self.inverse) = (rays, Reciprocals::new(s, rays.direction));
        (self.clear, self.ids, self.has_hit) = (rays.t_max, s.splat(0.0), 0);
    }

    /// Takes in the filter's word on one primitive.
    #[inline(always)]
    pub fn offer<const ANY: bool>(
        &mut self,
        s: S,
        tree: View<'_>,
        filtered: &Filtered<S>,
        place: &Place,
    ) {
        // A fan's origin and error bounds do not hold for the rays of other octants.
        let hit = filtered.hit.and_not(self.idle);
        let settled = if ANY {
            self.has_hit |= hit.bits();
            self.idle = self.idle | hit;
            filtered.miss
        } else {
            let wins = hit & filtered.t_high.lt(self.clear);
            let number = (place.visit * LANES + place.lane) as u32;
            self.rays.t_max = wins.select(filtered.t_high, self.rays.t_max);
            self.clear = wins.select(filtered.t_low, self.clear);
            self.places = wins.select(s.splat(f32::from_bits(number)), self.places);
            self.ids = wins.select(s.splat(place.id), self.ids);
            // This also passes over a candidate that a spatial split has put in a second leaf.
            filtered.miss | self.ids.eq(s.splat(place.id))
        };
        let open = (settled | self.idle).bits() ^ lanecast_simd::ALL;
        if open != 0 {
            vectorize!(s, self.decide::<ANY>(s, tree, open, place.link, place.lane));
        }
    }

    /// Decides one primitive of a leaf for some rays, with the scalar code.
    #[inline(always)]
    fn decide<const ANY: bool>(
        &mut self,
        s: S,
        tree: View<'_>,
        rays: u32,
        link: Link,
        lane: usize,
    ) {
        for i in lanes_in(rays) {
            let ray: Ray = self.rays.ray(i);
            let mut best = if self.has_hit >> i & 1 == 0 { Found::MISS } else { self.decided[i] };
            reference::decide(tree, link, 1 << lane, &ray, &mut best);
            if best.is_hit() {
                self.decided[i] = best;
                self.has_hit |= 1 << i;
                let (own, t) = (s.mask(1 << i), s.splat(best.crossing.t));
                self.rays.t_max = own.select(t.min(self.rays.t_max), self.rays.t_max);
                self.clear = self.clear.min(self.rays.t_max);
                if ANY {
                    self.idle = self.idle | own;
                }
            }
        }
    }

    /// Decides the candidates, and writes the eight results from `index` on.
    #[inline(always)]
    pub fn write<const ANY: bool>(
        &mut self,
        s: S,
        tree: View<'_>,
        leaves: &[Link; MAX_LEAVES],
        out: &mut Output<'_>,
        index: usize,
    ) {
        if ANY {
            return out.set_hits(index, self.has_hit);
        }
        let noted = s.splat(0.0).lt(self.ids);
        let places = (self.places & noted).to_bits();
        let place = |ray: usize| {
            (leaves[places[ray] as usize / LANES % MAX_LEAVES], places[ray] as usize % LANES)
        };
        let mut crossings = Crossings::misses(s);
        if noted.bits() != 0 {
            let mut triangles = Gathered([[0.0; LANES]; Triangle::FIELDS]);
            for ray in 0..LANES {
                let (link, lane) = place(ray);
                let fields: [f32; Triangle::FIELDS] =
                    bytemuck::cast(tree.leaf(link).shape::<Triangle>(lane));
                for (row, field) in triangles.0.iter_mut().zip(fields) {
                    row[ray] = field;
                }
            }
            crossings = Triangle::decide(s, &self.rays, &triangles).only(s, noted.bits());
        }
        let ids = self.ids.and_not(s.splat(f32::from_bits(ID_BIAS)));
        out.set_lanes(
            index,
            &crossings,
            s.mask(crossings.hit).select(ids, s.splat(f32::from_bits(INVALID_ID))),
        );

        // Rare: a candidate that needs exact arithmetic, or that has a decided hit for a rival.
        for ray in lanes_in(self.has_hit | crossings.unsure & noted.bits()) {
            if noted.bits() >> ray & 1 != 0 {
                let (link, lane) = place(ray);
                vectorize!(s, self.decide::<ANY>(s, tree, 1 << ray, link, lane));
            }
            let found =
                if self.has_hit >> ray & 1 == 0 { &Found::MISS } else { &self.decided[ray] };
            out.set::<ANY>(index + ray, found);
        }
    }
}

/// A different triangle in each lane.
struct Gathered([[f32; LANES]; Triangle::FIELDS]);

impl<S: Simd> Fields<S> for Gathered {
    #[inline(always)]
    fn field(&self, s: S, index: usize) -> S::F {
        s.load(&self.0[index])
    }
}
