//! The scenes, rays and boxes that the benchmarks share. All are generated from fixed seeds.
#![forbid(unsafe_code)]

pub mod boxes;
mod mesh;
mod moving_sphere;
pub mod random;
pub mod rays;
pub mod scenes;
pub mod sensors;
mod viewpoint;

pub use mesh::{Bounds, Mesh, scene_of};
pub use moving_sphere::MovingSphere;
pub use viewpoint::Viewpoint;
