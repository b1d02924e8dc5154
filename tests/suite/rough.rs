//! Rough meshes, grids and odd ranges get brute force's answers, and stay in the lanes.

use crate::paths::Taken;
use lanecast::{Aabb, Backend, HitCounts, Hits, Ray, Scene, Triangle, scalar};
use lanecast_core::paths::Path;
use lanecast_tests::coherent::{self, Pattern};
use lanecast_tests::compare::{Answers, on_every_backend};
use lanecast_tests::{Dice, World, for_all};

fn world_of(triangles: &[Triangle]) -> World {
    let mut world = World::default();
    world.add_triangles(triangles);
    world
}

/// Unit cells, each cut along a diagonal.
fn height_map(side: usize, height: impl Fn(f32, f32) -> f32) -> Vec<Triangle> {
    let at = |x: usize, y: usize| [x as f32, y as f32, height(x as f32, y as f32)];
    let cell = |(x, y)| {
        let (a, c) = (at(x, y), at(x + 1, y + 1));
        [Triangle { a, b: at(x + 1, y), c }, Triangle { a, b: c, c: at(x, y + 1) }]
    };
    (0..side * side).map(|i| (i / side, i % side)).flat_map(cell).collect()
}

/// Parallel rays through the points of a square grid at a height of zero.
fn through_grid(side: usize, offset: [f32; 2], [x, y, z]: [f32; 3]) -> Vec<Ray> {
    let ray = |i: usize| {
        let [u, v] = [(i % side) as f32 + offset[0], (i / side) as f32 + offset[1]];
        Ray::new([u - 8.0 * x, v - 8.0 * y, -8.0 * z], [x, y, z])
    };
    (0..side * side).map(ray).collect()
}

/// The most uses of a path on a vector back end, by a batch, single rays and counts together.
fn uses(path: Path, scene: &Scene, rays: &[Ray]) -> usize {
    let in_lanes = on_every_backend(scene).into_iter().filter(|s| s.backend() != Backend::Scalar);
    let cast = |scene: &Scene| {
        scene.batch(rays).threads(1).closest(&mut Hits::new()).unwrap();
        scene.batch(rays).threads(1).count(&mut HitCounts::new()).unwrap();
        rays.iter().for_each(|&ray| _ = scene.cast(ray));
    };
    in_lanes.map(|scene| path.uses(|| cast(&scene))).max().unwrap()
}

fn check_counts(scene: &Scene, rays: &[Ray]) {
    let expected: Vec<_> =
        rays.iter().map(|&ray| scalar::cast_all(scene, ray).len() as u32).collect();
    for backend in Backend::available() {
        let mut counts = HitCounts::new();
        scene.batch(rays).backend(backend).count(&mut counts).unwrap();
        assert_eq!(counts.counts(), expected, "{backend}");
    }
}

#[test]
fn copies_in_any_order_and_faces_of_no_area_equal_brute_force() {
    let taken = Taken::new(&[Path::Packet, Path::Settle, Path::Gather]);
    for_all(40, |dice| {
        let mut all = Vec::new();
        for Triangle { a, b, c } in dice.several(12, Dice::triangle) {
            for _ in 0..dice.pick(&[1, 2, 2, 3, 11]) {
                let mut corners = [a, b, dice.pick(&[c, c, c, c, b])];
                dice.shuffle(&mut corners);
                all.push(Triangle { a: corners[0], b: corners[1], c: corners[2] });
            }
        }
        dice.shuffle(&mut all);
        let (world, pattern) = (world_of(&all), dice.pick(&[Pattern::Fan, Pattern::Parallel]));
        let mut rays = coherent::bundles(dice, &world.shapes(), pattern, 6);
        rays.extend(dice.scattered(&world.shapes(), 300));
        Answers::new(&world, &rays).check_everywhere(dice);
        check_counts(&world.scene(), &rays[rays.len() - 100..]);
        taken.note(&world.scene(), &rays);
    });
    taken.assert_each_ran(40);
}

#[test]
fn a_reversed_copy_wins_where_its_t_rounds_lower() {
    // The plane is x + y + z = 1, and each `t` is halfway between two `f32`.
    let (mut dice, mut wins) = (Dice::plain(3), 0);
    for _ in 0..20 {
        let [a, b, c] = [[-3.0, -3.0], [3.0, -3.0], [0.0, 3.0]].map(|corner: [f64; 2]| {
            let [x, y] = corner.map(|x| ((x + dice.signed()) * 1e6).round() as f32 / 1048576.0);
            [x, y, 1.0 - x - y]
        });
        let world = world_of(&[Triangle { a, b, c }, Triangle { a: c, b, c: a }]);
        let origin = [0.0, 0.0, -f32::EPSILON / 2.0];
        let ray = |i: u32| {
            let [x, y] = [i % 16, i / 16].map(|step| (12_345 * step + 7) as f32 / 16_777_216.0);
            Ray::new(origin, [x, y, 1.0 - x - y])
        };
        let answers = Answers::new(&world, &Vec::from_iter((0..256).map(ray)));
        wins += answers.hits.iter().flatten().filter(|hit| hit.primitive() == 1).count();
        answers.check_everywhere(&mut dice);
    }
    assert!(wins > 10, "{wins}");
}

#[test]
fn a_refit_shows_a_copy_that_has_moved_and_hides_one_that_has_arrived() {
    let (vertices, faces) = ([[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], [[0, 1, 2], [5, 4, 3]]);
    let with_copy_at = |z: f32| [vertices, vertices.map(|[x, y, _]| [x, y, z])].concat();
    let mut builder = Scene::builder();
    builder.add(&lanecast::Geometry::triangles(&with_copy_at(0.0), &faces).unwrap());
    let (mut scene, ray) = (builder.build().unwrap(), Ray::new([0.2, 0.2, 2.0], [0.0, 0.0, -1.0]));
    for (z, expected) in [(1.0, (1.0, 1)), (0.0, (2.0, 0))] {
        let mut builder = scene.edit();
        builder.set_vertices(0, &with_copy_at(z)).unwrap();
        scene = builder.build().unwrap();
        assert_eq!(scene.cast(ray).map(|hit| (hit.t(), hit.primitive())), Some(expected));
    }
}

#[test]
fn rays_through_a_grid_need_no_exact_sums() {
    let (hills, flat) =
        (height_map(32, |x, y| (x / 3.0).sin() * y.cos()), height_map(32, |_, _| 0.0));
    let taken = Taken::new(&[Path::Sparse, Path::Gather]);
    for (triangles, direction) in [(&hills, [0.0, 0.0, -1.0]), (&flat, [1.0, 2.0, -4.0])] {
        for offset in [[0.0, 0.0], [0.5, 0.5], [0.5, 0.0], [0.31, 0.57]] {
            let (mut world, rays) = (world_of(triangles), through_grid(32, offset, direction));
            // Rays count as close only beside the size of the scene.
            world.add_spheres(&[[900.0, 900.0, 0.0, 1.0].into()]);
            Answers::new(&world, &rays).check_everywhere(&mut Dice::plain(4));
            check_counts(&world.scene(), &rays[..100]);
            assert!(uses(Path::Exact, &world.scene(), &rays) < rays.len() / 20, "{offset:?}");
            taken.note(&world.scene(), &rays);
        }
    }
    taken.assert_each_ran(100);
}

#[test]
fn rays_in_the_plane_of_a_floor_pass_it_at_once() {
    let mut triangles = height_map(48, |_, _| 0.0);
    triangles.push(Triangle { a: [40.0, 0.0, -1.0], b: [44.0, 48.0, -1.0], c: [42.0, 24.0, 9.0] });
    let ray =
        |i| Ray::new([3.3, 20.7, 0.0], [(i as f32 / 400.0).cos(), (i as f32 / 400.0).sin(), 0.0]);
    let (mut world, rays) = (world_of(&triangles), Vec::from_iter((-512..512).map(ray)));
    Answers::new(&world, &rays).check_everywhere(&mut Dice::plain(5));
    assert!(uses(Path::InPlane, &world.scene(), &rays) >= rays.len());
    assert!(uses(Path::Settle, &world.scene(), &rays) < 12 * rays.len());

    // A flat box is hit in its own plane.
    world.add_boxes(&[Aabb::new([20.0, 10.0, 0.0], [21.0, 30.0, 0.0])]);
    let answers = Answers::new(&world, &rays);
    assert!(answers.hits.iter().flatten().any(|hit| hit.object() == 1));
    answers.check_everywhere(&mut Dice::plain(6));
    check_counts(&world.scene(), &rays[400..600]);
}

#[test]
fn ranges_that_reach_behind_equal_brute_force() {
    let taken = Taken::new(&[Path::Packet, Path::Behind, Path::BothWays]);
    for_all(40, |dice| {
        let (world, pattern) = (dice.world(80), dice.pick(&[Pattern::Fan, Pattern::Parallel]));
        let mut rays = coherent::bundles(dice, &world.shapes(), pattern, 5);
        rays.extend(dice.scattered(&world.shapes(), 200));
        let t_min = dice.pick(&[-1e-40, -1e-6, -1e-6, -0.3, f32::NEG_INFINITY]);
        let t_max = dice.pick(&[f32::INFINITY, f32::INFINITY, 1.0, 0.0, -1e-7]);
        rays.iter_mut().for_each(|ray| *ray = ray.with_range(t_min, t_max));
        Answers::new(&world, &rays).check_everywhere(dice);
        taken.note(&world.scene(), &rays);
    });
    taken.assert_each_ran(20);
}

#[test]
fn a_short_reach_into_empty_space_is_not_cast() {
    let scene = world_of(&height_map(8, |x, _| x / 9.0)).scene();
    let ray = |i| Ray::new([4.0, 4.0, 5.0], [i as f32 / 999.0, 0.1, -1.0]).with_range(-1e-3, 99.0);
    assert_eq!(uses(Path::Behind, &scene, &Vec::from_iter((0..512).map(ray))), 0);
}

#[test]
fn many_planes_equal_brute_force() {
    let taken = Taken::new(&[Path::Planes]);
    for_all(40, |dice| {
        let mut world = dice.world(10);
        let count = dice.pick(&[1, 15, 16, 17, 70]);
        world.add_planes(&dice.several(count, Dice::plane));
        let rays = dice.scattered(&world.shapes(), 300);
        Answers::new(&world, &rays).check_everywhere(dice);
        taken.note(&world.scene(), &rays);
    });
    taken.assert_each_ran(200);
}
