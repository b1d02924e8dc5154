//! Bodies by brute force: every pair of primitives is measured in full, and the answer is picked
//! from that list.
//!
//! It shares with the engine only the checks of arguments, the formulas for one pair, the mending of
//! seams, and the division of a mesh into pieces.

mod cast;
mod clashes;
mod contacts;
mod nested;
mod pairs;
mod placed;
mod self_intersections;

pub use clashes::{ClashQuery, clashes};
pub use placed::{PlacedBody, place, place_assembly};
pub use self_intersections::{SelfIntersectionQuery, self_intersections};
