//! Cameras, lidars and origins.

use lanecast::{Backend, Camera, ErrorKind, Geometry, Hits, Lidar, Origin, Pose, Ray, Rays, Scene};

/// Random numbers that depend only on the argument and `LANECAST_TEST_SEED`, which defaults to 1.
fn random(stream: u64) -> fastrand::Rng {
    let name = "LANECAST_TEST_SEED";
    let seed: u32 = std::env::var(name).map_or(1, |text| text.parse().expect(name));
    fastrand::Rng::with_seed(u64::from(seed ^ 1) << 32 ^ stream)
}

/// Small spheres in a room, some of them instanced.
fn room() -> Scene {
    let mut random = random(1);
    let mut place = || random.f32() * 16.0 - 8.0;
    let spheres = Vec::from_iter((0..300).map(|_| [place(), place(), place(), 0.4]));
    let mut builder = Scene::builder();
    builder.add(&Geometry::boxes(&[[-9.0, -9.0, -9.0, 9.0, 9.0, 9.0]]).unwrap());
    builder.add(&Geometry::spheres(&spheres[50..]).unwrap());
    builder.add_instance(&Geometry::spheres(&spheres[..50]).unwrap(), poses()[1]);
    builder.build().unwrap()
}

fn poses() -> [Pose; 3] {
    let turned = |position: [f32; 3], rotation: [f32; 4]| Pose::new(position, rotation).unwrap();
    [
        Pose::IDENTITY,
        turned([0.3, 1.1, -2.0], [1.0, 2.0, 3.0, 4.0]),
        turned([2.0; 3], [0.7, 0.0, -0.1, 0.2]),
    ]
}

fn assert_casts_as(scene: &Scene, generated: Rays<'_>, rays: &[Ray]) {
    let (mut expected, mut hits) = (Hits::new(), Hits::new());
    scene.batch(rays).backend(Backend::Scalar).closest(&mut expected).unwrap();
    assert!(expected.t().iter().any(|t| t.is_finite()));
    for backend in Backend::available() {
        scene.batch(generated).backend(backend).threads(2).closest(&mut hits).unwrap();
        assert!(hits == expected, "{backend}");
    }
}

#[test]
fn camera_frames_hit_what_each_poses_scalar_rays_do() {
    let scene = room();
    for size in [[64, 40], [61, 19], [3, 50]] {
        for new in [Camera::pinhole, Camera::orthographic] {
            let cameras = poses().map(|pose| new(pose, 7.0, size).unwrap());
            let rays = Vec::from_iter(cameras.iter().flat_map(Camera::rays));
            let frames = cameras[2].frames(&poses()).unwrap();
            assert!(frames.rays().eq(rays.iter().copied()));
            assert_casts_as(&scene, (&frames).into(), &rays);
            assert_casts_as(&scene, (&cameras[1]).into(), &Vec::from_iter(cameras[1].rays()));
        }
    }
}

#[test]
fn lidar_frames_hit_what_their_scalar_rays_do() {
    let scene = room();
    for (beams, columns) in [(16, 512), (11, 363), (40, 5)] {
        let elevations = Vec::from_iter((0..beams).map(|i| i as f32 * 0.7 - 5.0));
        let lidar = Lidar::new(&elevations, columns).unwrap().with_range(2.0, 10.0).unwrap();
        let frames = lidar.frames(&poses()).unwrap();
        assert_casts_as(&scene, (&frames).into(), &Vec::from_iter(frames.rays()));
    }
}

#[test]
fn a_camera_sees_only_within_its_range() {
    let (scene, mut hits) = (room(), Hits::new());
    for new in [Camera::pinhole, Camera::orthographic] {
        let whole = new(poses()[1], 12.0, [40, 33]).unwrap();
        let rays = Vec::from_iter(whole.rays().map(|ray| ray.with_range(3.0, 10.0)));
        let camera = whole.with_range(3.0, 10.0).unwrap();
        assert!(camera.rays().eq(rays.iter().copied()));
        assert_casts_as(&scene, (&camera).into(), &rays);
        assert_casts_as(&scene, (&camera.frames(&poses()[1..2]).unwrap()).into(), &rays);
        scene.batch(&camera).closest(&mut hits).unwrap();
        assert!(hits.t().iter().all(|t| t.is_infinite() || (3.0..=10.0).contains(t)));
        for (min, max) in [(-1.0, 1.0), (2.0, 1.0), (f32::NAN, 1.0)] {
            assert_eq!(
                camera.clone().with_range(min, max).unwrap_err().kind(),
                ErrorKind::InvalidArgument
            );
        }
    }
}

#[test]
fn every_camera_can_be_aimed_upright() {
    let matrix = [[9.0, 0.0, 1.0], [0.0, 9.0, 1.0], [0.0, 0.0, 1.0]];
    let pinhole = Camera::pinhole(Pose::IDENTITY, 40.0, [3, 3]).unwrap();
    for camera in [pinhole, Camera::from_intrinsics(Pose::IDENTITY, matrix, [3, 3]).unwrap()] {
        let pose = camera.look_at([1.0, 2.0, 3.0], [1.0, 7.0, 3.0], [0.0, 0.0, 1.0]).unwrap();
        let frames = camera.frames(&[pose]).unwrap();
        let [top, middle, right] = [1, 4, 5].map(|i| frames.ray(i).unwrap().direction());
        assert_eq!(middle, [0.0, 1.0, 0.0]);
        assert!(top[2] > 0.0 && right[0] > 0.0);
        let columns =
            camera.look_at_matrix([1.0, 2.0, 3.0], [1.0, 7.0, 3.0], [0.0, 0.0, 1.0]).unwrap();
        assert_eq!([0, 1, 2].map(|i| [0, 1, 2].map(|j| columns[i][j] as f32)), pose.axes());
    }
}

#[test]
fn a_lidar_of_any_pattern_has_its_directions_in_each_pose() {
    let (scene, mut random) = (room(), random(2));
    for columns in [64, 21, 1] {
        let direction = |i: u32| {
            [3.0, 0.02 * (i % columns) as f32, 0.03 * (i / columns) as f32 + 0.01 * random.f32()]
        };
        let directions = Vec::from_iter((0..columns * 17).map(direction));
        let lidar =
            Lidar::from_directions(&directions, columns).unwrap().with_range(1.0, 11.0).unwrap();
        assert_eq!(lidar.size(), [columns, 17]);
        let frames = lidar.frames(&poses()).unwrap();
        for (i, ray) in frames.rays().enumerate() {
            let (pose, own) = (poses()[i / directions.len()], directions[i % directions.len()]);
            let length = own.iter().map(|x| x * x).sum::<f32>().sqrt();
            for (axis, part) in pose.axes().iter().zip(own) {
                let along: f32 = axis.iter().zip(ray.direction()).map(|(a, d)| a * d).sum();
                assert!((along - part / length).abs() < 1e-6);
            }
        }
        assert_casts_as(&scene, (&frames).into(), &Vec::from_iter(frames.rays()));
    }
    let ahead = [1.0, 0.0, 0.0];
    for (bad, columns) in
        [([0.0; 3], 2), ([f32::NAN, 0.0, 1.0], 1), ([f32::INFINITY; 3], 2), (ahead, 3), (ahead, 0)]
    {
        let error = Lidar::from_directions(&[ahead, bad], columns).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidArgument);
    }
}

#[test]
fn lidar_turns_from_x_to_y_and_rises_to_z() {
    let elevations = [-90.0, -50.0, 10.0, 80.0];
    let frames = Lidar::new(&elevations, 7).unwrap().frames(&[Pose::IDENTITY]).unwrap();
    for (i, ray) in frames.rays().enumerate() {
        let (up, around) =
            (elevations[i / 7].to_radians(), (i % 7) as f32 * std::f32::consts::TAU / 7.0);
        let expected = [around.cos() * up.cos(), around.sin() * up.cos(), up.sin()];
        assert!((0..3).all(|axis| (ray.direction()[axis] - expected[axis]).abs() < 1e-6), "{i}");
    }
    assert!(frames.ray(27).is_some() && frames.ray(28).is_none());
}

#[test]
fn ray_through_a_centre_is_the_pixels_and_z_depth_follows_the_line_of_sight() {
    for new in [Camera::pinhole, Camera::orthographic] {
        let camera = new(Pose::IDENTITY, 70.0, [6, 3]).unwrap();
        assert_eq!(camera.ray_through([4.5, 0.5]), camera.ray(4, 0));
        let rays = camera.rays().chain(camera.rays());
        let mut depths = camera.z_depths(&[2.0; 36]).zip(rays);
        assert!(depths.all(|(z, ray)| (z + ray.at(2.0)[2]).abs() < 1e-6));
    }
}

#[test]
fn impossible_sensors_are_refused() {
    let lidar = Lidar::new(&[0.0], 1 << 16).unwrap();
    let errors = [
        Lidar::new(&[], 8).err(),
        Lidar::new(&[0.0], 0).err(),
        Lidar::new(&[f32::NAN], 8).err(),
        lidar.clone().with_range(2.0, 1.0).err(),
        Camera::orthographic(Pose::IDENTITY, 0.0, [4, 4]).err(),
        Origin::new([f64::NAN; 3]).err(),
    ];
    assert!(errors.into_iter().all(|error| error.unwrap().kind() == ErrorKind::InvalidArgument));
    let too_many = lidar.frames(&vec![Pose::IDENTITY; 20_000]);
    assert_eq!(too_many.unwrap_err().kind(), ErrorKind::LimitExceeded);
}

#[test]
fn origin_moves_only_the_axes_that_are_far_and_edits_inherit_it() {
    assert_eq!(Origin::for_points([[0.0; 3]; 0]), Origin::ZERO);
    assert_eq!(Origin::for_points([[900.0, -1e7, 5.0], [901.0, 1e7, 1e7]]), Origin::ZERO);
    let origin = Origin::for_points([[499_990.2, 1.0, -5e6], [500_010.2, f64::NAN, -5e6]]);
    assert_eq!(origin.position(), [5e5, 0.0, -5e6]);
    let scene = Scene::builder().origin(origin).build().unwrap();
    assert_eq!(scene.edit().build().unwrap().origin(), origin);
}

#[test]
fn f32_points_pass_through_their_origin_unrounded() {
    let mut random = random(2);
    for _ in 0..20_000 {
        let (middle, spread) = (2f32.powf(random.f32() * 120.0), 0.5f32.powi(random.i32(0..26)));
        let mut number = || f64::from(middle * (1.0 + spread * (random.f32() - 0.5)));
        let points = [(); 3].map(|()| [number(), -number(), number()]);
        let origin = Origin::for_points(points);
        assert_eq!(points.map(|point| origin.to_user(origin.to_scene(point))), points);
    }
}

#[test]
fn transform_allows_for_the_geometrys_own_origin() {
    let quarter_turn =
        [[0.0, 1.0, 0.0, 0.0], [-1.0, 0.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.125, 0.0, 0.0, 1.0]];
    let [geometry, scene] = [[5e6, 0.0, 0.0], [0.0, 5e6, 0.0]].map(|p| Origin::new(p).unwrap());
    let placed = scene.transform(quarter_turn, geometry).unwrap();
    assert_eq!(placed.matrix()[3], [0.125, 0.0, 0.0, 1.0]);
}

const CALIBRATION: [[f64; 3]; 3] = [[52.5, 1.5, 17.25], [0.0, 48.0, 20.5], [0.0, 0.0, 1.0]];

#[test]
fn a_calibrated_cameras_hits_project_to_their_pixels() {
    let (scene, mut hits) = (room(), Hits::new());
    // A third of a turn about the diagonal: the camera's x, y and z are the scene's y, z and x.
    let pose = Pose::new([1.0, 2.0, 3.0], [0.5; 4]).unwrap();
    let camera = Camera::from_intrinsics(pose, CALIBRATION, [43, 30]).unwrap();
    let rays = Vec::from_iter(camera.rays());
    assert_casts_as(&scene, (&camera).into(), &rays);
    assert_casts_as(&scene, (&camera.frames(&[pose]).unwrap()).into(), &rays);

    scene.batch(&camera).closest(&mut hits).unwrap();
    for (i, depth) in camera.z_depths(hits.t()).enumerate() {
        let [x, y, z] = rays[i].at(hits.t()[i]).map(f64::from);
        let [u, v, w] = CALIBRATION.map(|k| k[0] * (y - 2.0) + k[1] * (z - 3.0) + k[2] * (x - 1.0));
        let errors = [u / w - (i % 43) as f64, v / w - (i / 43) as f64, w - f64::from(depth)];
        assert!(errors.iter().all(|error| error.abs() < 1e-3), "{i}: {errors:?}");
    }
}

#[test]
fn a_matrix_that_is_no_calibration_is_refused() {
    for (row, column, value, cause) in [
        (2, 0, 17.25, "transposed"),
        (0, 2, f64::NAN, "not finite"),
        (1, 1, -48.0, "focal lengths"),
        (0, 0, 1e-300, "180 degrees"),
    ] {
        let mut matrix = CALIBRATION;
        matrix[row][column] = value;
        let error = Camera::from_intrinsics(Pose::IDENTITY, matrix, [4, 3]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidArgument);
        assert!(error.to_string().contains(cause), "{error}");
    }
}
