//! A generated height map: a regular grid of small triangles, seen at a grazing angle.

use fastrand::Rng;
use glam::{Vec2, Vec3, vec2};

use super::surfaces::surface;
use crate::{Mesh, Viewpoint};

/// Cells along a side. Each is one metre wide.
const CELLS: u32 = 512;
/// The range of heights in the coarsest octave, in metres.
const RELIEF: f32 = 70.0;
const OCTAVES: u32 = 7;

/// Hills of 524,288 triangles, and a view across them from 25 m above the ground.
pub fn terrain() -> (Mesh, Viewpoint) {
    let mut rng = Rng::with_seed(15);
    let octaves: Vec<_> = (0..OCTAVES).map(|octave| Noise::new(4 << octave, &mut rng)).collect();
    let ground = |u: f32, v: f32| {
        // Each octave has half the wavelength and half the height of the one before.
        let height = octaves.iter().rev().fold(0.0, |sum, noise| 0.5 * sum + noise.at(vec2(u, v)));
        Vec3::new(CELLS as f32 * u, RELIEF * height, CELLS as f32 * v)
    };
    let mut mesh = Mesh::default();
    surface(&mut mesh, [CELLS, CELLS], ground);
    let eye = ground(0.3, 0.25) + 25.0 * Vec3::Y;
    let target = ground(0.55, 0.6).with_y(eye.y - 45.0);
    (mesh, Viewpoint { eye, target })
}

/// Value noise over the unit square: random values on a grid, smoothly interpolated.
struct Noise {
    cells: usize,
    values: Vec<f32>,
}

impl Noise {
    fn new(cells: usize, rng: &mut Rng) -> Self {
        Self { cells, values: (0..cells * cells).map(|_| rng.f32()).collect() }
    }

    fn at(&self, point: Vec2) -> f32 {
        let scaled = point * self.cells as f32;
        let (x, y, within) = (scaled.x as usize, scaled.y as usize, scaled.fract());
        let weight = within * within * (3.0 - 2.0 * within);
        let value = |x: usize, y: usize| self.values[y % self.cells * self.cells + x % self.cells];
        let along = |y| value(x, y) * (1.0 - weight.x) + value(x + 1, y) * weight.x;
        along(y) * (1.0 - weight.y) + along(y + 1) * weight.y
    }
}
