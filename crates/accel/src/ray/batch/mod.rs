//! A batch's input and output, and how it is cut into tiles.

mod normals;
mod output;
mod rows;
mod source;
mod tiles;

pub(crate) use normals::add_normals;
pub use output::Output;
pub use rows::row_length;
pub use source::{Layout, Masks, Source};
pub use tiles::TILE;
pub(crate) use tiles::{Outcome, PACKET, Part, TILE_OCTETS, Tile};
