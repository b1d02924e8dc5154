//! Instances and masks against answers that do not use the library's transforms.

use crate::common::{
    Mesh, builder, items, map, masked, narrow, placed, rays, scene_of, transform, vector, wide,
};
use glam::{DMat4, DVec3};
use lanecast::{Geometry, Hits, Ray, Scene, Sweep, Transform};
use lanecast_tests::Dice;
use lanecast_tests::compare::on_every_backend;

#[test]
fn instance_matches_geometry_transformed_by_hand() {
    let (mut dice, ball, cube) = (Dice::plain(1), Mesh::icosphere(1), Mesh::cube());
    let block = Geometry::boxes(&[[-1.0, -1.0, -1.0, 1.0, 1.0, 1.0]]).unwrap();
    for (geometry, mesh) in [(ball.geometry(), &ball), (block, &cube)] {
        for _ in 0..200 {
            let map = map(&mut dice, false, 3.0);
            let (scene, by_hand) =
                (placed(&geometry, map), scene_of(&[mesh.mapped(map).geometry()]));
            let target = map.transform_point3(vector(&mut dice) * 0.3);
            let origin = target + vector(&mut dice).normalize() * 30.0;
            let ray = Ray::new(narrow(origin), narrow(target - origin));
            for scene in on_every_backend(&scene) {
                let [hit, expected] = [&scene, &by_hand].map(|scene| scene.cast(ray).unwrap());
                assert!((hit.t() - expected.t()).abs() < 1e-5 && hit.front() && expected.front());
                assert!(wide(hit.normal()).distance(wide(expected.normal())) < 1e-4);

                let sweep = Sweep::new(narrow(origin), narrow(target), 0.5);
                let [a, b] =
                    [&scene, &by_hand].map(|scene| scene.sweep(sweep).unwrap().unwrap().t());
                assert!((a - b).abs() < 1e-5, "{a} {b}");
                let [a, b] = [&scene, &by_hand]
                    .map(|scene| scene.closest_point(narrow(origin)).unwrap().unwrap());
                assert!((a.distance() - b.distance()).abs() < 1e-4);
            }
        }
    }
}

#[test]
fn ellipsoids_and_planes_are_hit_on_their_surface_with_outward_normals() {
    let mut dice = Dice::plain(2);
    let ball = Geometry::spheres(&[[0.0, 0.0, 0.0, 1.0]]).unwrap();
    let plane = Geometry::planes(&[[0.0, 0.0, 1.0, -1.0]]).unwrap();
    for (geometry, is_ball) in [(&ball, true), (&plane, false)].repeat(200) {
        let map = map(&mut dice, false, 3.0);
        let origin = map.transform_point3(vector(&mut dice) + DVec3::Z * 4.0);
        let ray = Ray::new(narrow(origin), narrow(map.w_axis.truncate() - origin));
        for scene in on_every_backend(&placed(geometry, map)) {
            let hit = scene.cast(ray).unwrap();
            let local = map.inverse().transform_point3(wide(ray.at(hit.t())));
            let out = if is_ball { local } else { DVec3::Z };
            assert!((out.dot(local) - 1.0).abs() < 1e-4 && hit.front());
            let normal = map.inverse().transpose().transform_vector3(out).normalize();
            assert!(wide(hit.normal()).distance(normal) < 1e-3);
        }
    }
}

#[test]
fn no_ray_leaks_from_an_instanced_closed_mesh() {
    let (mut dice, mesh, mut hits) = (Dice::plain(3), Mesh::icosphere(2), Hits::new());
    for reach in [0.0, 3.0, 1e3, 1e5].repeat(15) {
        let map = map(&mut dice, false, reach);
        let origin = narrow(map.transform_point3(vector(&mut dice) * dice.pick(&[0.0, 0.3])));
        let at =
            |&vertex| Ray::new(origin, narrow(map.transform_point3(wide(vertex)) - wide(origin)));
        let rays: Vec<_> = mesh.vertices.iter().map(at).collect();
        for scene in on_every_backend(&placed(&mesh.geometry(), map)) {
            scene.batch(&rays).closest(&mut hits).unwrap();
            assert!(
                hits.t().iter().all(|t| (t - 1.0).abs() < 1e-4) && !hits.front().contains(&true)
            );
        }
    }
}

#[test]
fn ray_sees_only_objects_that_share_a_mask_bit() {
    let mut builder = Scene::builder();
    for (z, mask) in [(1.0, 0), (2.0, 1), (3.0, 6), (4.0, u32::MAX)] {
        let id = builder.add(&Mesh::sheets([z].into_iter()).geometry());
        builder.set_mask(id, mask).unwrap();
    }
    let (scene, ray) = (builder.build().unwrap(), Ray::new([0.0; 3], [0.0, 0.0, 1.0]));
    for scene in on_every_backend(&scene) {
        let seen =
            [u32::MAX, 1, 4, 8, 0].map(|mask| masked(&scene, mask).cast(ray).map(|hit| hit.t()));
        assert_eq!(seen, [Some(2.0), Some(2.0), Some(3.0), Some(4.0), None]);
    }
    let error = scene.batch(&[ray]).masks(&[1, 2]).closest(&mut Hits::new()).unwrap_err();
    assert_eq!(error.to_string(), "there are 2 masks but 1 directions");
}

#[test]
fn memory_grows_with_unique_geometry() {
    let mesh = Mesh::icosphere(3);
    let (shared, mut builder) = (mesh.geometry(), Scene::builder());
    let one = scene_of(&[mesh.geometry()]).tree_bytes();
    for i in 0..1000 {
        builder.add_instance(&shared, transform(DMat4::from_translation(DVec3::X * f64::from(i))));
    }
    assert!(builder.build().unwrap().tree_bytes() < 2 * one + 1000 * 500);
    assert!(scene_of(&[(); 10].map(|()| mesh.geometry())).tree_bytes() > 5 * one);
}

#[test]
fn single_rays_through_instances_do_not_allocate() {
    let mut dice = Dice::plain(4);
    let items: Vec<_> = (0..4).flat_map(|_| items(&mut dice)).collect();
    let (scene, rays) = (builder(&items).build().unwrap(), rays(&mut dice, &items, 500));
    for scene in on_every_backend(&scene) {
        let mut hits = 0;
        let heap = allocation_counter::measure(|| {
            hits =
                rays.iter().filter(|&&ray| scene.cast(ray).is_some() & scene.cast_any(ray)).count();
        });
        assert!(heap.count_total == 0 && hits > 100, "{heap:?}, {hits} hits");
    }
}

#[test]
fn bad_matrices_are_refused() {
    for (column, row, value, cause) in
        [(0, 0, 0.0, "singular"), (1, 3, 2.0, "bottom row"), (3, 0, f32::NAN, "finite")]
    {
        let mut matrix = Transform::IDENTITY.matrix();
        matrix[column][row] = value;
        assert!(Transform::from_matrix(matrix).unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn ellipsoid_has_an_inside() {
    let ball = Geometry::spheres(&[[0.0, 0.0, 0.0, 1.0]]).unwrap();
    let scene = placed(&ball, DMat4::from_scale(DVec3::new(3.0, 1.0, 1.0)));
    let mut inside = Vec::new();
    for scene in on_every_backend(&scene) {
        scene.inside(&[[2.0, 0.0, 0.0], [0.0, 2.0, 0.0]]).collect(&mut inside).unwrap();
        assert_eq!(inside, [true, false]);
    }
}

#[test]
fn matrix_that_was_inverted_in_f32_is_affine() {
    let mut dice = Dice::plain(4);
    for _ in 0..1000 {
        let [scale, turn, position] = [(); 3].map(|()| vector(&mut dice).as_vec3());
        let turn = glam::Quat::from_scaled_axis(3.0 * turn);
        let matrix = glam::Mat4::from_scale_rotation_translation(scale + 1.5, turn, 1e3 * position);
        assert!(Transform::from_matrix(matrix.inverse().to_cols_array_2d()).is_ok());
    }
    let transposed = glam::Mat4::from_translation(glam::Vec3::splat(1e-9)).transpose();
    assert!(Transform::from_matrix(transposed.to_cols_array_2d()).is_err());
}

#[test]
fn instance_that_reaches_past_the_largest_f32_is_hit_there() {
    let sheet = Geometry::boxes(&[[2e38, -1.0, -1.0, 3e38, 1.0, 1.0]]).unwrap();
    for sign in [1.0, -1.0] {
        let scene = placed(&sheet, DMat4::from_scale(DVec3::new(2.0 * sign, 1.0, 1.0)));
        let ray = Ray::new([0.0; 3], [4e30 * sign as f32, 0.0, 0.0]);
        let expected = lanecast::scalar::cast(&scene, ray);
        assert!((expected.unwrap().t() / 1e8 - 1.0).abs() < 1e-6);
        // One tile as a packet, and one that a stray ray sends to the wavefront.
        let mut rays = [ray; 128];
        rays[127] = Ray::new([0.0; 3], [0.0, -1.0, 0.0]);
        for ray in &mut rays[..127] {
            *ray = ray.with_range(9e7, f32::INFINITY);
        }
        let mut hits = Hits::new();
        for scene in on_every_backend(&scene) {
            scene.batch(&rays).closest(&mut hits).unwrap();
            assert_eq!([scene.cast(rays[0]), hits.get(0), hits.get(64)], [expected; 3]);
        }
    }
}

#[test]
fn subnormal_direction_is_followed_as_it_rounds_in_an_instance() {
    let block = Geometry::boxes(&[[1e-30, -1e-32, -1e-32, 2e-30, 1e-32, 1e-32]]).unwrap();
    let scene = placed(&block, DMat4::from_rotation_z(0.3));
    // In the instance's frame, this rounds to the x axis.
    let rays = [Ray::new([0.0; 3], [1e-45, 0.0, 0.0]); 64];
    let (expected, mut hits) = (lanecast::scalar::cast(&scene, rays[0]), Hits::new());
    assert!(expected.is_some());
    for scene in on_every_backend(&scene) {
        scene.batch(&rays).closest(&mut hits).unwrap();
        assert_eq!([scene.cast(rays[0]), hits.get(0)], [expected; 2]);
    }
}
