//! A closed mesh for the workloads that have their own scenes.

use std::f64::consts::TAU;

use libm::{cos, sin};

/// The vertices around the ring, and around its tube.
const STEPS: [u32; 2] = [64, 24];

/// The vertices and faces of a torus about z, which is 2.7 wide.
pub fn ring() -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
    let [around, across] = STEPS;
    let index = |i: u32, j: u32| i % around * across + j % across;
    let (mut vertices, mut faces) = (Vec::new(), Vec::new());
    for (i, j) in (0..around).flat_map(|i| (0..across).map(move |j| (i, j))) {
        let turn = TAU * f64::from(i) / f64::from(around);
        let tilt = TAU * f64::from(j) / f64::from(across);
        let radius = 1.0 + 0.35 * cos(tilt);
        vertices.push([radius * cos(turn), radius * sin(turn), 0.35 * sin(tilt)].map(|x| x as f32));
        faces.push([index(i, j), index(i + 1, j), index(i + 1, j + 1)]);
        faces.push([index(i, j), index(i + 1, j + 1), index(i, j + 1)]);
    }
    (vertices, faces)
}
