//! Internal to [lanecast](https://docs.rs/lanecast): the definition of the right answer.
//!
//! Every query is plain code over one ray and one shape. Whether they meet is decided exactly, and
//! `t` is within one `f32` step of the true value: see [`exact::refine`]. Rays and shapes must be
//! valid. Nothing here is a stable interface. Depend on `lanecast` instead.
#![forbid(unsafe_code)]

// So that the exported macros work here too.
extern crate self as lanecast_scalar;

pub mod narrow;
mod numeric;
mod queries;
mod sensors;
mod shapes;

pub use numeric::{affine, exact, real, winding};
pub use queries::signed_crossing;
pub use queries::{contact, convex, frustum, leaving, measure, occlusion, pairs, planar};
pub use queries::{half_spaces, intersection, polyhedron, seams};
pub use sensors::{camera, sensor};
pub use shapes::list::{Kind, Primitives, first_at_each_position};
pub use shapes::primitive::{Primitive, crossings};
pub use shapes::rounded::Rounded;
pub use shapes::*;
