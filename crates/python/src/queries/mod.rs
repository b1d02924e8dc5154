//! The queries, a family to a file.

pub mod bodies;
pub mod broad;
pub mod clashes;
pub mod convex;
mod few;
pub mod few_points;
pub mod few_rays;
pub mod occlusion;
pub mod planar;
pub mod points;
pub mod rays;
pub mod robot;
pub mod sensors;
pub mod sphere_casts;
