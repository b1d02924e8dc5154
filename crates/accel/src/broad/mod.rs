//! The broad phase: which boxes overlap, and which are in view.
//!
//! To find all pairs, space is cut into slabs, and those into more, until a sorted sweep along one
//! axis is cheap in each cell. Cuts go where a sample of the boxes is, so they adapt to clusters,
//! planes, lines and outliers. Nothing here depends on the back end or on threads, so neither does
//! the order of the pairs.

mod cell;
pub mod cull;
mod index;
mod plan;
mod sweep;

pub use cell::{Scratch, Search, Slabs};
pub use index::{Index, Probe};
pub use plan::Cuts;

/// Takes blocks of pairs, which it may change, and says whether the search should go on.
pub type Sink<'a> = dyn FnMut(&mut Vec<[u32; 2]>) -> bool + 'a;

/// A sink is handed about this many pairs at a time.
const BLOCK_PAIRS: usize = 4096;
