//! Lists where one ray crosses primitives. Ray casts, inside tests and slides all build on this.

mod accepted;
mod in_leaf;
mod in_scene;
mod in_tree;

pub use in_leaf::each_triangle;
pub use in_tree::{each_crossing, in_leaf};
