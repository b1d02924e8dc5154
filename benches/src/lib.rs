//! The scenes and rays that the benchmarks share. All are generated from fixed seeds.
#![forbid(unsafe_code)]

mod interior;
mod mesh;
pub mod random;
pub mod rays;
mod view;

pub use interior::interior;
pub use mesh::{Bounds, Mesh, scene_of};
pub use view::View;
