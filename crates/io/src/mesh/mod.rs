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
mod three_mf;
mod world;

pub(crate) use format::{Format, SAMPLE_BYTES};
pub use load::is_mesh;
pub use model::{Mesh, MeshArrays, Model, Placement};
pub(crate) use off::Points as OffPoints;
pub(crate) use ply::Points as PlyPoints;
pub use world::load_into;
