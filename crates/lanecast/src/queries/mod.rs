//! Distances, moving spheres and visibility.

mod distance;
mod options;
mod sweep;
mod visibility;

pub use distance::ClosestPoint;
pub(crate) use distance::checked as checked_point;
pub(crate) use options::{PointOptions, Subject, check_distance};
pub use sweep::{Impact, Sweep};
pub use visibility::Visibility;
