//! Geometry, and the scenes that hold it.

mod builder;
mod built;
mod filter;
mod geometry;
pub(crate) mod height_field;
mod placement;

pub use builder::SceneBuilder;
pub use built::Scene;
pub use filter::Filter;
pub use geometry::Geometry;
pub(crate) use placement::{Flattening, flatten};
pub use placement::{PlacedMesh, place_meshes, placed_corners};
