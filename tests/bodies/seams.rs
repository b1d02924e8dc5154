//! An edge within a flat floor is no obstacle.

use crate::common::{Mesh, narrow, scene_of, vector, wide};
use crate::levels::{at, floors, grid, walkers, wall, with};
use glam::{DMat4, DQuat, DVec3};
use lanecast::{Contacts, Geometry, Pose};
use lanecast_tests::Dice;

#[test]
fn every_contact_with_a_floor_has_its_normal() {
    let (mut dice, mut contacts) = (Dice::plain(1), Contacts::new());
    for turn in [DQuat::IDENTITY, DQuat::from_scaled_axis(DVec3::new(0.3, 0.5, -0.2))] {
        let (map, up) =
            (DMat4::from_rotation_translation(turn, DVec3::new(5.0, 0.0, 3.0)), turn * DVec3::Y);
        for (kind, floor) in floors(map).iter().enumerate() {
            for (number, body) in walkers().iter().enumerate() {
                for _ in 0..40 {
                    dice.frame.lattice = dice.one_in(2);
                    // A thin floor also holds up a body whose core has gone through it.
                    let depth = dice.pick(&[
                        -0.05,
                        0.0,
                        0.01,
                        0.2,
                        if kind < 3 && number != 1 { 0.7 } else { 0.1 },
                    ]);
                    let position =
                        map.transform_point3((vector(&mut dice) * 4.0).with_y(1.0 - depth));
                    let pose = Pose::new(narrow(position), turn.as_quat()).unwrap();
                    floor.place_one(body, pose).margin(0.1).contacts(&mut contacts).unwrap();
                    let (all, case) = (contacts.as_slice(), (kind, number, depth, position));
                    let deepest = all.iter().map(|own| own.depth()).fold(f32::MIN, f32::max);
                    assert!((f64::from(deepest) - depth).abs() < 1e-4, "{case:?} {all:?}");
                    for own in all {
                        assert!(wide(own.normal()).abs_diff_eq(up, 1e-4), "{case:?} {own:?}");
                    }
                }
            }
        }
    }
}

#[test]
fn a_body_that_lines_up_with_a_crack_or_the_side_of_a_tile_has_the_floor_s_normal() {
    let turn = DQuat::from_scaled_axis(DVec3::new(0.3, 0.5, -0.2));
    let floors = floors(DMat4::from_rotation_translation(turn, DVec3::new(5.0, 0.0, 3.0)));
    let mut contacts = Contacts::new();
    for (floor, body, position) in [
        (2, 0, [3.758465, 1.2704928, 0.56392956]),
        (3, 3, [4.211061, 0.39983898, 6.566189]),
        (3, 2, [8.078963, -0.117287315, 4.3252273]),
    ] {
        let (body, pose) = (&walkers()[body], Pose::new(position, turn.as_quat()).unwrap());
        floors[floor].place_one(body, pose).margin(0.1).contacts(&mut contacts).unwrap();
        assert!(contacts.as_slice().len() > 3);
        for own in contacts.as_slice() {
            assert!(wide(own.normal()).abs_diff_eq(turn * DVec3::Y, 1e-4), "{floor} {own:?}");
        }
    }
}

#[test]
fn true_edges_keep_their_own_normals() {
    let shelf = grid(DVec3::new(0.0, 0.0, -4.0), [DVec3::X * 8.0, DVec3::Z * 8.0], 24);
    let (scene, mut contacts) = (scene_of(&[shelf.geometry()]), Contacts::new());
    let deepest = |contacts: &Contacts| {
        *contacts.as_slice().iter().max_by(|a, b| a.depth().total_cmp(&b.depth())).unwrap()
    };
    let ball = Geometry::spheres(&[[0.0, 0.0, 0.0, 1.25]]).unwrap();
    scene.place_one(&ball, at(DVec3::new(-0.6, 0.8, 0.1))).contacts(&mut contacts).unwrap();
    assert!(wide(deepest(&contacts).normal()).abs_diff_eq(DVec3::new(-0.6, 0.8, 0.0), 1e-6));

    // A body that brushes the shelf with its waist leaves sideways.
    for body in walkers() {
        scene.place_one(&body, at(DVec3::new(-0.49, 0.5, 0.1))).contacts(&mut contacts).unwrap();
        let found = deepest(&contacts);
        assert!((found.depth() - 0.01).abs() < 1e-6 && found.normal()[0] < -0.99999, "{found:?}");
    }

    // Nor does a floor lend its normal to a pillar that stands on it.
    let pillar =
        Mesh::cube().mapped(DMat4::from_translation(DVec3::Y) * DMat4::from_rotation_y(0.7));
    let (scene, id) = with(&floors(DMat4::IDENTITY)[1], &[pillar]);
    scene
        .place_one(&walkers()[2], at(DVec3::new(-1.9, 0.95, 0.0)))
        .contacts(&mut contacts)
        .unwrap();
    assert!(
        contacts
            .as_slice()
            .iter()
            .any(|own| own.object() == id && own.normal() == [-1.0, 0.0, 0.0])
    );
}

#[test]
fn a_cast_along_a_floor_finds_the_wall_behind_its_seams() {
    for (kind, floor) in floors(DMat4::IDENTITY).iter().enumerate() {
        let (scene, id) = with(floor, &[wall([6.0, -8.0], [6.0, 8.0], 3)]);
        for body in walkers() {
            for (height, margin) in [(1.0, 0.0), (1.125, 0.125), (1.0625, 0.125), (0.96875, 0.0)] {
                let placed =
                    scene.place_one(&body, at(DVec3::new(-4.5, height, 0.3))).margin(margin);
                let hit = placed.cast([16.0, 0.0, 2.0]).unwrap().unwrap();
                assert_eq!(
                    (hit.object(), hit.t()),
                    (id, (10.0 - margin) / 16.0),
                    "{kind} {height} {hit:?}"
                );
                assert!(wide(hit.normal()).abs_diff_eq(-DVec3::X, 1e-6));
                assert_eq!(placed.cast([1.0, -0.01, 0.0]).unwrap().map(|hit| hit.t()), Some(0.0));
            }
        }
    }
}
