//! Bad geometry and options are errors that name their cause. Bad rays miss, and are counted.

use lanecast::packet::{Kernels, PacketHits, RayPacket, Shapes};
use lanecast::{
    Aabb, AnyHits, Backend, Camera, Error, ErrorKind, Geometry, Hits, Plane, Pose, Quality, Ray,
    Rays, Scene, Sphere, Triangle, scalar,
};
use lanecast_tests::compare::Answers;
use lanecast_tests::{Dice, INVALID_RAYS, World};
use std::fmt::Debug;

#[track_caller]
fn assert_refused(result: Result<impl Debug, Error>, kind: ErrorKind, words: &[&str]) {
    let error = result.unwrap_err();
    let message = error.to_string();
    assert_eq!(error.kind(), kind, "{message}");
    assert!(!message.contains('\n') && words.iter().all(|w| message.contains(w)), "{message}");
}

#[track_caller]
fn assert_bad_geometry(result: Result<impl Debug, Error>, words: &[&str]) {
    assert_refused(result, ErrorKind::InvalidGeometry, words);
}

#[track_caller]
fn assert_bad_argument(result: Result<impl Debug, Error>, words: &[&str]) {
    assert_refused(result, ErrorKind::InvalidArgument, words);
}

#[test]
fn number_that_is_not_finite_is_refused_in_every_field() {
    fn rows<const N: usize>(field: usize, bad: f32) -> [[f32; N]; 2] {
        let mut rows = [[1.0; N]; 2];
        rows[1][field % N] = bad;
        rows
    }
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        for field in 0..6 {
            let mesh = Geometry::triangles(&rows::<3>(field, bad), &[[0, 1, 0]]);
            assert_bad_geometry(mesh, &["vertex 1", "finite"]);
            assert_bad_geometry(Geometry::spheres(&rows::<4>(field, bad)), &["sphere 1", "finite"]);
            assert_bad_geometry(Geometry::boxes(&rows::<6>(field, bad)), &["box 1", "finite"]);
            assert_bad_geometry(Geometry::planes(&rows::<4>(field, bad)), &["plane 1", "finite"]);
        }
    }
}

#[test]
fn impossible_shape_is_refused_by_name() {
    for index in [3, u32::MAX] {
        let mesh = Geometry::triangles(&[[0.0; 3]; 3], &[[0, 1, 2], [0, index, 2]]);
        assert_bad_geometry(mesh, &["triangle 1", &format!("vertex {index}")]);
    }
    assert_bad_geometry(Geometry::spheres(&[[0.0, 0.0, 0.0, -1e-45]]), &["sphere 0", "negative"]);
    assert_bad_geometry(Geometry::boxes(&[[0.0, 2.0, 0.0, 1.0, 1.0, 1.0]]), &["box 0", "min_y"]);
    assert_bad_geometry(Geometry::planes(&[[0.0, -0.0, 0.0, 1.0]]), &["plane 0", "zero"]);
}

#[test]
fn kernels_refuse_a_bad_shape_and_the_scalar_functions_miss_it() {
    let (ray, bad) = (Ray::new([0.0; 3], [0.0, 0.0, 1.0]), Sphere::new([0.0, 0.0, 5.0], -1.0));
    assert_bad_geometry(Shapes::new(&[Sphere::new([0.0; 3], 1.0), bad]), &["sphere 1"]);
    for backend in Backend::available() {
        let (kernels, rays) = (Kernels::new(backend).unwrap(), RayPacket::new(&[ray]));
        assert_bad_geometry(
            kernels.rays_against(&rays, &bad, &mut PacketHits::new()),
            &["negative"],
        );
    }
    assert_eq!(scalar::ray_sphere(&ray, &bad), None);
    assert_eq!(scalar::ray_box(&ray, &Aabb::new([-1.0, -1.0, 2.0], [1.0; 3])), None);
    assert_eq!(scalar::ray_plane(&ray, &Plane::new([0.0, 0.0, 1.0], f32::NAN)), None);
    assert_eq!(scalar::ray_triangle(&ray, &Triangle::from([[f32::INFINITY; 3]; 3])), None);
}

#[test]
fn negative_zero_is_as_good_as_zero_in_geometry() {
    let mut world = World::default();
    world.add_spheres(&[Sphere::new([0.0, 1.0, 0.0], -0.0)]);
    world.add_boxes(&[Aabb::new([0.0; 3], [-0.0; 3])]);
    let rays = [0.0, 1.0, -0.0].map(|y| [Ray::new([-2.0, y, -0.0], [1.0, -0.0, 0.0]); 64]);
    let answers = Answers::new(&world, rays.as_flattened());
    assert!(answers.hits.iter().all(|hit| hit.map(|hit| hit.t()) == Some(2.0)));
    answers.check_everywhere(&mut Dice::plain(1));
}

#[test]
fn invalid_ray_misses_and_leaves_its_neighbours_alone() {
    let mut world = World::default();
    world.add_boxes(&[Aabb::new([-9.0; 3], [9.0; 3])]);
    world.add_planes(&[Plane::new([0.0, 0.0, 1.0], -20.0)]);
    for (i, row) in INVALID_RAYS.into_iter().enumerate() {
        let mut rays = [Ray::new([0.0; 3], [0.0, 0.0, 1.0]); 200];
        rays[7 * i] = row.into();
        let answers = Answers::new(&world, &rays);
        assert!(!rays[7 * i].is_valid());
        assert!((0..200).all(|j| answers.hits[j].is_none() == (j == 7 * i)));
        answers.check_everywhere(&mut Dice::plain(1));
    }
}

#[test]
fn nan_range_makes_every_ray_invalid_and_a_reversed_one_none() {
    let mut world = World::default();
    world.add_spheres(&[Sphere::new([0.0; 3], 1.0)]);
    let (scene, rays) = (world.scene(), [Ray::new([0.0; 3], [1.0, 0.0, 0.0]); 130]);
    for (t_min, t_max, invalid) in [(f32::NAN, 2.0, 130), (0.0, f32::NAN, 130), (2.0, 0.0, 0)] {
        let mut hits = Hits::new();
        for backend in Backend::available() {
            scene.batch(&rays).backend(backend).range(t_min, t_max).closest(&mut hits).unwrap();
            assert_eq!((hits.t(), hits.invalid_rays()), (&[f32::INFINITY; 130][..], invalid));
        }
    }
}

#[test]
fn scene_with_nothing_in_it_is_missed() {
    let mut world = World::default();
    for _ in 0..2 {
        let answers = Answers::new(&world, &[Ray::new([0.0; 3], [0.0, 0.0, 1.0]); 130]);
        assert_eq!((answers.hits[0], world.scene().bounds()), (None, None));
        answers.check_everywhere(&mut Dice::plain(1));
        world.add_triangles(&[]);
        world.add_spheres(&[]);
    }
}

#[test]
fn refused_batch_leaves_its_buffer_as_it_was() {
    let (scene, rays) = (Scene::builder().build().unwrap(), [[1.0; 6]; 5]);
    let (mut hits, mut any) = (Hits::new(), AnyHits::new());
    scene.batch(&rays[..4]).closest(&mut hits).unwrap();
    scene.batch(&rays[..4]).any(&mut any).unwrap();
    let before = (hits.clone(), any.clone());
    for (batch, word) in [
        (scene.batch(Rays::new(&[[0.0; 3]; 2], &[[1.0; 3]; 3])), "2 origins"),
        (scene.batch(&rays).threads(1025), "1025 threads"),
        (scene.batch(&rays).threads(usize::MAX), "limit"),
    ] {
        assert_bad_argument(batch.clone().closest(&mut hits), &[word]);
        assert_bad_argument(batch.any(&mut any), &[word]);
    }
    assert_eq!((hits, any), before);
}

#[test]
fn bad_build_option_is_refused() {
    assert_bad_argument(Scene::builder().threads(1025).build(), &["1025 threads"]);
    for backend in Backend::available() {
        assert_bad_argument("avx9".parse::<Backend>(), &["avx9", &backend.to_string()]);
    }
    assert_bad_argument("good".parse::<Quality>(), &["good", "balanced"]);
}

#[test]
fn bad_camera_is_refused() {
    let (eye, up) = ([0.0, 0.0, 1.0], [0.0, 1.0, 0.0]);
    assert_bad_argument(Pose::look_at(eye, eye, up), &["eye", "target"]);
    assert_bad_argument(Pose::look_at(eye, [0.0; 3], eye), &["up direction"]);
    assert_bad_argument(Pose::look_at(eye, [f32::NAN; 3], up), &["target", "finite"]);
    let pose = Pose::look_at(eye, [0.0; 3], up).unwrap();
    for fov in [0.0, -1.0, 180.0, f32::NAN] {
        assert_bad_argument(Camera::pinhole(pose, fov, [4, 4]), &["field of view"]);
    }
    assert_bad_argument(Camera::pinhole(pose, 60.0, [4, 0]), &["4x0"]);
    for size in [[u32::MAX, 1], [1 << 16, 1 << 16]] {
        assert_refused(Camera::pinhole(pose, 60.0, size), ErrorKind::LimitExceeded, &["limit"]);
    }
}
