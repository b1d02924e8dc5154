//! The sun and the sky.

use glam::{Vec2, Vec3};

use crate::camera::CameraSpec;

pub const SUNLIGHT: Vec3 = Vec3::new(1.45, 1.17, 0.84);
const ZENITH: Vec3 = Vec3::new(0.28, 0.38, 0.58);
const HORIZON: Vec3 = Vec3::new(0.68, 0.75, 0.84);
const GROUND: Vec3 = Vec3::new(0.30, 0.27, 0.25);
/// The sun's angular radius in radians, which is what softens shadows.
const SUN_RADIUS: f32 = 0.045;

pub struct Light {
    up: Vec3,
    pub sun: Vec3,
    across_sun: [Vec3; 2],
}

impl Light {
    /// Puts the sun over the viewer's left shoulder, so that any view is lit.
    pub fn new(view: &CameraSpec) -> Self {
        let [eye, target, up] = [view.eye, view.target, view.up].map(|v| Vec3::from(v).as_dvec3());
        let up = up.normalize();
        let right = (target - eye).cross(up).normalize();
        let sun = (up - 0.7 * right + 0.3 * right.cross(up)).normalize().as_vec3();
        Self { up: up.as_vec3(), sun, across_sun: sun.any_orthonormal_pair().into() }
    }

    /// The direction to a point of the sun, given in the unit disc.
    pub fn towards_sun(&self, point: Vec2) -> Vec3 {
        self.sun + SUN_RADIUS * (point.x * self.across_sun[0] + point.y * self.across_sun[1])
    }

    /// The light that arrives from a unit direction, without the sun's.
    pub fn sky(&self, direction: Vec3) -> Vec3 {
        let height = direction.dot(self.up);
        if height > 0.0 {
            HORIZON.lerp(ZENITH, height)
        } else {
            HORIZON.lerp(GROUND, height * height)
        }
    }
}
