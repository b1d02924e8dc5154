//! Rays that start on a surface, and visibility.

use crate::common::{Mesh, builder, items, map, masked, narrow, placed, scene_of, vector, wide};
use glam::{DMat4, DVec3};
use lanecast::{Backend, Geometry, Ray, scalar};
use lanecast_tests::Dice;
use lanecast_tests::compare::on_every_backend;

const SCALES: [f64; 5] = [1e-15, 1e-4, 1.0, 1e5, 1e15];

#[test]
fn spawned_ray_leaves_its_surface_at_any_scale() {
    let (mut dice, mesh) = (Dice::plain(1), Mesh::icosphere(1));
    let ball = Geometry::spheres(&[[0.0, 0.0, 0.0, 1.0]]).unwrap();
    let block = Geometry::boxes(&[[-1.0, -1.0, -1.0, 1.0, 1.0, 1.0]]).unwrap();
    for scale in SCALES.repeat(12) {
        let reach = dice.pick(&[0.0, 3.0, 1000.0]);
        let map = DMat4::from_scale(DVec3::splat(scale)) * map(&mut dice, false, reach);
        let by_hand = scene_of(&[mesh.mapped(map).geometry()]);
        let scenes =
            [by_hand, placed(&mesh.geometry(), map), placed(&ball, map), placed(&block, map)];
        let scenes = scenes.each_ref().map(on_every_backend);
        for (kind, copies) in scenes.iter().enumerate().cycle().take(200) {
            let step = vector(&mut dice).normalize() * scale * dice.pick(&[30.0, 1000.0]);
            let target = map.transform_point3(vector(&mut dice) * 0.3);
            let ray = Ray::new(narrow(target - step), narrow(step));
            let aside = vector(&mut dice).normalize() * 0.99;
            for scene in copies {
                let hit = scene.cast(ray).unwrap();
                let (point, normal) = (scene.hit_point(&ray, &hit), wide(hit.normal()));
                let out = narrow(normal + aside);
                let bounce = scene.spawn(point, out);
                assert_eq!(scene.cast(bounce), None, "kind {kind}, scale {scale}, reach {reach}");
                assert_eq!(bounce, scalar::spawn(scene, point, out));
                let exit = scene.cast(scene.spawn(point, narrow(target - wide(point)))).unwrap();
                assert!(!exit.front() && exit.t() > 1.0, "kind {kind}: {exit:?}");
            }
        }
    }
}

#[test]
fn hit_point_beside_an_edge_of_a_box_is_on_the_face_that_was_hit() {
    let scene = scene_of(&[Geometry::boxes(&[[0.0, 0.0, 0.0, 1.0, 1.0, 1.0]]).unwrap()]);
    // Rounding `t` moves the point along x by more than its distance from the face at y = 0.
    for (start, speed, face) in [(-1000.0, 3.0, 0.0), (1001.0, -3.0, 1.0)] {
        let ray = Ray::new([start, 1e-6, 0.5], [speed, 0.0, 0.0]);
        for scene in on_every_backend(&scene) {
            let hit = scene.cast(ray).unwrap();
            let point = scene.hit_point(&ray, &hit);
            assert_eq!(point, [face, 1e-6, 0.5]);
            assert_eq!(scene.cast(scene.spawn(point, [-speed, 1.0, 0.0])), None);
        }
    }
}

#[test]
fn spawned_ray_sees_a_wall_close_by() {
    let (mut dice, sheets) = (Dice::plain(2), Mesh::sheets([0.0, 2e-5].into_iter()));
    for scale in SCALES.repeat(40) {
        let map = DMat4::from_scale(DVec3::splat(scale)) * map(&mut dice, true, 1.0);
        let point = narrow(map.transform_point3(vector(&mut dice).with_z(0.0) * 0.9));
        for scene in [scene_of(&[sheets.mapped(map).geometry()]), placed(&sheets.geometry(), map)] {
            for scene in on_every_backend(&scene) {
                let hit = scene.cast(scene.spawn(point, narrow(map.z_axis.truncate()))).unwrap();
                assert!(hit.primitive() >= 2, "{hit:?}");
            }
        }
    }
}

#[test]
fn outward_directions_from_the_vertices_of_a_convex_mesh_are_unblocked() {
    let (mut dice, ball, mut sums) = (Dice::plain(3), Mesh::icosphere(2), Vec::new());
    for scale in SCALES.repeat(2) {
        let map = DMat4::from_scale(DVec3::splat(scale)) * map(&mut dice, true, 20.0);
        let mesh = ball.mapped(map);
        for scene in [scene_of(&[mesh.geometry()]), placed(&ball.geometry(), map)] {
            for &vertex in &mesh.vertices {
                let out = (wide(vertex) - map.w_axis.truncate()).normalize();
                let ways = [0; 16].map(|_| narrow(out + vector(&mut dice).normalize() * 0.99));
                for backend in Backend::available() {
                    scene.visibility(&[vertex], &ways).backend(backend).collect(&mut sums).unwrap();
                    assert_eq!(sums, [16.0], "{backend}, scale {scale}");
                }
            }
        }
    }
}

#[test]
fn visibility_sums_the_unblocked_spawned_rays() {
    let (mut dice, mut sums) = (Dice::plain(4), Vec::new());
    for _ in 0..6 {
        let mut items = items(&mut dice);
        items.truncate(6);
        let scene = builder(&items).build().unwrap();
        let points: Vec<_> = (0..70).map(|i| items[i % items.len()].point(&mut dice)).collect();
        let [normals, ways] =
            [70, 90].map(|n| (0..n).map(|_| narrow(vector(&mut dice))).collect::<Vec<_>>());
        let weights: Vec<_> = (0..90).map(|i| (i % 7) as f32).collect();
        let sum = |(&point, &normal)| {
            let facing =
                ways.iter().zip(&weights).filter(|(way, _)| wide(**way).dot(wide(normal)) > 0.0);
            let open = facing.filter(|(way, _)| {
                scalar::cast(&scene, scalar::spawn(&scene, point, **way)).is_none()
            });
            open.map(|(_, weight)| weight).sum()
        };
        let expected: Vec<f32> = points.iter().zip(&normals).map(sum).collect();
        for backend in Backend::available() {
            let query = scene.visibility(&points, &ways).normals(&normals).weights(&weights);
            query.backend(backend).threads(dice.pick(&[1, 3])).collect(&mut sums).unwrap();
            assert_eq!(sums, expected);
        }
    }
}

#[test]
fn visibility_obeys_its_options_and_refuses_bad_ones() {
    let scene = scene_of(&[Mesh::sheets([0.0, 2.0].into_iter()).geometry()]);
    let (ways, up) = ([[0.0, 0.0, 1.0], [4.0, 0.0, 3.0], [0.0, 0.0, -1.0]], [[0.0, 0.0, 2.0]]);
    let (query, mut sums) = (scene.visibility(&[[0.0; 3]], &ways), Vec::new());
    let facing = || query.clone().normals(&up);
    let blind = masked(&scene, 0);
    let cases = [
        (query.clone(), 2.0),
        (facing(), 1.0),
        (facing().by_cosine(), 0.6),
        (facing().t_max(1.0), 2.0),
        (blind.visibility(&[[0.0; 3]], &ways).normals(&up), 2.0),
    ];
    for (query, sum) in cases {
        for backend in Backend::available() {
            query.clone().backend(backend).collect(&mut sums).unwrap();
            assert_eq!(sums, [sum], "{backend}");
        }
    }
    let bad = [
        query.clone().by_cosine(),
        facing().weights(&[1.0]),
        facing().normals(&[[0.0; 3]]),
        facing().t_max(f32::NAN),
    ];
    assert!(bad.into_iter().all(|query| query.collect(&mut sums).is_err()));
}

#[test]
fn skipped_point_sees_nothing_whatever_its_normal() {
    let scene = scene_of(&[Mesh::cube().geometry()]);
    let (points, ways) = ([[f32::NAN, 0.0, 0.0], [5.0; 3], [f32::INFINITY; 3]], [[1.0; 3]; 2]);
    let (query, normals) = (scene.visibility(&points, &ways), [[f32::NAN; 3], [1.0; 3], [0.0; 3]]);
    let (mut sums, mut flags) = (vec![9.0; 3], vec![true; 6]);
    assert!(query.clone().collect(&mut sums).is_err());
    for backend in Backend::available() {
        let query = query.clone().normals(&normals).skip_invalid().backend(backend);
        query.clone().collect(&mut sums).unwrap();
        query.clone().flags(&mut flags).unwrap();
        assert_eq!(sums, [0.0, 2.0, 0.0]);
        assert_eq!(flags, [false, false, true, true, false, false]);
        assert!(query.normals(&[[0.0; 3]; 3]).collect(&mut sums).is_err());
    }
}

#[test]
fn visibility_does_not_store_its_rays() {
    let (scene, mut sums) = (scene_of(&[Mesh::cube().geometry()]), Vec::new());
    let (points, ways) = (vec![[5.0; 3]; 1000], vec![[1.0; 3]; 1000]);
    for backend in Backend::available() {
        let heap = allocation_counter::measure(|| {
            scene
                .visibility(&points, &ways)
                .backend(backend)
                .threads(1)
                .collect(&mut sums)
                .unwrap();
        });
        assert!(heap.bytes_max < 2_000_000 && sums == [1000.0; 1000], "{heap:?}");
    }
}
