//! Whether a point is inside a scene.

mod classify;
mod clouds;
mod frontier;
mod interior;
mod joins;
mod near_sheets;
mod open_pieces;
mod openings;
mod parity;
mod ray_count;
mod reference;
mod rows;
mod sheets;
mod solids;
mod stretches;

pub use classify::InsideTest;
pub use reference::winding_number;
