//! The caller's test of a hit, as the wavefront applies it during its walk.

use crate::state::UndecidedLanes;
use lanecast_bvh::crossings::{each_crossing, in_leaf};
use lanecast_bvh::tree::{Link, TreeRef};
use lanecast_core::{Ray, TreeHit, Triangle};
use lanecast_scalar::triangle::clear_hit;
use lanecast_scalar::{Primitive, with_kind};
use lanecast_simd::{Simd8, lanes_in, vectorize};

/// Takes a ray's place in the output, its hit, and the normal there if that is known.
type Accepts<'a> = dyn Fn(usize, &TreeHit, Option<[f32; 3]>) -> bool + 'a;

/// A test of the hits in one tree.
#[derive(Clone, Copy)]
pub(crate) struct HitTest<'a> {
    pub accepts: &'a Accepts<'a>,
    /// Whether any hit that it accepts will do.
    pub is_any: bool,
}

impl HitTest<'_> {
    /// Keeps a regular ray's first hit in a leaf that is accepted, if that beats `best`. `open` is what
    /// the filter left of the leaf.
    #[inline(always)]
    pub fn test_leaf<S: Simd8>(
        &self,
        s: S,
        tree: TreeRef<'_>,
        link: Link,
        open: &UndecidedLanes,
        (index, ray): (usize, &Ray),
        best: &mut TreeHit,
    ) {
        let room = &mut None;
        let leaf = tree.leaf(link, room);
        // The filter did not look at the hidden copies of a face, which the test may tell apart.
        if open.lanes == open.sure && leaf.visible(s) == leaf.used() {
            for lane in lanes_in(open.sure) {
                let triangle: Triangle = leaf.shape(lane);
                let hit = TreeHit { crossing: clear_hit(ray, &triangle), id: leaf.id(lane) };
                let normal = triangle.normal(ray, hit.crossing.front);
                if self.improves(&hit, best) && (self.accepts)(index, &hit, Some(normal)) {
                    *best = hit;
                }
            }
            return;
        }
        let found = |hit: TreeHit| {
            if tree.side().takes(hit.crossing.front) && self.improves(&hit, best) {
                let lane = lanes_in(leaf.used()).find(|&lane| leaf.id(lane) == hit.id);
                let normal = lane.map(|lane| {
                    with_kind!(leaf.kind(), |Shape| leaf
                        .shape::<Shape>(lane)
                        .normal(ray, hit.crossing.front))
                });
                if (self.accepts)(index, &hit, normal) {
                    *best = hit;
                }
            }
        };
        vectorize!(s, in_leaf(s, tree, link, ray, true, found));
    }

    /// Casts a ray that the wavefront cannot take.
    #[inline(never)]
    pub fn cast_irregular<S: Simd8>(
        &self,
        s: S,
        tree: TreeRef<'_>,
        index: usize,
        ray: &Ray,
    ) -> TreeHit {
        let mut best = TreeHit::MISS;
        if ray.is_valid() {
            each_crossing(s, tree, ray, true, &mut |hit| {
                if self.improves(&hit, &best) && (self.accepts)(index, &hit, None) {
                    best = hit;
                }
                self.end(&best)
            });
        }
        best
    }

    /// The `t` past which no hit could change a result.
    #[inline(always)]
    pub fn end(&self, best: &TreeHit) -> f32 {
        if self.is_any && best.is_hit() { f32::NEG_INFINITY } else { best.crossing.t }
    }

    #[inline(always)]
    fn improves(&self, hit: &TreeHit, best: &TreeHit) -> bool {
        hit.beats(best) && !(self.is_any && best.is_hit())
    }
}
