//! One ray's way through the tree, as steps that have no branch on what they find.

use super::reference;
use super::stack::Stack;
use crate::tree::{Link, Node, View, with_kind};
use lanecast_core::{Found, Ray, Triangle, Vec3};
use lanecast_scalar::Surface;
use lanecast_scalar::triangle::clear_hit;
use lanecast_simd::slab::{self, Reciprocals, Slabs};
use lanecast_simd::{Floats, Kernel, LANES, Lanes, RayLanes, Simd, lanes_in};
use std::hint::select_unpredictable;

/// The signs of a direction, in the forms that a node test reads.
#[derive(Clone, Copy)]
pub(super) struct Octant {
    /// The offsets in a node of the three rows of faces that a ray reaches first, then of the others.
    rows: [u8; 6],
    /// Where this octant's bits are in [`Node::order`].
    shift: u32,
}

impl Octant {
    /// Takes the sign bits, x lowest.
    #[inline(always)]
    pub fn new(signs: u32) -> &'static Self {
        static ALL: [Octant; 8] = {
            let (mut all, mut i) = ([Octant { rows: [0; 6], shift: 0 }; 8], 0);
            while i < 8 * 6 {
                let (signs, row) = (i / 6, i % 6);
                let is_high = (signs >> (row % 3) & 1) ^ (row / 3);
                all[signs].rows[row] = ((2 * (row % 3) + is_high) * LANES) as u8;
                all[signs].shift = 4 * signs as u32;
                i += 1;
            }
            all
        };
        &ALL[signs as usize % 8]
    }

    /// The rows of faces that a ray reaches first, and those that it reaches last.
    #[inline(always)]
    pub fn faces<'a>(&self, tree: View<'a>, node: Link) -> [[&'a [f32; LANES]; 3]; 2] {
        let words = tree.window(node);
        let row = |i: usize| &words[usize::from(self.rows[i])..].as_chunks().0[0];
        [[row(0), row(1), row(2)], [row(3), row(4), row(5)]]
    }

    /// The slab test on a node's children.
    #[inline(always)]
    pub fn test<S: Simd>(
        &self,
        s: S,
        tree: View<'_>,
        node: Link,
        slabs: &Slabs<S>,
    ) -> (S::F, S::F) {
        let [near, far] = self.faces(tree, node);
        let near = Vec3::new(s.load(near[0]), s.load(near[1]), s.load(near[2]));
        slabs.test(near, Vec3::new(s.load(far[0]), s.load(far[1]), s.load(far[2])))
    }

    /// The lanes of a mask, farthest first, and their number.
    #[inline(always)]
    pub fn sorted<S: Simd>(&self, s: S, node: &Node, meets: S::F) -> (S::F, usize) {
        let order = s.load(&node.order).shift_right(self.shift);
        let meets = meets.permute(order).bits();
        (order.compress(meets), meets.count_ones() as usize)
    }

    /// Stacks the children that a test met above `top`, nearest last, and gives their number.
    #[inline(always)]
    pub fn push<S: Simd>(
        &self,
        s: S,
        node: &Node,
        (meets, entries): (S::F, S::F),
        stack: &mut Stack,
        top: usize,
    ) -> usize {
        let (lanes, count) = self.sorted(s, node, meets);
        stack.write_links(top, s.load(&node.links).permute(lanes));
        stack.write_entries(top, entries.permute(lanes));
        count
    }
}

/// The bits of a leaf's lanes that may hit, and of those among them that surely do.
#[derive(Clone, Copy, Default)]
pub(super) struct Open {
    pub lanes: u32,
    sure: u32,
}

/// A regular ray on its way.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Walk {
    /// Its range ends at the best hit so far.
    ray: Ray,
    /// Lanes 3 to 5 are those of the direction.
    inverse: Reciprocals<[f32; LANES]>,
    octant: &'static Octant,
    top: usize,
    pub best: Found,
    /// The leaf and lane of the last clear hit that was the best.
    place: (Link, u32),
}

impl Walk {
    #[inline(always)]
    pub fn new<S: Simd>(s: S, row: S::F) -> Self {
        let Reciprocals { near, far } = slab::reciprocals(s, row);
        let inverse = Reciprocals { near: near.to_array(), far: far.to_array() };
        Self {
            ray: row.to_array().into(),
            inverse,
            octant: Octant::new(row.bits() >> 3),
            top: 0,
            best: Found::MISS,
            place: (Link::END, 0),
        }
    }

    /// Takes every step in turn. Alone, a ray gains from branches: the CPU runs ahead on its guess.
    #[inline(always)]
    pub fn finish<S: Simd, const ANY: bool>(&mut self, s: S, tree: View<'_>, stack: &mut Stack) {
        let mut link = Link::ROOT;
        loop {
            while link.is_node() {
                let ((meets, entries), node) = (self.test(s, tree, link), tree.node(link));
                let bits = meets.bits();
                let (first, rest) =
                    (bits.trailing_zeros() as usize % LANES, bits & bits.wrapping_sub(1));
                link = if bits == 0 {
                    self.pop(stack, true)
                } else if rest == 0 {
                    node.link(first)
                } else if rest & (rest - 1) == 0 {
                    let (second, entries) =
                        (rest.trailing_zeros() as usize % LANES, entries.to_array());
                    tree.prefetch(s, node.link(first));
                    tree.prefetch(s, node.link(second));
                    let (near, far) = if entries[first] <= entries[second] {
                        (first, second)
                    } else {
                        (second, first)
                    };
                    self.top += 1;
                    stack.set(self.top, node.link(far), entries[far]);
                    node.link(near)
                } else {
                    self.push::<S, ANY>(s, node, meets, entries, stack)
                };
            }
            if link == Link::END {
                return;
            }
            link = match self.filter::<S, ANY>(s, tree, link) {
                Open { lanes: 0, .. } => self.pop(stack, true),
                open => self.decide::<S, ANY>(s, tree, link, open, stack),
            };
        }
    }

    /// The normal at the best hit, if its triangle is at hand in a leaf.
    #[inline(always)]
    pub fn normal(&self, tree: View<'_>) -> Option<[f32; 3]> {
        let (leaf, lane) = (tree.leaf(self.place.0), self.place.1 as usize % LANES);
        let is_best = self.place.0.is_leaf() && leaf.id(lane) == self.best.id;
        is_best.then(|| leaf.shape::<Triangle>(lane).normal(&self.ray, true))
    }

    /// The mask of a node's children that the ray meets, and their entries.
    #[inline(always)]
    pub fn test<S: Simd>(&self, s: S, tree: View<'_>, node: Link) -> (S::F, S::F) {
        let Reciprocals { near, far } = &self.inverse;
        let (near, far) =
            (s.splat3([near[3], near[4], near[5]]), s.splat3([far[3], far[4], far[5]]));
        self.octant.test(
            s,
            tree,
            node,
            &Slabs::new(&RayLanes::splat(s, &self.ray), &Reciprocals { near, far }),
        )
    }

    /// Stacks the children that the ray meets, and gives the next place to visit.
    #[inline(always)]
    pub fn push<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        node: &Node,
        meets: S::F,
        entries: S::F,
        stack: &mut Stack,
    ) -> Link {
        if ANY {
            // The lanes are in the order that suits this query.
            stack.write_links(self.top, s.load(&node.links).compress(meets.bits()));
            self.top += meets.bits().count_ones() as usize;
        } else {
            self.top += self.octant.push(s, node, (meets, entries), stack, self.top);
        }
        self.pop(stack, true)
    }

    /// The lanes of a leaf that the filter leaves open. If it ends the walk, there are none.
    #[inline(always)]
    pub fn filter<S: Simd, const ANY: bool>(&mut self, s: S, tree: View<'_>, link: Link) -> Open {
        let (leaf, rays) = (tree.leaf(link), RayLanes::splat(s, &self.ray));
        let (miss, sure) = with_kind!(link.kind(), |Shape| {
            let filtered = Shape::filter(s, &rays, &leaf);
            (filtered.miss.bits(), filtered.hit.bits() & leaf.used())
        });
        let done = ANY && sure != 0;
        if ANY {
            self.best.id = select_unpredictable(done, 0, self.best.id);
            self.top = select_unpredictable(done, 0, self.top);
        }
        Open { lanes: select_unpredictable(done, 0, leaf.used() & !miss), sure }
    }

    /// Decides the open lanes of a leaf, and gives the next place to visit.
    #[inline(always)]
    pub fn decide<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        tree: View<'_>,
        link: Link,
        open: Open,
        stack: &mut Stack,
    ) -> Link {
        let leaf = tree.leaf(link);
        // Only triangles are ever sure.
        for lane in lanes_in(open.sure) {
            let found =
                Found { crossing: clear_hit(&self.ray, &leaf.shape(lane)), id: leaf.id(lane) };
            if found.beats(&self.best) {
                (self.best, self.place) = (found, (link, lane as u32));
            }
        }
        if open.lanes != open.sure {
            reference::decide(tree, link, open.lanes & !open.sure, &self.ray, &mut self.best);
        }
        if self.best.is_hit() {
            let [.., t_max]: &mut [f32; 8] = bytemuck::cast_mut(&mut self.ray);
            *t_max = self.best.crossing.t;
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
