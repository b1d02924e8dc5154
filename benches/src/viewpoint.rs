use glam::Vec3;
use lanecast::{Camera, Error, Pose};

use crate::Bounds;

const VERTICAL_FOV_DEGREES: f32 = 60.0;

/// Where a scene is seen from. Y is up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    /// The camera's position.
    pub eye: Vec3,
    /// The point in the middle of the picture.
    pub target: Vec3,
}

impl Viewpoint {
    /// A view from the front, and a little above, that the bounds about fill.
    pub fn framing(bounds: Bounds) -> Self {
        let target = bounds.min.midpoint(bounds.max);
        Self { eye: target + bounds.diagonal() * Vec3::new(0.1, 0.25, 0.75), target }
    }

    /// A 60° camera with a square picture of `side` pixels a side.
    pub fn camera(&self, side: u32) -> Result<Camera, Error> {
        self.camera_of_size([side, side])
    }

    /// The same with a picture of `[width, height]`.
    pub fn camera_of_size(&self, size: [u32; 2]) -> Result<Camera, Error> {
        let pose = Pose::look_at(self.eye, self.target, Vec3::Y)?;
        Camera::pinhole(pose, VERTICAL_FOV_DEGREES, size)
    }
}
