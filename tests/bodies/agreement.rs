//! The point, normal and depth of a contact go together, and with `solid` they free a whole piece.

use crate::common::{Mesh, map, narrow, placed, scene_of, vector, wide};
use crate::levels::{at, floors, grid, walkers};
use crate::solid::{Solid, matrix, pose};
use glam::{DMat4, DQuat, DVec3};
use lanecast::{Backend, Contact, Contacts, Geometry, Pose, Scene, Sweep, scalar};
use lanecast_tests::compare::on_every_backend;
use lanecast_tests::{Dice, for_all};

fn way(contact: &Contact) -> DVec3 {
    wide(contact.normal()) * f64::from(contact.depth())
}

#[test]
fn a_body_that_is_moved_out_by_a_contact_touches_its_point() {
    let (mut dice, mut contacts) = (Dice::plain(1), Contacts::new());
    let mut rough = grid(DVec3::new(-4.0, 0.0, -4.0), [DVec3::X * 8.0, DVec3::Z * 8.0], 24);
    rough.vertices.iter_mut().for_each(|vertex| vertex[1] = (0.05 * dice.signed()) as f32);
    let mut scenes = floors(DMat4::IDENTITY);
    scenes.push(scene_of(&[rough.geometry()]));
    let mut count = 0;
    for (kind, scene) in scenes.iter().enumerate() {
        for _ in 0..60 {
            let body = Solid::body(&mut dice, 0.6);
            let turned = pose(&mut dice, DVec3::ZERO);
            let lowest = body.under(matrix(turned)).support(DVec3::NEG_Y).y;
            let position =
                (vector(&mut dice) * 2.0).with_y(dice.pick(&[0.02, -0.02, -0.1]) - lowest);
            let place = DMat4::from_translation(position) * matrix(turned);
            let pose = Pose::new(narrow(position), DQuat::from_mat4(&place).as_quat()).unwrap();
            let margin = dice.pick(&[0.0, 0.1]);
            scene.place_one(&body.geometry, pose).margin(margin).contacts(&mut contacts).unwrap();
            for own in contacts.as_slice() {
                let (point, case) = (wide(own.point()), (kind, &body, pose, own));
                let moved = body.under(DMat4::from_translation(way(own)) * matrix(pose));
                assert!(moved.height(point, &mut dice, DVec3::NEG_Y) < 1e-4, "{case:?}");
                let dot = Geometry::spheres(&[lanecast::Sphere::new(own.point(), 0.0)]).unwrap();
                let further = position + way(own) + wide(own.normal()) * 1e-3;
                let further =
                    Pose::new(narrow(further), DQuat::from_mat4(&place).as_quat()).unwrap();
                let is_in = scene_of(&[dot]).place_one(&body.geometry, further).collides();
                assert_eq!(is_in, Ok(false), "{case:?}");
                let on = scene.closest_point(own.point()).unwrap().unwrap();
                assert!(on.distance() < 1e-4 && own.depth() >= -margin, "{case:?}");
                count += 1;
            }
        }
    }
    assert!(count > 1000, "{count}");
}

fn solid_contacts(scene: &Scene, body: &Geometry, pose: Pose) -> Vec<Contact> {
    let (mut expected, mut found) = (Contacts::new(), Contacts::new());
    scene.place(body, &[pose]).backend(Backend::Scalar).solid().contacts(&mut expected).unwrap();
    for scene in on_every_backend(scene) {
        scene.place_one(body, pose).solid().contacts(&mut found).unwrap();
        assert_eq!(found, expected, "{}", scene.backend());
    }
    found.as_slice().to_vec()
}

#[test]
fn a_convex_mesh_has_the_depth_of_a_box_on_either_side() {
    for_all(60, |dice| {
        let dice = &mut Dice::plain(dice.below(1 << 30) as u64);
        let forms = [
            Geometry::boxes(&[[-1.0, -1.0, -1.0, 1.0, 1.0, 1.0]]).unwrap(),
            Mesh::cube().geometry(),
        ];
        let size = dice.pick(&[0.3, 1.0, 4.0]);
        let place = map(dice, true, 0.2) * DMat4::from_scale(DVec3::splat(size));
        let position = vector(dice) * 1.5;
        let pose = pose(dice, position);
        let expected = solid_contacts(&placed(&forms[0], place), &forms[0], pose);
        for (body, object) in [(0, 1), (1, 0), (1, 1)] {
            let found = solid_contacts(&placed(&forms[object], place), &forms[body], pose);
            assert_eq!(found.len(), expected.len(), "{body} {object}");
            for (found, expected) in found.iter().zip(&expected) {
                assert!(way(found).abs_diff_eq(way(expected), 1e-5), "{found:?} {expected:?}");
            }
        }
    });
}

/// A ring about the z axis, whose tube has a radius of 1 and is 3 from that axis.
fn torus() -> Mesh {
    let vertex = |i: u32| {
        let [around, tube] =
            [i / 32, i % 32].map(|steps| f64::from(steps) / 16.0 * std::f64::consts::PI);
        narrow(DQuat::from_rotation_z(around) * DVec3::new(3.0 + tube.cos(), 0.0, tube.sin()))
    };
    let cell = |i: u32| {
        let corner = |around, tube| (i / 32 + around) % 32 * 32 + (i + tube) % 32;
        [[corner(0, 0), corner(1, 0), corner(1, 1)], [corner(0, 0), corner(1, 1), corner(0, 1)]]
    };
    Mesh { vertices: (0..1024).map(vertex).collect(), faces: (0..1024).flat_map(cell).collect() }
}

#[test]
fn a_ball_at_any_depth_in_a_concave_mesh_is_led_out_of_it() {
    let (mut dice, ring) = (Dice::plain(1), torus().geometry());
    let ball = Geometry::spheres(&[[0.0, 0.0, 0.0, 0.3]]).unwrap();
    for _ in 0..20 {
        let (turn, tube) = (DQuat::from_rotation_z(3.0 * dice.signed()), 3.0 * dice.signed());
        let out = turn * DVec3::new(tube.cos(), 0.0, tube.sin());
        let from_axis = dice.pick(&[0.4, 0.8, 0.95, 1.1]);
        let center = turn * DVec3::X * 3.0 + out * from_axis;
        let expected = out * (1.3 - from_axis);
        for (scene, body, position, sign) in
            [(&ring, &ball, center, 1.0), (&ball, &ring, -center, -1.0)]
        {
            let found = solid_contacts(&scene_of(std::slice::from_ref(scene)), body, at(position));
            assert_eq!(found.len(), 1, "{center}");
            // The mesh is faceted.
            let is_near =
                (way(&found[0]) * sign).distance(expected) < 0.03 + 0.2 * expected.length();
            let is_short = f64::from(found[0].depth()) < expected.length() + 0.02;
            assert!(is_near && is_short, "{center} {sign} {found:?}");
        }
    }
}

#[test]
fn a_solid_contact_frees_a_whole_piece_and_no_more() {
    let mut dice = Dice::plain(2);
    let cavity = Mesh::cube().mapped(DMat4::from_scale(DVec3::splat(2.0)));
    let hollow = Mesh::cube().mapped(DMat4::from_scale(DVec3::splat(3.0))).joined(&cavity);
    let small_ring = torus().mapped(DMat4::from_scale(DVec3::splat(0.2))).geometry();
    let bodies = [&walkers()[..], &[Mesh::icosphere(1).geometry(), small_ring]].concat();
    let mut count = 0;
    for mesh in [torus(), hollow] {
        let scene = scene_of(&[mesh.geometry()]);
        for body in bodies.iter().cycle().take(42) {
            let position = vector(&mut dice) * DVec3::new(3.5, 3.5, 1.5);
            let collides =
                |shift| scene.place_one(body, at(position + shift)).solid().collides().unwrap();
            let mut found = Contacts::new();
            scene.place_one(body, at(position)).solid().contacts(&mut found).unwrap();
            assert_eq!(found.as_slice().len(), usize::from(collides(DVec3::ZERO)), "{position}");
            for own in found.as_slice() {
                let nudge = wide(own.normal()) * 1e-3;
                let is_least = collides(way(own) - nudge) && !collides(way(own) + nudge);
                assert!(is_least, "{body:?} {position} {own:?}");
                count += 1;
            }
        }
    }
    assert!(count > 40, "{count}");
}

#[test]
fn a_solid_link_on_any_floor_has_the_floor_s_normal_and_its_whole_depth() {
    let link = Mesh::icosphere(2);
    let lowest = link.vertices.iter().map(|vertex| vertex[1]).fold(0.0, f32::min);
    for (kind, floor) in floors(DMat4::IDENTITY).iter().enumerate() {
        let found = solid_contacts(floor, &link.geometry(), at(DVec3::new(0.1, 0.7, 0.05)));
        let deepest = found.iter().map(Contact::depth).fold(0.0, f32::max);
        assert!((deepest + lowest + 0.7).abs() < 1e-5, "{kind} {deepest}");
        assert!(found.iter().all(|own| own.normal()[1] > 0.9999), "{kind} {found:?}");
    }
}

#[test]
fn a_hull_stops_a_swept_sphere_as_a_box_does() {
    let mut dice = Dice::plain(3);
    let cuboid = Geometry::boxes(&[[-1.0, -1.0, -1.0, 1.0, 1.0, 1.0]]).unwrap();
    let hull = Geometry::hull(&Mesh::cube().vertices).unwrap();
    for _ in 0..50 {
        let place = map(&mut dice, true, 3.0);
        let scenes = [&cuboid, &hull].map(|own| placed(own, place));
        for _ in 0..40 {
            let [start, end] =
                [1.5, 3.0].map(|far| narrow(place.transform_point3(vector(&mut dice) * far)));
            let sweep = Sweep::new(start, end, dice.pick(&[0.0, 0.25]));
            let [expected, found] = scenes.each_ref().map(|scene| scene.sweep(sweep).unwrap());
            assert_eq!(scalar::sweep(&scenes[1], sweep), Ok(found));
            assert_eq!(found.is_some(), expected.is_some(), "{sweep:?}");
            for (found, expected) in found.iter().zip(&expected) {
                assert!((found.t() - expected.t()).abs() < 1e-5, "{sweep:?}");
                assert!(
                    wide(found.normal()).abs_diff_eq(wide(expected.normal()), 1e-4),
                    "{sweep:?} {found:?} {expected:?}"
                );
            }
        }
    }
}

#[test]
fn a_door_that_fills_a_wall_s_thickness_is_led_out_of_it() {
    let wall = Mesh::cube().mapped(DMat4::from_scale(DVec3::new(1.0, 9.0, 9.0)));
    let scene = scene_of(&[wall
        .joined(&Mesh::cube().mapped(DMat4::from_scale(DVec3::splat(0.1))))
        .geometry()]);
    let solid = Geometry::boxes(&[[-1.0, -1.0, -1.0, 1.0, 1.0, 1.0]]).unwrap();
    for door in [solid, Mesh::cube().geometry()] {
        for x in [0.0, 0.25] {
            let found = solid_contacts(&scene, &door, at(DVec3::new(x, 4.0, 0.0)));
            assert!((way(&found[0]).x.abs() - (2.0 - x)).abs() < 1e-4, "{found:?}");
        }
    }
}
