//! Tests of convex shapes, moving spheres and the planar queries.

mod common;
mod convex;
mod hulls;
mod perimeter;
mod rectangle;
mod sweep;
