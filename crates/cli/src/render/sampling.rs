//! Well-spread sample points that depend only on the pixel, so a picture is the same on any number
//! of threads.

use std::f32::consts::TAU;

use glam::Vec2;

/// The golden ratio's fraction of 2³², whose multiples are evenly spread.
const GOLDEN: u32 = 0x9e37_79b9;
const ANGLE_BITS: u32 = 10;

/// Offsets for a pixel's samples that differ most between neighbours, which makes noise fine.
/// These are the R2 sequence (Roberts, 2018) and interleaved gradient noise (Jimenez, 2014).
pub fn dither([x, y]: [u32; 2]) -> [u32; 2] {
    let mix = |a: u32, b: u32| x.wrapping_mul(a).wrapping_add(y.wrapping_mul(b));
    [mix(0xc13f_a9a9, 0x91e1_0da5), mix(0x8e47_0000, 0x4f2c_0000)]
}

/// Point `index` of a Fibonacci lattice of `count` points in the unit square.
pub fn square(index: u32, count: u32) -> Vec2 {
    let y = index.wrapping_mul(GOLDEN).wrapping_add(1 << 31);
    Vec2::new((index as f32 + 0.5) / count as f32, unit(y))
}

/// Points in the unit disc. Its table of directions saves a sine and a cosine for each ray.
pub struct Disc(Vec<Vec2>);

impl Disc {
    pub fn new() -> Self {
        let angles = (0..1 << ANGLE_BITS).map(|step| TAU * unit(step << (32 - ANGLE_BITS)));
        Self(angles.map(|angle| Vec2::new(libm::cosf(angle), libm::sinf(angle))).collect())
    }

    /// Point `index` of a sunflower spiral of `count` points, turned and shifted by `dither`.
    pub fn point(&self, index: u32, count: u32, [turn, shift]: [u32; 2]) -> Vec2 {
        let angle = index.wrapping_mul(GOLDEN).wrapping_add(turn) >> (32 - ANGLE_BITS);
        self.0[angle as usize] * ((index as f32 + unit(shift)) / count as f32).sqrt()
    }
}

fn unit(fraction: u32) -> f32 {
    (fraction >> 8) as f32 / (1 << 24) as f32
}
