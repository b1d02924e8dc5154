//! An image whose rays share an origin or a direction, through a tree by rasterising it tile by tile.
//!
//! The raster only proposes. Each ray keeps the triangle that may be nearest, and a bound on the depth
//! of all others. The `f64` formula then decides that candidate, and the bound proves it the closest.
//!
//! A *depth* is positive, and linear across a triangle. A greater one is nearer, so the bounds on depths are
//! upper bounds.

mod boxes;
mod buffers;
mod cells;
mod central;
pub(crate) mod depth;
mod fit;
mod matrix;
mod pairs;
mod parallel;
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
