//! Internal to [lanecast](https://docs.rs/lanecast): value types and the error.
//!
//! Nothing here is a stable interface. Depend on `lanecast` instead.
#![forbid(unsafe_code)]

mod backend;
mod error;
mod geometry;
pub mod memory;
pub mod paths;
mod quality;

pub use backend::Backend;
pub use error::{Error, ErrorKind, error};
pub use geometry::clash_kind::ClashKind;
pub use geometry::containment::Containment;
pub use geometry::crossing::{Crossing, INVALID_ID, SceneHit, TreeHit};
pub use geometry::ray::Ray;
pub use geometry::shape::*;
pub use geometry::vector::Vec3;
pub use quality::Quality;
