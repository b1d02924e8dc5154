//! A pinhole camera that aims anywhere within a pixel, where the library's aims at its centre.

use glam::{Vec2, Vec3};
use lanecast::Ray;

use crate::camera::View;

pub struct Lens {
    eye: Vec3,
    forward: Vec3,
    /// The steps of one pixel, at unit distance.
    right: Vec3,
    down: Vec3,
    center: Vec2,
}

impl Lens {
    pub fn new(view: &View, size: [u32; 2]) -> Result<Self, lanecast::Error> {
        // The library decides which views are valid.
        view.camera(size)?;
        let [eye, target, up] = [view.eye, view.target, view.up].map(|v| Vec3::from(v).as_dvec3());
        let forward = (target - eye).normalize();
        let pixel = 2.0 * libm::tan(f64::from(view.fov).to_radians() / 2.0) / f64::from(size[1]);
        let right = forward.cross(up).normalize() * pixel;
        let [eye, forward, right, down] =
            [eye, forward, right, forward.cross(right)].map(|v| v.as_vec3());
        Ok(Self { eye, forward, right, down, center: size.map(|side| side as f32 / 2.0).into() })
    }

    /// The unit ray through a point that is given in pixels from the top left corner.
    pub fn ray(&self, point: Vec2) -> Ray {
        let Vec2 { x, y } = point - self.center;
        Ray::new(self.eye, (self.forward + x * self.right + y * self.down).normalize())
    }
}
