//! Mesh files.

mod builder;
mod format;
mod gltf;
mod load;
mod model;
mod names;
mod obj;
mod off;
mod ply;
mod polygon;
mod stl;

pub use load::{is_mesh, read_points};
pub use model::{Mesh, Model, Placement};
