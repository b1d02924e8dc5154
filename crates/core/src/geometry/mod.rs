//! Rays, shapes, and what queries say of them.

pub mod clash_kind;
pub mod containment;
pub mod crossing;
pub mod ray;
pub mod shape;
pub mod vector;
