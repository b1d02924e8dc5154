//! Rays against each primitive, and against the boxes of a tree.

mod aabb;
pub mod affine;
pub mod fan;
pub mod kernel;
pub mod node;
mod plane;
pub mod slab;
mod sphere;
pub mod triangle;
