//! Materials, and the way from light to bytes.

use glam::Vec3;

#[derive(Clone, Copy)]
pub struct Material {
    /// The share of light that it scatters, in linear RGB.
    pub diffuse: Vec3,
    /// The share that it mirrors when seen head on. Zero for a matt surface.
    pub mirror: Vec3,
    /// How far it has faded into the sky, from 0 to 1.
    pub haze: f32,
}

impl Material {
    pub fn matt(diffuse: Vec3) -> Self {
        Self { diffuse, mirror: Vec3::ZERO, haze: 0.0 }
    }

    pub fn glazed(diffuse: Vec3) -> Self {
        Self { mirror: Vec3::splat(0.05), ..Self::matt(diffuse) }
    }

    pub fn metal(tint: Vec3) -> Self {
        Self { mirror: tint * 0.88, ..Self::matt(tint * 0.6) }
    }

    /// A matt colour that tells the objects of a scene apart.
    pub fn clay(object: u32) -> Self {
        const COLORS: [u32; 5] = [0xbaa592, 0xe07a5f, 0x5f9ea8, 0xe9c46a, 0x8d7fb5];
        Self::matt(from_hex(COLORS[object as usize % COLORS.len()]))
    }
}

/// `0xRRGGBB` as linear light, with a gamma of 2.
pub fn from_hex(color: u32) -> Vec3 {
    let [_, red, green, blue] = color.to_be_bytes().map(|byte| f32::from(byte) / 255.0);
    Vec3::new(red * red, green * green, blue * blue)
}

/// Rolls highlights off instead of clipping them, and applies the gamma of 2.
pub fn expose(light: Vec3) -> [u8; 3] {
    const KNEE: f32 = 0.6;
    light.to_array().map(|value| {
        let excess = (value - KNEE).max(0.0);
        to_byte((value.min(KNEE) + excess / (1.0 + excess / (1.0 - KNEE))).sqrt())
    })
}

pub fn to_byte(share: f32) -> u8 {
    (share * 255.0 + 0.5) as u8
}
