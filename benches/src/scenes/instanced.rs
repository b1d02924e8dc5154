//! Many placed copies of one small mesh.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use glam::{Mat4, Quat, Vec3};

use crate::{Bounds, Mesh, random};

/// The four columns of a transform.
pub type Matrix = [[f32; 4]; 4];

/// Rocks that tumble in a cube, each turned and stretched in its own way. One in eight is mirrored.
pub struct InstancedScene {
    /// The rock, of about unit radius.
    pub mesh: Mesh,
    /// Where the rocks are in two frames. Every one moves and turns between them.
    pub frames: [Vec<Matrix>; 2],
    /// The cube, which grows with the count so that the density stays the same.
    pub bounds: Bounds,
}

impl InstancedScene {
    /// A scene of `count` rocks.
    pub fn new(count: usize) -> Self {
        let mut rng = Rng::with_seed(12);
        let bounds = Bounds { min: Vec3::ZERO, max: Vec3::splat(4.0 * (count as f32).cbrt()) };
        let place = |index: usize| {
            let mut scale = random::point(&mut rng, Vec3::splat(0.6), Vec3::splat(1.2));
            scale.x *= if index.is_multiple_of(8) { -1.0 } else { 1.0 };
            let start = random::point(&mut rng, bounds.min, bounds.max);
            let (axis, angle) = (random::direction(&mut rng), TAU * rng.f32());
            let velocity = random::direction(&mut rng);
            let at = |time: f32| {
                let turn = Quat::from_axis_angle(axis, angle + time);
                Mat4::from_scale_rotation_translation(scale, turn, start + time * velocity)
                    .to_cols_array_2d()
            };
            (at(0.0), at(0.5))
        };
        let (first, second) = (0..count).map(place).unzip();
        Self { mesh: rock(), frames: [first, second], bounds }
    }
}

/// A lumpy ball of 960 triangles.
pub fn rock() -> Mesh {
    const RINGS: u32 = 16;
    const SECTORS: u32 = 32;
    let mut mesh = Mesh::default();
    for ring in 0..=RINGS {
        for sector in 0..SECTORS {
            let (sin, cos) = (PI * ring as f32 / RINGS as f32).sin_cos();
            let around = TAU * sector as f32 / SECTORS as f32;
            let p = Vec3::new(sin * around.cos(), cos, sin * around.sin());
            let lump = (5.0 * p.x).sin() * (4.0 * p.y + 1.0).sin() * (6.0 * p.z).cos();
            mesh.vertices.push((p * (1.0 + 0.2 * lump)).into());
            let [a, b] = [sector, (sector + 1) % SECTORS].map(|sector| ring * SECTORS + sector);
            mesh.faces.extend((1..RINGS).contains(&ring).then_some([a, b, a + SECTORS]));
            mesh.faces.extend((ring < RINGS - 1).then_some([b, b + SECTORS, a + SECTORS]));
        }
    }
    mesh
}
