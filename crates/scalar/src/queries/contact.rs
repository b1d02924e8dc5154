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
    ///
    /// The caller works out the centre at contact in `f32`, and sweeps on from there. The end is
    /// lifted by more than that centre's error, or a slide would head into the shape half the time.
    pub fn respond(
        &self,
        shape: &impl Body<f64>,
        touch: &Touch,
        restitution: f64,
    ) -> [Vec3<f64>; 2] {
        let (normal, travel) = (touch.normal, self.step * touch.time);
        let velocity = self.step - normal * ((1.0 + restitution) * self.step.dot(normal).min(0.0));
        let (center, rest) = (self.start + travel, velocity * (1.0 - touch.time));
        let end = center + rest;

        let is_axis = normal.norm1() == normal.norm_max();
        let is_exact = |v: Vec3<f64>| normal.dot(Vec3::from(v.rounded()) - v) == 0.0;
        let has_exact_time = f64::from(touch.time as f32) == touch.time;
        let is_exact = is_axis && has_exact_time && [travel, center, end].into_iter().all(is_exact);
        let errors = (travel.abs() + center.abs() + rest.abs() * 0.5) * power_of_two(-22);
        let margin = if is_exact { 0.0 } else { normal.abs().dot(errors) };

        // On a curved part, that error also tilts the normal. It is worst from just behind.
        let (mut tilted, error) = (normal, errors.norm1());
        if restitution == 0.0 && self.radius > 4.0 * error && velocity.norm1() > 0.0 {
            let behind = center - velocity.normalized() * error;
            let out =
                shape.nearest(behind).offset * if shape.contains(behind) { -1.0 } else { 1.0 };
            if !is_exact && out.dot(normal) > 0.0 {
                tilted = out.normalized();
            }
        }
        let lift = |v: Vec3<f64>, margin: f64| {
            normal * (margin - v.dot(normal).min(v.dot(tilted))).max(0.0)
        };
        // Along a face across one axis, no rounding can turn the velocity.
        [end + lift(rest, margin), velocity + lift(velocity, if is_axis { 0.0 } else { margin })]
    }
}
