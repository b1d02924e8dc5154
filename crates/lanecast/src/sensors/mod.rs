//! Cameras and lidars.

mod camera;
mod frames;
mod intrinsics;
mod lidar;

pub use camera::Camera;
pub(crate) use camera::{Lens, half_height};
pub use frames::Frames;
pub use lidar::Lidar;
