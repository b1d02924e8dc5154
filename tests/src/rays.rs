//! Single rays, aimed where rounding decides between a hit and a miss.

use crate::dice::{finite, mix, step};
use crate::{Dice, Shape};
use lanecast::{Aabb, Capsule, Cylinder, Plane, Ray, Sphere, Triangle};
use std::array::from_fn;

const INF: f32 = f32::INFINITY;
const NAN: f32 = f32::NAN;

/// A ray with each kind of flaw, as rows of origin, direction and range.
pub const INVALID_RAYS: [[f32; 8]; 10] = [
    [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, INF],
    [0.0, 0.0, 0.0, -0.0, 0.0, -0.0, -INF, INF],
    [NAN, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, INF],
    [0.0, INF, 0.0, 0.0, -1.0, 0.0, 0.0, INF],
    [0.0, 0.0, -INF, 0.0, 0.0, 1.0, 0.0, INF],
    [0.0, 0.0, 0.0, 0.0, -NAN, 1.0, 0.0, INF],
    [0.0, 0.0, 0.0, 0.0, 0.0, INF, 0.0, INF],
    [0.0, 0.0, 0.0, -INF, 0.0, 1.0, 0.0, INF],
    [0.0, 0.0, 0.0, 0.0, 0.0, 1.0, NAN, INF],
    [0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, NAN],
];

impl Dice {
    /// A vertex, or a point of an edge or face, as nearly as `f32` allows.
    pub fn feature(&mut self, shape: &Shape) -> [f32; 3] {
        match *shape {
            Shape::Triangle(Triangle { a, b, c }) => {
                let (p, q, r) = self.pick(&[(a, b, c), (b, c, a), (c, a, b)]);
                let (anywhere, inward) = (self.signed().abs(), self.pick(&[0.0, 0.0, 0.0, 0.25]));
                mix(mix(p, q, self.pick(&[0.0, 0.0, 0.5, anywhere, anywhere])), r, inward)
            }
            Shape::Sphere(Sphere { center, radius }) => {
                let any = from_fn(|_| self.signed());
                let mut way = self.pick(&[[1.0, 0.0, 0.0], [-1.0, 0.0, 0.0], [0.0; 3], any, any]);
                way.rotate_right(self.below(3));
                let length = way.iter().map(|x| x * x).sum::<f64>().sqrt().max(1e-9);
                from_fn(|i| finite(f64::from(center[i]) + f64::from(radius) * way[i] / length))
            }
            Shape::Capsule(Capsule { a, b, radius })
            | Shape::Cylinder(Cylinder { a, b, radius }) => {
                let anywhere = self.signed().abs();
                let center = mix(a, b, self.pick(&[0.0, 1.0, anywhere]));
                if self.one_in(2) {
                    return self.feature(&Sphere::new(center, radius).into());
                }
                // On the side, or on a rim.
                let axis: [f64; 3] = from_fn(|i| f64::from(b[i]) - f64::from(a[i]));
                let any: [f64; 3] = from_fn(|_| self.signed());
                let way: [f64; 3] = from_fn(|i| {
                    axis[(i + 1) % 3] * any[(i + 2) % 3] - axis[(i + 2) % 3] * any[(i + 1) % 3]
                });
                let length = way.iter().map(|x| x * x).sum::<f64>().sqrt().max(1e-300);
                from_fn(|i| finite(f64::from(center[i]) + f64::from(radius) * (way[i] / length)))
            }
            Shape::Box(Aabb { min, max }) => {
                let inside = mix(min, max, self.signed().abs());
                from_fn(|i| self.pick(&[min[i], max[i], inside[i]]))
            }
            Shape::Plane(Plane { normal, offset }) => {
                let (n, p) = (normal.map(f64::from), self.point().map(f64::from));
                let dot = |v: [f64; 3]| n[0] * v[0] + n[1] * v[1] + n[2] * v[2];
                from_fn(|i| finite(p[i] - n[i] * (dot(p) + f64::from(offset)) / dot(n)))
            }
        }
    }

    /// A place from which to look at a feature: on the shape, in its plane, along an axis, or far.
    pub fn viewpoint(&mut self, shape: &Shape, target: [f32; 3]) -> [f32; 3] {
        let reach = self.pick(&[2.0, 2.0, 1.0, 0.125, 1e-3, 1e3]);
        let mut origin = self.near(target, reach);
        match self.below(8) {
            0 => origin = self.feature(shape),
            1 => origin = mix(target, self.feature(shape), self.pick(&[2.0, 3.0, -1.0])),
            2..=4 => (0..1 + self.below(3)).for_each(|_| {
                let axis = self.below(3);
                origin[axis] = target[axis];
            }),
            _ => {}
        }
        origin
    }

    /// A factor for the length of a direction.
    pub fn speed(&mut self) -> f64 {
        let unit = 1.0 / self.frame.scale;
        let extreme = self.pick(&[1e-38 * unit, 1e-25, 1e-12, 1e12, 1e25, 1e38 * unit]);
        self.pick(&[1.0, 1.0, 1.0, 1.0, 0.25, 3.0, unit, unit, unit, extreme])
    }

    /// A valid ray that passes through `target` or very near it.
    pub fn ray_between(&mut self, origin: [f32; 3], target: [f32; 3], speed: f64) -> Ray {
        let mut direction = step(origin, target, speed);
        if direction == [0.0; 3] {
            direction[self.below(3)] = self.pick(&[1.0, -1.0]);
        }
        let zeros = [0.0, 0.0, 0.0, -0.0, -0.0, -0.0, 1e-45, -1e-40];
        Ray::new(origin, direction.map(|x| if x == 0.0 { self.pick(&zeros) } else { x }))
    }

    /// The ray with a range that starts or ends at its hit on the shape, or one step from it.
    pub fn tighten(&mut self, ray: Ray, shape: &Shape) -> Ray {
        let Some(t) = shape.cast(&ray).map(|hit| hit.t()) else { return ray };
        let (start, below, above) = (ray.t_min(), t.next_down(), t.next_up());
        let ranges = [(t, t), (t, INF), (start, t), (above, INF), (start, below), (t * 0.99, INF)];
        let (t_min, t_max) = self.pick(&ranges);
        ray.with_range(t_min, t_max)
    }

    /// A valid ray at a feature of the shape, with any kind of range.
    pub fn ray_at(&mut self, shape: &Shape) -> Ray {
        let target = self.feature(shape);
        let origin = self.viewpoint(shape, target);
        let target = if self.one_in(5) { self.nudge(target) } else { target };
        let speed = self.speed() * if self.one_in(10) { -1.0 } else { 1.0 };
        let mut ray = self.ray_between(origin, target, speed);
        if self.one_in(5) {
            let (a, b) = (self.awkward(), self.awkward());
            let ranges = [(-INF, INF), (-INF, INF), (-1.0, 1.0), (-INF, -0.0), (-0.0, 0.0), (a, b)];
            let (t_min, t_max) = self.pick(&ranges);
            ray = ray.with_range(t_min, t_max);
        }
        if self.one_in(2) { self.tighten(ray, shape) } else { ray }
    }

    /// Unrelated rays at the shapes, with a few invalid ones.
    pub fn scattered(&mut self, shapes: &[Shape], count: usize) -> Vec<Ray> {
        let ray = |_| {
            let shape = self.pick(shapes);
            if self.one_in(50) { self.pick(&INVALID_RAYS).into() } else { self.ray_at(&shape) }
        };
        (0..count).map(ray).collect()
    }
}
