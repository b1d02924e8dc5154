//! A batch's answers do not depend on how it is given, what it asks for, or where it runs.

use crate::paths::Taken;
use lanecast::{AnyHits, Backend, Columns, Hits, Ray, Rays, Triangle};
use lanecast_core::paths::Path;
use lanecast_tests::coherent::{self, Pattern};
use lanecast_tests::compare::{Answers, scenes};
use lanecast_tests::{Dice, World, for_all};
use rayon::prelude::*;

/// Rays for packets, then rays for the wavefront.
fn mixed_rays(dice: &mut Dice, world: &World) -> Vec<Ray> {
    let mut rays = coherent::grid(dice, &world.shapes(), Pattern::Fan, [37, 26]);
    rays.extend(dice.scattered(&world.shapes(), 200));
    rays
}

#[test]
fn every_layout_gives_the_same_answers() {
    for_all(16, |dice| {
        let world = dice.world(40);
        let (scene, rays) = (world.scene(), mixed_rays(dice, &world));
        let origins: Vec<_> = rays.iter().map(Ray::origin).collect();
        let directions: Vec<_> = rays.iter().map(Ray::direction).collect();
        let row = |ray: &Ray| {
            let ([x, y, z], [i, j, k]) = (ray.origin(), ray.direction());
            ([x, y, z, i, j, k], [x, y, z, i, j, k, ray.t_min(), ray.t_max()])
        };
        let (short, long): (Vec<_>, Vec<_>) = rays.iter().map(row).unzip();
        let plain: Vec<_> = short.iter().map(|&row| Ray::from(row)).collect();
        let fan: Vec<_> = directions.iter().map(|&d| Ray::new(origins[0], d)).collect();
        let (t_min, t_max) = dice.pick(&[(0.0, 1.0), (1.0, f32::INFINITY), (-1.0, 1.5)]);
        for (layout, given, meant) in [
            ("rows of 8", Rays::from(&long), &rays),
            ("rows of 6", Rays::from(&short), &plain),
            ("columns", Rays::new(&origins, &directions), &plain),
            ("one origin", Rays::from_origin(origins[0], &directions), &fan),
        ] {
            let ranged: Vec<_> = meant.iter().map(|ray| ray.with_range(t_min, t_max)).collect();
            let [own, ranged] = [meant, &ranged].map(|rays| Answers::new(&world, rays));
            for backend in Backend::available() {
                let batch = scene.batch(given).backend(backend);
                own.check_batch(batch.clone(), &format!("{backend}, {layout}"));
                ranged
                    .check_batch(batch.range(t_min, t_max), &format!("{backend}, {layout}, range"));
            }
        }
    });
}

#[test]
fn camera_equals_its_own_rays() {
    for_all(40, |dice| {
        let world = dice.world(60);
        let size = dice.pick(&[[1, 1], [1, 70], [3, 50], [70, 1], [9, 17], [37, 41], [64, 24]]);
        let (scene, camera) = (world.scene(), coherent::camera(dice, &world.shapes(), size));
        let t_min = dice.pick(&[0.0, 0.0, dice.frame.scale as f32 / 2.0, -1.0]);
        let rays: Vec<_> = camera.rays().map(|ray| ray.with_range(t_min, f32::INFINITY)).collect();
        let answers = Answers::new(&world, &rays);
        for backend in Backend::available() {
            let batch = scene.batch(&camera).backend(backend).threads(dice.pick(&[1, 3]));
            let batch = if t_min == 0.0 { batch } else { batch.range(t_min, f32::INFINITY) };
            answers.check_batch(batch, &format!("{backend}, {camera:?}"));
        }
    });
}

#[test]
fn reused_buffers_hold_just_the_columns_asked_for() {
    for_all(8, |dice| {
        let world = dice.world(40);
        let (scene, mut rays) = (world.scene(), mixed_rays(dice, &world));
        let (mut hits, mut any) = (Hits::new(), AnyHits::new());
        for count in [rays.len(), 63, 65, 0, 1, 1025] {
            let answers = Answers::new(&world, &rays[..count]);
            for (subset, backend) in
                (0..8).flat_map(|i| Backend::available().into_iter().map(move |b| (i, b)))
            {
                let columns = [Columns::IDS, Columns::UV, Columns::NORMAL].into_iter().enumerate();
                let columns = columns.filter(|(bit, _)| subset >> bit & 1 == 0);
                let columns = columns.fold(Columns::T, |all, (_, column)| all | column);
                let batch = scene.batch(&answers.rays).backend(backend).columns(columns);
                batch.closest(&mut hits).unwrap();
                answers.check_closest(&hits, columns, &backend.to_string());
            }
            for backend in Backend::available() {
                scene.batch(&answers.rays).backend(backend).any(&mut any).unwrap();
                answers.check_any(&any, &format!("{backend}, reused"));
            }
            // Leave results in every column, and make them wrong for the next round.
            scene.batch(&rays).closest(&mut hits).unwrap();
            rays.reverse();
        }
    });
}

#[test]
fn builds_and_batches_work_inside_rayon_tasks() {
    let mut dice = Dice::plain(3);
    let world = dice.world(60);
    let answers = Answers::new(&world, &mixed_rays(&mut dice, &world).repeat(3));
    for workers in [1, 3] {
        rayon::ThreadPoolBuilder::new().num_threads(workers).build().unwrap().install(|| {
            (0..14).into_par_iter().for_each(|task| {
                let scene = world.builder().threads(task % 3).build().unwrap();
                for backend in Backend::available() {
                    answers.check_batch(
                        scene.batch(&answers.rays).backend(backend).threads(task % 7),
                        &format!("{backend}, in a task"),
                    );
                }
            });
        });
    }
}

#[test]
fn single_rays_do_not_allocate() {
    assert_eq!(
        allocation_counter::measure(|| drop(std::hint::black_box(Box::new(1)))).count_total,
        1
    );
    for_all(10, |dice| {
        let world = dice.world(100);
        let rays = dice.scattered(&world.shapes(), 200);
        for (label, scene) in scenes(&world) {
            let counted = allocation_counter::measure(|| {
                for &ray in &rays {
                    assert_eq!(scene.cast(ray).is_some(), scene.cast_any(ray));
                }
            });
            assert_eq!(counted.count_total, 0, "{label}");
        }
    });
}

#[test]
fn a_batch_that_reuses_its_buffers_does_not_allocate() {
    for_all(6, |dice| {
        let world = dice.world(60);
        let (scene, rays) = (world.scene(), mixed_rays(dice, &world));
        let (mut hits, mut any) = (Hits::new(), AnyHits::new());
        for backend in Backend::available() {
            let mut calls = || {
                for rays in [5, 64, 256, 1024].into_iter().flat_map(|size| rays.chunks(size)) {
                    let batch = scene.batch(rays).backend(backend).threads(1);
                    batch.clone().closest(&mut hits).unwrap();
                    batch.any(&mut any).unwrap();
                }
            };
            (0..2).for_each(|_| calls());
            assert_eq!(allocation_counter::measure(calls).bytes_total, 0, "{backend}");
        }
    });
}

#[test]
fn irregular_rays_leave_their_packet_a_fan() {
    let mut world = World::default();
    world.add_triangles(&[Triangle::new([-1.0, -1.0, 1.0], [1.0, -1.0, 1.0], [0.0, 1.0, 1.0])]);
    let mut rays = [Ray::new([0.0; 3], [0.01, 0.0, 1.0]); coherent::PACKET];
    rays[1] = Ray::new([0.0, 0.0, 3.0], [0.0, 0.0, 1.0]).with_range(-5.0, 5.0);
    rays[2] = Ray::new([f32::NAN; 3], [0.0, 0.0, 1.0]);
    let answers = Answers::new(&world, &rays);
    let found = [0, 1, 2].map(|i| answers.hits[i].map(|hit| hit.t()));
    assert_eq!(found, [Some(1.0), Some(-2.0), None]);
    let taken = Taken::new(&[Path::Fan]);
    taken.note(&world.scene(), &rays);
    taken.assert_each_ran(1);
    answers.check_everywhere(&mut Dice::plain(1));
}

#[test]
fn ray_in_another_octant_does_not_take_its_packets_origin() {
    let mut world = World::default();
    world.add_triangles(&[Triangle::new([-1.0, -1.0, 1.0], [1.0, -1.0, 1.0], [0.0, 1.0, 1.0])]);
    let mut rays = [Ray::new([0.0; 3], [0.01, 0.0, 1.0]); coherent::PACKET];
    rays[1] = Ray::new([5.0, 0.0, 0.0], [-0.01, 0.0, 1.0]);
    rays[2] = Ray::new([0.0, 0.0, -1.0], [0.01, -0.01, 1.0]);
    let answers = Answers::new(&world, &rays);
    assert_eq!([1, 2].map(|i| answers.hits[i].map(|hit| hit.t())), [None, Some(2.0)]);
    let taken = Taken::new(&[Path::Packet]);
    taken.note(&world.scene(), &rays);
    taken.assert_each_ran(1);
    answers.check_everywhere(&mut Dice::plain(1));
}

#[test]
fn small_fans_in_one_batch_each_get_a_packet() {
    let mut world = World::default();
    world.add_triangles(&[Triangle::new([-1.0, -1.0, 1.0], [1.0, -1.0, 1.0], [0.0, 1.0, 1.0])]);
    let fan = |i: u8| [Ray::new([0.0, f32::from(i) / 100.0, 0.0], [0.01, 0.01, 1.0]); 64];
    let (rays, taken) = (Vec::from_iter((0..8).flat_map(fan)), Taken::new(&[Path::Fan]));
    taken.note(&world.scene(), &rays);
    taken.assert_each_ran(8);
    Answers::new(&world, &rays).check_everywhere(&mut Dice::plain(1));
}

/// Their span meets every box, so a packet of them would walk the whole tree.
#[test]
fn scattered_rays_that_look_alike_do_not_stay_a_packet() {
    let (mut dice, mut world) = (Dice::plain(2), World::default());
    let speck = |dice: &mut Dice| [(); 3].map(|()| dice.signed() as f32);
    let specks = dice.several(30_000, speck).into_iter();
    world.add_spheres(&Vec::from_iter(specks.map(|center| lanecast::Sphere::new(center, 0.001))));
    let upwards = |dice: &mut Dice| {
        let [x, y, _] = speck(dice);
        Ray::new([x, y, -1.0], [0.1, 0.1, 1.0])
    };
    let mut rays = dice.several(4096, upwards);
    (0..rays.len()).step_by(32).for_each(|first| rays[first + 31] = rays[first]);
    let scene = world.scene();
    for backend in Backend::available() {
        let batch = scene.batch(&rays).backend(backend).threads(1);
        assert_eq!(Path::Packet.uses(|| batch.any(&mut AnyHits::new()).unwrap()), 0, "{backend}");
    }
}

#[test]
fn batches_of_a_few_rays_equal_brute_force() {
    for_all(24, |dice| {
        let world = dice.world(60);
        let mut rays = dice.scattered(&world.shapes(), 45);
        coherent::spoil(dice, &mut rays);
        let (scene, mut rest) = (world.scene(), &rays[..]);
        for count in 0..=9 {
            let answers = Answers::new(&world, rest.split_off(..count).unwrap());
            for backend in Backend::available() {
                let batch = scene.batch(&answers.rays).backend(backend);
                answers.check_batch(batch.clone(), &format!("{backend}, {count} rays"));
                let mut hits = Hits::new();
                batch.columns(Columns::T).closest(&mut hits).unwrap();
                answers.check_closest(&hits, Columns::T, &format!("{backend}, {count} rays"));
            }
        }
    });
}
