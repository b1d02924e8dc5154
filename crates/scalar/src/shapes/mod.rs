//! A file for each primitive, and what they have in common.

pub mod aabb;
pub mod body;
mod ellipsoid;
pub mod list;
pub mod plane;
pub mod primitive;
mod range;
pub mod rounded;
pub mod sphere;
pub mod triangle;
