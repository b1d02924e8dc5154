//! The scenes, rays and boxes that the benchmarks share. All are generated from fixed seeds.
#![forbid(unsafe_code)]

pub mod boxes;
pub mod crowd;
mod interior;
mod mesh;
pub mod random;
pub mod rays;
mod sweeps;
mod view;

pub use interior::interior;
pub use mesh::{Bounds, Mesh, scene_of};
pub use sweeps::Flight;
pub use view::View;
