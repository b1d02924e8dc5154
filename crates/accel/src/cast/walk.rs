//! One ray's way through the tree, as steps that have no branch on what they find.

use super::reference;
use super::stack::Stack;
use crate::tree::{Link, Node, View, with_kind};
use lanecast_core::{Found, Ray, Vec3};
use lanecast_simd::slab::{self, Reciprocals, Slabs};
use lanecast_simd::{Floats, Kernel, LANES, Lanes, RayLanes, Simd};
use std::hint::select_unpredictable;

/// The signs of a direction, in the forms that a node test reads.
#[derive(Clone, Copy, Default)]
pub(super) struct Octant {
    /// For each axis, whether the ray reaches the high face first.
    down: [bool; 3],
    /// Where this octant's bits are in [`Node::order`].
    shift: u32,
}

impl Octant {
    /// Takes the sign bits, x lowest.
    #[inline(always)]
    pub fn new(signs: u32) -> Self {
        Self { down: [signs & 1 != 0, signs & 2 != 0, signs & 4 != 0], shift: 4 * (signs & 7) }
    }

    /// The rows of faces that a ray reaches first, and those that it reaches last.
    #[inline(always)]
    pub fn faces<'a>(&self, node: &'a Node) -> [[&'a [f32; LANES]; 3]; 2] {
        let ([x, y, z], [i, j, k]) = (&node.faces, self.down);
        [
            [&x[usize::from(i)], &y[usize::from(j)], &z[usize::from(k)]],
            [&x[usize::from(!i)], &y[usize::from(!j)], &z[usize::from(!k)]],
        ]
    }

    /// Tests a node's children. Gives the lanes of those that pass, farthest first, their number,
    /// and the entry of every child.
    #[inline(always)]
    pub fn children<S: Simd>(&self, s: S, node: &Node, slabs: &Slabs<S>) -> (S::F, usize, S::F) {
        let [near, far] = self.faces(node);
        let near = Vec3::new(s.load(near[0]), s.load(near[1]), s.load(near[2]));
        let far = Vec3::new(s.load(far[0]), s.load(far[1]), s.load(far[2]));
        let (meets, entries) = slabs.test(near, far);
        let order = s.load(&node.order).shift_right(self.shift);
        let meets = meets.permute(order).bits();
        (order.compress(meets), meets.count_ones() as usize, entries)
    }
}

/// A regular ray on its way.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Walk {
    /// Its range ends at the best hit so far.
    ray: Ray,
    /// Lanes 3 to 5 are those of the direction.
    inverse: Reciprocals<[f32; LANES]>,
    octant: Octant,
    top: usize,
    pub best: Found,
}

impl Walk {
    #[inline(always)]
    pub fn new<S: Simd>(s: S, ray: &Ray) -> Self {
        let row = s.load(bytemuck::cast_ref(ray));
        let Reciprocals { near, far } = slab::reciprocals(s, row);
        let inverse = Reciprocals { near: near.to_array(), far: far.to_array() };
        Self { ray: *ray, inverse, octant: Octant::new(row.bits() >> 3), top: 0, best: Found::MISS }
    }

    /// Takes every step in turn.
    #[inline(always)]
    pub fn finish<S: Simd, const ANY: bool>(
        mut self,
        s: S,
        tree: View<'_>,
        stack: &mut Stack,
    ) -> Found {
        let mut link = Link::ROOT;
        loop {
            while link.is_node() {
                link = self.node::<S, ANY>(s, tree.node(link), stack);
            }
            if link == Link::END {
                return self.best;
            }
            link = match self.filter::<S, ANY>(s, tree, link) {
                0 => self.pop(stack, true),
                lanes => self.decide::<S, ANY>(s, tree, link, lanes, stack),
            };
        }
    }

    /// Tests a node's children, and gives the next place to visit.
    #[inline(always)]
    pub fn node<S: Simd, const ANY: bool>(&mut self, s: S, node: &Node, stack: &mut Stack) -> Link {
        let Reciprocals { near, far } = &self.inverse;
        let (near, far) =
            (s.splat3([near[3], near[4], near[5]]), s.splat3([far[3], far[4], far[5]]));
        let slabs = Slabs::new(&RayLanes::splat(s, &self.ray), &Reciprocals { near, far });
        let (lanes, count, entries) = self.octant.children(s, node, &slabs);
        stack.write_links(self.top, s.load(&node.links).permute(lanes));
        if !ANY {
            stack.write_entries(self.top, entries.permute(lanes));
        }
        self.top += count;
        self.pop(stack, true)
    }

    /// The lanes of a leaf that the filter leaves open. If it ends the walk, there are none.
    #[inline(always)]
    pub fn filter<S: Simd, const ANY: bool>(&mut self, s: S, tree: View<'_>, link: Link) -> u32 {
        let (leaf, rays) = (tree.leaf(link), RayLanes::splat(s, &self.ray));
        let (miss, hit) = with_kind!(link.kind(), |Shape| {
            let filtered = Shape::filter(s, &rays, &leaf);
            (filtered.miss.bits(), filtered.hit.bits())
        });
        let done = ANY && hit & leaf.used() != 0;
        if ANY {
            self.best.id = select_unpredictable(done, 0, self.best.id);
            self.top = select_unpredictable(done, 0, self.top);
        }
        select_unpredictable(done, 0, leaf.used() & !miss)
    }

    /// Decides the open lanes of a leaf, and gives the next place to visit.
    #[inline(always)]
    pub fn decide<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        tree: View<'_>,
        link: Link,
        lanes: u32,
        stack: &mut Stack,
    ) -> Link {
        reference::decide(tree, link, lanes, &self.ray, &mut self.best);
        if self.best.is_hit() {
            self.ray = self.ray.with_range(self.ray.t_min(), self.best.crossing.t);
            self.top = if ANY { 0 } else { stack.cull(s, self.top, self.best.crossing.t) };
        }
        self.pop(stack, true)
    }

    /// The top of the stack, which is removed if `really`. After [`Link::END`] the walk is over.
    #[inline(always)]
    pub fn pop(&mut self, stack: &Stack, really: bool) -> Link {
        let link = stack.link(self.top);
        self.top = self.top.wrapping_sub(usize::from(really));
        link
    }
}
