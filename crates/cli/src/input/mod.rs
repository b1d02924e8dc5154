//! Reading scenes and volumes.

pub mod parts;
pub mod points;
pub mod rows;
pub mod scene;
pub mod volumes;
