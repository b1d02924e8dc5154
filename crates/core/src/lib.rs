//! Internal to [lanecast](https://docs.rs/lanecast): value types and the error.
//!
//! Nothing here is a stable interface. Depend on `lanecast` instead.
#![forbid(unsafe_code)]

mod backend;
mod containment;
mod crossing;
mod error;
mod quality;
mod ray;
mod shape;
mod vector;

pub use backend::Backend;
pub use containment::Containment;
pub use crossing::{Crossing, Found, INVALID_ID};
pub use error::{Error, ErrorKind, error};
pub use quality::Quality;
pub use ray::Ray;
pub use shape::{Aabb, Plane, Sphere, Triangle, Validate};
pub use vector::Vec3;
