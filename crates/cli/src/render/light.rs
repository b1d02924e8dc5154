//! The sun and the sky.

use glam::{Vec2, Vec3};

use crate::camera::View;

pub const SUNLIGHT: Vec3 = Vec3::new(1.25, 1.02, 0.76);
const ZENITH: Vec3 = Vec3::new(0.36, 0.47, 0.68);
const HORIZON: Vec3 = Vec3::new(0.66, 0.64, 0.64);
const GROUND: Vec3 = Vec3::new(0.30, 0.27, 0.25);
/// The sun's angular radius in radians, which is what softens shadows.
const SUN_RADIUS: f32 = 0.045;

pub struct Light {
    up: Vec3,
    pub sun: Vec3,
    across_sun: (Vec3, Vec3),
}

impl Light {
    /// Puts the sun over the viewer's left shoulder, so that any view is lit.
    pub fn new(view: &View) -> Self {
        let [eye, target, up] = [view.eye, view.target, view.up].map(|v| Vec3::from(v).as_dvec3());
        let up = up.normalize();
        let right = (target - eye).cross(up).normalize();
        let sun = (0.85 * up - 0.8 * right + 0.35 * right.cross(up)).normalize().as_vec3();
        Self { up: up.as_vec3(), sun, across_sun: sun.any_orthonormal_pair() }
    }

    /// The direction to a point of the sun, given in the unit disc.
    pub fn towards_sun(&self, point: Vec2) -> Vec3 {
        self.sun + SUN_RADIUS * (point.x * self.across_sun.0 + point.y * self.across_sun.1)
    }

    /// The light that arrives from a unit direction, without the sun's.
    pub fn sky(&self, direction: Vec3) -> Vec3 {
        let height = direction.dot(self.up);
        HORIZON.lerp(if height > 0.0 { ZENITH } else { GROUND }, height.abs())
    }
}
