//! Internal to [lanecast](https://docs.rs/lanecast): trees, and how rays go through them.
//!
//! Nothing here is a stable interface. Depend on `lanecast` instead.
#![deny(unsafe_code)]

mod aabb;
pub mod broad;
mod build;
pub mod cast;
pub mod measure;
mod mesh;
mod objects;
#[allow(unsafe_code)]
mod pages;
pub mod sort;
mod tree;
pub mod winding;

pub use aabb::{EMPTY, union};
pub use mesh::Mesh;
pub use objects::{MAX_PRIMITIVES, Objects};
pub use tree::Tree;
