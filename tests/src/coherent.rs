//! Batches of close rays, which the engine casts as packets.

use crate::dice::{finite, mix};
use crate::{Dice, INVALID_RAYS, Shape};
use lanecast::{Camera, Pose, Ray};
use std::array::from_fn;

/// The most rays in one packet.
pub const PACKET: usize = 256;

/// What the rays of a bundle or grid have in common.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pattern {
    /// Their origin.
    Fan,
    /// Their direction.
    Parallel,
    /// The point that they pass through.
    Converging,
}

/// Runs of 64 to [`PACKET`] rays, each run crowded around one feature.
pub fn bundles(dice: &mut Dice, shapes: &[Shape], pattern: Pattern, count: usize) -> Vec<Ray> {
    let mut rays = Vec::new();
    for _ in 0..count {
        let shape = dice.pick(shapes);
        let target = dice.feature(&shape);
        let (origin, speed) = (dice.viewpoint(&shape, target), dice.speed());
        let central = dice.ray_between(origin, target, speed);
        let (spread, tight) = (dice.pick(&[0.0, 1e-6, 1e-3, 0.03, 0.125]), dice.one_in(3));
        let length = dice.pick(&[64, 64, 128, PACKET]);
        for i in 0..length {
            // The engine judges a run by the ends of its stretches. The rays between may stray.
            let other = if dice.one_in(8) { dice.pick(shapes) } else { shape };
            let moved = match dice.below(4) {
                _ if i % 32 == 0 || i % 32 == 31 => target,
                0 => dice.nudge(target),
                1 => dice.feature(&other),
                2 => mix(target, dice.feature(&shape), spread),
                _ => dice.near(target, spread),
            };
            let shifted = from_fn(|i| {
                finite(f64::from(origin[i]) + (f64::from(moved[i]) - f64::from(target[i])))
            });
            let ray = match pattern {
                Pattern::Fan if moved != target => dice.ray_between(origin, moved, speed),
                Pattern::Fan => central,
                Pattern::Parallel => Ray::new(shifted, central.direction()),
                Pattern::Converging if moved == target => central,
                Pattern::Converging => dice.ray_between(shifted, target, speed),
            };
            rays.push(if tight { dice.tighten(ray, &shape) } else { ray });
        }
    }
    rays
}

/// An image, row by row, with a feature in the middle. Half of them look along an axis, so that
/// their middle tiles straddle octants.
pub fn grid(dice: &mut Dice, shapes: &[Shape], pattern: Pattern, size: [usize; 2]) -> Vec<Ray> {
    let (shape, axis) = (dice.pick(shapes), dice.below(3));
    let target = dice.feature(&shape).map(f64::from);
    let (slant, sign) = (dice.pick(&[0.0, 1.0]), dice.pick(&[1.0, -1.0]));
    let (depth, speed) = (dice.pick(&[0.5, 2.0]) * dice.frame.scale, dice.speed());
    let mut forward = [sign, slant * dice.signed(), slant * dice.signed()].map(|x| x * depth);
    forward.rotate_right(axis);
    let pitch = depth / dice.pick(&[64.0, 64.0, 128.0, 4096.0]);
    let back = dice.pick(&[1.0, 1.0, 1.0, 0.0]);
    let ray = |index: usize| {
        let offset = |at: usize, count: usize| (at as f64 - (count / 2) as f64) * pitch;
        let mut side = [0.0, offset(index % size[0], size[0]), offset(index / size[0], size[1])];
        side.rotate_right(axis);
        let (shift, turn) = match pattern {
            Pattern::Fan => (0.0, 1.0),
            Pattern::Parallel => (1.0, 0.0),
            Pattern::Converging => (1.0, -1.0),
        };
        let origin: [f32; 3] = from_fn(|i| finite(target[i] - back * forward[i] + shift * side[i]));
        Ray::new(origin, from_fn(|i| finite((forward[i] + turn * side[i]) * speed)))
    };
    (0..size[0] * size[1]).map(ray).collect()
}

/// Full circles of directions around a point that may lie on a shape.
pub fn lidar(dice: &mut Dice, shapes: &[Shape], [steps, rings]: [usize; 2]) -> Vec<Ray> {
    let (shape, axis) = (dice.pick(shapes), dice.below(3));
    let origin = if dice.one_in(2) { dice.feature(&shape) } else { dice.point() };
    let ray = |index: usize| {
        let angle = std::f32::consts::TAU * (index % steps) as f32 / steps as f32;
        let rise = ((index / steps) as f32 - (rings / 2) as f32) * 0.02;
        let mut direction = [angle.cos(), angle.sin(), rise];
        direction.rotate_right(axis);
        Ray::new(origin, direction)
    };
    (0..steps * rings).map(ray).collect()
}

/// A camera that looks at a feature.
pub fn camera(dice: &mut Dice, shapes: &[Shape], size: [u32; 2]) -> Camera {
    loop {
        let shape = dice.pick(shapes);
        let target = dice.feature(&shape);
        let up = dice.pick(&[[0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0, 2.0, 3.0]]);
        if let Ok(pose) = Pose::look_at(dice.viewpoint(&shape, target), target, up) {
            return Camera::pinhole(pose, dice.pick(&[1e-4, 5.0, 30.0, 60.0, 179.0]), size)
                .unwrap();
        }
    }
}

/// Makes a few rays invalid, reversed, or open to negative `t`, among neighbours that are not.
pub fn spoil(dice: &mut Dice, rays: &mut [Ray]) {
    for _ in 0..1 + rays.len() / 400 {
        let ray = &mut rays[dice.below(rays.len())];
        *ray = match dice.below(5) {
            0 | 1 => dice.pick(&INVALID_RAYS).into(),
            2 => ray.with_range(f32::NEG_INFINITY, f32::INFINITY),
            3 => ray.with_range(dice.awkward().abs(), dice.awkward()),
            _ => Ray::new(ray.origin(), ray.direction().map(|x| -x)),
        };
    }
}
