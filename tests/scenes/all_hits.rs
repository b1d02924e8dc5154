//! Every hit along a ray.

use crate::common::{Mesh, map, narrow, placed, scene_of, wide};
use lanecast::{AllHits, Backend, Geometry, HitCounts, Ray, Rays, Scene};
use lanecast_tests::Dice;

#[test]
fn ray_at_each_vertex_or_edge_of_an_icosphere_counts_one() {
    let (mesh, mut counts, mut dice) = (Mesh::icosphere(3), HitCounts::new(), Dice::plain(1));
    let middle =
        |face: &[u32; 3]| narrow(face[..2].iter().map(|&i| wide(mesh.vertices[i as usize])).sum());
    let targets = [mesh.vertices.clone(), mesh.faces.iter().map(middle).collect()].concat();
    let scene = scene_of(&[mesh.geometry()]);
    let mut check = |scene: &Scene, targets: &[[f32; 3]]| {
        for backend in Backend::available() {
            scene
                .batch(Rays::from_origin([0.0; 3], targets))
                .backend(backend)
                .count(&mut counts)
                .unwrap();
            assert_eq!(counts.counts(), vec![1; targets.len()], "{backend}");
        }
    };
    check(&scene, &targets);
    for _ in 0..20 {
        let map = map(&mut dice, false, 0.0);
        let targets: Vec<_> =
            targets.iter().map(|&v| narrow(map.transform_vector3(wide(v)))).collect();
        check(&placed(&mesh.geometry(), map), &targets);
    }
}

#[test]
fn stacked_sheets_are_each_listed_once_in_order() {
    let heights: Vec<_> = (1..=160).map(|z| z as f32).collect();
    let apart: Vec<_> =
        heights.iter().rev().map(|&z| Mesh::sheets([z].into_iter()).geometry()).collect();
    let rays = [0.0, 5.0, 0.25].map(|x| Ray::new([x, 0.0, 0.0], [0.0, 0.0, 1.0]));
    let mut all = AllHits::new();
    for scene in [scene_of(&[Mesh::sheets(heights.iter().copied()).geometry()]), scene_of(&apart)] {
        for backend in Backend::available() {
            scene.batch(&rays).backend(backend).all(&mut all).unwrap();
            assert_eq!(all.offsets(), [0, 160, 160, 320]);
            assert_eq!(all.hits().t(), heights.repeat(2));
            scene.batch(&rays[..0]).backend(backend).all(&mut all).unwrap();
            assert_eq!(all.offsets(), [0]);
        }
    }
}

#[test]
fn solids_give_entry_and_exit_and_coincident_objects_are_both_listed() {
    let sheet = Mesh::sheets([1.0].into_iter()).geometry();
    let ball = Geometry::spheres(&[[0.0, 0.0, 5.0, 1.0]]).unwrap();
    let block = Geometry::boxes(&[[-1.0, -1.0, 5.0, 1.0, 1.0, 8.0]]).unwrap();
    let (scene, mut all) = (scene_of(&[sheet.clone(), sheet, ball, block]), AllHits::new());
    for backend in Backend::available() {
        scene.batch(&[Ray::new([0.0; 3], [0.0, 0.0, 1.0])]).backend(backend).all(&mut all).unwrap();
        assert_eq!(all.hits().t(), [1.0, 1.0, 4.0, 5.0, 6.0, 8.0]);
        assert_eq!(all.hits().object(), [0, 1, 2, 3, 2, 3]);
        assert_eq!(all.hits().front(), [false, false, true, true, false, false]);
    }
}
