//! Occlusion culling, from a street of a city.

use anyhow::Result;
use lanecast::{Camera, Geometry, Pose, Scene};

use super::suite::{Setup, Suite, Work};
use crate::demo::Random;

/// The buildings along each side.
const BLOCKS: usize = 40;
const PITCH: f32 = 20.0;
const PROPS: usize = 16_000;

pub fn add(suite: &mut Suite<'_>) -> Result<()> {
    let (mut random, mut builder) = (Random::new(3), Scene::builder());
    for block in 0..BLOCKS * BLOCKS {
        let [x, y] = [block % BLOCKS, block / BLOCKS].map(|index| index as f32 * PITCH);
        let height = 8.0 + 30.0 * random.unit();
        builder.add(&Geometry::boxes(&[[x + 3.0, y + 3.0, 0.0, x + 17.0, y + 17.0, height]])?);
    }
    let prop = Geometry::boxes(&[[0.0, 0.0, 0.0, 0.8, 0.8, 1.2]])?;
    for _ in 0..PROPS {
        let [x, y] = [(); 2].map(|()| random.unit() * BLOCKS as f32 * PITCH);
        builder.add_instance(&prop, Pose::from_position([x, y, 0.0])?);
    }
    let city = builder.build()?;
    let pose = Pose::look_at([100.0, 400.0, 2.0], [200.0, 415.0, 4.0], [0.0, 0.0, 1.0])?;
    let work = Work::new("occlusion culling", BLOCKS * BLOCKS + PROPS, "objects");
    for setup @ Setup { backend, threads } in suite.setups() {
        let (city, camera) = (city.clone(), Camera::pinhole(pose, 60.0, [1280, 720])?);
        suite.add(work, setup, move |visible| {
            city.visible_objects(&camera).backend(backend).threads(threads).collect(visible)
        });
    }
    Ok(())
}
