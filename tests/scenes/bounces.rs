//! Every point that is handed out is fit to start a ray from: it is not shadowed by its own surface,
//! and a bounce from it stays in its room.

use crate::common::{Mesh, map, narrow, placed, scene_of, transform, vector, wide};
use glam::{DMat4, DVec3};
use lanecast::{Backend, Columns, Geometry, Hits, Quality, Ray, Scene, Sweep, scalar};
use lanecast_tests::Dice;
use lanecast_tests::compare::on_every_backend;

/// Tilted or not, near zero or far, at some scale.
fn any_place(dice: &mut Dice) -> DMat4 {
    let (scale, reach) = (dice.pick(&[1e-12, 1e-3, 1.0, 5.0, 1e9]), dice.pick(&[0.0, 20.0, 800.0]));
    // A shift by one puts a wall of the cube at zero.
    let shift = DMat4::from_translation(DVec3::splat(dice.pick(&[0.0, 1.0])));
    (DMat4::from_scale(DVec3::splat(scale)) * map(dice, true, reach) * shift).as_mat4().as_dmat4()
}

/// A point on an edge or at a corner, or a few roundings from there, in the mesh's frame.
fn near_an_edge(dice: &mut Dice, mesh: &Mesh, place: DMat4) -> DVec3 {
    let [a, b, _] = dice.pick(&mesh.faces).map(|i| wide(mesh.vertices[i as usize]));
    let share = [0.0, dice.signed().abs(), dice.signed().abs()][dice.below(3)];
    let rounding = 6e-8 * (1.0 + place.w_axis.truncate().length() / place.x_axis.length());
    a.lerp(b, share) + vector(dice) * rounding * dice.pick(&[0.0, 1.0, 8.0, 40.0])
}

/// A unit direction on a normal's side, which may graze.
fn bounce(dice: &mut Dice, normal: DVec3) -> DVec3 {
    let along = vector(dice).reject_from(normal).normalize();
    (along + normal * dice.pick(&[1e-5, 1e-3, 0.05, 0.5, 1.0, 5.0])).normalize()
}

#[test]
fn bounce_from_a_corner_of_a_closed_room_stays_in_and_leaves_its_wall() {
    let mut dice = Dice::plain(1);
    let wedge = Mesh::cube().mapped(DMat4::from_cols(
        DVec3::X.extend(0.0),
        [3.0, 1.0, 0.0, 0.0].into(),
        DVec3::Z.extend(0.0),
        [0.0, 0.0, 0.0, 1.0].into(),
    ));
    let two_sided = Mesh::cube().two_sided();
    let block = Geometry::boxes(&[[-1.0, -1.0, -1.0, 1.0, 1.0, 1.0]]).unwrap();
    let ball = Geometry::spheres(&[[0.0, 0.0, 0.0, 1.0]]).unwrap();
    let meshes = [Mesh::cube(), Mesh::icosphere(2), wedge, two_sided];
    for round in 0..400 {
        let (place, mesh) = (any_place(&mut dice), &meshes[round % 4]);
        let mut builder = Scene::builder().quality(dice.pick(&[Quality::Fast, Quality::Best]));
        let kind = dice.below(if round % 4 == 0 { 4 } else { 2 });
        match kind {
            0 => builder.add(&mesh.mapped(place).geometry()),
            1 => builder.add_instance(&mesh.geometry(), transform(place)),
            kind => builder.add_instance([&block, &ball][kind - 2], transform(place)),
        };
        let scene = builder.build().unwrap();
        for _ in 0..60 {
            let eye = wide(narrow(place.transform_point3(vector(&mut dice) * 0.2)));
            let aim = place.transform_point3(near_an_edge(&mut dice, mesh, place));
            let ray = Ray::new(narrow(eye), narrow(aim - eye));
            let hit = scene.cast(ray).unwrap();
            let point = scene.hit_point(&ray, &hit);
            let off = wide(point).distance(eye + (aim - eye) * f64::from(hit.t()));
            // The wedge's sharp corners take a longer step.
            let share = if round % 4 == 2 { 2e-4 } else { 2e-5 };
            assert!(off < share * (aim.length() + 4.0 * place.x_axis.length()), "{round}: {off}");
            let normal = wide(hit.normal()) * if hit.front() { 1.0 } else { -1.0 };
            for _ in 0..8 {
                // On a ball, rounding the point turns the normal by more than the closest graze.
                let way = bounce(&mut dice, normal) + normal * if kind == 3 { 1e-3 } else { 0.0 };
                let next = scene.cast(scene.spawn(point, narrow(way)));
                assert!(
                    next.is_some(),
                    "{ray:?} got out from {point:?} along {way}: kind {kind}, {place}, {hit:?}"
                );
            }
            // Towards the eye there is nothing, and away from it there is only the wall.
            let to_eye = scene.spawn(point, narrow(eye - wide(point)));
            assert!(scene.cast(to_eye).unwrap().t() > 1.0, "round {round}: {ray:?}");
            assert_eq!(to_eye, scalar::spawn(&scene, point, to_eye.direction()));
            if round % 4 != 2 {
                assert_eq!(
                    scene
                        .cast(scene.spawn(point, narrow(-normal)))
                        .filter(|next| next.primitive() == hit.primitive()),
                    None
                );
            }
        }
    }
}

#[test]
fn bounce_does_not_pass_a_wall_that_stands_on_the_floor() {
    let mut dice = Dice::plain(2);
    // The floor cuts through the room, far from any edge of its own.
    let floor = Mesh::sheets([-0.5].into_iter()).mapped(DMat4::from_scale([9.0, 7.0, 1.0].into()));
    for round in 0..150 {
        let place = any_place(&mut dice);
        let scene = scene_of(&[&floor, &Mesh::cube()].map(|mesh| mesh.mapped(place).geometry()));
        let rounding = 6e-8 * (1.0 + place.w_axis.truncate().length() / place.x_axis.length());
        for _ in 0..40 {
            let eye = wide(narrow(place.transform_point3(vector(&mut dice) * 0.2)));
            let foot =
                DVec3::new(1.0, 0.9 * dice.signed(), -0.5) + vector(&mut dice) * rounding * 9.0;
            let ray = Ray::new(narrow(eye), narrow(place.transform_point3(foot) - eye));
            let hit = scene.cast(ray).unwrap();
            let normal = wide(hit.normal()) * if hit.front() { 1.0 } else { -1.0 };
            let point = scene.hit_point(&ray, &hit);
            for _ in 0..8 {
                let way = bounce(&mut dice, normal);
                let next = scene.cast(scene.spawn(point, narrow(way))).expect("it got out");
                let end = place.inverse().transform_point3(wide(point) + way * f64::from(next.t()));
                assert!(
                    end.abs().max_element() < 1.001 && end.z > -0.501,
                    "{round}: {ray:?} {end}"
                );
            }
        }
    }
}

#[test]
fn no_point_of_a_floor_at_zero_is_in_its_shadow() {
    let mut dice = Dice::plain(3);
    let sheet = Mesh::sheets([0.0].into_iter()).mapped(DMat4::from_scale(DVec3::splat(5.3)));
    let floors = [
        sheet.geometry(),
        Geometry::planes(&[[0.0, 0.0, 3.0, 0.0]]).unwrap(),
        Geometry::boxes(&[[-6.0, -6.0, 0.0, 6.0, 6.0, 0.0]]).unwrap(),
    ];
    let turn = DMat4::from_rotation_z(0.7);
    let scenes =
        floors.iter().flat_map(|own| [scene_of(std::slice::from_ref(own)), placed(own, turn)]);
    for scene in scenes.flat_map(|scene| on_every_backend(&scene)) {
        for _ in 0..200 {
            let aim = vector(&mut dice).with_z(0.0) * dice.pick(&[0.0, 3.0, 3.0]);
            let eye = aim + (vector(&mut dice) * 0.1 + DVec3::Z) * dice.pick(&[0.3, 3.0]);
            let ray = Ray::new(narrow(eye), narrow((aim - eye).normalize()));
            let fall = Sweep::new(narrow(eye), narrow(2.0 * aim - eye), 0.1);
            let points = [
                scene.hit_point(&ray, &scene.cast(ray).unwrap()),
                scene.closest_point(narrow(aim.with_z(eye.z * 1e9))).unwrap().unwrap().point(),
                scene.sweep(fall).unwrap().unwrap().point(),
                [0.7, 1.3, -8.27e-25],
            ];
            assert_eq!([points[0][2], points[1][2], points[2][2]], [0.0; 3]);
            for point in points {
                assert!(!scene.cast_any(scene.spawn(point, narrow(bounce(&mut dice, DVec3::Z)))));
            }
        }
    }
}

#[test]
fn points_of_a_batch_are_those_of_its_rays() {
    let (mut dice, mesh) = (Dice::plain(4), Mesh::icosphere(1));
    let scene = scene_of(&[Mesh { faces: mesh.faces[10..].to_vec(), ..mesh.clone() }.geometry()]);
    let aim = |_| Ray::new([0.1; 3], narrow(near_an_edge(&mut dice, &mesh, DMat4::IDENTITY) - 0.1));
    let (rays, mut hits, mut points): (Vec<_>, _, _) =
        ((0..3000).map(aim).collect(), Hits::new(), Vec::new());
    let point =
        |ray: &Ray| scene.cast(*ray).map_or([f32::NAN; 3], |hit| scene.hit_point(ray, &hit));
    let expected = format!("{:?}", rays.iter().map(point).collect::<Vec<_>>());
    scene.batch(&rays).columns(Columns::IDS).closest(&mut hits).unwrap();
    for backend in Backend::available() {
        scene.hit_points(&rays, &hits).backend(backend).threads(3).collect(&mut points).unwrap();
        assert!(format!("{points:?}") == expected && expected.contains("NaN"), "{backend}");
    }
    assert!(scene.hit_points(&rays[1..], &hits).collect(&mut points).is_err());
    scene.batch(&rays).columns(Columns::UV).closest(&mut hits).unwrap();
    assert!(scene.hit_points(&rays, &hits).collect(&mut points).is_err());
}
