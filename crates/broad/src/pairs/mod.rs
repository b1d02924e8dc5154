//! Finding all pairs from scratch.
//!
//! Space is cut into slabs, and those into more, until a sorted sweep along one axis is cheap in
//! each cell. Cuts go where a sample of the boxes is, so they adapt to clusters, planes, lines and
//! outliers. Nothing here depends on the back end or on threads, so neither does the order of the
//! pairs.

mod cell;
mod engine;
mod plan;
mod sort_and_sweep;
mod subdivide;

pub(crate) use engine::Engine;
pub use engine::Out;
