//! The narrow phase: how far apart two convex shapes are, how deep they overlap, and when a moving
//! one arrives. Callers put the origin near the shapes, so that positions far from zero cost nothing.

mod along;
mod box_axes;
mod cast;
mod epa;
mod frame;
mod gjk;
mod pair;
pub mod segment;
mod shape;
mod simplex;
pub mod triangles;

pub use along::separation_along;
pub(crate) use cast::advance_sphere;
pub use cast::{ARRIVED, Cast};
pub(crate) use frame::AXES;
pub use frame::{Basis, Frame};
pub use pair::{Separation, TOUCHING, Want, measure, separation};
pub use shape::{Core, Shape};
