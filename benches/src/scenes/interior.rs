//! A generated hall. Huge walls, long thin triangles and fine detail side by side are what make
//! buildings hard for a tree.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use glam::{Vec3, vec3};

use super::surfaces::{rod, surface};
use crate::{Mesh, Viewpoint, random};

/// The hall's far corner, in metres; the near one is the origin.
const SIZE: Vec3 = vec3(36.0, 12.0, 16.0);
const BAYS: u32 = 12;
const GALLERY_HEIGHT: f32 = 5.0;
const AISLE_WIDTH: f32 = 4.0;

/// A closed hall of about 200,000 triangles, and a view down its length.
pub fn interior() -> (Mesh, Viewpoint) {
    let mut mesh = Mesh::default();
    let mut rng = Rng::with_seed(1);
    walls(&mut mesh);
    for (wall, colonnade) in [(0.0, AISLE_WIDTH), (SIZE.z, SIZE.z - AISLE_WIDTH)] {
        gallery(&mut mesh, wall, colonnade);
    }
    for bay in 0..BAYS {
        roof_truss(&mut mesh, bay_start(bay));
    }
    for _ in 0..60 {
        let foot = random::point(&mut rng, vec3(5.0, 0.0, 1.0), vec3(35.0, 0.0, 15.0));
        vase(&mut mesh, foot, 0.4 + rng.f32());
    }
    (mesh, Viewpoint { eye: vec3(1.5, 2.1, 7.9), target: vec3(SIZE.x, 3.0, 9.0) })
}

fn bay_start(bay: u32) -> f32 {
    SIZE.x * bay as f32 / BAYS as f32
}

fn walls(mesh: &mut Mesh) {
    for side in [0.0, 1.0] {
        surface(mesh, [1, 1], |u, v| SIZE * vec3(side, u, v));
        surface(mesh, [1, 1], |u, v| SIZE * vec3(u, v, side));
        surface(mesh, [1, 80], |u, v| SIZE * vec3(u, side, v));
    }
}

/// A planked upper floor on columns, with a railing and curtains.
fn gallery(mesh: &mut Mesh, wall: f32, z: f32) {
    surface(mesh, [1, 20], |u, v| vec3(SIZE.x * u, GALLERY_HEIGHT, wall + (z - wall) * v));
    let rail = GALLERY_HEIGHT + 1.0;
    rod(mesh, vec3(0.0, rail, z), vec3(SIZE.x, rail, z), 0.05, 16);
    for post in 0..240 {
        let x = SIZE.x * (post as f32 + 0.5) / 240.0;
        rod(mesh, vec3(x, GALLERY_HEIGHT, z), vec3(x, rail, z), 0.02, 8);
    }
    for bay in 1..BAYS {
        let x = bay_start(bay);
        rod(mesh, vec3(x, 0.0, z), vec3(x, SIZE.y, z), 0.35, 64);
        if bay % 2 == 1 {
            surface(mesh, [120, 32], |u, v| {
                let fold = 0.15 * (1.2 - v) * (12.0 * TAU * u).sin();
                vec3(x + 0.4 + 2.2 * u, 1.0 + (GALLERY_HEIGHT - 1.0) * v, z + fold)
            });
        }
    }
}

/// Diagonal ties, whose boxes are nearly all empty space.
fn roof_truss(mesh: &mut Mesh, x: f32) {
    let next = x + bay_start(1);
    for (near, far) in [(0.0, SIZE.z), (SIZE.z, 0.0)] {
        rod(mesh, vec3(x, SIZE.y - 3.0, near), vec3(next, SIZE.y - 0.2, far), 0.06, 12);
    }
}

fn vase(mesh: &mut Mesh, foot: Vec3, height: f32) {
    surface(mesh, [32, 24], |u, v| {
        let radius = height * (0.12 + 0.2 * (PI * v * v.sqrt()).sin());
        foot + vec3(radius * (TAU * u).cos(), height * v, radius * (TAU * u).sin())
    });
}
