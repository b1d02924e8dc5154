//! A picture of two parts, where they meet.

use anyhow::{Context, Result};
use glam::{DVec3, Vec3};
use indicatif::ProgressBar;
use lanecast::{Aabb, Filter, World};

use crate::camera::CameraOptions;
use crate::render::{Job, Material, Shade, from_hex};

pub const SIZE: [u32; 2] = [320, 240];
/// Those of the first part and the second. People who cannot tell red from green can tell these apart.
pub const COLORS: [u32; 2] = [0xe8710a, 0x2f7fd6];
const SAMPLES: u32 = 4;
/// How much of the larger part's picture shows. The rest is that of the smaller alone, which it may hide.
const OPACITY: f32 = 0.55;

/// Returns a PNG, and how many rays that took.
pub fn draw(
    whole: &World,
    parts: [u32; 2],
    (point, depth): ([f64; 3], f32),
    up: Option<Vec3>,
) -> Result<(Vec<u8>, u64)> {
    let mut world = World::new();
    for (part, mask) in parts.into_iter().zip([1, 2]) {
        let (geometry, transform) =
            whole.geometry(part).zip(whole.transform(part)).context("a part is missing")?;
        let id = world.add_instance(geometry, transform)?;
        world.set_mask(id, mask)?;
    }
    let scene = world.scene_near(point)?;
    let point = Vec3::from(scene.origin().to_scene(point)).as_dvec3();
    let boxes = [0, 1].map(|id| match scene.object_bounds(id) {
        Some(Aabb { min, max }) => [min, max].map(|corner| Vec3::from(corner).as_dvec3()),
        None => [DVec3::NEG_INFINITY, DVec3::INFINITY],
    });
    let sizes = boxes.map(|[min, max]| min.distance(max));
    let view = CameraOptions::with_up(up)
        .frame(Some(region(boxes, point, depth.into(), sizes[0].min(sizes[1]))), SIZE);
    let material = |object: u32, _| Material::matt(from_hex(COLORS[object as usize % 2]));
    let render = |scene| {
        let job = Job {
            scene,
            material: &material,
            view,
            size: SIZE,
            shade: Shade::Lit,
            samples: SAMPLES,
        };
        job.render(&ProgressBar::hidden())
    };
    let smaller = scene.filtered(Filter::new().mask(if sizes[0] < sizes[1] { 1 } else { 2 }));
    let (mut both, alone) = (render(&scene)?, render(&smaller)?);
    for (value, &other) in
        both.pixels.as_flattened_mut().iter_mut().zip(alone.pixels.as_flattened())
    {
        *value = (OPACITY * f32::from(*value) + (1.0 - OPACITY) * f32::from(other)).round() as u8;
    }
    Ok((both.to_png(SIZE)?, both.rays + alone.rays))
}

/// Where the two boxes meet, with enough around it to show what the parts are.
fn region([a, b]: [[DVec3; 2]; 2], point: DVec3, depth: f64, smaller_size: f64) -> Aabb {
    // The boxes of turned parts meet in far more than the parts do.
    let reach = (depth.abs()).max(0.1 * smaller_size);
    let (min, max) =
        (a[0].max(b[0]).clamp(point - reach, point), a[1].min(b[1]).clamp(point, point + reach));
    let room = (0.2 * min.distance(max)).max(0.1 * smaller_size);
    Aabb::new((min - room).as_vec3().to_array(), (max + room).as_vec3().to_array())
}
