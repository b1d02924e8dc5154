//! A ray against a triangle: Möller and Trumbore, "Fast, Minimum Storage Ray/Triangle
//! Intersection" (1997), with exact signs, so that no ray slips between two neighbours.

use crate::exact::{Sum, refine};
use crate::{Surface, range};
use lanecast_core::{Crossing, Ray, Triangle, Vec3};
use std::ops::{Add, Mul, Neg, Sub};

impl Surface for Triangle {
    #[inline(always)]
    fn intersect(&self, ray: &Ray) -> Option<Crossing> {
        let (a, b, c) = (Vec3::from(self.a), Vec3::from(self.b), Vec3::from(self.c));
        let d = Vec3::from(ray.direction());
        let (ab, ac, ao) = (b - a, c - a, Vec3::from(ray.origin()) - a);
        let (size_d, size_ab, size_ac, size_ao) = (d.norm1(), ab.norm1(), ac.norm1(), ao.norm1());
        let [det, u, v, t] = determinants(d, ao, ab, ac);
        let det_size = size_d * (size_ab * size_ac);
        let det = refine(det, det_size, || volume(ray, self.a, self.b, self.c));
        if det == 0.0 {
            return None; // The ray is parallel to the plane, or the triangle has no area.
        }
        let (u_size, v_size) = (size_d * size_ao * size_ac, size_d * size_ao * size_ab);
        let u = refine(u, u_size, || volume(ray, ray.origin(), self.c, self.a));
        let v = refine(v, v_size, || volume(ray, ray.origin(), self.a, self.b));
        let w_size = det_size + u_size + v_size;
        let w = refine(det - u - v, w_size, || volume(ray, ray.origin(), self.b, self.c));

        let scale = 1.0 / det;
        if (u * scale < 0.0) | (v * scale < 0.0) | (w * scale < 0.0) {
            return None;
        }
        let t = refine(t, size_ao * (size_ab * size_ac), || depth(ray, self));
        range::crossing(ray, t * scale, [u * scale, v * scale], det < 0.0)
    }

    #[inline(always)]
    fn normal(&self, _: &Ray, _: bool) -> [f32; 3] {
        let a = Vec3::from(self.a);
        let (ab, ac) = (Vec3::from(self.b) - a, Vec3::from(self.c) - a);
        let mut normal = ab.cross(ac);
        if normal.norm1() < crate::exact::TRUSTED * ab.norm1() * ac.norm1() {
            normal = exact_normal(self);
        }
        normal.normalized().rounded()
    }
}

/// By Cramer's rule, the hit is at `t / det`, and the second and third vertices weigh `u / det`
/// and `v / det`. Gives `[det, u, v, t]`, for numbers or for lanes of them.
#[inline(always)]
pub fn determinants<T>(d: Vec3<T>, ao: Vec3<T>, ab: Vec3<T>, ac: Vec3<T>) -> [T; 4]
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T> + Neg<Output = T>,
{
    let (normal, moment) = (ab.cross(ac), d.cross(ao));
    [d.dot(normal), ac.dot(moment), -ab.dot(moment), -ao.dot(normal)]
}

/// What `intersect` gives for a hit that is in range and needs no refining.
#[inline(always)]
pub fn clear_hit(ray: &Ray, triangle: &Triangle) -> Crossing {
    let a = Vec3::from(triangle.a);
    let (ab, ac) = (Vec3::from(triangle.b) - a, Vec3::from(triangle.c) - a);
    let [det, u, v, t] = determinants(ray.direction().into(), Vec3::from(ray.origin()) - a, ab, ac);
    let scale = 1.0 / det;
    Crossing {
        t: (t * scale) as f32,
        uv: [(u * scale) as f32, (v * scale) as f32],
        front: det < 0.0,
    }
}

/// Whether a ray that hits a triangle does so exactly on an edge or vertex.
pub fn on_border(ray: &Ray, &Triangle { a, b, c }: &Triangle) -> bool {
    [(a, b), (b, c), (c, a)]
        .into_iter()
        .any(|(from, to)| volume(ray, ray.origin(), from, to).value() == 0.0)
}

#[cold]
fn exact_normal(&Triangle { a, b, c }: &Triangle) -> Vec3<f64> {
    let along = |axis| volume(&Ray::new([0.0; 3], axis), a, b, c).value();
    Vec3::new(along([1.0, 0.0, 0.0]), along([0.0, 1.0, 0.0]), along([0.0, 0.0, 1.0]))
}

/// `direction · ((q - p) × (r - p))`, multiplied out so that nothing is rounded.
fn volume(ray: &Ray, p: [f32; 3], q: [f32; 3], r: [f32; 3]) -> Sum {
    let mut sum = Sum::ZERO;
    for (from, to) in [(p, q), (q, r), (r, p)] {
        sum.add_determinant(ray.direction(), from, to);
    }
    sum
}

/// `(a - origin) · ((b - a) × (c - a))`, multiplied out likewise.
fn depth(ray: &Ray, &Triangle { a, b, c }: &Triangle) -> Sum {
    let mut sum = Sum::ZERO;
    sum.add_determinant(a, b, c);
    for (from, to) in [(a, b), (b, c), (c, a)] {
        sum.add_determinant(ray.origin(), to, from);
    }
    sum
}
