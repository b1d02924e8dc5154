//! Internal to [lanecast](https://docs.rs/lanecast): lanes, struct-of-arrays storage and kernels.
//!
//! Each shape's file mirrors the one of the same name in `lanecast-scalar`. Code that is generic
//! over [`Simd`] must be `#[inline(always)]` up to its [`Simd::vectorize`] call, closures included,
//! or it is compiled without the back end's instructions.
//!
//! Nothing here is a stable interface. Depend on `lanecast` instead.
#![deny(unsafe_code)]

mod aabb;
pub mod affine;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx2;
pub mod body;
pub mod camera;
pub mod convex;
pub mod fan;
pub mod frustum;
mod isa;
mod kernel;
mod lanes;
pub mod overlap;
pub mod planar;
mod plane;
mod portable;
mod rays;
pub mod real;
pub mod sensor;
pub mod slab;
pub mod soa;
mod sphere;
pub mod triangle;
mod vector;
pub mod winding;

pub use isa::Isa;
pub use kernel::{Crossings, Fields, Filtered, Kernel, Rows, Splat};
pub use lanes::{ALL, Floats, LANES, Lanes, SET_BITS, Simd, flags, lanes_in};
pub use portable::Portable;
pub use rays::RayLanes;
pub use vector::{Vec3Floats, Vec3Lanes};
