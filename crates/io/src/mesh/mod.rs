//! Mesh files.

mod builder;
mod format;
mod gltf;
mod load;
mod model;
mod obj;
mod off;
mod ply;
mod polygon;
mod stl;

pub use model::{Mesh, Model, Placement};
