//! One ray's state during a traversal: its range, its best hit and its candidate.
//!
//! As in a packet, a triangle that is surely hit, and surely the nearest yet, is only noted as the
//! candidate. Most rays then run the `f64` formula once, at the end.

use crate::fallback::cast_by_walk;
use crate::{reference, undecided};
use lanecast_bvh::tree::{LEAF_SIZE, Link, TreeRef};
use lanecast_core::paths::Path;
use lanecast_core::{Ray, TreeHit, Triangle};
use lanecast_scalar::triangle::clear_hit;
use lanecast_scalar::{Kind, with_kind};
use lanecast_simd::triangle::TriangleFilter;
use lanecast_simd::vectorize;
use lanecast_simd::{Filtered, Floats, Kernel, Mask, RAY_FIELDS, RayLanes, Rows, Simd8, lanes_in};

/// The lanes of a leaf that the `f32` filter could not rule out.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct UndecidedLanes {
    /// For each sure hit, values below and above its `t`.
    t_low: [f32; LEAF_SIZE],
    t_high: [f32; LEAF_SIZE],
    /// The bits of the lanes that may hit.
    pub lanes: u32,
    /// The bits of the lanes that surely hit. Only triangles are ever sure.
    pub sure: u32,
}

impl UndecidedLanes {
    /// Keeps the filter's result for the lanes in `used`.
    #[inline(always)]
    pub fn new<S: Simd8>(filtered: &Filtered<S>, used: u32) -> Self {
        Self {
            t_low: filtered.t_low.to_array(),
            t_high: filtered.t_high.to_array(),
            lanes: used & !filtered.miss.bits(),
            sure: used & filtered.hit.bits(),
        }
    }
}

/// A regular ray on its way.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct RayState {
    /// Its range ends at or just after the best hit so far.
    pub ray: Ray,
    /// The best hit, unless there is a candidate.
    pub best: TreeHit,
    /// A hit before this beats all that was found.
    clear: f32,
    /// The candidate's leaf, or [`Link::END`].
    leaf: Link,
    lane: u32,
}

impl RayState {
    #[inline(always)]
    pub fn new(ray: Ray) -> Self {
        Self { ray, best: TreeHit::MISS, clear: ray.t_max(), leaf: Link::END, lane: 0 }
    }

    /// Filters a leaf of any kind.
    #[inline(always)]
    pub fn filter<S: Simd8>(&self, s: S, tree: TreeRef<'_>, link: Link) -> UndecidedLanes {
        let room = &mut None;
        let leaf = tree.leaf(link, room);
        // This may make a call, so it comes before any vector is live.
        let visible = leaf.visible(s);
        let rays = RayLanes::splat(s, &self.ray);
        with_kind!(leaf.kind(), |Shape| {
            UndecidedLanes::new(&tree.side().sift(s, Shape::filter(s, &rays, &leaf)), visible)
        })
    }

    /// [`Self::filter`] for the usual leaf: stored triangles, of which the query skips none. It keeps a
    /// loop free of calls and spills.
    #[inline(always)]
    pub fn filter_plain<S: Simd8>(
        &self,
        s: S,
        tree: TreeRef<'_>,
        link: Link,
    ) -> Option<UndecidedLanes> {
        if !(tree.skips_nothing() && link.is_leaf_of_triangles()) {
            return None;
        }
        let leaf = tree.stored_leaf(link);
        let filtered = Triangle::filter(s, &RayLanes::splat(s, &self.ray), &leaf);
        Some(UndecidedLanes::new(&filtered, leaf.visible(s)))
    }

    /// The same for the usual leaf of a height field.
    #[inline(always)]
    pub fn filter_cells<S: Simd8>(
        &self,
        s: S,
        tree: TreeRef<'_>,
        link: Link,
    ) -> Option<UndecidedLanes> {
        if !tree.skips_nothing() {
            return None;
        }
        let [_ids, fields @ ..] = &tree.whole_leaf(s, link)?;
        let triangles = Rows { words: fields.as_flattened(), count: LEAF_SIZE };
        Some(UndecidedLanes::new(
            &Triangle::filter(s, &RayLanes::splat(s, &self.ray), &triangles),
            S::ALL,
        ))
    }

    /// [`Self::filter`] for a lone ray. None as soon as it is plain that the ray passes every triangle by.
    #[inline(always)]
    pub fn filter_with_early_exit<S: Simd8>(
        &self,
        s: S,
        tree: TreeRef<'_>,
        link: Link,
    ) -> Option<UndecidedLanes> {
        if !link.is_leaf_of_triangles() {
            return Some(vectorize!(s, self.filter(s, tree, link)));
        }
        let room = &mut None;
        let leaf = tree.leaf(link, room);
        let visible = leaf.visible(s);
        let rays = RayLanes::splat(s, &self.ray);
        let filter = TriangleFilter::new(s, &rays, &leaf);
        if visible & !filter.passes_by() == 0 {
            return None;
        }
        Some(UndecidedLanes::new(&tree.side().sift(s, filter.finish(s, &rays)), visible))
    }

    /// Takes in the open lanes of a leaf, and ends the range at the best hit.
    #[inline(always)]
    pub fn update<S: Simd8, const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        link: Link,
        open: &UndecidedLanes,
    ) {
        let mut unclear = open.lanes & !open.sure;
        for lane in lanes_in(open.sure) {
            if open.t_high[lane] < self.clear {
                (self.clear, self.leaf, self.lane) = (open.t_low[lane], link, lane as u32);
                self.shorten(open.t_high[lane]);
            } else {
                unclear |= u32::from(open.t_low[lane] <= self.ray.t_max()) << lane;
            }
        }
        if unclear != 0 {
            self.decide_out_of_line(s, tree, link, [unclear, open.sure], ANY);
        }
    }

    /// The loops around this keep their registers, and share one copy of it.
    #[inline(always)]
    fn decide_out_of_line<S: Simd8>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        link: Link,
        lanes: [u32; 2],
        is_any: bool,
    ) {
        vectorize!(s, self.decide(s, tree, link, lanes, is_any));
    }

    /// The candidate's triangle and id, if there is one. One that has a twin becomes the best hit.
    #[inline(always)]
    pub fn candidate(&mut self, tree: TreeRef<'_>) -> Option<(Triangle, u32)> {
        if self.leaf == Link::END {
            return None;
        }
        let room = &mut None;
        let (leaf, lane) = (tree.leaf(self.leaf, room), self.lane as usize % LEAF_SIZE);
        if leaf.has_twin(lane) {
            // Copies, so that a lone ray's state can stay in registers.
            let (ray, mut best) = (self.ray, TreeHit::MISS);
            undecided::decide_sure(tree, self.leaf, 1 << lane, &ray, &mut best);
            (self.best, self.leaf) = (best, Link::END);
            return None;
        }
        Some((leaf.shape(lane), leaf.id(lane)))
    }

    /// The best hit so far.
    #[inline(always)]
    pub fn hit(&mut self, tree: TreeRef<'_>) -> TreeHit {
        match self.candidate(tree) {
            Some((triangle, id)) => TreeHit { crossing: clear_hit(&self.ray, &triangle), id },
            None => self.best,
        }
    }

    #[inline(always)]
    fn decide<S: Simd8>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        link: Link,
        [lanes, sure]: [u32; 2],
        is_any: bool,
    ) {
        (self.best, self.leaf) = (self.hit(tree), Link::END);
        let room = &mut None;
        let (leaf, unsure, ray) = (tree.leaf(link, room), lanes & !sure, &self.ray);
        if lanes & sure != 0 {
            undecided::decide_sure(tree, link, lanes & sure, ray, &mut self.best);
        }
        if leaf.kind() != Kind::Triangles {
            reference::decide(tree, link, unsure, ray, &mut self.best);
        } else if unsure == 0 {
        } else if tree.flats_are_triangles()
            && undecided::lies_in_plane(ray, &leaf.shape(unsure.trailing_zeros() as usize))
        {
            Path::InPlane.count();
            let found = cast_by_walk(s, tree, ray, is_any);
            if found.beats(&self.best) {
                self.best = found;
            }
            return self.shorten(f32::NEG_INFINITY);
        } else {
            undecided::decide_unsure(s, tree, link, unsure, ray, is_any, &mut self.best);
        }
        if self.best.is_hit() {
            self.clear = self.best.crossing.t;
            self.shorten(self.clear);
        }
    }

    #[inline(always)]
    pub fn shorten(&mut self, end: f32) {
        let [.., t_max]: &mut [f32; RAY_FIELDS] = bytemuck::cast_mut(&mut self.ray);
        *t_max = end;
    }
}
