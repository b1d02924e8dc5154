//! A slice through the signed distance field of three chain links and a ball.
//!
//! `cargo run --release -p lanecast --example distance_field -- [OUT.png]`

mod picture;

use std::f32::consts::TAU;

use lanecast::{Error, Geometry, Scene, Transform};
use picture::{Rgb, ramp};

const SIZE: [u32; 2] = [960, 480];
const PIXEL: f32 = 0.01;
/// The distance between contours.
const BAND: f32 = 0.1;
const OUTSIDE: [Rgb; 3] = [[240, 246, 250], [126, 176, 214], [36, 72, 128]];
const INSIDE: [Rgb; 2] = [[253, 208, 132], [196, 62, 40]];
const SURFACE: Rgb = [24, 24, 36];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let link = torus(1.0, 0.27)?;
    let mut builder = Scene::builder();
    // The outer links lie in the slice. The middle one stands across it, and shows as two ovals.
    let (flat, across) = ([0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]);
    for (x, [second, third]) in
        [(-2.3, [flat, across]), (-0.5, [across, flat]), (1.3, [flat, across])]
    {
        let columns = [[1.3, 0.0, 0.0, 0.0], second, third, [x, 0.0, 0.0, 1.0]];
        builder.add_instance(&link, Transform::from_matrix(columns)?);
    }
    builder.add(&Geometry::spheres(&[[3.1, 0.6, 0.0, 0.75]])?);
    let scene = builder.build()?;

    let [width, height] = SIZE;
    let centred = |index: u32, count: u32| PIXEL * (index as f32 + 0.5 - count as f32 / 2.0);
    let point = |i: u32| [centred(i % width, width), -centred(i / width, height), 0.0];
    let points: Vec<_> = (0..width * height).map(point).collect();
    let mut field = Vec::new();
    scene.signed_distances(&points).collect(&mut field)?;
    let inside = field.iter().filter(|&&distance| distance < 0.0).count();
    println!("{inside} of {} points are inside", field.len());

    let pixels: Vec<_> = field.into_iter().map(colour).collect();
    picture::save("distance_field.png", SIZE, &pixels)
}

/// Bands of colour, with a line at the surface and a fainter one at each contour.
fn colour(distance: f32) -> Rgb {
    let depth = (distance.abs() / BAND).floor() * BAND;
    let band =
        if distance < 0.0 { ramp(&INSIDE, depth / 0.6) } else { ramp(&OUTSIDE, depth / 2.0) };
    let contour = (distance / BAND).round();
    let pixels_away = (distance - contour * BAND).abs() / PIXEL;
    let (reach, strength) = if contour == 0.0 { (1.8, 1.0) } else { (1.0, 0.2) };
    // A few levels are enough to smooth a line, and keep the file small.
    let cover = (4.0 * (reach - pixels_away).clamp(0.0, 1.0)).round() / 4.0;
    ramp(&[band, SURFACE], strength * cover)
}

/// A ring around the Z axis.
fn torus(radius: f32, thickness: f32) -> Result<Geometry, Error> {
    const AROUND: u32 = 96;
    const ACROSS: u32 = 32;
    let index = |i: u32, j: u32| i % AROUND * ACROSS + j % ACROSS;
    let (mut vertices, mut faces) = (Vec::new(), Vec::new());
    for i in 0..AROUND {
        for j in 0..ACROSS {
            let (y, x) = (TAU * i as f32 / AROUND as f32).sin_cos();
            let (z, out) = (TAU * j as f32 / ACROSS as f32).sin_cos();
            let reach = radius + thickness * out;
            vertices.push([reach * x, reach * y, thickness * z]);
            let [a, b, c, d] = [index(i, j), index(i + 1, j), index(i + 1, j + 1), index(i, j + 1)];
            faces.extend([[a, b, c], [a, c, d]]);
        }
    }
    Geometry::triangles(&vertices, &faces)
}
