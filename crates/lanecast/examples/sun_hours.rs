//! Hours of direct sun on a city block at the equinox, for every surface point in a view of it.
//!
//! `cargo run --release -p lanecast --example sun_hours -- [OUT.png]`

mod picture;

use std::f32::consts::PI;

use lanecast::{Camera, Columns, Error, Geometry, Hit, Hits, Pose, Scene};
use picture::{Rgb, ramp};

const SIZE: [u32; 2] = [960, 600];
const LATITUDE_DEGREES: f32 = 42.0;
const DAY_HOURS: f32 = 12.0;
const STEPS: usize = 72;
/// The id of the first object.
const BOXES: u32 = 0;
const BACKGROUND: Rgb = [246, 246, 243];
const SHADE_TO_SUN: [Rgb; 5] =
    [[28, 32, 84], [96, 56, 140], [196, 78, 112], [246, 152, 72], [253, 236, 150]];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let scene = city_block()?;
    let pose = Pose::look_at([135.0, 135.0, 150.0], [0.0, -7.0, 0.0], [0.0, 1.0, 0.0])?;
    let camera = Camera::pinhole(pose, 25.5, SIZE)?;
    let rays: Vec<_> = camera.rays().collect();
    let mut hits = Hits::new();
    scene.batch(&rays).columns(Columns::IDS | Columns::NORMAL).closest(&mut hits)?;

    // The points lie on the surfaces, with no offset.
    let seen: Vec<_> = (0..rays.len()).filter_map(|i| Some((i, hits.get(i)?))).collect();
    let points: Vec<_> = seen.iter().map(|(i, hit)| scene.hit_point(&rays[*i], hit)).collect();
    let normals: Vec<_> = seen.iter().map(|(_, hit)| hit.normal()).collect();

    let (suns, weights) = (sun_path(), [DAY_HOURS / STEPS as f32; STEPS]);
    let mut hours = Vec::new();
    scene.visibility(&points, &suns).normals(&normals).weights(&weights).collect(&mut hours)?;
    let mean = hours.iter().map(|&h| f64::from(h)).sum::<f64>() / hours.len() as f64;
    println!("{} points get {mean:.1} hours of sun on average", hours.len());

    let mut pixels = vec![BACKGROUND; rays.len()];
    for ((pixel, _), hours) in seen.iter().zip(hours) {
        pixels[*pixel] = ramp(&SHADE_TO_SUN, hours / DAY_HOURS);
    }
    draw_edges(&hits, &mut pixels);
    draw_scale(&mut pixels);
    picture::save("sun_hours.png", SIZE, &pixels)
}

/// Directions to the sun from sunrise to sunset. X is east, Y is up and Z is south.
fn sun_path() -> Vec<[f32; 3]> {
    let (south, up) = LATITUDE_DEGREES.to_radians().sin_cos();
    let at = |step: usize| (PI * (step as f32 + 0.5) / STEPS as f32).sin_cos();
    (0..STEPS).map(at).map(|(high, east)| [east, high * up, high * south]).collect()
}

/// Houses and a tower around a square with trees, in metres.
fn city_block() -> Result<Scene, Error> {
    let mut boxes = vec![
        [-55.0, -2.0, -50.0, 55.0, 0.0, 50.0],
        [-16.0, 0.0, -14.0, 4.0, 6.0, 4.0],
        [-12.0, 6.0, -11.0, 0.0, 36.0, 1.0],
        [-10.0, 36.0, -9.0, -4.0, 40.0, -3.0],
    ];
    for (i, height) in [14.0, 22.0, 12.0, 18.0, 10.0].into_iter().enumerate() {
        let x = -48.0 + 20.0 * i as f32;
        boxes.push([x, 0.0, -44.0, x + 15.0, height, -31.0]);
    }
    for (i, height) in [16.0, 9.0, 12.0].into_iter().enumerate() {
        let z = -20.0 + 22.0 * i as f32;
        boxes.push([-48.0, 0.0, z, -35.0, height, z + 16.0]);
    }
    boxes.extend([[24.0, 0.0, -18.0, 44.0, 7.0, -8.0], [36.0, 0.0, -8.0, 44.0, 7.0, 8.0]]);
    let mut crowns = Vec::new();
    for [x, z] in [[-20.0, 36.0], [-4.0, 36.0], [12.0, 36.0], [28.0, 36.0], [18.0, 14.0]] {
        boxes.push([x - 0.4, 0.0, z - 0.4, x + 0.4, 4.0, z + 0.4]);
        crowns.push([x, 7.0, z, 3.6]);
    }
    let mut builder = Scene::builder();
    builder.add(&Geometry::boxes(&boxes)?);
    builder.add(&Geometry::spheres(&crowns)?);
    builder.build()
}

/// Outlines the faces, since a roof and a south wall can get the same sun.
fn draw_edges(hits: &Hits, pixels: &mut [Rgb]) {
    let width = SIZE[0] as usize;
    let face = |i: usize| {
        let facing = |hit: Hit| (hit.object() == BOXES).then_some(hit.normal());
        hits.get(i).map(|hit| (hit.primitive(), facing(hit)))
    };
    for (i, pixel) in pixels.iter_mut().enumerate().skip(width) {
        if face(i) != face(i - 1) || face(i) != face(i - width) {
            *pixel = ramp(&[*pixel, SHADE_TO_SUN[0]], 0.45);
        }
    }
}

/// A swatch for each whole number of hours, in the bottom left corner.
fn draw_scale(pixels: &mut [Rgb]) {
    for row in pixels.chunks_mut(SIZE[0] as usize).rev().skip(20).take(14) {
        for (hours, swatch) in row[20..].chunks_mut(18).take(DAY_HOURS as usize + 1).enumerate() {
            swatch[..16].fill(ramp(&SHADE_TO_SUN, hours as f32 / DAY_HOURS));
        }
    }
}
