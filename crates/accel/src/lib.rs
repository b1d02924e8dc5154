//! Internal to [lanecast](https://docs.rs/lanecast): trees, the broad phase, and the queries on them.
//!
//! Nothing here is a stable interface. Depend on `lanecast` instead.
#![deny(unsafe_code)]

pub mod bodies;
pub mod broad;
mod bvh;
mod pieces;
pub mod query;
pub mod ray;
pub mod scene;
mod seams;
mod support;
mod walk;
mod winding;
