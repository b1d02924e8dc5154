//! Distances, moving spheres and visibility.

mod distance;
mod options;
mod points;
mod sweep;
mod visibility;

pub use distance::ClosestPoint;
pub(crate) use options::{PointOptions, Subject, check_distance};
pub(crate) use points::checked as checked_point;
pub use sweep::{Impact, Sweep};
pub use visibility::Visibility;
