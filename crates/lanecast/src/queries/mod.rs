//! Distances, moving spheres and visibility.

mod distance;
mod sweep;
mod visibility;

pub use distance::ClosestPoint;
pub(crate) use distance::checked as checked_point;
pub use sweep::{Impact, Sweep};
pub use visibility::Visibility;
