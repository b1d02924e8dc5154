//! The raster with depth alone, for occlusion culling.
//!
//! It reads no rays and keeps no candidates, and its bounds are the converse of the others': a pixel gets a
//! depth that some occluder surely reaches there. So it may leave out whatever is costly or in doubt. What
//! the rest of the raster takes for a pixel is here a *block* of them.

mod buffer;
mod occluders;
mod window;

pub(crate) use buffer::{BLOCK, BLOCKS, DepthBuffer, TILE_SIZE};
pub(crate) use occluders::draw_occluders;
pub(crate) use window::{DepthView, Window};
