//! Closest points and sphere sweeps.

mod dense;
mod nearest;
mod pruning;

pub use dense::nearest_primitives;
pub use nearest::{Nearest, first_touched, least_by_brute_force, nearest_primitive};
pub(crate) use pruning::{PrunableMeasure, SearchFrame};
