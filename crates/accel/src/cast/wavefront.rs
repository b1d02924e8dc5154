//! Unrelated rays, interleaved.
//!
//! A lone ray spends most of its time waiting: for memory, and for branches that cannot be
//! predicted. Here each ray in flight waits in a queue for its kind of step. A loop over one queue
//! has no branch on what it finds, its steps are independent, and their data was asked for a round
//! earlier.

use super::stack::Stack;
use super::walk::{Open, Walk};
use super::{Output, Source, reference};
use crate::tree::{Link, View};
use lanecast_simd::{LANES, Lanes, Simd, slab};
use std::hint::select_unpredictable;

/// Enough to hide a trip to memory, and few enough that their nodes stay in the first cache.
const IN_FLIGHT: usize = 24;
/// A power of two, so that masking a slot's number proves it to be in bounds.
const SLOTS: usize = IN_FLIGHT.next_power_of_two();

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
pub(super) struct Wavefront {
    slots: Box<[Slot]>,
}

/// The slots named by some bits.
#[inline(always)]
fn slots_in(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let slot = (bits != 0).then_some(bits.trailing_zeros() as usize % SLOTS);
        bits &= bits.wrapping_sub(1);
        slot
    })
}

/// The bits of the slots that are at a node, and of those at a leaf.
#[inline(always)]
fn queues<S: Simd>(s: S, links: &[Link; SLOTS]) -> (u64, u64) {
    // Under the exponent of 1, tags compare as floats.
    let tag = |bits: u32| f32::from_bits(bits | 1f32.to_bits());
    let (mut nodes, mut leaves) = (0, 0);
    for (i, links) in links[..IN_FLIGHT].as_chunks::<LANES>().0.iter().enumerate() {
        let tags =
            s.load(bytemuck::cast_ref(links)) & s.splat(f32::from_bits(Link::TAG)) | s.splat(1.0);
        nodes |= u64::from(tags.eq(s.splat(tag(0))).bits()) << (i * LANES);
        leaves |= u64::from(s.splat(tag(Link::END.0)).lt(tags).bits()) << (i * LANES);
    }
    (nodes, leaves)
}

impl Wavefront {
    #[inline(always)]
    pub fn new<S: Simd>(s: S) -> Self {
        let walk = Walk::new(s, s.splat(0.0));
        Self {
            slots: vec![Slot { walk, index: 0, open: Open::default(), stack: Stack::NEW }; SLOTS]
                .into(),
        }
    }

    /// Casts the rays at `start + index` for each index, and returns how many were invalid.
    #[inline(always)]
    pub fn cast<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        tree: View<'_>,
        (source, start): (&Source<'_>, usize),
        indices: &[u32],
        out: &mut Output<'_>,
    ) -> usize {
        let slots = &mut self.slots[..SLOTS];
        let mut links = [Link::END; SLOTS];
        let mut tests = [(s.splat(0.0), s.splat(0.0)); SLOTS];
        let (mut waiting, mut invalid, mut busy) = (indices.iter(), 0, 0);
        loop {
            let (mut nodes, leaves) = queues(s, &links);
            for i in slots_in(busy & !(nodes | leaves)) {
                out.set::<ANY>(slots[i].index, &slots[i].walk.best);
            }
            let free = ((1 << IN_FLIGHT) - 1) & !(nodes | leaves);
            for (i, &index) in slots_in(free).zip(waiting.by_ref()) {
                let (row, index) = (source.row(s, start + index as usize), index as usize);
                if slab::is_regular(s, row) {
                    (slots[i].walk, slots[i].index, links[i]) =
                        (Walk::new(s, row), index, Link::ROOT);
                    nodes |= 1 << i;
                } else {
                    let ray = source.ray(start + index);
                    invalid += usize::from(!ray.is_valid());
                    out.set::<ANY>(index, &reference::cast::<ANY>(tree, &ray));
                }
            }
            busy = nodes | leaves;
            if busy == 0 && waiting.len() == 0 {
                return invalid;
            }

            // Two short loops overlap better than one with a long chain of dependent steps.
            for i in slots_in(nodes) {
                tests[i] = slots[i].walk.test(s, tree, links[i]);
            }
            for i in slots_in(nodes) {
                let (Slot { walk, stack, .. }, (meets, entries)) = (&mut slots[i], tests[i]);
                links[i] = walk.push::<S, ANY>(s, tree.node(links[i]), meets, entries, stack);
                tree.prefetch(s, links[i]);
            }
            let mut undecided = 0;
            for i in slots_in(leaves) {
                let Slot { walk, stack, open, .. } = &mut slots[i];
                *open = walk.filter::<S, ANY>(s, tree, links[i]);
                let is_done = open.lanes == 0;
                undecided |= u64::from(!is_done) << i;
                links[i] = select_unpredictable(is_done, walk.pop(stack, is_done), links[i]);
                tree.prefetch(s, links[i]);
            }
            for i in slots_in(undecided) {
                let Slot { walk, stack, open, .. } = &mut slots[i];
                links[i] = walk.decide::<S, ANY>(s, tree, links[i], *open, stack);
                tree.prefetch(s, links[i]);
            }
        }
    }
}
