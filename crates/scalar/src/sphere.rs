//! A ray against a sphere, with the discriminant and roots of Haines and others, "Precision
//! Improvements for Ray/Sphere Intersection" (2019), which do not cancel for a far or huge sphere.

use crate::exact::{Sum, TRUSTED, refine};
use crate::{Surface, range};
use lanecast_core::{Crossing, Ray, Sphere, Vec3};

/// The magnitudes below are multiplied by this. The terms are rounded up to 12 times, and a root
/// combines three estimates, where [`TRUSTED`] allows for 8 and two.
pub const MARGIN: f64 = 4.0;

impl Surface for Sphere {
    const IS_SOLID: bool = true;

    #[inline(always)]
    fn intersect(&self, ray: &Ray) -> Option<Crossing> {
        let d = Vec3::from(ray.direction());
        let f = Vec3::from(ray.origin()) - Vec3::from(self.center);
        let r2 = f64::from(self.radius) * f64::from(self.radius);

        // The crossings are the roots of a t² + 2 b t + c.
        let discriminant = discriminant(ray, self);
        if discriminant < 0.0 {
            return None;
        }
        let a = d.dot(d);
        let b = refine(f.dot(d), MARGIN * f.abs().dot(d.abs()), || exact_b(ray, self));
        let c = refine(f.dot(f) - r2, MARGIN * (f.dot(f) + r2), || exact_c(ray, self));

        let root = discriminant.sqrt();
        let q = if b < 0.0 { root - b } else { -root - b };
        // q is zero only where the ray grazes the sphere at its own origin.
        let (t0, t1) = if q == 0.0 { (0.0, 0.0) } else { (c / q, q / a) };
        let (entry, exit) = if t0 < t1 { (t0, t1) } else { (t1, t0) };
        range::entry_or_exit(ray, entry, exit)
    }

    fn normal(&self, ray: &Ray, front: bool) -> [f32; 3] {
        let d = Vec3::from(ray.direction());
        let side = if front { -1.0 } else { 1.0 };
        if self.radius == 0.0 {
            return (d * side).normalized().rounded();
        }
        let f = Vec3::from(ray.origin()) - Vec3::from(self.center);
        let mut moment = f.cross(d);
        if f64::from(self.radius) < TRUSTED * f.norm1() {
            let along = |axis| exact_moment(ray, self, axis).value();
            moment = Vec3::new(along(0), along(1), along(2));
        }
        // From the centre to the nearest point of the line, then half a chord along it.
        (d.cross(moment) + d * (side * discriminant(ray, self).sqrt())).normalized().rounded()
    }
}

/// `b² - a c`, in the form `|d|² r² - |f × d|²`.
#[inline(always)]
fn discriminant(ray: &Ray, sphere: &Sphere) -> f64 {
    let d = Vec3::from(ray.direction());
    let f = Vec3::from(ray.origin()) - Vec3::from(sphere.center);
    let reach = d.dot(d) * (f64::from(sphere.radius) * f64::from(sphere.radius));
    let moment = f.cross(d);
    // An error e in the moment m becomes e (2 m + e) in its square.
    let size = f.norm1() * d.norm1();
    let magnitude = reach + size * (moment.norm1() + size * f64::EPSILON);
    refine(reach - moment.dot(moment), MARGIN * magnitude, || exact_discriminant(ray, sphere))
}

/// The products that sum to one component of `f × d`.
fn moment_terms(ray: &Ray, sphere: &Sphere, axis: usize) -> [[f32; 2]; 4] {
    let (o, d, c) = (ray.origin(), ray.direction(), sphere.center);
    let (i, j) = ((axis + 1) % 3, (axis + 2) % 3);
    [[o[i], d[j]], [-c[i], d[j]], [-o[j], d[i]], [c[j], d[i]]]
}

fn exact_moment(ray: &Ray, sphere: &Sphere, axis: usize) -> Sum {
    let mut sum = Sum::ZERO;
    moment_terms(ray, sphere, axis).into_iter().for_each(|term| sum.add(term));
    sum
}

fn exact_discriminant(ray: &Ray, sphere: &Sphere) -> Sum {
    let mut sum = Sum::ZERO;
    for (axis, d) in ray.direction().into_iter().enumerate() {
        sum.add([d, d, sphere.radius, sphere.radius]);
        let terms = moment_terms(ray, sphere, axis);
        for [p, q] in terms {
            terms.into_iter().for_each(|[r, s]| sum.add([-p, q, r, s]));
        }
    }
    sum
}

fn exact_b(ray: &Ray, sphere: &Sphere) -> Sum {
    let mut sum = Sum::ZERO;
    sum.add_dot(ray.origin(), ray.direction());
    sum.add_dot(sphere.center.map(|x| -x), ray.direction());
    sum
}

fn exact_c(ray: &Ray, sphere: &Sphere) -> Sum {
    let mut sum = Sum::ZERO;
    for (o, c) in ray.origin().into_iter().zip(sphere.center) {
        sum.add([o, o]);
        sum.add([-2.0, o, c]);
        sum.add([c, c]);
    }
    sum.add([-sphere.radius, sphere.radius]);
    sum
}
