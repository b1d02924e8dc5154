//! A ray against a plane.

use crate::exact::{Sum, refine};
use crate::{Surface, range};
use lanecast_core::{Crossing, Plane, Ray, Vec3};

impl Surface for Plane {
    #[inline]
    fn intersect(&self, ray: &Ray) -> Option<Crossing> {
        let slope = height(self.normal, 0.0, ray.direction());
        if slope == 0.0 {
            return None; // Parallel, even if it lies in the plane.
        }
        let start = height(self.normal, self.offset, ray.origin());
        range::crossing(ray, -start / slope, [0.0; 2], slope < 0.0)
    }

    fn normal(&self, _: &Ray, _: bool) -> [f32; 3] {
        Vec3::from(self.normal).normalized().rounded()
    }
}

/// `normal · point + offset`, with the right sign.
#[inline]
pub fn height(normal: [f32; 3], offset: f32, point: [f32; 3]) -> f64 {
    let (n, p) = (Vec3::from(normal), Vec3::from(point));
    let magnitude = n.abs().dot(p.abs()) + f64::from(offset).abs();
    refine(n.dot(p) + f64::from(offset), magnitude, || {
        let mut sum = Sum::ZERO;
        sum.add_dot(normal, point);
        sum.add([offset]);
        sum
    })
}
