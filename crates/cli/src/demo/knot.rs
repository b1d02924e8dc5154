//! A rope of eight strands, tied as a trefoil.

use std::f64::consts::TAU;

use glam::DVec3;
use libm::{cos, sin};

pub const STRANDS: usize = 8;
/// Rings along a strand, and vertices around a ring.
const RINGS: u32 = 1280;
const SIDES: u32 = 32;
pub const FACES_PER_STRAND: usize = (2 * RINGS * SIDES) as usize;

const CENTER: DVec3 = DVec3::new(0.0, 3.05, 0.0);
const ROPE_RADIUS: f64 = 0.37;
const STRAND_RADIUS: f64 = 0.138;
/// A whole number, so that each strand meets its own start.
const TWISTS: f64 = 6.0;

pub fn mesh() -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
    let (mut vertices, mut faces) = (Vec::new(), Vec::new());
    for strand in 0..STRANDS {
        let phase = TAU * strand as f64 / STRANDS as f64;
        let path = |angle| strand_point(angle, phase);
        let first = vertices.len() as u32;
        let index = |ring: u32, side: u32| first + ring % RINGS * SIDES + side % SIDES;
        for ring in 0..RINGS {
            let angle = TAU * f64::from(ring) / f64::from(RINGS);
            let center = path(angle);
            let across = cross_section(path, angle, center - trefoil(angle));
            for side in 0..SIDES {
                let offset = around(across, TAU * f64::from(side) / f64::from(SIDES));
                vertices.push((center + STRAND_RADIUS * offset).as_vec3().to_array());
                let (here, opposite) = (index(ring, side), index(ring + 1, side + 1));
                faces.push([here, index(ring, side + 1), opposite]);
                faces.push([here, opposite, index(ring + 1, side)]);
            }
        }
    }
    (vertices, faces)
}

/// The rope's axis: twice around an upright torus, and three times through it.
fn trefoil(angle: f64) -> DVec3 {
    let radius = 1.75 + 0.85 * cos(3.0 * angle);
    CENTER + DVec3::new(radius * sin(2.0 * angle), radius * cos(2.0 * angle), sin(3.0 * angle))
}

fn strand_point(angle: f64, phase: f64) -> DVec3 {
    let across = cross_section(trefoil, angle, DVec3::Z);
    trefoil(angle) + ROPE_RADIUS * around(across, TWISTS * angle + phase)
}

/// Two unit vectors at right angles to a path, the first as near to `hint` as it can be.
fn cross_section(path: impl Fn(f64) -> DVec3, angle: f64, hint: DVec3) -> [DVec3; 2] {
    const STEP: f64 = 1e-4;
    let tangent = (path(angle + STEP) - path(angle - STEP)).normalize();
    let first = hint.reject_from_normalized(tangent).normalize();
    [first, tangent.cross(first)]
}

fn around([first, second]: [DVec3; 2], angle: f64) -> DVec3 {
    cos(angle) * first + sin(angle) * second
}
