//! lanecast for C and C++. This crate only converts: no geometry is decided here.
//!
//! The doc comments of public items become those of `include/lanecast.h`, whose opening comment is
//! the safety contract of every function.
#![allow(non_camel_case_types, reason = "the names are those of the header")]
#![allow(
    unsafe_op_in_unsafe_fn,
    clippy::missing_safety_doc,
    reason = "the header has one contract for all"
)]
#![allow(missing_docs, reason = "a struct's comment describes its fields")]

// The header takes its order from these.
mod arrays;
mod status;

mod options;

mod geometry;

mod builder;
mod scene;

mod rays;

mod points;
mod sweeps;

mod bodies;
mod clashes;

mod pairs;

mod broad_phase;
mod cull;

mod world;

mod world_queries;

mod world_bodies;

mod grids;
mod occlusion;

mod robots;

pub use {
    bodies::*, broad_phase::*, builder::*, clashes::*, cull::*, geometry::*, grids::*,
    occlusion::*, options::*, pairs::*, points::*, rays::*, robots::*, scene::*, status::*,
    sweeps::*, world::*, world_bodies::*, world_queries::*,
};

use std::ffi::c_char;

/// It goes up when a release adds to this header. Nothing is ever changed or taken away.
pub const LANECAST_ABI_VERSION: u32 = 2;
/// The id of no object or primitive.
pub const LANECAST_INVALID_ID: u32 = u32::MAX;

/// The library's LANECAST_ABI_VERSION. It has all that a header with this or a lower one declares.
#[unsafe(no_mangle)]
pub extern "C" fn lanecast_abi_version() -> u32 {
    LANECAST_ABI_VERSION
}

/// The library's release, such as "0.2.0". The text is never freed.
#[unsafe(no_mangle)]
pub extern "C" fn lanecast_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
