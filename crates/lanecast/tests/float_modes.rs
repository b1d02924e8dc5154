//! A host may flush subnormals to zero or round in another direction. The answers stay the same.

use lanecast::*;
use lanecast_dispatch::float_mode::in_each_other;

/// `Debug` prints every bit of a number, and does no arithmetic on it.
fn assert_same_in_each_mode<R: std::fmt::Debug>(query: impl Fn() -> R) {
    let mut results = Vec::new();
    // These come first, so that any pool is started in one of them.
    in_each_other(|| results.push(query()));
    let expected = format!("{:?}", query());
    for (mode, result) in results.iter().enumerate() {
        assert!(format!("{result:?}") == expected, "mode {mode} gives another answer");
    }
}

fn points(seed: u64, count: usize) -> Vec<[f32; 3]> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| [(); 3].map(|()| 8.0 * rng.f32() - 4.0)).collect()
}

fn spheres(seed: u64, count: usize) -> Vec<Sphere> {
    points(seed, count).into_iter().map(|center| Sphere::new(center, 0.07)).collect()
}

fn builder() -> SceneBuilder {
    let faces = Vec::from_iter((0..20).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]));
    let mesh = Geometry::triangles(&points(1, 60), &faces).unwrap();
    let mut builder = Scene::builder();
    builder.add(&mesh);
    builder.add(&Geometry::spheres(&spheres(2, 9000)).unwrap());
    builder.add(&Geometry::planes(&[[0.1, 1.0, 0.2, 4.0]]).unwrap());
    builder.add_instance(&mesh, Pose::new([0.3, 0.1, 0.7], [0.1, 0.2, 0.3, 0.9]).unwrap());
    builder
}

fn rays(count: usize) -> Vec<Ray> {
    points(3, count)
        .into_iter()
        .zip(points(4, count))
        .map(|(from, to)| Ray::new(from, to))
        .collect()
}

#[test]
fn a_ray_from_a_face_of_a_box_enters_and_leaves() {
    let mut builder = Scene::builder();
    builder.add(&Geometry::boxes(&[[0.0, 0.0, 0.0, 1.0, 1.0, 1.0]]).unwrap());
    let (scene, ray) = (builder.build().unwrap(), Ray::new([0.0, 0.5, 0.5], [1.0, 0.0, 0.0]));
    let (rays, past) = (vec![ray; 5000], ray.with_range(0f32.next_up(), 9.0));
    in_each_other(|| {
        let mut counts = HitCounts::new();
        scene.batch(&rays).threads(2).count(&mut counts).unwrap();
        assert_eq!(counts.counts(), [2; 5000]);
        let mut sums = Vec::new();
        scene.visibility(&[ray.origin()], &[[-1.0, 0.0, 0.0]]).collect(&mut sums).unwrap();
        assert_eq!(sums, [1.0]);
        assert_eq!(scene.cast(past).map(|hit| hit.t()), Some(1.0));
        assert_eq!(scalar::cast_all(&scene, ray).len(), 2);
    });
}

#[test]
fn brute_force_gives_the_same_answers() {
    let (scene, rays) = (builder().build().unwrap(), rays(12));
    assert_same_in_each_mode(|| {
        let answers = |ray: &Ray| {
            let (from, to) = (ray.origin(), ray.direction());
            (
                scalar::cast(&scene, *ray),
                scalar::spawn(&scene, from, to),
                scalar::closest_point(&scene, from),
                scalar::winding_number(&scene, from),
                scalar::sweep(&scene, Sweep::new(from, to, 0.1)),
                scalar::ray_sphere(ray, &Sphere::new(from, 0.3)),
            )
        };
        Vec::from_iter(rays.iter().map(answers))
    });
}

#[test]
fn builds_and_batches_give_the_same_answers() {
    let (builder, rays, points) = (builder(), rays(3000), points(5, 600));
    for threads in [0, 1, 3] {
        assert_same_in_each_mode(|| {
            let scene = builder.clone().threads(threads).build().unwrap();
            let (mut hits, mut all, mut distances) = (Hits::new(), AllHits::new(), Vec::new());
            scene.batch(&rays).threads(threads).closest(&mut hits).unwrap();
            scene.batch(&rays).threads(threads).all(&mut all).unwrap();
            scene.signed_distances(&points).threads(threads).collect(&mut distances).unwrap();
            (scene.bounds(), scene.tree_bytes(), hits, all.hits().clone(), distances)
        });
    }
}

#[test]
fn single_calls_give_the_same_answers() {
    let (scene, rays) = (builder().build().unwrap(), rays(500));
    let each = |ray: &Ray| {
        let (hit, from, to) = (scene.cast(*ray), ray.origin(), ray.direction());
        let point = hit.map_or(from, |hit| scene.hit_point(ray, &hit));
        let measures = (scene.closest_point(from), scene.sweep(Sweep::new(from, to, 0.01)));
        (hit, scene.cast_any(*ray), scene.spawn(point, to), measures)
    };
    assert_same_in_each_mode(|| Vec::from_iter(rays.iter().map(each)));
}

#[test]
fn sensors_give_the_same_answers() {
    let scene = builder().build().unwrap();
    let poses = [Pose::new([0.1, 0.2, 0.3], [0.4, 0.1, 0.3, 0.8]).unwrap()];
    assert_same_in_each_mode(|| {
        let camera = Camera::pinhole(poses[0], 57.0, [30, 21]).unwrap().frames(&poses);
        let lidar = Lidar::new(&[-7.0, 11.0], 99).unwrap().frames(&poses);
        [camera, lidar].map(|frames| {
            let mut hits = Hits::new();
            scene.batch(&frames.unwrap()).closest(&mut hits).map(|()| hits)
        })
    });
}

#[test]
fn pairs_and_culling_give_the_same_answers() {
    let (balls, ids) = (spheres(6, 20_000), Vec::from_iter(0..20_000));
    let pose = Pose::new([0.1, 0.2, 0.3], [0.4, 0.1, 0.3, 0.8]).unwrap();
    assert_same_in_each_mode(|| {
        let (mut pairs, mut world, mut visible) = (Pairs::new(), BroadPhase::new(), Visible::new());
        overlapping_pairs(&balls).threads(2).collect(&mut pairs).unwrap();
        world.insert_many(&ids, &balls).unwrap();
        let frustum = Frustum::perspective(pose, 57.0, 1.3, 0.1, 3.0).unwrap().exact();
        cull(&frustum, &balls).visible(&mut visible).unwrap();
        (pairs, world.step().unwrap().pairs().to_vec(), frustum, visible.get(0).to_vec())
    });
}

#[test]
fn poses_and_planar_queries_give_the_same_answers() {
    let square = planar::Rectangle::new([0.0; 2], [1.0; 2]).unwrap();
    let each = |&[x, y, z]: &[f32; 3]| {
        let pose = Pose::look_at([x, y, z], [z, x, y], [0.0, 1.0, 0.0]).unwrap();
        // It starts on a side.
        let ray = planar::Ray::from_angle([0.0, 0.3], x);
        let position = planar::Perimeter::regular(7, [x, y], 3.0).unwrap().at(z.into());
        (Transform::from(pose), Pose::new([x; 3], [x, y, z, 1.0]), square.cast(ray), position)
    };
    let points = points(7, 100);
    assert_same_in_each_mode(|| Vec::from_iter(points.iter().map(each)));
}
