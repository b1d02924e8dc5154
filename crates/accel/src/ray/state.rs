//! What one ray knows on its way through a tree, and its tests on nodes and leaves.

use super::reference;
use crate::bvh::layout::{LEAF_SIZE, Link, TreeRef};
use crate::walk::octant::Octant;
use lanecast_core::{Ray, TreeHit, Triangle};
use lanecast_scalar::{Primitive, triangle::clear_hit, with_kind};
use lanecast_simd::slab::{self, Reciprocals, Slabs};
use lanecast_simd::{Floats, Kernel, Mask, RAY_FIELDS, RayLanes, Simd8, direction_signs, lanes_in};

/// The bits of a leaf's lanes that may hit, and of those among them that surely do.
#[derive(Clone, Copy, Default)]
pub(crate) struct Open {
    pub lanes: u32,
    pub sure: u32,
}

/// A regular ray on its way.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct RayState {
    /// Its range ends at the best hit so far.
    pub ray: Ray,
    /// Lanes 3 to 5 are those of the direction.
    inverse: Reciprocals<[f32; RAY_FIELDS]>,
    pub octant: &'static Octant,
    pub best: TreeHit,
    /// The leaf and lane of the last clear hit that was the best.
    leaf: Link,
    lane: u32,
}

impl RayState {
    #[inline(always)]
    pub fn new<S: Simd8>(s: S, row: S::F) -> Self {
        let Reciprocals { near, far } = slab::reciprocals(s, row);
        let inverse = Reciprocals { near: near.to_array(), far: far.to_array() };
        Self {
            ray: row.to_array().into(),
            inverse,
            octant: Octant::new(direction_signs(row)),

            best: TreeHit::MISS,
            leaf: Link::END,
            lane: 0,
        }
    }

    /// The normal at the best hit, if its triangle is at hand in a leaf.
    #[inline(always)]
    pub fn normal(&self, tree: TreeRef<'_>) -> Option<[f32; 3]> {
        let (leaf, lane) = (tree.leaf(self.leaf), self.lane as usize % LEAF_SIZE);
        let is_best = self.leaf.is_leaf() && leaf.id(lane) == self.best.id;
        is_best.then(|| leaf.shape::<Triangle>(lane).normal(&self.ray, true))
    }

    /// The ray, ready for slab tests.
    #[inline(always)]
    pub fn slabs<S: Simd8>(&self, s: S) -> Slabs<S> {
        let Reciprocals { near, far } = &self.inverse;
        let (near, far) =
            (s.splat3([near[3], near[4], near[5]]), s.splat3([far[3], far[4], far[5]]));
        Slabs::new(&RayLanes::splat(s, &self.ray), &Reciprocals { near, far })
    }

    /// The end of its range.
    #[inline(always)]
    pub fn t_max(&self) -> f32 {
        self.ray.t_max()
    }

    /// The lanes of a leaf that the filter leaves open.
    #[inline(always)]
    pub fn filter<S: Simd8>(&self, s: S, tree: TreeRef<'_>, link: Link) -> Open {
        let (leaf, rays) = (tree.leaf(link), RayLanes::splat(s, &self.ray));
        with_kind!(leaf.kind(), |Shape| {
            let filtered = Shape::filter(s, &rays, &leaf);
            Open {
                lanes: leaf.used() & !filtered.miss.bits(),
                sure: leaf.used() & filtered.hit.bits(),
            }
        })
    }

    /// Decides the open lanes of a leaf, and ends the range at the best hit.
    #[inline(always)]
    pub fn decide(&mut self, tree: TreeRef<'_>, link: Link, open: Open) {
        let leaf = tree.leaf(link);
        // Only triangles are ever sure.
        for lane in lanes_in(open.sure) {
            let found =
                TreeHit { crossing: clear_hit(&self.ray, &leaf.shape(lane)), id: leaf.id(lane) };
            if found.beats(&self.best) {
                (self.best, self.leaf, self.lane) = (found, link, lane as u32);
            }
        }
        if open.lanes != open.sure {
            reference::decide(tree, link, open.lanes & !open.sure, &self.ray, &mut self.best);
        }
        if self.best.is_hit() {
            let [.., t_max]: &mut [f32; RAY_FIELDS] = bytemuck::cast_mut(&mut self.ray);
            *t_max = self.best.crossing.t;
        }
    }
}
