//! Reading scenes and volumes, and moving them to an origin.

pub mod origin;
pub mod parts;
pub mod placements;
pub mod points;
mod rows;
pub mod scene;
pub mod volumes;
