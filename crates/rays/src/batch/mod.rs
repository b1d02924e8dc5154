//! A batch's input and output, and how it is cut into tiles.

mod normals;
mod output;
mod outside;
mod rows;
mod sizes;
mod source;
mod tiles;

pub(crate) use normals::add_normals;
pub use output::Output;
pub use rows::Grid;
pub use sizes::TILE;
pub(crate) use sizes::{GROUPS, PACKET};
pub use source::{Layout, Source};
pub(crate) use tiles::{Backoff, Outcome, Part, Tile};
