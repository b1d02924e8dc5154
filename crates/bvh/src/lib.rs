//! Internal to [lanecast](https://docs.rs/lanecast): trees, their builders, the walk, and a scene's two levels.
//!
//! Nothing here is a stable interface. Depend on `lanecast` instead.
#![deny(unsafe_code)]

pub mod boxes;
pub mod collections;
pub mod crossings;
pub mod filter;
pub mod geometry;
pub mod near_point;
pub mod neighbours;
pub mod options;
pub mod parallel;
pub mod scene;
pub mod seams;
pub mod tree;
pub mod walk;
