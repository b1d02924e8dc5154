//! Unrelated rays, interleaved.
//!
//! A lone ray spends most of its time waiting: for memory, and for branches that cannot be
//! predicted. Here each ray in flight waits in a queue for its kind of step. A loop over one queue
//! has no branch on what it finds, its steps are independent, and their data was asked for a round
//! earlier.

use super::batch::{Output, Part};
use super::reference;
use super::stack::RayStack;
use super::state::{Open, RayState};
use crate::bvh::layout::{Link, Node, TreeRef};
use crate::walk::stack::Children;
use lanecast_core::paths::Path;
use lanecast_simd::Simd;
use lanecast_simd::{Floats, Lanes, Mask, Simd8, first_lanes, is_regular, set_bits};
use lanecast_simd::{node::PairedSlabs, slab::BoxTest};
use std::hint::select_unpredictable;

/// Enough to hide a trip to memory, and few enough that their nodes stay in the first cache.
const IN_FLIGHT: usize = 24;
/// A power of two, so that masking a slot's number proves it to be in bounds.
pub(crate) const SLOTS: usize = IN_FLIGHT.next_power_of_two();

/// The slots named by some bits.
#[inline(always)]
pub(crate) fn slots_in(bits: u32) -> impl Iterator<Item = usize> {
    set_bits::<SLOTS>(bits)
}

/// The bits of the slots that wait for each kind of step. A ray that has ended is in neither.
#[derive(Clone, Copy)]
pub(crate) struct Queues {
    pub nodes: u32,
    pub leaves: u32,
}

impl Queues {
    /// From each slot's next place to visit.
    #[inline(always)]
    pub fn new<S: Simd8>(s: S, links: &[Link; SLOTS]) -> Self {
        // Under the exponent of 1, tags compare as floats.
        let (end, mut queues) =
            (s.splat(f32::from_bits(Link::END.0 | 1f32.to_bits())), Self { nodes: 0, leaves: 0 });
        for (i, links) in links.chunks_exact(S::WIDTH).enumerate() {
            let tags = s.load_from(bytemuck::cast_slice(links))
                & s.splat(f32::from_bits(Link::TAG))
                | s.splat(1.0);
            queues.nodes |= tags.lt(end).bits() << (i * S::WIDTH);
            queues.leaves |= end.lt(tags).bits() << (i * S::WIDTH);
        }
        queues
    }

    #[inline(always)]
    pub fn busy(self) -> u32 {
        self.nodes | self.leaves
    }
}

#[derive(Clone)]
#[repr(C)]
pub(crate) struct Slot {
    /// Only for sixteen lanes.
    slabs: PairedSlabs,
    pub state: RayState,
    top: usize,
    /// The ray's place in the output.
    index: usize,
    /// The leaf lanes that wait for a decision.
    open: Open,
    stack: RayStack,
}

impl Slot {
    /// Takes a regular ray, given as its numbers.
    #[inline(always)]
    pub fn start<S: Simd8>(&mut self, s: S, row: S::F) {
        (self.state, self.top) = (RayState::new(s, row), 0);
        if S::Wide::OCTETS == 2 {
            self.slabs.start(s.wide(), row);
        }
    }

    /// Tests a node with sixteen lanes, and stacks the children that the ray meets.
    #[inline(always)]
    fn visit_node<S: Simd8, const ANY: bool>(&mut self, s: S, node: &Node) {
        let (wide, mut links) = (s.wide(), s.load(&node.links));
        // For any hit, the lanes are already in the best order.
        let order = match ANY {
            true => wide.join(
                #[inline(always)]
                |_| s.load(&bytemuck::cast([0u32, 1, 2, 3, 4, 5, 6, 7])),
            ),
            false => self.state.octant.order(wide, node),
        };
        let test = self.slabs.test(wide, self.state.ray.origin(), &node.faces, order);
        let (bits, count) = (test.meets.bits(), test.meets.bits().count_ones() as usize);
        if ANY {
            self.stack.write_links(self.top, links.compress(bits));
            self.top += count;
        } else {
            links = links.permute(wide.octet(order, 0)).compress(bits);
            self.top = self
                .stack
                .push(self.top, Children { links, entries: test.entries.compress(bits), count });
        }
    }

    /// The top of the stack, which is removed if `really`. After [`Link::END`] the ray has ended.
    #[inline(always)]
    fn pop(&mut self, really: bool) -> Link {
        let link = self.stack.link(self.top);
        self.top = self.top.wrapping_sub(usize::from(really));
        link
    }
}

/// The rays in flight.
pub(crate) struct Wavefront {
    slots: Box<[Slot]>,
}

impl Wavefront {
    #[inline(always)]
    pub fn new<S: Simd8>(s: S) -> Self {
        let state = RayState::new(s, s.splat(0.0));
        Self {
            slots: vec![
                Slot {
                    slabs: bytemuck::Zeroable::zeroed(),
                    state,
                    top: 0,
                    index: 0,
                    open: Open::default(),
                    stack: RayStack::NEW
                };
                SLOTS
            ]
            .into(),
        }
    }

    /// Casts some of a part's rays, and returns how many were invalid.
    #[inline(always)]
    pub fn cast<S: Simd8, const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        part: &Part<'_>,
        indices: &[u32],
        out: &mut Output<'_>,
    ) -> usize {
        let (mut links, mut tests) = ([Link::END; SLOTS], no_tests(s));
        let (mut waiting, mut invalid, mut busy) = (indices.iter(), 0, 0);
        loop {
            let (slots, mut queues) = (&mut self.slots[..SLOTS], Queues::new(s, &links));
            for i in slots_in(busy & !queues.busy()) {
                out.set::<ANY>(slots[i].index, &slots[i].state.best);
            }
            for (i, &index) in
                slots_in(first_lanes(IN_FLIGHT) & !queues.busy()).zip(waiting.by_ref())
            {
                let (row, index) =
                    (part.source.row(s, part.rays.start + index as usize), index as usize);
                if is_regular(s, row) {
                    Path::Wavefront.count();
                    slots[i].start(s, row);
                    (slots[i].index, links[i]) = (index, Link::ROOT);
                    queues.nodes |= 1 << i;
                } else {
                    let ray = part.ray(index);
                    invalid += usize::from(!ray.is_valid());
                    out.set::<ANY>(index, &reference::cast::<ANY>(tree, &ray));
                }
            }
            busy = queues.busy();
            if busy == 0 && waiting.len() == 0 {
                return invalid;
            }
            self.step::<S, ANY>(s, |_| tree, &mut links, &mut tests, queues);
        }
    }

    #[inline(always)]
    pub fn slot(&mut self, slot: usize) -> &mut Slot {
        &mut self.slots[..SLOTS][slot]
    }

    /// Takes one step for each slot in the queues, in the tree that `tree` gives for it.
    #[inline(always)]
    pub fn step<'a, S: Simd8, const ANY: bool>(
        &mut self,
        s: S,
        tree: impl Fn(usize) -> TreeRef<'a>,
        links: &mut [Link; SLOTS],
        tests: &mut [BoxTest<S>; SLOTS],
        queues: Queues,
    ) {
        let slots = &mut self.slots[..SLOTS];
        let (paired, unpaired) =
            if S::Wide::OCTETS == 2 { (queues.nodes, 0) } else { (0, queues.nodes) };
        for i in slots_in(paired) {
            slots[i].visit_node::<S, ANY>(s, tree(i).node(links[i]));
            links[i] = slots[i].pop(true);
            tree(i).prefetch(s, links[i]);
        }
        // Two short loops overlap better than one with a long chain of dependent steps.
        for i in slots_in(unpaired) {
            tests[i] = slots[i].state.octant.test(s, tree(i), links[i], &slots[i].state.slabs(s));
        }
        for i in slots_in(unpaired) {
            let (slot, node) = (&mut slots[i], tree(i).node(links[i]));
            if ANY {
                // The lanes are in the order that suits this query.
                let bits = tests[i].meets.bits();
                slot.stack.write_links(slot.top, s.load(&node.links).compress(bits));
                slot.top += bits.count_ones() as usize;
            } else {
                slot.top = slot.stack.push(slot.top, slot.state.octant.sorted(s, node, tests[i]));
            }
            links[i] = slot.pop(true);
            tree(i).prefetch(s, links[i]);
        }
        let mut undecided = 0;
        for i in slots_in(queues.leaves) {
            let slot = &mut slots[i];
            let mut open = slot.state.filter(s, tree(i), links[i]);
            if ANY {
                let has_hit = open.sure != 0;
                slot.state.best.id = select_unpredictable(has_hit, 0, slot.state.best.id);
                slot.top = select_unpredictable(has_hit, 0, slot.top);
                open.lanes = select_unpredictable(has_hit, 0, open.lanes);
            }
            let is_done = open.lanes == 0;
            (slot.open, undecided) = (open, undecided | u32::from(!is_done) << i);
            links[i] = select_unpredictable(is_done, slot.pop(is_done), links[i]);
            tree(i).prefetch(s, links[i]);
        }
        for i in slots_in(undecided) {
            let slot = &mut slots[i];
            slot.state.decide(tree(i), links[i], slot.open);
            if slot.state.best.is_hit() {
                if !ANY && S::Wide::OCTETS == 2 {
                    slot.slabs.shorten(s.wide(), slot.state.ray.t_min(), slot.state.t_max());
                }
                slot.top = if ANY { 0 } else { slot.stack.cull(s, slot.top, slot.state.t_max()) };
            }
            links[i] = slot.pop(true);
            tree(i).prefetch(s, links[i]);
        }
    }
}

/// Room for each slot's node test.
#[inline(always)]
pub(crate) fn no_tests<S: Simd8>(s: S) -> [BoxTest<S>; SLOTS] {
    [BoxTest { meets: s.mask(0), entries: s.splat(0.0) }; SLOTS]
}
