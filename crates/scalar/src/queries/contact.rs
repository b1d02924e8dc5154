//! Where a moving sphere touches a shape, and how it bounces.

use crate::body::{Body, Motion};
use crate::exact::power_of_two;
use lanecast_core::Vec3;

/// Where a sphere touches a shape.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    /// The time, from 0 to 1.
    pub time: f64,
    /// The point of the shape.
    pub point: Vec3<f64>,
    /// The unit normal there, towards the sphere.
    pub normal: Vec3<f64>,
}

impl Motion<f64> {
    /// The contact with a shape, at the time that `contact_time` gave.
    pub fn touch(&self, shape: &impl Body<f64>, time: f64) -> Touch {
        let center = self.start + self.step * time;
        let point = center - shape.nearest(center).offset;
        // A radius that is lost in rounding shows no normal, so look from a little earlier.
        let lost = self.radius <= power_of_two(-30) * (center.norm1() + self.step.norm1());
        let from = if lost && time > 0.0 {
            center - self.step * (time * power_of_two(-20))
        } else if shape.nearest(center).square() == 0.0 {
            // Nor does a centre that starts on the surface.
            center - self.step * (power_of_two(-30) * (1.0 + center.norm1() / self.step.norm1()))
        } else {
            center
        };
        let out = shape.nearest(from).offset * if shape.contains(from) { -1.0 } else { 1.0 };
        Touch {
            time,
            point,
            normal: if out.norm1() > 0.0 { out } else { self.step * -1.0 }.normalized(),
        }
    }

    /// The end position and the velocity, once the rest of the movement is reflected.
    pub fn respond(&self, touch: &Touch, restitution: f64) -> [Vec3<f64>; 2] {
        let velocity =
            self.step - touch.normal * ((1.0 + restitution) * self.step.dot(touch.normal).min(0.0));
        [self.start + self.step * touch.time + velocity * (1.0 - touch.time), velocity]
    }
}
