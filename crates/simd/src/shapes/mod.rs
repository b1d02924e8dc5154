//! Rays against each primitive, and against the boxes of a tree.

mod aabb;
pub mod affine;
mod capsule;
mod cylinder;
pub mod fan;
pub mod kernel;
pub mod node;
pub mod plane;
pub mod settle;
pub mod slab;
mod sphere;
pub mod triangle;
