//! The columns, and the spheres that rest on them.

use glam::{Vec2, Vec3};
use libm::{cosf, sinf};

use super::palette::color;
use super::random::Random;
use crate::render::{Material, from_hex};

/// Columns from the centre to an edge.
const HALF: i32 = 64;
const PITCH: f32 = 0.5;
const HALF_WIDTH: f32 = 0.24;
/// The radius of the level floor under the knot.
const FLOOR_RADIUS: f32 = 5.2;
const BEADS: usize = 420;

/// A level floor, and around it swells that grow with the distance.
pub fn columns(random: &mut Random) -> (Vec<[f32; 6]>, Vec<Material>) {
    let cells = (-HALF..=HALF).flat_map(|row| (-HALF..=HALF).map(move |column| (column, row)));
    let column = |(column, row): (i32, i32)| {
        let (x, z) = (column as f32 * PITCH, row as f32 * PITCH);
        let outside = (Vec2::new(x, z).length() - FLOOR_RADIUS).max(0.0);
        let ramp = (outside / 5.0).min(1.0);
        let swell = 0.5 + 0.5 * sinf(0.55 * x + 1.3 * cosf(0.31 * z)) * cosf(0.47 * z + 0.6);
        // The columns stay low on the camera's side.
        let rise = (0.55 - 0.06 * z - 0.02 * x).clamp(0.1, 1.3);
        let top = ramp * (rise * (0.3 + 2.2 * swell) + 0.3 * random.unit());

        let tint = from_hex(0xe9e2d8).lerp(from_hex(0x5590b0), (top / 2.6).min(1.0));
        let material = hazy(Material::matt(tint * (0.8 + 0.08 * random.unit())), x, z);
        ([x - HALF_WIDTH, -0.5, z - HALF_WIDTH, x + HALF_WIDTH, top, z + HALF_WIDTH], material)
    };
    // A slab keeps the sky from showing through the gaps.
    let edge = HALF as f32 * PITCH;
    let slab = ([-edge, -1.0, -edge, edge, -0.4, edge], Material::matt(from_hex(0x807870)));
    cells.map(column).chain([slab]).unzip()
}

/// Fades the field towards its edge, which gives depth and hides where it ends.
fn hazy(material: Material, x: f32, z: f32) -> Material {
    let edge = HALF as f32 * PITCH;
    let share = ((Vec2::new(x, z).length() - FLOOR_RADIUS) / (edge - FLOOR_RADIUS)).clamp(0.0, 1.0);
    Material { haze: share * share, ..material }
}

pub fn spheres(columns: &[[f32; 6]], random: &mut Random) -> (Vec<[f32; 4]>, Vec<Material>) {
    let (silver, gold) = (Material::metal(from_hex(0xf4f4f6)), Material::metal(from_hex(0xffb862)));
    let mut spheres = vec![
        ([-4.1, 1.15, 2.2, 1.15], silver),
        ([4.4, 0.95, -1.2, 0.95], gold),
        ([3.9, 0.55, 1.9, 0.55], Material::glazed(color(0))),
        ([-1.7, 0.45, 3.7, 0.45], Material::glazed(color(5))),
    ];
    for bead in 0..BEADS {
        // Most are near the knot.
        let spread = 8.0 + 18.0 * random.unit() * random.unit();
        let mut cell = || (HALF as f32 + 0.5 + (2.0 * random.unit() - 1.0) * spread / PITCH) as i32;
        let [x, _, z, _, top, _] = columns[(cell() * (2 * HALF + 1) + cell()) as usize];
        let radius = 0.11 + 0.12 * random.unit();
        let center = Vec3::new(x + HALF_WIDTH, top + radius, z + HALF_WIDTH);
        let clear = |([x, y, z, other], _): &([f32; 4], Material)| {
            center.distance(Vec3::new(*x, *y, *z)) > radius + other + 0.4
        };
        let under_knot = center.x.abs() < 3.0 && center.z.abs() < 1.6;
        if !under_knot && spheres.iter().all(clear) {
            let material = if bead % 5 == 0 { gold } else { Material::glazed(color(bead)) };
            spheres.push((center.extend(radius).to_array(), hazy(material, center.x, center.z)));
        }
    }
    spheres.into_iter().unzip()
}
