//! One ray in flight, and its steps, which have no branch on what they find.

use super::stack::RayStack;
use crate::accept::HitTest;
use crate::state::{RayState, UndecidedLanes};
use bytemuck::Zeroable;
use lanecast_bvh::tree::{Link, Node, TreeRef};
use lanecast_bvh::walk::Octant;
use lanecast_simd::slab::{Reciprocals, Slabs, reciprocals};
use lanecast_simd::{Floats, Mask, RAY_FIELDS, RayLanes, Simd8, direction_signs, vectorize};
use std::hint::select_unpredictable;

#[derive(Clone)]
#[repr(C)]
pub(crate) struct Slot {
    /// Lanes 3 to 5 are those of the direction.
    inverse: Reciprocals<[f32; RAY_FIELDS]>,
    pub state: RayState,
    /// The leaf lanes that wait for an update.
    open: UndecidedLanes,
    octant: Octant,
    top: usize,
    /// The ray's place in the output.
    pub(super) index: usize,
    stack: RayStack,
}

impl Slot {
    pub(super) fn new() -> Self {
        Self {
            inverse: Reciprocals { near: Zeroable::zeroed(), far: Zeroable::zeroed() },
            state: RayState::new(Zeroable::zeroed()),
            open: UndecidedLanes::default(),
            octant: *Octant::new(0),
            top: 0,
            index: 0,
            stack: RayStack::NEW,
        }
    }

    /// Takes a regular ray, given as its numbers.
    #[inline(always)]
    pub fn start<S: Simd8>(&mut self, s: S, row: S::F) {
        self.state = RayState::new(row.to_array().into());
        (self.octant, self.top) = (*Octant::new(direction_signs(row)), 0);
        let Reciprocals { near, far } = reciprocals(s, row);
        self.inverse = Reciprocals { near: near.to_array(), far: far.to_array() };
    }

    /// Stacks the children of a node that the ray meets.
    #[inline(always)]
    pub(super) fn visit<S: Simd8, const ANY: bool>(&mut self, s: S, node: &Node) {
        let Reciprocals { near, far } = &self.inverse;
        let (near, far) =
            (s.splat3([near[3], near[4], near[5]]), s.splat3([far[3], far[4], far[5]]));
        let slabs = Slabs::new(&RayLanes::splat(s, &self.state.ray), &Reciprocals { near, far });

        let test = self.octant.test(s, node, &slabs);
        if ANY {
            // The lanes are in the order that suits this query.
            self.stack.write_links(self.top, s.compress(s.load(&node.links), test.meets.bits()));
            self.top += test.meets.bits().count_ones() as usize;
        } else {
            self.top = self.stack.push(self.top, self.octant.sorted(s, node, test));
        }
    }

    /// Takes the filter's result for a leaf. Returns whether some of its lanes need an update.
    #[inline(always)]
    pub(super) fn filtered<const ANY: bool>(
        &mut self,
        open: UndecidedLanes,
        has_test: bool,
    ) -> bool {
        let has_hit = ANY && (open.sure != 0) & !has_test;
        if ANY {
            self.state.best.id = select_unpredictable(has_hit, 0, self.state.best.id);
            self.top = select_unpredictable(has_hit, 0, self.top);
        }
        self.open = open;
        !has_hit & (open.lanes != 0)
    }

    /// Takes in the open lanes of a leaf.
    #[inline(always)]
    pub(super) fn update<S: Simd8, const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        link: Link,
        test: Option<&HitTest<'_>>,
    ) {
        match test {
            None => self.state.update::<S, ANY>(s, tree, link, &self.open),
            Some(test) => {
                let RayState { ray, best, .. } = &mut self.state;
                vectorize!(s, test.test_leaf(s, tree, link, &self.open, (self.index, ray), best));
                let end = test.end(best).min(ray.t_max());
                self.state.shorten(end);
            }
        }
        if ANY {
            self.top = if self.state.best.is_hit() { 0 } else { self.top };
        } else {
            self.top = self.stack.cull(s, self.top, self.state.ray.t_max());
        }
    }

    /// Takes the top of the stack. After [`Link::END`] the ray has ended.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> Link {
        let link = self.stack.link(self.top);
        self.top = self.top.wrapping_sub(1);
        link
    }
}
