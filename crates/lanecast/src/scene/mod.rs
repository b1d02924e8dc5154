//! Geometry, and the scenes that hold it.

mod builder;
mod built;
mod geometry;

pub use builder::SceneBuilder;
pub use built::Scene;
pub use geometry::Geometry;
