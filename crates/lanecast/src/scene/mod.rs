//! Geometry, and the scenes that hold it.

mod builder;
mod built;
mod geometry;
mod placement;

pub use builder::SceneBuilder;
pub use built::Scene;
pub use geometry::Geometry;
pub use placement::{PlacedMesh, place_meshes, placed_corners};
