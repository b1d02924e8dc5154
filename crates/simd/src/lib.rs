//! Internal to [lanecast](https://docs.rs/lanecast): lanes, struct-of-arrays storage and kernels.
//!
//! Each shape's file mirrors the one of the same name in `lanecast-scalar`. Code that is generic
//! over [`Simd`] must be `#[inline(always)]` up to its [`Simd::vectorize`] call, closures included,
//! or it is compiled without the back end's instructions.
//!
//! Nothing here is a stable interface. Depend on `lanecast` instead.
#![deny(unsafe_code)]

mod backend;
mod queries;
mod sensors;
mod shapes;
mod storage;

pub use backend::bits::{MAX_WIDTH, OCTET, SET_BITS, first_lanes, flags, lanes_in, set_bits};
pub use backend::traits::{Floats, Floats8, Lanes, Mask, Octet, Simd, Simd8};
pub use backend::vector::{Vec3Floats, Vec3Lanes};
pub use backend::{isa::Isa, portable::Portable, real};
pub use queries::{
    contact, convex, frustum, leaving, near, overlap, planar, prism, rays, separation, winding,
};
pub use sensors::{camera, sensor};
pub use shapes::kernel::{Crossings, Filtered, Kernel};
pub use shapes::{affine, fan, node, plane, settle, slab, triangle};
pub use storage::fields::{Fields, Rows, Splat};
pub use storage::rays::{FARTHEST_ORIGIN, RAY_FIELDS, RayLanes, direction_signs, is_regular};
pub use storage::soa;
