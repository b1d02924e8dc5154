//! Floors, walls and the bodies that walk them.

use crate::common::{Mesh, narrow, scene_of, transform};
use glam::{DMat4, DVec3};
use lanecast::{Geometry, Pose, Scene};

/// Each stands with its lowest point 1 below its position, and reaches 0.5 to each side.
pub fn walkers() -> [Geometry; 5] {
    let corner = |i: usize| {
        let [x, z] =
            [[0.5, 0.0], [0.25, 0.5], [-0.25, 0.5], [-0.5, 0.0], [-0.25, -0.5], [0.25, -0.5]]
                [i / 2];
        [x, [-1.0, 1.0][i % 2], z]
    };
    [
        Geometry::capsules(&[[0.0, -0.5, 0.0, 0.0, 0.5, 0.0, 0.5]]),
        Geometry::spheres(&[[0.0, -0.5, 0.0, 0.5]]),
        Geometry::boxes(&[[-0.5, -1.0, -0.5, 0.5, 1.0, 0.5]]),
        Geometry::cylinders(&[[0.0, -1.0, 0.0, 0.0, 1.0, 0.0, 0.5]]),
        Geometry::hull(&(0..12).map(corner).collect::<Vec<_>>()),
    ]
    .map(Result::unwrap)
}

pub fn at(position: DVec3) -> Pose {
    Pose::from_position(narrow(position)).unwrap()
}

/// A parallelogram, cut into so many cells each way.
pub fn grid(corner: DVec3, [u, v]: [DVec3; 2], cells: u32) -> Mesh {
    let share = |i: u32| f64::from(i) / f64::from(cells);
    let vertex = |i| narrow(corner + u * share(i % (cells + 1)) + v * share(i / (cells + 1)));
    let firsts = (0..cells * cells).map(|cell| cell + cell / cells);
    Mesh {
        vertices: (0..(cells + 1) * (cells + 1)).map(vertex).collect(),
        faces: firsts
            .flat_map(|i| [[i, i + 1, i + cells + 2], [i, i + cells + 2, i + cells + 1]])
            .collect(),
    }
}

/// Ground at y = 0 from -8 to 8, made in each of the usual ways and then moved by a map.
pub fn floors(map: DMat4) -> Vec<Scene> {
    let patch = |x: f64, width: f64, cells| {
        grid(DVec3::new(x, 0.0, -8.0), [DVec3::X * width, DVec3::Z * 16.0], cells)
            .mapped(map)
            .geometry()
    };
    let tiles = |tile: Geometry| {
        let mut builder = Scene::builder();
        for i in 0..64 {
            let center = DVec3::new(f64::from(i % 8 * 2 - 7), -1.0, f64::from(i / 8 * 2 - 7));
            builder.add_instance(&tile, transform(map * DMat4::from_translation(center)));
        }
        builder.build().unwrap()
    };
    vec![
        scene_of(&[patch(-8.0, 16.0, 1)]),
        scene_of(&[patch(-8.0, 16.0, 48)]),
        // Two objects, with T-junctions between them.
        scene_of(&[patch(-8.0, 8.0, 7), patch(0.0, 8.0, 2)]),
        tiles(Mesh::cube().geometry()),
        tiles(Geometry::boxes(&[[-1.0, -1.0, -1.0, 1.0, 1.0, 1.0]]).unwrap()),
        tiles(Geometry::hull(&Mesh::cube().vertices).unwrap()),
    ]
}

/// A scene with more meshes, and the id of the first.
pub fn with(scene: &Scene, meshes: &[Mesh]) -> (Scene, u32) {
    let mut builder = scene.edit();
    let ids: Vec<_> = meshes.iter().map(|mesh| builder.add(&mesh.geometry())).collect();
    (builder.build().unwrap(), ids[0])
}

/// An upright wall between two points of the ground.
pub fn wall(from: [f64; 2], to: [f64; 2], cells: u32) -> Mesh {
    let [from, to] = [from, to].map(|[x, z]| DVec3::new(x, 0.0, z));
    grid(from, [to - from, DVec3::Y * 4.0], cells)
}
