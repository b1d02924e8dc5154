//! One ray in flight, and its steps, which have no branch on what they find.

use super::stack::RayStack;
use crate::bvh::layout::{Link, Node, TreeRef};
use crate::ray::state::{Open, RayState};
use crate::walk::{octant::Octant, stack::Children};
use bytemuck::Zeroable;
use lanecast_simd::node::PairedSlabs;
use lanecast_simd::slab::{BoxTest, Reciprocals, Slabs, reciprocals};
use lanecast_simd::{Floats, Mask, RAY_FIELDS, RayLanes, Simd, Simd8, direction_signs};
use std::hint::select_unpredictable;

#[derive(Clone)]
#[repr(C)]
pub(crate) struct Slot {
    /// Its node test with sixteen lanes.
    paired: PairedSlabs,
    /// With eight. Lanes 3 to 5 are those of the direction.
    inverse: Reciprocals<[f32; RAY_FIELDS]>,
    pub state: RayState,
    /// The leaf lanes that wait for an update.
    open: Open,
    octant: &'static Octant,
    top: usize,
    /// The ray's place in the output.
    pub(super) index: usize,
    stack: RayStack,
}

/// Whether a back end tests a node's near and far faces in one vector.
#[inline(always)]
pub(super) const fn is_paired<S: Simd8>() -> bool {
    S::Wide::OCTETS == 2
}

impl Slot {
    pub(super) fn new() -> Self {
        Self {
            paired: Zeroable::zeroed(),
            inverse: Reciprocals { near: Zeroable::zeroed(), far: Zeroable::zeroed() },
            state: RayState::new(Zeroable::zeroed()),
            open: Open::default(),
            octant: Octant::new(0),
            top: 0,
            index: 0,
            stack: RayStack::NEW,
        }
    }

    /// Takes a regular ray, given as its numbers.
    #[inline(always)]
    pub fn start<S: Simd8>(&mut self, s: S, row: S::F) {
        self.state = RayState::new(row.to_array().into());
        (self.octant, self.top) = (Octant::new(direction_signs(row)), 0);
        if is_paired::<S>() {
            self.paired.start(s.wide(), row);
        } else {
            let Reciprocals { near, far } = reciprocals(s, row);
            self.inverse = Reciprocals { near: near.to_array(), far: far.to_array() };
        }
    }

    /// The first half of a visit to a node with eight lanes.
    #[inline(always)]
    pub(super) fn test<S: Simd8>(&self, s: S, tree: TreeRef<'_>, node: Link) -> BoxTest<S> {
        let Reciprocals { near, far } = &self.inverse;
        let (near, far) =
            (s.splat3([near[3], near[4], near[5]]), s.splat3([far[3], far[4], far[5]]));
        let slabs = Slabs::new(&RayLanes::splat(s, &self.state.ray), &Reciprocals { near, far });
        self.octant.test(s, tree, node, &slabs)
    }

    /// The second half: stacks the children that the ray meets, and gives the next place to visit.
    #[inline(always)]
    pub(super) fn push<S: Simd8, const ANY: bool>(
        &mut self,
        s: S,
        node: &Node,
        test: BoxTest<S>,
    ) -> Link {
        if ANY {
            // The lanes are in the order that suits this query.
            self.stack.write_links(self.top, s.load(&node.links).compress(test.meets.bits()));
            self.top += test.meets.bits().count_ones() as usize;
        } else {
            self.top = self.stack.push(self.top, self.octant.sorted(s, node, test));
        }
        self.pop(true)
    }

    /// Both halves with sixteen lanes. The test itself puts the children in order.
    #[inline(always)]
    pub(super) fn visit_paired<S: Simd8, const ANY: bool>(&mut self, s: S, node: &Node) -> Link {
        let (wide, origin) = (s.wide(), self.state.ray.origin());
        if ANY {
            let order = wide.join(
                #[inline(always)]
                |_| s.load(&bytemuck::cast([0u32, 1, 2, 3, 4, 5, 6, 7])),
            );
            return self.push::<S, ANY>(
                s,
                node,
                self.paired.test(wide, origin, &node.faces, order),
            );
        }
        let order = self.octant.order(wide, node);
        let test = self.paired.test(wide, origin, &node.faces, order);
        let (bits, links) = (test.meets.bits(), s.load(&node.links).permute(wide.octet(order, 0)));
        let children = Children {
            links: links.compress(bits),
            entries: test.entries.compress(bits),
            count: bits.count_ones() as usize,
        };
        self.top = self.stack.push(self.top, children);
        self.pop(true)
    }

    /// Takes the filter's result for the leaf at `link`, which moves on unless some lanes are open.
    /// Returns whether they are.
    #[inline(always)]
    pub(super) fn filtered<const ANY: bool>(&mut self, open: Open, link: &mut Link) -> bool {
        let has_hit = ANY && open.sure != 0;
        if ANY {
            self.state.best.id = select_unpredictable(has_hit, 0, self.state.best.id);
            self.top = select_unpredictable(has_hit, 0, self.top);
        }
        let is_done = has_hit | (open.lanes == 0);
        (self.open, *link) = (open, select_unpredictable(is_done, self.pop(is_done), *link));
        !is_done
    }

    /// Takes in the open lanes of a leaf, and gives the next place to visit.
    #[inline(always)]
    pub(super) fn update<S: Simd8, const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        link: Link,
    ) -> Link {
        self.state.update(s, tree, link, &self.open);
        let ray = &self.state.ray;
        if ANY {
            self.top = if self.state.best.is_hit() { 0 } else { self.top };
        } else {
            self.top = self.stack.cull(s, self.top, ray.t_max());
            if is_paired::<S>() {
                self.paired.shorten(s.wide(), ray.t_min(), ray.t_max());
            }
        }
        self.pop(true)
    }

    /// The top of the stack, which is removed if `really`. After [`Link::END`] the ray has ended.
    #[inline(always)]
    fn pop(&mut self, really: bool) -> Link {
        let link = self.stack.link(self.top);
        self.top = self.top.wrapping_sub(usize::from(really));
        link
    }
}
