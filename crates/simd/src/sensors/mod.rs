//! The rays of cameras and lidars.

pub mod camera;
pub mod sensor;
