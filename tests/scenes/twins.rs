//! Scenes of instances against brute force, bit for bit.

use crate::common::{Mesh, builder, items, mask, masked, narrow, rays, transform, vector};
use crate::paths::Taken;
use glam::{DMat4, DQuat};
use lanecast::{
    AllHits, AnyHits, Backend, Camera, Columns, Hit, HitCounts, Hits, Pose, Ray, Scene, Sweep,
    scalar,
};
use lanecast_core::paths::Path;
use lanecast_tests::coherent::{Pattern, bundles};
use lanecast_tests::compare::{bits, on_every_backend};
use lanecast_tests::{QUALITIES, for_all};

pub fn brute_force(scene: &Scene, rays: &[Ray], masks: &[u32]) -> Vec<Vec<Hit>> {
    rays.iter()
        .zip(masks)
        .map(|(&ray, &mask)| scalar::cast_all(&masked(scene, mask), ray))
        .collect()
}

/// Checks every ray query, singly and in a batch.
pub fn check(
    scene: &Scene,
    (rays, masks): (&[Ray], &[u32]),
    expected: &[Vec<Hit>],
    threads: usize,
) {
    let (mut hits, mut depths, mut any) = (Hits::new(), Hits::new(), AnyHits::new());
    let (mut all, mut counts) = (AllHits::new(), HitCounts::new());
    let view = masked(scene, masks[0]);
    let batch = || match masks.iter().all(|&mask| mask == masks[0]) {
        true => view.batch(rays).threads(threads),
        false => scene.batch(rays).masks(masks).threads(threads),
    };
    batch().closest(&mut hits).unwrap();
    batch().columns(Columns::T).closest(&mut depths).unwrap();
    batch().any(&mut any).unwrap();
    batch().all(&mut all).unwrap();
    batch().count(&mut counts).unwrap();
    for (i, ((&ray, &mask), expected)) in rays.iter().zip(masks).zip(expected).enumerate() {
        let (first, case) = (expected.first().copied(), (scene.backend(), ray, mask));
        assert_eq!(bits(masked(scene, mask).cast(ray)), bits(first), "single {case:?}");
        assert_eq!(bits(hits.get(i)), bits(first), "batch {case:?}");
        assert_eq!(depths.t()[i].to_bits(), bits(first)[0], "t alone {case:?}");
        assert_eq!(
            [masked(scene, mask).cast_any(ray), any.hit()[i]],
            [first.is_some(); 2],
            "any {case:?}"
        );
        let listed = all.rows(i).map(|row| bits(all.hits().get(row)));
        assert!(listed.eq(expected.iter().map(|&hit| bits(Some(hit)))), "all {case:?}");
        assert_eq!(counts.counts()[i] as usize, expected.len(), "count {case:?}");
    }
    let invalid =
        [hits.invalid_rays(), any.invalid_rays(), all.invalid_rays(), counts.invalid_rays()];
    assert_eq!(invalid, [rays.iter().filter(|ray| !ray.is_valid()).count(); 4]);
}

fn check_rays(cases: u32, count: usize) {
    let taken = Taken::new(&[Path::InstancePacket, Path::InstanceWavefront]);
    for_all(cases, |dice| {
        let items = items(dice);
        let mut rays = rays(dice, &items, count);
        for pattern in [Pattern::Fan, Pattern::Parallel, Pattern::Converging] {
            let item = &items[dice.below(items.len())];
            let bundle = bundles(dice, &item.shapes, pattern, count / 64);
            rays.splice(0..0, bundle.into_iter().map(|ray| item.carry(ray)));
        }
        let same = dice.one_in(2).then(|| mask(dice));
        let masks: Vec<_> = rays.iter().map(|_| same.unwrap_or_else(|| mask(dice))).collect();
        let scene = builder(&items).build().unwrap();
        taken.note(&scene, &rays);
        let expected = brute_force(&scene, &rays, &masks);
        for backend in Backend::available() {
            let builder = builder(&items).backend(backend).quality(dice.pick(&QUALITIES));
            check(&builder.build().unwrap(), (&rays, &masks), &expected, dice.pick(&[0, 1, 3]));
        }
    });
    taken.assert_each_ran(cases as usize / 4);
}

#[test]
fn rays_through_instances_match_brute_force() {
    check_rays(100, 64);
}

#[test]
fn batches_of_several_parts_match_brute_force() {
    check_rays(8, 640);
}

#[test]
fn spawned_rays_among_instances_match_brute_force() {
    for_all(100, |dice| {
        let items = items(dice);
        let scenes = on_every_backend(&builder(&items).build().unwrap());
        for ray in rays(dice, &items, 30) {
            // From a surface if the ray finds one: onwards, back, and out.
            let hit = scenes[0].cast(ray);
            let point = hit.map_or(ray.origin(), |hit| scenes[0].hit_point(&ray, &hit));
            let ways = [ray.direction(), ray.direction().map(|x| -x)];
            for way in ways.into_iter().chain(hit.map(|hit| hit.normal())) {
                let expected = scalar::spawn(&scenes[0], point, way).t_min();
                for scene in &scenes {
                    let case = (scene.backend(), point, way);
                    assert_eq!(scene.spawn(point, way).t_min(), expected, "{case:?}");
                }
            }
        }
    });
}

#[test]
fn closest_points_among_instances_match_brute_force() {
    for_all(100, |dice| {
        let items = items(dice);
        let count = dice.pick(&[30, 30, 30, 30, 30, 300]);
        let points: Vec<_> =
            (0..count).map(|_| items[dice.below(items.len())].point(dice)).collect();
        let scene = builder(&items).quality(dice.pick(&QUALITIES)).build().unwrap();
        let expected: Vec<_> =
            points.iter().map(|&p| scalar::closest_point(&scene, p).unwrap()).collect();
        let mut found = Vec::new();
        for backend in Backend::available() {
            let query = scene.closest_points(&points).backend(backend);
            query.threads(dice.pick(&[1, 3])).collect(&mut found).unwrap();
            (0..count).for_each(|i| assert_eq!(found[i], expected[i], "{backend} {:?}", points[i]));
        }
        for scene in on_every_backend(&scene) {
            assert_eq!(scene.closest_point(points[0]).unwrap(), expected[0]);
        }
    });
}

#[test]
fn sweeps_among_instances_match_brute_force() {
    for_all(100, |dice| {
        let (items, count) = (items(dice), dice.pick(&[20, 20, 20, 20, 20, 150]));
        let sweep = |_| {
            let [start, end] = [0; 2].map(|_| items[dice.below(items.len())].point(dice));
            Sweep::new(start, end, (dice.frame.scale * dice.pick(&[0.0, 1e-3, 0.1])) as f32)
        };
        let sweeps: Vec<_> = (0..count).map(sweep).collect();
        let scene = builder(&items).quality(dice.pick(&QUALITIES)).build().unwrap();
        let expected: Vec<_> = sweeps.iter().map(|&s| scalar::sweep(&scene, s).unwrap()).collect();
        let mut found = Vec::new();
        for backend in Backend::available() {
            let query = scene.sweeps(&sweeps).backend(backend);
            query.threads(dice.pick(&[1, 3])).collect(&mut found).unwrap();
            (0..count).for_each(|i| assert_eq!(found[i], expected[i], "{backend} {:?}", sweeps[i]));
        }
        for scene in on_every_backend(&scene) {
            assert_eq!(scene.sweep(sweeps[0]).unwrap(), expected[0]);
        }
    });
}

#[test]
fn cameras_and_loose_rays_in_a_dense_crowd_match_brute_force() {
    let taken = Taken::new(&[Path::InstancePacket, Path::InstanceWavefront]);
    for_all(4, |dice| {
        let (ball, mut builder) = (Mesh::icosphere(1).geometry(), Scene::builder());
        for _ in 0..150 {
            let turn = DQuat::from_scaled_axis(vector(dice) * 3.0);
            let map = DMat4::from_scale_rotation_translation(
                vector(dice) + 1.1,
                turn,
                vector(dice) * 6.0,
            );
            // Every other one has a twin in the same place, to tie with.
            for _ in 0..1 + dice.below(2) {
                builder.add_instance(&ball, transform(map));
            }
        }
        let pose = Pose::look_at(narrow(vector(dice) * 20.0), [0.0; 3], [0.0, 1.0, 0.0]).unwrap();
        let mut rays: Vec<_> = Camera::pinhole(pose, 8.0, [32, 24]).unwrap().rays().collect();
        rays.extend(Camera::orthographic(pose, 2.0, [32, 8]).unwrap().rays());
        // These frames are too low for the raster.
        let low = Camera::pinhole(pose, 1.0, [32, 4]).unwrap();
        let poses =
            [0.0, 0.1].map(|x| Pose::look_at([x, 1.0, 20.0], [0.0; 3], [0.0, 1.0, 0.0]).unwrap());
        rays.extend(low.frames(&poses).unwrap().rays());
        rays.extend((0..256).map(|_| Ray::new(narrow(vector(dice) * 6.0), narrow(vector(dice)))));
        taken.note(&builder.build().unwrap(), &rays);
        let masks = vec![1; rays.len()];
        let expected = brute_force(&builder.build().unwrap(), &rays, &masks);
        for backend in Backend::available() {
            check(
                &builder.clone().backend(backend).build().unwrap(),
                (&rays, &masks),
                &expected,
                1,
            );
        }
    });
    taken.assert_each_ran(4);
}
