//! The colours of the knot and the spheres.

use glam::Vec3;

use super::knot;
use crate::render::from_hex;

/// One colour for each strand of the knot.
const PALETTE: [u32; knot::STRANDS] =
    [0xe63946, 0xf4703a, 0xfaa73c, 0xfbe2b0, 0x4cc9b0, 0x1a9bb0, 0x2a62b0, 0x8c3f9e];

pub fn color(index: usize) -> Vec3 {
    from_hex(PALETTE[index % PALETTE.len()])
}
