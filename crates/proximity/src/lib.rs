//! Internal to [lanecast](https://docs.rs/lanecast): distances, inside tests, bodies and clashes.
//!
//! Nothing here is a stable interface. Depend on `lanecast` instead.
#![forbid(unsafe_code)]

pub mod bodies;
mod cells;
mod distance;
mod inside;
mod pieces;
pub mod poses;
mod self_intersections;
mod tree_pair;
mod winding;

pub use distance::{
    Nearest, first_touched, least_by_brute_force, nearest_primitive, nearest_primitives,
};
pub use inside::{InsideTest, winding_number};
pub use pieces::{ListedPiece, list_pieces};
pub use self_intersections::self_intersections;
