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
    let height = hills(&mut Rng::with_seed(15), 1);
    let ground = |u: f32, v: f32| Vec3::new(CELLS as f32 * u, height(u, v), CELLS as f32 * v);
    let mut mesh = Mesh::default();
    surface(&mut mesh, [CELLS, CELLS], ground);
    let eye = ground(0.3, 0.25) + 25.0 * Vec3::Y;
    let target = ground(0.55, 0.6).with_y(eye.y - 45.0);
    (mesh, Viewpoint { eye, target })
}

/// Samples that are one metre apart, with z up.
pub struct Heights {
    /// Row by row.
    pub samples: Vec<f32>,
    /// How many rows there are, and columns.
    pub side: usize,
}

impl Heights {
    /// The same kind of hills, of any size.
    pub fn new(rng: &mut Rng, side: usize) -> Self {
        let tiles = side.div_ceil(CELLS as usize);
        let (height, step) = (hills(rng, tiles), 1.0 / (tiles * CELLS as usize) as f32);
        let sample = |i: usize| height((i % side) as f32 * step, (i / side) as f32 * step);
        Self { samples: (0..side * side).map(sample).collect(), side }
    }

    /// The position of a sample.
    pub fn vertex(&self, index: usize) -> [f32; 3] {
        [(index % self.side) as f32, (index / self.side) as f32, self.samples[index]]
    }

    /// A point that is moved to some height over the sample before it.
    pub fn above(&self, point: Vec3, height: f32) -> Vec3 {
        point.with_z(self.samples[point.y as usize * self.side + point.x as usize] + height)
    }

    /// The mesh that it stands for.
    pub fn mesh(&self) -> Mesh {
        let n = self.side as u32;
        let cells = (0..n * n - n).filter(|a| a % n != n - 1);
        Mesh {
            vertices: (0..self.samples.len()).map(|index| self.vertex(index)).collect(),
            faces: cells.flat_map(|a| [[a, a + 1, a + n + 1], [a, a + n + 1, a + n]]).collect(),
        }
    }
}

/// The height over the unit square, which is so many times [`CELLS`] wide.
fn hills(rng: &mut Rng, tiles: usize) -> impl Fn(f32, f32) -> f32 + use<> {
    let octaves: Vec<_> =
        (0..OCTAVES).map(|octave| Noise::new((4 * tiles) << octave, rng)).collect();
    // Each octave has half the wavelength and half the height of the one before.
    move |u, v| {
        RELIEF * octaves.iter().rev().fold(0.0, |sum, noise| 0.5 * sum + noise.at(vec2(u, v)))
    }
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
