//! Unrelated rays, interleaved.
//!
//! A lone ray spends most of its time waiting: for memory, and for branches that cannot be
//! predicted. Here each ray in flight waits in a queue for its kind of step. A loop over one queue
//! has no branch on what it finds, its steps are independent, and their data was asked for a round
//! earlier.

use super::stack::Stack;
use super::walk::{Open, Walk};
use super::{Output, Part, reference};
use crate::tree::{Link, View};
use lanecast_simd::{Floats, LANES, Lanes, Simd, slab};
use std::hint::select_unpredictable;

/// Enough to hide a trip to memory, and few enough that their nodes stay in the first cache.
const IN_FLIGHT: usize = 24;
/// A power of two, so that masking a slot's number proves it to be in bounds.
pub(super) const SLOTS: usize = IN_FLIGHT.next_power_of_two();

#[derive(Clone)]
struct Slot {
    walk: Walk,
    /// The ray's place in the output.
    index: usize,
    /// The leaf lanes that wait for a decision.
    open: Open,
    stack: Stack,
}

/// The rays in flight.
#[repr(C, align(64))]
pub(super) struct Wavefront {
    /// Each slot's last node test.
    tests: [[[f32; LANES]; 2]; SLOTS],
    slots: Box<[Slot]>,
}

/// The slots named by some bits.
#[inline(always)]
pub(super) fn slots_in(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let slot = (bits != 0).then_some(bits.trailing_zeros() as usize % SLOTS);
        bits &= bits.wrapping_sub(1);
        slot
    })
}

/// The bits of the slots that are at a node, and of those at a leaf.
#[inline(always)]
pub(super) fn queues<S: Simd>(s: S, links: &[Link; SLOTS]) -> (u64, u64) {
    (
        ((1 << SLOTS) - 1) & !tagged_from(s, links, Link::END.0),
        tagged_from(s, links, Link::END.0 + 1),
    )
}

/// The bits of the slots whose link has at least this tag.
#[inline(always)]
pub(super) fn tagged_from<S: Simd>(s: S, links: &[Link; SLOTS], least: u32) -> u64 {
    // Under the exponent of 1, tags compare as floats.
    let (least, mut bits) = (s.splat(f32::from_bits(least | 1f32.to_bits())), 0);
    for (i, links) in links.as_chunks::<LANES>().0.iter().enumerate() {
        let tags =
            s.load(bytemuck::cast_ref(links)) & s.splat(f32::from_bits(Link::TAG)) | s.splat(1.0);
        bits |= u64::from(least.le(tags).bits()) << (i * LANES);
    }
    bits
}

impl Wavefront {
    #[inline(always)]
    pub fn new<S: Simd>(s: S) -> Self {
        let walk = Walk::new(s, s.splat(0.0));
        Self {
            tests: [[[0.0; LANES]; 2]; SLOTS],
            slots: vec![Slot { walk, index: 0, open: Open::default(), stack: Stack::NEW }; SLOTS]
                .into(),
        }
    }

    /// Casts some of a part's rays, and returns how many were invalid.
    #[inline(always)]
    pub fn cast<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        tree: View<'_>,
        part: &Part<'_>,
        indices: &[u32],
        out: &mut Output<'_>,
    ) -> usize {
        let mut links = [Link::END; SLOTS];

        let (mut waiting, mut invalid, mut busy) = (indices.iter(), 0, 0);
        loop {
            let (slots, (mut nodes, leaves)) = (&mut self.slots[..SLOTS], queues(s, &links));
            for i in slots_in(busy & !(nodes | leaves)) {
                out.set::<ANY>(slots[i].index, &slots[i].walk.best);
            }
            let free = ((1 << IN_FLIGHT) - 1) & !(nodes | leaves);
            for (i, &index) in slots_in(free).zip(waiting.by_ref()) {
                let (row, index) =
                    (part.source.row(s, part.rays.start + index as usize), index as usize);
                if slab::is_regular(s, row) {
                    (slots[i].walk, slots[i].index, links[i]) =
                        (Walk::new(s, row), index, Link::ROOT);
                    nodes |= 1 << i;
                } else {
                    let ray = part.ray(index);
                    invalid += usize::from(!ray.is_valid());
                    out.set::<ANY>(index, &reference::cast::<ANY>(tree, &ray));
                }
            }
            busy = nodes | leaves;
            if busy == 0 && waiting.len() == 0 {
                return invalid;
            }

            self.step::<S, ANY>(s, |_| tree, &mut links, (nodes, leaves));
        }
    }

    /// The ray in a slot.
    #[inline(always)]
    pub fn walk(&mut self, slot: usize) -> &mut Walk {
        &mut self.slots[..SLOTS][slot].walk
    }

    /// Takes one step for each slot in the queues, in the tree that `tree` gives for it.
    #[inline(always)]
    pub fn step<'a, S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        tree: impl Fn(usize) -> View<'a>,
        links: &mut [Link; SLOTS],
        (nodes, leaves): (u64, u64),
    ) {
        let slots = &mut self.slots[..SLOTS];
        // Two short loops overlap better than one with a long chain of dependent steps.
        for i in slots_in(nodes) {
            let (meets, entries) = slots[i].walk.test(s, tree(i), links[i]);
            self.tests[i] = [meets.to_array(), entries.to_array()];
        }
        for i in slots_in(nodes) {
            let (Slot { walk, stack, .. }, [meets, entries]) = (&mut slots[i], &self.tests[i]);
            let (meets, entries) = (s.load(meets), s.load(entries));
            links[i] = walk.push::<S, ANY>(s, tree(i).node(links[i]), meets, entries, stack);
            tree(i).prefetch(s, links[i]);
        }
        let mut undecided = 0;
        for i in slots_in(leaves) {
            let Slot { walk, stack, open, .. } = &mut slots[i];
            *open = walk.filter::<S, ANY>(s, tree(i), links[i]);
            let is_done = open.lanes == 0;
            undecided |= u64::from(!is_done) << i;
            links[i] = select_unpredictable(is_done, walk.pop(stack, is_done), links[i]);
            tree(i).prefetch(s, links[i]);
        }
        for i in slots_in(undecided) {
            let Slot { walk, stack, open, .. } = &mut slots[i];
            links[i] = walk.decide::<S, ANY>(s, tree(i), links[i], *open, stack);
            tree(i).prefetch(s, links[i]);
        }
    }
}
