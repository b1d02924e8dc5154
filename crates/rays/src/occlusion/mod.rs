//! Occlusion culling: the objects, boxes or spheres that a camera may see.
//!
//! Each tile of the image is drawn by the [raster](crate::raster::depth), which proves most things hidden.
//! For the rest, the rays of pixels decide by the [rule](lanecast_scalar::occlusion).

mod query;
mod subjects;
mod tile;

pub use query::Occlusion;
pub use subjects::{Subjects, Volumes};
