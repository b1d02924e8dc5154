//! A batch's input and output, and how it is cut into tiles.

mod faces;
mod normals;
mod output;
mod outside;
mod region;
mod rows;
mod sizes;
mod source;
mod tiles;

pub(crate) use faces::{BLOCK, HitFaces};
pub(crate) use normals::add_normals;
pub use output::Output;
pub(crate) use region::Region;
pub use rows::Grid;
pub(crate) use sizes::{GROUPS, PACKET, TILE};
pub use source::{Layout, Source};
pub(crate) use tiles::{Backoff, Outcome, Part, Tile};
