use crate::world::*;
use lanecast::{INVALID_ID, Sweep};
use lanecast_c::*;

const COUNT: usize = 300;

#[test]
fn distances_and_signs_are_those_of_rust() {
    let mut world = World::new();
    let mut points = world.points(COUNT, 7.0);
    points[7][1] = f32::NAN;
    let (first, c) = (points.as_ptr().cast(), Some(&*world.c));
    for (scene, options) in world.views() {
        let options = lanecast_options { flags: options.flags | LANECAST_SKIP_INVALID, ..options };
        let near = lanecast_options {
            flags: options.flags | LANECAST_USE_MAX_DISTANCE,
            max_distance: 1.5,
            ..options
        };
        let (mut rows, mut signed, mut inside) = (Vec::new(), Vec::new(), Vec::new());
        scene.closest_points(&points).skip_invalid().within(1.5).collect(&mut rows).unwrap();
        columns!(out: lanecast_closest_points[COUNT] { distance: f32, object: u32, primitive: u32, point: [f32; 3], uv: [f32; 2], normal: [f32; 3] });
        ok(unsafe { lanecast_scene_closest_points(c, first, COUNT, &near, &out) });
        assert_columns!(rows; distance or f32::INFINITY, object or INVALID_ID, primitive or INVALID_ID, point or [0.0; 3], uv or [0.0; 2], normal or [0.0; 3]);

        scene.signed_distances(&points).skip_invalid().collect(&mut signed).unwrap();
        ok(unsafe {
            lanecast_scene_signed_distances(c, first, COUNT, &options, distance.as_mut_ptr())
        });
        assert_eq!(distance, signed);

        let (parity, mut flags) = (
            lanecast_options { flags: options.flags | LANECAST_PARITY, ..options },
            vec![false; COUNT],
        );
        scene.inside(&points).skip_invalid().by_parity().collect(&mut inside).unwrap();
        ok(unsafe { lanecast_scene_inside(c, first, COUNT, &parity, flags.as_mut_ptr()) });
        assert!(flags == inside && flags.contains(&true));
    }
}

#[test]
fn sweeps_are_those_of_rust() {
    let (mut world, mut rows) = (World::new(), Vec::new());
    let ends = world.points(COUNT + 1, 7.0);
    let (radius, restitution) = (0.25, 0.5);
    let sweeps: Vec<_> = ends
        .windows(2)
        .map(|own| lanecast_sweep { start: own[0], end: own[1], radius, restitution })
        .collect();
    let same: Vec<_> = ends
        .windows(2)
        .map(|own| Sweep::new(own[0], own[1], radius).with_restitution(restitution))
        .collect();
    for (scene, options) in world.views() {
        scene.sweeps(&same).collect(&mut rows).unwrap();
        columns!(out: lanecast_impacts[COUNT] { t: f32, object: u32, primitive: u32, point: [f32; 3], normal: [f32; 3], end: [f32; 3], velocity: [f32; 3] });
        ok(unsafe {
            lanecast_scene_sweeps(Some(&world.c), sweeps.as_ptr(), COUNT, &options, &out)
        });
        assert_columns!(rows; t or f32::INFINITY, object or INVALID_ID, primitive or INVALID_ID, point or [0.0; 3], normal or [0.0; 3], end or [0.0; 3], velocity or [0.0; 3]);
    }
}
