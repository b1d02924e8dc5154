//! Each test is a kind of fault that people have reported in other engines' character controllers.

use crate::common::{Mesh, narrow, scene_of, vector, wide};
use crate::levels::{at, floors, grid, walkers, wall, with};
use glam::{DMat4, DQuat, DVec3};
use lanecast::{Geometry, Pose, Scene};
use lanecast_tests::Dice;

const MARGIN: f64 = 0.01;
const STANDING: f64 = 1.0 + MARGIN;

/// The positions after each of some equal steps.
fn walk(
    scene: &Scene,
    body: &Geometry,
    mut position: DVec3,
    step: DVec3,
    frames: usize,
) -> Vec<DVec3> {
    let frame = |_| {
        let placed = scene.place_one(body, at(position)).margin(MARGIN as f32);
        position = wide(placed.slide(narrow(step)).unwrap().position());
        let clearance = scene.place_one(body, at(position)).clearance().unwrap().unwrap();
        assert!(f64::from(clearance.distance()) > 0.98 * MARGIN, "{position} {clearance:?}");
        position
    };
    (0..frames).map(frame).collect()
}

#[test]
fn seams_in_a_floor_or_between_objects_take_none_of_its_speed() {
    for turn in [DQuat::IDENTITY, DQuat::from_scaled_axis(DVec3::new(0.3, 0.5, -0.2))] {
        let map = DMat4::from_rotation_translation(turn, DVec3::new(20.0, 0.0, -7.0));
        for (kind, floor) in floors(map).iter().enumerate() {
            for (number, body) in walkers().iter().enumerate() {
                for (margin, frames) in [(0.01, 40), (0.0, 40), (0.01, 1)] {
                    let mut position = narrow(map.transform_point3(DVec3::new(-6.0, 1.0, -2.0)));
                    let step = narrow(turn * DVec3::new(12.0, -4.0, 4.0) / f64::from(frames));
                    for _ in 0..frames {
                        let pose = Pose::new(position, turn.as_quat()).unwrap();
                        let slide = floor.place_one(body, pose).margin(margin).slide(step).unwrap();
                        let is_up =
                            |&normal: &[f32; 3]| wide(normal).abs_diff_eq(turn * DVec3::Y, 1e-3);
                        assert!(
                            slide.normals().len() == 1 && is_up(&slide.normals()[0]),
                            "{kind} {number} {margin} {slide:?}"
                        );
                        position = slide.position();
                    }
                    let end = map.inverse().transform_point3(wide(position));
                    let expected = DVec3::new(6.0, 1.0 + f64::from(margin), 2.0);
                    assert!(end.abs_diff_eq(expected, 1e-3), "{kind} {number} {margin} {end}");
                }
            }
        }
    }
}

#[test]
fn it_runs_along_a_wall_of_separate_boxes() {
    let mut builder = floors(DMat4::IDENTITY)[1].edit();
    for i in 0..16 {
        // The sides of a staircase, of which some stand proud by less than the margin.
        let (x, proud) = (i as f32 - 8.0, 0.001 * (i % 3) as f32);
        builder.add(
            &Geometry::boxes(&[[x, 0.0, 2.0 - proud, x + 1.0, 1.0 + 0.2 * i as f32, 4.0]]).unwrap(),
        );
    }
    let scene = builder.build().unwrap();
    for body in walkers() {
        let path =
            walk(&scene, &body, DVec3::new(-6.0, STANDING, 1.0), DVec3::new(0.1, -0.1, 0.1), 120);
        assert!(
            path[119].abs_diff_eq(DVec3::new(6.0, STANDING, 1.49), 0.05),
            "{body:?} {}",
            path[119]
        );
    }
}

#[test]
fn it_neither_sticks_on_a_slope_nor_at_its_foot_or_top() {
    for slope in [0.02, 0.3, 0.9] {
        let ramp = grid(
            DVec3::new(0.0, 0.0, -8.0),
            [DVec3::new(3.0, 3.0 * slope, 0.0), DVec3::Z * 16.0],
            5,
        );
        let top = grid(DVec3::new(3.0, 3.0 * slope, -8.0), [DVec3::X * 50.0, DVec3::Z * 16.0], 4);
        let (scene, _) = with(&floors(DMat4::IDENTITY)[2], &[ramp, top]);
        for body in walkers() {
            let start = DVec3::new(-2.0, STANDING, 0.0);
            let up = walk(&scene, &body, start, DVec3::new(0.1, -0.02, 0.01), 150);
            assert!(up.windows(2).all(|pair| pair[1].x - pair[0].x > 0.04), "{slope} {body:?}");
            assert!(
                (up[149].y - STANDING - 3.0 * slope).abs() < 1e-4 && up[149].x > 4.0,
                "{}",
                up[149]
            );

            // Its weight alone takes it down, by the share that lies along the slope.
            let down = walk(
                &scene,
                &body,
                DVec3::new(2.2, 3.0 * slope + 1.1, 0.0),
                DVec3::NEG_Y * 0.1,
                12,
            );
            let expected = DVec3::new(-slope, -slope * slope, 0.0) * 0.1 / (1.0 + slope * slope);
            assert!(
                (down[11] - down[10]).abs_diff_eq(expected, 1e-5),
                "{slope} {}",
                down[11] - down[10]
            );
        }
    }
}

#[test]
fn it_comes_to_rest_in_a_wedge_or_a_corner_and_stays_there() {
    for half_angle in [3f64, 15.0, 45.0, 60.0, 80.0].map(f64::to_radians) {
        let (x, z) = (7.0 - 14.0 * half_angle.cos(), 14.0 * half_angle.sin());
        let walls = [wall([7.0, 0.0], [x, z], 3), wall([7.0, 0.0], [x, -z], 2)];
        let (scene, _) = with(&floors(DMat4::IDENTITY)[0], &walls);
        for (number, body) in walkers().iter().enumerate() {
            for speed in [0.3, 1e4] {
                let path = walk(
                    &scene,
                    body,
                    DVec3::new(-6.0, STANDING, 0.05),
                    DVec3::new(1.0, -0.3, 0.02) * speed,
                    200,
                );
                assert!(
                    path[100..].iter().all(|&own| own == path[100]),
                    "{half_angle} {number} {:?}",
                    &path[100..104]
                );
                if number < 2 {
                    let rest = DVec3::new(7.0 - (0.5 + MARGIN) / half_angle.sin(), STANDING, 0.0);
                    assert!(path[199].abs_diff_eq(rest, 1e-3), "{half_angle} {}", path[199]);
                }
            }
        }
    }
}

#[test]
fn it_follows_the_crease_under_a_sloping_roof() {
    let roof = grid(DVec3::new(-8.0, 4.0, -8.0), [DVec3::new(16.0, -4.0, 0.0), DVec3::Z * 16.0], 6);
    let (scene, _) = with(&floors(DMat4::IDENTITY)[3], &[roof]);
    for body in walkers() {
        let path =
            walk(&scene, &body, DVec3::new(-3.0, STANDING, -5.0), DVec3::new(0.3, -0.1, 0.1), 100);
        let is_along = |pair: &[DVec3]| (pair[1] - pair[0]).abs_diff_eq(DVec3::Z * 0.1, 1e-5);
        assert!(path[40..].windows(2).all(is_along), "{body:?}");
    }
}

#[test]
fn it_passes_down_a_corridor_that_has_no_room_for_its_margin() {
    let turn = DQuat::from_rotation_y(0.4);
    let walls =
        [0.502, -0.502].map(|z| wall([-7.0, z], [7.0, z], 9).mapped(DMat4::from_quat(turn)));
    let (scene, _) = with(&floors(DMat4::IDENTITY)[0], &walls);
    for body in walkers() {
        for way in [1.0, -1.0] {
            let mut position = narrow(turn * DVec3::new(-5.0 * way, STANDING, 0.0));
            for _ in 0..100 {
                let placed = scene.place_one(&body, Pose::new(position, turn.as_quat()).unwrap());
                assert!(!placed.collides().unwrap());
                let step = narrow(turn * DVec3::new(0.1 * way, -0.1, 0.03));
                position = placed.margin(MARGIN as f32).slide(step).unwrap().position();
            }
            assert!(
                wide(position).abs_diff_eq(turn * DVec3::new(5.0 * way, STANDING, 0.0), 5e-3),
                "{position:?}"
            );
        }
    }
}

#[test]
fn it_goes_smoothly_round_a_pillar() {
    let mut builder = floors(DMat4::IDENTITY)[0].edit();
    builder.add(&Geometry::cylinders(&[[0.0, -1.0, 0.0, 0.0, 4.0, 0.0, 2.0]]).unwrap());
    let scene = builder.build().unwrap();
    for body in [0, 1, 3].map(|i| walkers()[i].clone()) {
        let path =
            walk(&scene, &body, DVec3::new(-4.0, STANDING, 0.3), DVec3::new(0.1, -0.1, 0.0), 150);
        assert!(path.windows(2).all(|pair| pair[1].x > pair[0].x && pair[1].z >= pair[0].z - 1e-6));
        assert!(path[149].x > 2.0 && (path[149].z - 2.51).abs() < 0.01, "{}", path[149]);
    }
}

#[test]
fn it_gets_out_when_it_starts_slightly_inside() {
    for floor in floors(DMat4::IDENTITY) {
        let (scene, _) =
            with(&floor, &[wall([2.0, -8.0], [2.0, 8.0], 5), wall([-8.0, 2.0], [8.0, 2.0], 1)]);
        for body in walkers() {
            for depth in [0.0, 1e-4, 0.05] {
                let start = DVec3::new(1.5 + depth, 1.0 - depth, 1.5 + depth);
                let free = DVec3::new(1.5 - MARGIN, STANDING, 1.5 - MARGIN);
                for (step, end) in
                    [(DVec3::ZERO, free), (DVec3::X, free), (-DVec3::X, free - DVec3::X)]
                {
                    let found = walk(&scene, &body, start, step, 1)[0];
                    assert!(found.abs_diff_eq(end, 1e-5), "{body:?} {depth} {step} {found}");
                }
            }
        }
    }
}

#[test]
fn nothing_creeps_out_of_a_rough_closed_room() {
    let mut dice = Dice::plain(1);
    for (far, margin) in [(0.0, 0.01), (0.0, 0.0), (3000.0, 0.0), (3000.0, 0.01)] {
        let (mut room, center) = (Mesh::icosphere(2), DVec3::new(far, 0.0, -far));
        for vertex in &mut room.vertices {
            *vertex = narrow(center + wide(*vertex) * (4.0 + dice.signed()));
        }
        let scene = scene_of(&[room.geometry()]);
        for body in walkers() {
            let (mut position, mut step) = (narrow(center), DVec3::ZERO);
            for frame in 0..400 {
                if frame % 25 == 0 {
                    step = vector(&mut dice) * dice.pick(&[0.3, 3.0, 1e6]);
                }
                let placed = scene.place_one(&body, at(wide(position)));
                assert!(
                    !placed.collides().unwrap() && placed.solid().collides().unwrap(),
                    "{far} {margin} {frame} {body:?}"
                );
                position = placed.margin(margin).slide(narrow(step)).unwrap().position();
            }
        }
    }
}
