//! Unrelated rays, interleaved.
//!
//! A lone ray spends most of its time waiting: for memory, and for branches that cannot be
//! predicted. Here each ray in flight waits in a queue for its kind of step. A loop over one queue
//! has no branch on what it finds, its steps are independent, and their data was asked for a round
//! earlier.

use super::stack::Stack;
use super::walk::Walk;
use super::{Output, Source, reference};
use crate::tree::{Link, View};
use lanecast_simd::{Simd, slab};
use std::hint::select_unpredictable;

/// Enough to hide a trip to memory, and few enough that their nodes stay in the first cache.
const IN_FLIGHT: usize = 32;

#[derive(Clone)]
struct Slot {
    walk: Walk,
    /// The ray's place in the output.
    index: usize,
    /// The leaf lanes that wait for a decision.
    open: u32,
    stack: Stack,
}

/// The rays in flight.
pub(super) struct Wavefront {
    slots: Box<[Slot]>,
}

/// A slot, and where it goes next.
#[derive(Clone, Copy, Default)]
struct Ticket {
    slot: u32,
    link: Link,
}

/// Twice the room that it needs, as an entry is always written and only sometimes counted.
struct Queue<'a> {
    tickets: &'a mut [Ticket; 2 * IN_FLIGHT],
    len: usize,
}

impl Queue<'_> {
    #[inline(always)]
    fn push_if(&mut self, wanted: bool, ticket: Ticket) {
        self.tickets[self.len % (2 * IN_FLIGHT)] = ticket;
        self.len += usize::from(wanted);
    }

    /// Empties the queue. Its old tickets can still be read in order, with one push after each.
    #[inline(always)]
    fn restart(&mut self) -> std::ops::Range<usize> {
        0..std::mem::take(&mut self.len).min(IN_FLIGHT)
    }
}

struct Queues<'a> {
    nodes: Queue<'a>,
    leaves: Queue<'a>,
    ended: Queue<'a>,
}

impl Queues<'_> {
    #[inline(always)]
    fn route<S: Simd>(&mut self, s: S, tree: View<'_>, ticket: Ticket) {
        tree.prefetch(s, ticket.link);
        self.nodes.push_if(ticket.link.is_node(), ticket);
        self.leaves.push_if(ticket.link.is_leaf(), ticket);
        self.ended.push_if(ticket.link == Link::END, ticket);
    }
}

/// Goes in no queue.
const NOWHERE: Link = Link(2);

impl Wavefront {
    pub fn new<S: Simd>(s: S) -> Self {
        let walk = Walk::new(s, &bytemuck::Zeroable::zeroed());
        Self { slots: vec![Slot { walk, index: 0, open: 0, stack: Stack::NEW }; IN_FLIGHT].into() }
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
        let slots = &mut self.slots[..IN_FLIGHT];
        let [a, b, c, d] = &mut [[Ticket::default(); 2 * IN_FLIGHT]; 4];
        let queue = |tickets| Queue { tickets, len: 0 };
        let mut queues = Queues { nodes: queue(a), leaves: queue(b), ended: queue(c) };
        let mut undecided = queue(d);
        for slot in 0..IN_FLIGHT as u32 {
            queues.ended.push_if(true, Ticket { slot, link: Link::END });
        }
        let (mut waiting, mut invalid, mut first_round) = (indices.iter(), 0, true);

        loop {
            for i in queues.ended.restart() {
                let ticket = queues.ended.tickets[i];
                let slot = &mut slots[ticket.slot as usize % IN_FLIGHT];
                if !first_round {
                    out.set::<ANY>(slot.index, &slot.walk.best);
                }
                for index in waiting.by_ref().map(|&index| index as usize) {
                    let ray = source.ray(start + index);
                    if slab::is_regular(s, &ray) {
                        (slot.walk, slot.index) = (Walk::new(s, &ray), index);
                        queues.nodes.push_if(true, Ticket { link: Link::ROOT, ..ticket });
                        break;
                    }
                    invalid += usize::from(!ray.is_valid());
                    out.set::<ANY>(index, &reference::cast::<ANY>(tree, &ray));
                }
            }
            first_round = false;
            if queues.nodes.len + queues.leaves.len == 0 {
                return invalid;
            }

            for i in queues.nodes.restart() {
                let ticket = queues.nodes.tickets[i];
                let Slot { walk, stack, .. } = &mut slots[ticket.slot as usize % IN_FLIGHT];
                let link = walk.node::<S, ANY>(s, tree.node(ticket.link), stack);
                queues.route(s, tree, Ticket { link, ..ticket });
            }
            for i in queues.leaves.restart() {
                let ticket = queues.leaves.tickets[i];
                let Slot { walk, stack, open, .. } = &mut slots[ticket.slot as usize % IN_FLIGHT];
                *open = walk.filter::<S, ANY>(s, tree, ticket.link);
                undecided.push_if(*open != 0, ticket);
                let link = select_unpredictable(*open == 0, walk.pop(stack, *open == 0), NOWHERE);
                queues.route(s, tree, Ticket { link, ..ticket });
            }
            for i in undecided.restart() {
                let ticket = undecided.tickets[i];
                let Slot { walk, stack, open, .. } = &mut slots[ticket.slot as usize % IN_FLIGHT];
                let link = walk.decide::<S, ANY>(s, tree, ticket.link, *open, stack);
                queues.route(s, tree, Ticket { link, ..ticket });
            }
        }
    }
}
