//! What a camera in a street may see of a city, drawn from above. Orange objects are kept, blue ones are in
//! the frustum but hidden, and grey ones are outside it.
//!
//! `cargo run --release -p lanecast --example occlusion -- [OUT.png]`

mod picture;

use std::time::Instant;

use lanecast::{Camera, Error, Frustum, Geometry, Hits, Pose, Scene, Visible, VisibleObjects};
use picture::{Rgb, ramp};

/// The city has this many blocks on a side, each with one building and some props.
const BLOCKS: u32 = 100;
const PROPS: u32 = 10;
/// In metres, with its streets.
const BLOCK: f32 = 30.0;
const SCREEN: [u32; 2] = [1280, 720];
const FOV_DEGREES: f32 = 60.0;
const MAP: [u32; 2] = [960, 600];
const BACKGROUND: Rgb = [246, 246, 243];
const KEPT: Rgb = [232, 96, 24];
const HIDDEN: Rgb = [128, 164, 208];
const OUTSIDE: Rgb = [214, 214, 210];
const INK: Rgb = [28, 32, 60];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let scene = city()?;
    let [x, y] = [10.0 * BLOCK, 50.0 * BLOCK];
    let pose = Pose::look_at([x, y, 1.7], [x + 10.0, y + 1.0, 1.7], [0.0, 0.0, 1.0])?;
    let (camera, mut kept) = (Camera::pinhole(pose, FOV_DEGREES, SCREEN)?, VisibleObjects::new());
    let start = Instant::now();
    scene.visible_objects(&camera).collect(&mut kept)?;
    let time = start.elapsed();

    let (aspect, mut in_view) = (SCREEN[0] as f32 / SCREEN[1] as f32, Visible::new());
    let frustum = Frustum::perspective(pose, FOV_DEGREES, aspect, 0.0, f32::INFINITY)?;
    scene.cull(&frustum).visible(&mut in_view)?;
    let (all, in_view, kept) = (scene.ids().count(), in_view.get(0), kept.ids());
    println!(
        "of {all} objects, the frustum keeps {}, and occlusion {} in {time:.1?}",
        in_view.len(),
        kept.len()
    );

    let mut colours = vec![OUTSIDE; all];
    for (ids, colour) in [(in_view, HIDDEN), (kept, KEPT)] {
        ids.iter().for_each(|&id| colours[id as usize] = colour);
    }
    picture::save("occlusion.png", MAP, &map(&scene, [x, y], &colours)?)
}

/// Buildings, with a few empty lots, and crates along the streets. Z is up.
fn city() -> Result<Scene, Error> {
    let building = |floors: u32| [-11.0, -11.0, 0.0, 11.0, 11.0, 3.5 * floors as f32];
    let buildings = (3..11).map(|floors| Geometry::boxes(&[building(floors)]));
    let buildings = buildings.collect::<Result<Vec<_>, _>>()?;
    let prop = Geometry::boxes(&[[-0.7, -0.7, 0.0, 0.7, 0.7, 1.2]])?;
    let (mut builder, mut state) = (Scene::builder(), 1u32);
    let mut random = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 8) as f32 / (1 << 24) as f32
    };
    for block in 0..BLOCKS * BLOCKS {
        let [x, y] = [block % BLOCKS, block / BLOCKS].map(|index| BLOCK * (index as f32 + 0.5));
        if let Some(building) = buildings.get((10.0 * random()) as usize) {
            builder.add_instance(building, Pose::from_position([x, y, 0.0])?);
        }
        for _ in 0..PROPS {
            let (along, aside) = (BLOCK * (random() - 0.5), 12.5f32.copysign(random() - 0.5));
            let [dx, dy] = if random() < 0.5 { [along, aside] } else { [aside, along] };
            builder.add_instance(&prop, Pose::from_position([x + dx, y + dy, 0.0])?);
        }
    }
    builder.build()
}

/// The streets ahead of the eye, which is a dot, with each object in its colour.
fn map(scene: &Scene, [x, y]: [f32; 2], colours: &[Rgb]) -> Result<Vec<Rgb>, Error> {
    let above = Pose::look_at([x + 280.0, y, 99.0], [x + 280.0, y, 0.0], [0.0, 1.0, 0.0])?;
    let (camera, mut hits) = (Camera::orthographic(above, 400.0, MAP)?, Hits::new());
    scene.batch(&camera).closest(&mut hits)?;
    let pixel = |(index, ray): (usize, lanecast::Ray)| match hits.get(index) {
        _ if (ray.origin()[0] - x).hypot(ray.origin()[1] - y) < 3.5 => INK,
        // Taller objects are darker.
        Some(hit) => ramp(&[colours[hit.object() as usize], INK], ray.at(hit.t())[2] / 250.0),
        None => BACKGROUND,
    };
    Ok(camera.rays().enumerate().map(pixel).collect())
}
