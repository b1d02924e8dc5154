//! Arithmetic that the shapes and queries are built from.

pub mod affine;
pub mod exact;
pub(crate) mod predicates;
pub mod real;
pub mod winding;
