//! Mesh files.

mod builder;
mod collada;
mod format;
mod gltf;
mod load;
mod matrix;
mod model;
mod names;
mod obj;
mod off;
mod ply;
mod polygon;
mod stl;
mod world;

pub use load::{is_mesh, read_points};
pub use model::{Mesh, Model, Placement};
pub use world::load_into;
