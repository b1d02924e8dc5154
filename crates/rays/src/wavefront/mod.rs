//! Unrelated rays, interleaved.
//!
//! A lone ray spends most of its time waiting: for memory, and for branches that cannot be
//! predicted. Here each ray in flight waits in a queue for its kind of step. A loop over one queue
//! has no branch on what it finds, its steps are independent, and their data was asked for a round
//! earlier.

mod late_pops;
mod queues;
mod rounds;
mod slot;
mod stack;

pub(crate) use queues::{NO_LINKS, Queues, SLOTS, slots_in};
pub(crate) use rounds::Wavefront;
pub(crate) use stack::RayStack;
