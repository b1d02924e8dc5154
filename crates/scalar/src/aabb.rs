//! A ray against a box: the slab test of Kay and Kajiya, "Ray Tracing Complex Scenes" (1986).

use crate::exact::{Sum, TRUSTED, power_of_two};
use crate::{Surface, range};
use lanecast_core::{Aabb, Crossing, Ray};

/// A slab's `t` is rounded twice, so two that differ by this share of their size are in order.
pub const ORDERED: f64 = power_of_two(-50);

impl Surface for Aabb {
    const IS_SOLID: bool = true;

    #[inline]
    fn intersect(&self, ray: &Ray) -> Option<Crossing> {
        let [x, y, z] = slabs(ray, self)?;
        let (entry, exit) = (x.near.max(y.near).max(z.near), x.far.min(y.far).min(z.far));
        let too_close_to_call = (exit - entry).abs() < ORDERED * (entry.abs() + exit.abs());
        let meets = if too_close_to_call { line_meets(ray, self) } else { entry <= exit };
        if meets { range::entry_or_exit(ray, entry, exit) } else { None }
    }

    /// At an edge or corner, the normal is that of the lowest axis.
    fn normal(&self, ray: &Ray, front: bool) -> [f32; 3] {
        let face = |axis: usize| {
            let (near, far) = faces(ray, self, axis);
            (axis, if front { near } else { far })
        };
        // The ray enters by the last of the near faces, and leaves by the first of the far ones.
        let wins = |a, b| if front { precedes(ray, b, a) } else { precedes(ray, a, b) };
        let crossed = (0..3).filter(|&axis| ray.direction()[axis] != 0.0).map(face);
        let mut normal = [0.0; 3];
        if let Some((axis, _)) = crossed.reduce(|best, f| if wins(f, best) { f } else { best }) {
            normal[axis] = if (ray.direction()[axis] < 0.0) == front { 1.0 } else { -1.0 };
        }
        normal
    }
}

/// The stretch of a ray that lies between two opposite faces.
#[derive(Clone, Copy)]
struct Slab {
    near: f64,
    far: f64,
}

/// The three slabs, unless the ray runs beside one of them.
#[inline]
fn slabs(ray: &Ray, aabb: &Aabb) -> Option<[Slab; 3]> {
    let slab = |axis: usize| {
        let (o, d) = (ray.origin()[axis], ray.direction()[axis]);
        if d == 0.0 {
            let between = aabb.min[axis] <= o && o <= aabb.max[axis];
            return between.then_some(Slab { near: f64::NEG_INFINITY, far: f64::INFINITY });
        }
        let (near, far) = faces(ray, aabb, axis);
        let t = |face: f32| (f64::from(face) - f64::from(o)) / f64::from(d);
        Some(Slab { near: t(near), far: t(far) })
    };
    Some([slab(0)?, slab(1)?, slab(2)?])
}

/// The faces of one axis, in the order in which the ray passes them.
#[inline]
fn faces(ray: &Ray, aabb: &Aabb, axis: usize) -> (f32, f32) {
    let (min, max) = (aabb.min[axis], aabb.max[axis]);
    if ray.direction()[axis] < 0.0 { (max, min) } else { (min, max) }
}

/// Whether the ray's line enters every slab before it leaves any other, decided exactly.
fn line_meets(ray: &Ray, aabb: &Aabb) -> bool {
    let d = ray.direction();
    let pairs = [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)];
    let mut pairs = pairs.into_iter().filter(|&(i, j)| d[i] != 0.0 && d[j] != 0.0);
    !pairs.any(|(i, j)| precedes(ray, (j, faces(ray, aabb, j).1), (i, faces(ray, aabb, i).0)))
}

/// Whether the line passes one face before another, decided exactly. Each is an axis that the ray
/// moves along, and a place on it.
#[inline]
fn precedes(ray: &Ray, (i, first): (usize, f32), (j, second): (usize, f32)) -> bool {
    let (o, d) = (ray.origin(), ray.direction());
    // (second - o[j]) / d[j] - (first - o[i]) / d[i], times d[i] d[j].
    let terms = [[second, d[i]], [-o[j], d[i]], [-first, d[j]], [o[i], d[j]]];
    let products = terms.map(|[a, b]| f64::from(a) * f64::from(b));
    let magnitude = products.iter().map(|p| p.abs()).sum();
    let gap = crate::exact::refine(products.iter().sum(), magnitude, || {
        let mut sum = Sum::ZERO;
        terms.into_iter().for_each(|term| sum.add(term));
        sum
    });
    gap * f64::from(d[i]) * f64::from(d[j]) > 0.0
}

/// Whether the box may hold a hit within the ray's range: the twin of a tree's node test.
///
/// The box's faces may be infinite. Gives a `t` that no such hit comes before.
pub fn may_hold_hit(ray: &Ray, aabb: &Aabb) -> Option<f32> {
    let [x, y, z] = slabs(ray, aabb)?;
    // A reported `t` is within 2⁻²⁵ of the true one before it is rounded.
    let lower = |t: f64| (t * if t < 0.0 { 1.0 + TRUSTED } else { 1.0 - TRUSTED }) as f32;
    let entry = lower(x.near.max(y.near).max(z.near)).max(ray.t_min());
    let exit = (-lower(-x.far.min(y.far).min(z.far))).min(ray.t_max());
    (entry <= exit).then_some(entry)
}
