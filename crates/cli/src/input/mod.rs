//! Reading scenes and volumes, and moving them to an origin.

pub mod origin;
pub mod placements;
mod rows;
pub mod scene;
pub mod volumes;
