//! Distributions that defeat a grid, a sweep along one axis, or a tree split at the middle.

use lanecast::{Aabb, Sphere};
use lanecast_tests::Dice;
use std::array::from_fn;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Even,
    Clusters,
    Ground,
    Plane,
    Line(usize),
    Lattice,
    Outlier,
    Piles,
    Scaled(f64),
}

pub fn ball(center: [f64; 3], radius: f64) -> Sphere {
    Sphere::new(center.map(|x| x as f32), radius as f32)
}

pub fn cube(Sphere { center, radius }: Sphere) -> Aabb {
    Aabb::new(center.map(|x| x - radius), center.map(|x| x + radius))
}

impl Layout {
    /// Each object as a box and as a sphere, with a few pairs each.
    pub fn make(self, count: usize) -> (Vec<Aabb>, Vec<Sphere>) {
        let (mut dice, n) = (Dice::plain(count as u64), count as f64);
        let mut place = |i: usize| {
            let unit: [f64; 3] = from_fn(|_| dice.signed());
            let (even, radius) = (unit.map(|x| x * n.cbrt()), 0.6 + 0.3 * dice.signed());
            match self {
                Self::Clusters => {
                    ball(from_fn(|k| even[k] / 2.0 + 1e5 * (i >> k & 1) as f64), radius)
                }
                Self::Ground => ball(even, 1e-3 * 1e4f64.powf(dice.signed().abs().powi(12))),
                Self::Plane => ball([unit[0] * n.sqrt(), 0.0, unit[2] * n.sqrt()], radius),
                Self::Line(axis) => ball(from_fn(|k| f64::from(k == axis) * unit[k] * n), radius),
                Self::Lattice => ball([i % 27, i / 27 % 27, i / 729].map(|x| x as f64), 0.5),
                Self::Outlier if i == count / 2 => ball([1e30; 3], 1.0),
                Self::Piles if i.is_multiple_of(16) => ball([(i % 48) as f64; 3], 0.25),
                Self::Scaled(scale) => ball(even.map(|x| x * scale), radius * scale),
                Self::Even | Self::Outlier | Self::Piles => ball(even, radius),
            }
        };
        let spheres: Vec<_> = (0..count).map(&mut place).collect();
        let mut boxes: Vec<_> = spheres.iter().copied().map(cube).collect();
        if let (Self::Ground, Some(first)) = (self, boxes.first_mut()) {
            *first = Aabb::new([-1e4; 3], [1e4, 0.0, 1e4]);
        }
        if self == Self::Plane {
            boxes.iter_mut().for_each(|aabb| (aabb.min[1], aabb.max[1]) = (0.0, 0.0));
        }
        (boxes, spheres)
    }
}
