//! Rays, shapes, and what queries say of them.

pub mod containment;
pub mod crossing;
pub mod ray;
pub mod shape;
pub mod vector;
