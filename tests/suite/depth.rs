//! Input that would make a naive tree deep builds and answers on a small stack.

use lanecast::{Aabb, Ray, Sphere, Triangle};
use lanecast_tests::compare::{Answers, scenes};
use lanecast_tests::{Dice, World};

fn check_on_small_stacks(world: &World, rays: &[Ray], copies: usize) -> Option<u32> {
    let mut answers = Answers::new(world, rays);
    (answers.rays, answers.hits) = (answers.rays.repeat(copies), answers.hits.repeat(copies));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).stack_size(256 << 10);
    pool.build().unwrap().install(|| {
        for (label, scene) in scenes(world) {
            answers.check_batch(scene.batch(&answers.rays), &label);
            assert_eq!(scene.cast(rays[0]), answers.hits[0], "{label}");
        }
    });
    answers.hits[0].map(|hit| hit.primitive())
}

#[test]
fn first_of_100_000_copies_wins() {
    let triangle = Triangle::new([0.0, 0.0, 1.0], [1.0, 0.0, 2.0], [0.0, 1.0, 1.0]);
    let mut world = World::default();
    world.add_triangles(&vec![triangle; 100_000]);
    // Few rays meet the copies, as each such ray must test them all.
    let mut rays = [Ray::new([-0.01, 0.25, 0.0], [0.0, 0.0, 1.0]); 64];
    rays[0] = Ray::new([0.25, 0.25, 0.0], [0.0, 0.0, 1.0]);
    assert_eq!(check_on_small_stacks(&world, &rays, 1), Some(0));
}

#[test]
fn positions_that_double_over_the_whole_range_equal_brute_force() {
    let sizes = || (-149..127).map(|power| 2f64.powi(power) as f32);
    let mut world = World::default();
    for axis in 0..3 {
        let wall = |x: f32| {
            let mut corners = [[x, -x, -x], [x, x, -x], [x, 0.0, x]];
            corners.iter_mut().for_each(|corner| corner.rotate_right(axis));
            Triangle::from(corners)
        };
        world.add_triangles(&Vec::from_iter(sizes().map(wall)));
    }
    world.add_spheres(&Vec::from_iter(sizes().map(|x| Sphere::new([-x, 0.0, 0.0], x / 4.0))));
    world.add_boxes(&Vec::from_iter(sizes().map(|x| Aabb::new([-x; 3], [-x / 2.0; 3]))));
    let mut rays = vec![Ray::new([0.0; 3], [1.0, 0.0, 0.0]); 64];
    rays.extend([Ray::new([1e30, 0.0, 0.0], [-1.0, 0.0, 0.0]); 64]);
    rays.extend(Dice::plain(1).scattered(&world.shapes(), 256));
    assert_eq!(check_on_small_stacks(&world, &rays, 3), Some(0));
}

#[test]
fn nested_shapes_with_one_centre_equal_brute_force() {
    let sizes = || (0..3000).map(|i| 1.02f32.powi(i - 1500));
    let mut world = World::default();
    world.add_spheres(&Vec::from_iter(sizes().map(|x| Sphere::new([0.0; 3], x))));
    world.add_boxes(&Vec::from_iter(sizes().map(|x| Aabb::new([-x; 3], [x; 3]))));
    let mut rays = vec![Ray::new([0.0; 3], [1.0, 1.0, 1.0])];
    rays.extend(Dice::plain(2).scattered(&world.shapes(), 70));
    assert_eq!(check_on_small_stacks(&world, &rays, 1), Some(0));
}
