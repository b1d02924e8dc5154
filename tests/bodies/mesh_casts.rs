//! Casts of meshes and assemblies.

use crate::common::{Mesh, narrow, scene_of, vector};
use crate::lanes::{any_shape, clutter};
use glam::{DMat4, DVec3};
use lanecast::*;
use lanecast_tests::compare::on_every_backend;
use lanecast_tests::for_all;

#[test]
fn they_are_those_of_brute_force_and_stop_where_a_collision_begins() {
    let later = std::cell::Cell::new(0);
    for_all(60, |dice| {
        let (scene, margin) = (clutter(dice, 1.0, DVec3::ZERO), dice.pick(&[0.0, 0.05]));
        let cube = Mesh::cube().mapped(DMat4::from_scale(vector(dice).abs() * 0.4 + 0.05));
        let body = Assembly::new(&[cube.geometry(), any_shape(dice, 0.2)], &[]).unwrap();
        let (start, step, turn) = (vector(dice) * 3.0, vector(dice), narrow(vector(dice)));
        let motion = vector(dice) - 1.5 * start;
        let at = |t: f32| {
            let place = start + motion * f64::from(t);
            [place, place + step]
                .map(|place| Pose::new(narrow(place), [turn[0], turn[1], turn[2], 1.0]).unwrap())
        };
        let poses = at(0.0);
        let expected =
            scalar::place(&scene, &body, &poses).margin(margin).cast(narrow(motion)).unwrap();
        for scene in on_every_backend(&scene) {
            let mut hits = Vec::new();
            scene.place(&body, &poses).margin(margin).casts(&[narrow(motion)], &mut hits).unwrap();
            assert_eq!(hits, [expected], "{}", scene.backend());
        }
        let collides =
            |t, margin| scene.place_one(&body, &at(t)).margin(margin).collides().unwrap();
        if !collides(0.0, margin + 1e-4) {
            let end = expected.map_or(1.0, |hit| hit.t());
            assert!((0..50).all(|i| !collides(end * i as f32 / 50.0, (margin - 1e-4).max(0.0))));
            assert!(expected.is_none() || collides(end, margin + 1e-4));
            later.update(|count| count + usize::from(expected.is_some()));
        }
    });
    assert!(later.get() > 5, "{later:?}");
}

#[test]
fn a_mesh_on_a_tiled_floor_glides_and_lifts_but_does_not_sink() {
    let wall = Geometry::boxes(&[[9.0, 0.0, 0.0, 10.0, 11.0, 5.0]]).unwrap();
    let tile = |i: usize| [i as f32, 0.0, -1.0, i as f32 + 1.0, 11.0, 0.0];
    for floor in [
        Geometry::height_field(&[0.0; 144], 12, [1.0; 2]),
        Geometry::boxes(&Vec::from_iter((0..11).map(tile))),
    ] {
        let (scene, cube) = (scene_of(&[floor.unwrap(), wall.clone()]), Mesh::cube().geometry());
        for margin in [0.0, 0.25] {
            let pose = Pose::from_position([2.25, 3.5, 1.0 + margin]).unwrap();
            let cast = |motion: [f32; 3]| {
                let hit = scene.place_one(&cube, pose).margin(margin).cast(motion).unwrap();
                assert_eq!(
                    hit,
                    scalar::place(&scene, &cube, pose).margin(margin).cast(motion).unwrap()
                );
                hit.map(|hit| (hit.t(), hit.object()))
            };
            assert_eq!([cast([3.0, 4.0, 0.0]), cast([1.0, 0.0, 1.0])], [None, None]);
            assert_eq!([cast([0.0, 0.0, -9.0]), cast([3.0, 0.0, -0.01])], [Some((0.0, 0)); 2]);
            assert_eq!(cast([8.0, 0.0, 0.0]), Some(((5.75 - margin) / 8.0, 1)));
        }
    }
}
