//! A camera whose rays far outnumber the triangles, so that it is rasterised.

use anyhow::Result;
use lanecast::{Camera, Columns, Geometry, Pose, Scene};

use super::ring::ring;
use super::suite::{Setup, Suite, Work};

const IMAGE: [u32; 2] = [1024, 576];
/// The rings along each side of the floor.
const RINGS: u8 = 4;

pub fn add(suite: &mut Suite<'_>) -> Result<()> {
    let ((vertices, faces), mut builder) = (ring(), Scene::builder());
    for index in 0..RINGS * RINGS {
        let [dx, dy] = [index % RINGS, index / RINGS].map(|step| 3.0 * f32::from(step));
        let moved = Vec::from_iter(vertices.iter().map(|&[x, y, z]| [x + dx, y + dy, z]));
        builder.add(&Geometry::triangles(&moved, &faces)?);
    }
    let floor = [[-30.0, -30.0, -0.4], [90.0, -30.0, -0.4], [-30.0, 90.0, -0.4]];
    builder.add(&Geometry::triangles(&floor, &[[0, 1, 2]])?);
    let scene = builder.build()?;
    let pose = Pose::look_at([-2.0, -1.0, 3.5], [3.0, 3.0, 0.0], [0.0, 0.0, 1.0])?;

    let work = Work::new("rasterised camera", (IMAGE[0] * IMAGE[1]) as usize, "rays");
    for setup @ Setup { backend, threads } in suite.setups() {
        let (scene, camera) = (scene.clone(), Camera::pinhole(pose, 50.0, IMAGE)?);
        suite.add(work, setup, move |hits| {
            scene
                .batch(&camera)
                .backend(backend)
                .threads(threads)
                .columns(Columns::IDS | Columns::UV)
                .closest(hits)
        });
    }
    Ok(())
}
