//! Random points and directions.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::Vec3;

/// A point spread evenly over the box from `min` to `max`.
pub fn point(rng: &mut Rng, min: Vec3, max: Vec3) -> Vec3 {
    min + (max - min) * Vec3::new(rng.f32(), rng.f32(), rng.f32())
}

/// A unit vector spread evenly over the sphere.
pub fn direction(rng: &mut Rng) -> Vec3 {
    let y = 2.0 * rng.f32() - 1.0;
    let (sin, cos) = (TAU * rng.f32()).sin_cos();
    let radius = (1.0 - y * y).sqrt();
    Vec3::new(radius * cos, y, radius * sin)
}
