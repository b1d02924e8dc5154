//! Whether a point is inside a scene.

mod classify;
mod frontier;
mod interior;
mod joins;
mod open_pieces;
mod parity;
mod ray_count;
mod reference;
mod sheets;
mod solids;

pub use classify::InsideTest;
pub use reference::winding_number;
