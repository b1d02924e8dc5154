//! Objects that stay from frame to frame, and their pairs.

mod ids;
mod indexes;
mod neighbours;
mod store;
mod tracker;

pub use store::Store;
pub use tracker::{Lists, Tracker};
