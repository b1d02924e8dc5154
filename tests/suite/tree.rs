//! The tree equals brute force bit for bit, on every path that a ray can take.

use crate::paths::Taken;
use lanecast::{Backend, Hits, Quality, Ray, Triangle, scalar};
use lanecast_core::paths::Path;
use lanecast_tests::coherent::{self, Pattern};
use lanecast_tests::compare::{Answers, bits, on_every_backend, scenes};
use lanecast_tests::{Dice, Frame, QUALITIES, Shape, World, for_all};
use std::cell::Cell;

/// Also checks that each of `paths` ran on every vector back end. Batches need over 1,024 rays to
/// reach a second thread.
fn equals_brute_force(cases: u32, paths: &[Path], rays: impl Fn(&mut Dice, &[Shape]) -> Vec<Ray>) {
    let (total, hits, taken) = (Cell::new(0), Cell::new(0), Taken::new(paths));
    for_all(cases, |dice| {
        let world = dice.world(120);
        let mut rays = rays(dice, &world.shapes());
        if dice.one_in(3) {
            coherent::spoil(dice, &mut rays);
        }
        let answers = Answers::new(&world, &rays);
        answers.check_everywhere(dice);
        taken.note(&world.scene(), &rays);
        total.set(total.get() + rays.len());
        hits.set(hits.get() + answers.hits.iter().flatten().count());
    });
    taken.assert_each_ran(cases as usize);
    let share = hits.get() as f64 / total.get() as f64;
    assert!((0.1..0.95).contains(&share), "the generator is lopsided: {share} of the rays hit");
}

#[test]
fn scattered_rays_equal_brute_force() {
    equals_brute_force(64, &[Path::Wavefront, Path::Exact], |dice, shapes| {
        dice.scattered(shapes, 1200)
    });
}

#[test]
fn fans_at_features_equal_brute_force() {
    equals_brute_force(48, &[Path::Packet, Path::Fan, Path::Exact], |dice, shapes| {
        coherent::bundles(dice, shapes, Pattern::Fan, 20)
    });
}

#[test]
fn parallel_bundles_equal_brute_force() {
    equals_brute_force(32, &[Path::Packet], |dice, shapes| {
        coherent::bundles(dice, shapes, Pattern::Parallel, 20)
    });
}

#[test]
fn converging_bundles_equal_brute_force() {
    equals_brute_force(33, &[Path::Packet], |dice, shapes| {
        coherent::bundles(dice, shapes, Pattern::Converging, 20)
    });
}

#[test]
fn images_of_any_width_equal_brute_force() {
    equals_brute_force(49, &[Path::Packet, Path::Wavefront], |dice, shapes| {
        let pattern = dice.pick(&[Pattern::Fan, Pattern::Parallel, Pattern::Converging]);
        let width = dice.pick(&[7, 23, 32, 37, 41, 64, 67, 129]);
        let height = 1300 / width + dice.below(3);
        coherent::grid(dice, shapes, pattern, [width, height])
    });
}

#[test]
fn lidar_rings_equal_brute_force() {
    equals_brute_force(12, &[Path::Packet], |dice, shapes| {
        let size = dice.pick(&[[180, 16], [251, 9], [1500, 1]]);
        coherent::lidar(dice, shapes, size)
    });
}

#[test]
fn lidars_in_firing_order_equal_brute_force() {
    equals_brute_force(12, &[Path::Packet, Path::TransposedTile], |dice, shapes| {
        let [steps, rings] = dice.pick(&[[1500, 16], [1201, 9], [1100, 21]]);
        let rays = coherent::lidar(dice, shapes, [steps, rings]);
        let (first, count) = (dice.below(steps / 2) * rings, 1100 + dice.below(600));
        (first..first + count).map(|i| rays[i % rings * steps + i / rings]).collect()
    });
}

/// Far from the origin, rounding a clipped box inwards would shave a corner off its triangle. These
/// rays aim between the `f32` points there, and their ranges hold nothing but the hit.
#[test]
fn spatial_splits_keep_the_edges_of_thin_triangles() {
    let were_split = Cell::new(0);
    for_all(30, |dice| {
        let distance = dice.pick(&[4096.0, 65536.0, 262144.0]);
        let scale = dice.frame.scale.clamp(1e-30, 1e30);
        dice.frame = Frame { scale, distance, lattice: false, wild: false };
        let count = 10 + dice.below(30);
        let (slivers, mut world) = (dice.sheaf(count), World::default());
        world.add_triangles(&slivers);
        let at_edge = |_| {
            let sliver = dice.pick(&slivers);
            let [a, b, c] = [sliver.a, sliver.b, sliver.c].map(|p| p.map(f64::from));
            let (origin, along) = (dice.point(), dice.signed().abs());
            let across = dice.pick(&[0.01, 0.99]);
            let target = |i: usize| a[i] + along * (b[i] + across * (c[i] - b[i]) - a[i]);
            let ray =
                Ray::new(origin, [0, 1, 2].map(|i| (target(i) - f64::from(origin[i])) as f32));
            scalar::ray_triangle(&ray, &sliver).map(|hit| ray.with_range(hit.t(), hit.t()))
        };
        let answers = Answers::new(&world, &Vec::from_iter((0..2000).filter_map(at_edge)));
        let bytes = |quality| world.builder().quality(quality).build().unwrap().tree_bytes();
        let grew = bytes(Quality::Best) > bytes(Quality::Balanced);
        were_split.set(were_split.get() + usize::from(grew && answers.rays.len() > 500));
        for (label, scene) in scenes(&world) {
            answers.check_batch(scene.batch(&answers.rays), &label);
        }
    });
    assert!(were_split.get() >= 15, "only {} scenes had triangles cut", were_split.get());
}

#[test]
fn scene_built_on_several_threads_equals_brute_force() {
    let (mut dice, mut world) = (Dice::plain(1), World::default());
    world.add_triangles(&dice.several(20_000, Dice::triangle));
    world.add_spheres(&dice.several(2000, Dice::sphere));
    world.add_boxes(&dice.several(2000, Dice::aabb));
    let mut rays = coherent::bundles(&mut dice, &world.shapes(), Pattern::Fan, 8);
    rays.extend(dice.scattered(&world.shapes(), 600));
    let answers = Answers::new(&world, &rays);
    for quality in QUALITIES {
        let builder = world.builder().quality(quality);
        let [one, several] = [1, 3].map(|n| builder.clone().threads(n).build().unwrap());
        assert_eq!(one.tree_bytes(), several.tree_bytes());
        for backend in Backend::available() {
            let label = format!("{backend}, {quality}");
            answers.check_batch(several.batch(&rays).backend(backend), &label);
        }
    }
}

/// Enough small triangles that the default build samples them, and splits the long ones among them.
#[test]
fn edits_among_split_triangles_equal_brute_force() {
    for_all(6, |dice| {
        dice.frame = Frame { scale: 1.0, distance: 0.0, lattice: false, wild: false };
        let small = |dice: &mut Dice| {
            let corner = dice.point();
            Triangle::new(corner, dice.near(corner, 0.03), dice.near(corner, 0.03))
        };
        let objects = [dice.several(1000, small), dice.several(1000, small), dice.sheaf(150)];
        let mut world = World::default();
        objects.iter().for_each(|triangles| world.add_triangles(triangles));
        let rays = dice.scattered(&world.shapes(), 300);
        let mut scene = world.scene();
        for step in 0..4 {
            let expected: Vec<_> =
                rays.iter().map(|&ray| bits(scalar::cast(&scene, ray))).collect();
            for scene in on_every_backend(&scene) {
                let mut hits = Hits::new();
                scene.batch(&rays).closest(&mut hits).unwrap();
                assert!((0..rays.len()).all(|i| bits(hits.get(i)) == expected[i]), "step {step}");
            }
            let mut edit = scene.edit();
            let moved = if step == 0 { 0 } else { 2 };
            let corners = objects[moved].iter().flat_map(|face| [face.a, face.b, face.c]);
            let corners: Vec<_> = corners.map(|corner| dice.near(corner, 0.01)).collect();
            match step {
                1 => edit.remove(1).unwrap(),
                _ => edit.set_vertices(moved as u32, &corners).unwrap(),
            }
            scene = edit.build().unwrap();
        }
    });
}
