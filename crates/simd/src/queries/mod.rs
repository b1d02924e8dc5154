//! The queries that are not about one tree leaf.

pub mod contact;
pub mod convex;
pub mod frustum;
pub mod leaving;
pub mod near;
pub mod overlap;
pub mod planar;
pub mod prism;
pub mod rays;
pub mod separation;
pub mod winding;
