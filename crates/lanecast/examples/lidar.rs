//! A lidar on a car drives down a street while a lorry comes the other way.
//!
//! `cargo run --release --example lidar -- lidar.png` draws the points of all its turns.

use lanecast::{Columns, Geometry, Hits, Lidar, Pose, Scene};
use std::{error::Error, fs::File};

const SIZE: [u32; 2] = [1100, 620];
const BACKGROUND: [u8; 3] = [14, 17, 24];

fn main() -> Result<(), Box<dyn Error>> {
    // In metres, with z up. Each model is stored once, however often it is placed.
    let ground = Geometry::planes(&[[0.0, 0.0, 1.0, 0.0]])?;
    let house = Geometry::boxes(&[[-4.0, 0.0, 0.0, 4.0, 7.0, 6.0]])?;
    let car =
        Geometry::boxes(&[[-2.1, -0.9, 0.2, 2.1, 0.9, 0.9], [-1.3, -0.8, 0.9, 0.9, 0.8, 1.5]])?;
    let bush = Geometry::spheres(&[[0.0, 0.0, 1.0, 1.2], [0.2, 0.0, 2.4, 0.9]])?;
    let lorry =
        Geometry::boxes(&[[-3.0, -1.2, 0.4, 3.0, 1.2, 3.2], [-4.8, -1.1, 0.4, -3.2, 1.1, 2.4]])?;

    let mut builder = Scene::builder();
    builder.add(&ground);
    let mut colors = vec![[70, 105, 150]];
    for x in [-22.0, -11.0, 0.0, 11.0, 22.0] {
        builder.add_instance(&house, Pose::from_position([x, 9.0, 0.0])?);
        builder.add_instance(&car, Pose::from_position([x + 2.0, -5.5, 0.0])?);
        builder.add_instance(&bush, Pose::from_position([x + 5.5, 7.0, 0.0])?);
        colors.extend([[235, 225, 200], [90, 210, 250], [120, 220, 110]]);
    }
    let moving = builder.add(&lorry);
    colors.push([255, 130, 60]);
    let mut scene = builder.build()?;

    let elevations = Vec::from_iter((0..48).map(|beam| -25.0 + beam as f32 * 0.85));
    let lidar = Lidar::new(&elevations, 1024)?.with_range(1.0, 45.0)?;
    let (mut hits, mut points) = (Hits::new(), Vec::new());
    for second in [0.0, 1.0, 2.0] {
        // Moving the lorry builds no geometry's tree again.
        let mut changes = scene.edit();
        changes.set_transform(moving, Pose::from_position([21.0 - 9.0 * second, 2.5, 0.0])?)?;
        scene = changes.build()?;

        let turn = lidar.frames(&[Pose::from_position([8.0 * second - 20.0, -1.5, 2.0])?])?;
        scene.batch(&turn).columns(Columns::IDS).closest(&mut hits)?;
        for (i, ray) in turn.rays().enumerate() {
            points.extend(hits.get(i).map(|hit| (ray.at(hit.t()), colors[hit.object() as usize])));
        }
    }

    let path = std::env::args().nth(1).unwrap_or("lidar.png".into());
    draw(&points, &path)?;
    println!("{path}: {} points", points.len());
    Ok(())
}

/// Plots the points in perspective, the nearest on top.
fn draw(points: &[([f32; 3], [u8; 3])], path: &str) -> Result<(), Box<dyn Error>> {
    let eye = Pose::look_at([-30.0, -24.0, 19.0], [-5.0, 1.0, 0.0], [0.0, 0.0, 1.0])?;
    let [width, height] = SIZE.map(|side| side as f32);
    let mut pixels = vec![(f32::INFINITY, BACKGROUND); (SIZE[0] * SIZE[1]) as usize];
    for &(point, color) in points {
        let along = |axis: [f32; 3]| (0..3).map(|i| (point[i] - eye.position()[i]) * axis[i]).sum();
        let [right, up, back]: [f32; 3] = eye.axes().map(along);
        let (depth, scale) = (-back, width / -back);
        let (x, y) = (width / 2.0 + right * scale, height / 2.0 - up * scale);
        if depth > 0.0 && (0.0..width).contains(&x) && (0.0..height).contains(&y) {
            let pixel = &mut pixels[y as usize * SIZE[0] as usize + x as usize];
            if depth < pixel.0 {
                *pixel = (depth, color);
            }
        }
    }
    let mut encoder = png::Encoder::new(File::create(path)?, SIZE[0], SIZE[1]);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&Vec::from_iter(pixels.iter().flat_map(|pixel| pixel.1)))?;
    Ok(writer.finish()?)
}
