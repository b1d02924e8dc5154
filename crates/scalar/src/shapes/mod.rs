//! A file for each primitive, and what they have in common.

pub mod aabb;
pub mod body;
pub mod capsule;
pub mod cylinder;
mod ellipsoid;
pub mod height_field;
pub mod hull;
pub mod list;
pub mod plane;
pub mod primitive;
mod quickhull;
mod range;
pub mod rounded;
pub mod solid;
pub mod span;
pub mod sphere;
mod stretched;
pub mod triangle;
