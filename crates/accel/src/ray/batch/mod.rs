//! A batch's input and output, and how it is cut into tiles.

mod normals;
mod output;
mod outside;
mod rows;
mod source;
mod tiles;

pub(crate) use normals::add_normals;
pub use output::Output;
pub use rows::Grid;
pub use source::{Layout, Source};
pub use tiles::TILE;
pub(crate) use tiles::{GROUPS, Outcome, PACKET, Part, Pause, Tile};
