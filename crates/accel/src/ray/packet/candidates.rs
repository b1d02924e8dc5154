//! What eight rays of a packet have found so far.
//!
//! A triangle that the filter is sure of, and that is surely the nearest yet, is only noted as its
//! ray's candidate. The `f64` formula runs once at the end, on all eight. Anything less clear is
//! decided at once by the scalar code.

use crate::bvh::layout::{ID_BIAS, LEAF_SIZE, Link, TreeRef};
use crate::ray::{batch::Output, reference};
use lanecast_core::{INVALID_ID, TreeHit, Triangle, Vec3};
use lanecast_scalar::Kind;
use lanecast_simd::slab::Reciprocals;
use lanecast_simd::{
    Crossings, Fields, Filtered, Floats, Floats8, Kernel, Lanes, Mask, OCTET, RayLanes, Simd8,
    lanes_in,
};

/// The most leaves that one packet visits, plus one that stands for no candidate.
pub(crate) const MAX_LEAVES: usize = 256;

/// A primitive in a leaf that a packet is visiting.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub link: Link,
    /// The leaf's index among the [`Candidates`].
    pub visit: usize,
    pub lane: usize,
}

/// The leaves that hold a packet's candidates, laid out so that any eight are quick to gather.
pub(crate) struct Candidates(Vec<Noted>);

#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(align(32))]
struct Noted {
    /// The first eight fields of each triangle.
    rows: [[f32; OCTET]; LEAF_SIZE],
    ninth: [f32; LEAF_SIZE],
    biased_ids: [f32; LEAF_SIZE],
    link: u32,
}

impl Candidates {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.0.resize(1, bytemuck::Zeroable::zeroed());
    }

    /// Notes a leaf if it can hold candidates, and returns its index.
    #[inline(always)]
    pub fn note<S: Simd8, const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        link: Link,
    ) -> usize {
        if !ANY && tree.leaf(link).kind() == Kind::Triangles {
            let (leaf, mut rows) = (tree.leaf(link), [s.splat(0.0); OCTET]);
            for (index, row) in rows.iter_mut().enumerate() {
                *row = leaf.field(s, index);
            }
            let mut noted = Noted {
                rows: [[0.0; OCTET]; OCTET],
                ninth: leaf.field(s, OCTET).to_array(),
                biased_ids: leaf.biased_ids(),
                link: link.0,
            };
            for (row, lanes) in noted.rows.iter_mut().zip(S::F::transpose(rows)) {
                *row = lanes.to_array();
            }
            self.0.push(noted);
        }
        self.0.len() - 1
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Group<S: Simd8> {
    /// Each range ends at or just after the best hit so far.
    pub rays: RayLanes<S>,
    pub inverse: Reciprocals<Vec3<S::F>>,
    /// The mask of the rays that are in another octant, or need nothing more.
    pub idle: S::M,
    /// A hit before this beats all that was found.
    clear: S::F,
    /// Each candidate's visit and lane as one whole number, or zero. A later one is greater.
    places: S::F,
    /// The bits of the rays that have an entry in `decided`; for any-hit, of those that hit.
    has_hit: u32,
    decided: [TreeHit; OCTET],
}

impl<S: Simd8> Group<S> {
    #[inline(always)]
    pub fn new(s: S) -> Self {
        let (rays, zero) = (RayLanes::splat(s, &bytemuck::Zeroable::zeroed()), s.splat(0.0));
        let inverse = Reciprocals { near: rays.origin, far: rays.origin };
        let decided = [TreeHit::MISS; OCTET];
        Self { rays, inverse, idle: s.mask(0), clear: zero, places: zero, has_hit: 0, decided }
    }

    #[inline(always)]
    pub fn start(&mut self, s: S, rays: RayLanes<S>) {
        (self.rays, self.inverse) = (rays, Reciprocals::new(s, rays.direction));
        (self.clear, self.places, self.has_hit) = (rays.t_max, s.splat(0.0), 0);
    }

    /// Updates each ray's best candidate from the filter's result for one primitive.
    #[inline(always)]
    pub fn offer<const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        filtered: &Filtered<S>,
        place: Place,
    ) {
        // A fan's origin and error bounds do not hold for the rays of other octants.
        let hit = filtered.hit.and_not(self.idle);
        let settled = if ANY {
            self.has_hit |= hit.bits();
            self.idle = self.idle | hit;
            filtered.miss
        } else {
            // Written with `select`, these become masked stores, which are slow on AMD's CPUs.
            let wins = hit & filtered.t_high.lt(self.clear);

            self.rays.t_max = filtered.t_high.nan_where(!wins).min(self.rays.t_max);
            self.clear = filtered.t_low.nan_where(!wins).min(self.clear);
            self.places = s
                .splat((place.visit * LEAF_SIZE + place.lane) as i32 as f32)
                .zero_unless(wins)
                .max(self.places);
            filtered.miss | wins
        };
        let open = (settled | self.idle).bits() ^ S::ALL;
        if open != 0 {
            self.decide::<ANY>(s, tree, open, place.link, place.lane);
        }
    }

    /// Decides one primitive of a leaf for some rays, with the scalar code.
    #[cold]
    #[inline(never)]
    fn decide<const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        rays: u32,
        link: Link,
        lane: usize,
    ) {
        lanecast_simd::vectorize!(
            s,
            for i in lanes_in(rays) {
                let mut best =
                    if self.has_hit >> i & 1 == 0 { TreeHit::MISS } else { self.decided[i] };
                reference::decide(tree, link, 1 << lane, &self.rays.ray(i), &mut best);
                if best.is_hit() {
                    self.decided[i] = best;
                    self.has_hit |= 1 << i;
                    let own = s.mask(1 << i);
                    self.rays.t_max = s.splat(best.crossing.t).nan_where(!own).min(self.rays.t_max);
                    self.clear = self.clear.min(self.rays.t_max);
                    if ANY {
                        self.idle = self.idle | own;
                    }
                }
            }
        )
    }

    /// Decides the candidates, and writes the eight results from `index` on.
    #[inline(always)]
    pub fn write<const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        candidates: &Candidates,
        out: &mut Output<'_>,
        index: usize,
    ) {
        if ANY {
            return out.set_hits(index, self.has_hit);
        }
        out.prefetch(s, index + 4 * OCTET);
        let (noted, places) = (s.splat(0.0).lt(self.places), self.places.to_integers());
        let place = |ray: usize| {
            (&candidates.0[places[ray] as usize / LEAF_SIZE], places[ray] as usize % LEAF_SIZE)
        };
        let no_id = s.splat(f32::from_bits(INVALID_ID));
        if noted.bits() == 0 {
            out.set_lanes(index, &Crossings::misses(s), no_id);
        } else {
            let (mut rows, mut ninth, mut ids) = ([no_id; OCTET], [0.0; OCTET], [0.0; OCTET]);
            for ray in 0..OCTET {
                let (leaf, lane) = place(ray);
                (rows[ray], ninth[ray], ids[ray]) =
                    (s.load(&leaf.rows[lane]), leaf.ninth[lane], leaf.biased_ids[lane]);
            }
            let [a, b, c, d, e, f, g, h] = S::F::transpose(rows);
            let triangles = [a, b, c, d, e, f, g, h, s.load(&ninth)];
            let ids = noted.select(s.load(&ids) & s.splat(f32::from_bits(!ID_BIAS)), no_id);
            out.set_lanes(
                index,
                &Triangle::decide_sure(s, &self.rays, &triangles).only(s, noted.bits()),
                ids,
            );
        }
        // Rays with a decided hit, which their candidate may yet beat.
        for ray in lanes_in(self.has_hit) {
            if let ((leaf, lane), true) = (place(ray), places[ray] != 0) {
                self.decide::<ANY>(s, tree, 1 << ray, Link(leaf.link), lane);
            }
            out.set::<ANY>(index + ray, &self.decided[ray]);
        }
    }
}
