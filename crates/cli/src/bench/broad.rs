//! Overlapping pairs and culling, on evenly spread boxes.

use anyhow::Result;
use lanecast::{Aabb, Backend, Frustum, Pose, cull, overlapping_pairs};

use super::suite::{Setup, Suite, Work};
use crate::demo::Random;

const BOXES: usize = 100_000;
/// The side of the cube that holds them. It gives about as many pairs as boxes.
const SIDE: f32 = 73.5;

pub fn boxes() -> Vec<Aabb> {
    let mut random = Random::new(2);
    let make = |_| {
        let min = [0; 3].map(|_| SIDE * (random.unit() - 0.5));
        Aabb::new(min, min.map(|x| x + 1.0))
    };
    (0..BOXES).map(make).collect()
}

pub fn add<'a>(suite: &mut Suite<'a>, boxes: &'a [Aabb]) -> Result<()> {
    // The search for pairs has no scalar back end.
    for setup @ Setup { backend, threads } in
        suite.setups().into_iter().filter(|s| s.backend != Backend::Scalar)
    {
        suite.add(Work::new("overlapping pairs", BOXES, "boxes"), setup, move |pairs| {
            overlapping_pairs(boxes).backend(backend).threads(threads).collect(pairs)
        });
    }
    // From the middle, this sees about a tenth.
    let pose = Pose::look_at([0.0; 3], [0.1, 0.2, 1.0], [0.0, 1.0, 0.0])?;
    let frustum = Frustum::perspective(pose, 60.0, 1.7, 0.1, SIDE)?;
    for setup @ Setup { backend, threads } in suite.setups() {
        let frustum = frustum.clone();
        suite.add(Work::new("frustum culling", BOXES, "boxes"), setup, move |visible| {
            cull(&frustum, boxes).backend(backend).threads(threads).visible(visible)
        });
    }
    Ok(())
}
