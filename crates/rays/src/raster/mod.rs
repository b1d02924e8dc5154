//! Rays from one origin through a tree, by rasterising it tile by tile.
//!
//! The raster only proposes. Each ray keeps the triangle that may be nearest, and a bound on the depth
//! of all others. The `f64` formula then decides that candidate, and the bound proves it the closest.
//!
//! A *depth* here is an inverse one, `1 / (t × scale)`, as that is linear across a triangle. So a greater
//! depth is nearer, and every bound on one is an upper bound.

mod boxes;
mod buffers;
mod cells;
mod pairs;
mod planes;
mod projection;
mod rectangle;
mod resolve;
mod seams;
mod second_pass;
mod target;
mod tiles;
mod triangles;
mod walk;

pub(crate) use target::Target;
pub(crate) use tiles::Raster;
