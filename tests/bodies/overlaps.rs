//! The objects that a body touches, against brute force and against its contacts.

use crate::common::{Mesh, map, mask, narrow, scene_of, transform, vector};
use crate::solid::{Solid, pose};
use glam::{DMat4, DVec3};
use lanecast::{
    Assembly, Backend, Capsule, Contact, Contacts, ErrorKind, Filter, Geometry, Overlaps, Pose,
    Scene, scalar,
};
use lanecast_tests::{Dice, for_all};

/// Meshes that fill whole nodes and small solids, in the shared tree and as instances.
fn crowd(dice: &mut Dice) -> Scene {
    let mut builder = Scene::builder();
    for _ in 0..1 + dice.below(24) {
        let size = dice.pick(&[0.1, 0.5, 2.0]);
        let place =
            DMat4::from_translation(vector(dice) * 3.0) * DMat4::from_scale(DVec3::splat(size));
        let geometry = match dice.below(4) {
            0 => Mesh::icosphere(2).mapped(place).geometry(),
            1 => Mesh::cube().mapped(place).geometry(),
            _ => Solid::obstacle(dice, size).geometry,
        };
        let id = match dice.one_in(2) {
            true => builder.add(&geometry),
            false => builder.add_instance(&geometry, transform(map(dice, true, 3.0))),
        };
        builder.set_mask(id, mask(dice)).unwrap();
    }
    if dice.one_in(4) {
        // It must change no answer.
        let far = DMat4::from_translation(DVec3::new(0.0, -1e7, 0.0));
        builder.add_instance(&Mesh::cube().geometry(), transform(far));
    }
    builder.build().unwrap()
}

fn any_body(dice: &mut Dice) -> Geometry {
    let size = dice.pick(&[0.1, 1.0, 4.0]);
    let thin_rod = |dice: &mut Dice| {
        let [a, b] = [(); 2].map(|()| narrow(vector(dice) * 4.0));
        Capsule::new(a, b, dice.pick(&[0.0, 0.01]))
    };
    match dice.below(4) {
        0 => Mesh::cube().mapped(DMat4::from_scale(DVec3::splat(size))).geometry(),
        1 => Geometry::capsules(&dice.several(3, thin_rod)).unwrap(),
        _ => Solid::body(dice, size).geometry,
    }
}

#[test]
fn overlaps_match_brute_force_and_the_objects_of_contacts() {
    let counts = std::cell::Cell::new([0; 2]);
    for_all(60, |dice| {
        let scene = crowd(dice).filtered(Filter::new().mask(dice.pick(&[u32::MAX, u32::MAX, 1])));
        let (body, margin) = (any_body(dice), dice.pick(&[0.0, 0.0, 0.25]));
        let poses = dice.several(4, |dice| {
            let position = vector(dice) * 3.0;
            pose(dice, position)
        });
        let (mut found, mut contacts) = (Overlaps::new(), Contacts::new());
        for is_solid in [false, true] {
            let by_brute_force = |&pose: &Pose| {
                let (placed, mut all) = (scalar::place(&scene, &body, pose), Vec::new());
                let placed = if is_solid { placed.solid() } else { placed };
                placed.margin(margin).overlaps(&mut all).unwrap();
                all
            };
            let expected: Vec<_> = poses.iter().map(by_brute_force).collect();
            for backend in Backend::available() {
                let placed = scene.place(&body, &poses).backend(backend).margin(margin);
                if is_solid { placed.solid() } else { placed }.overlaps(&mut found).unwrap();
                assert_eq!(Vec::from_iter((0..4).map(|i| found.get(i))), expected, "{backend}");
            }
            let mut sums = counts.get();
            sums[usize::from(is_solid)] += found.as_slice().len();
            counts.set(sums);
        }
        let (placed, mut objects) = (scene.place_one(&body, poses[0]).margin(margin), vec![7]);
        placed.overlaps(&mut objects).unwrap();
        placed.contacts(&mut contacts).unwrap();
        let mut touched: Vec<_> = contacts.as_slice().iter().map(Contact::object).collect();
        touched.dedup();
        assert_eq!(objects, touched);
    });
    let [surfaces, solids] = counts.get();
    assert!(200 < surfaces && surfaces < solids, "{surfaces} and {solids} overlaps");
}

/// A ball of radius 0.25 at each whole x from 0 to 99.
fn row_of_balls() -> Scene {
    let ball = |x| Geometry::spheres(&[[x as f32, 0.0, 0.0, 0.25]]).unwrap();
    scene_of(&Vec::from_iter((0..100).map(ball)))
}

fn at_x(x: f32) -> Pose {
    Pose::from_position([x, 0.0, 0.0]).unwrap()
}

#[test]
fn threads_keep_the_order_of_the_poses() {
    let body = Geometry::spheres(&[[0.0, 0.0, 0.0, 0.25]]).unwrap();
    let (poses, mut found) =
        (Vec::from_iter((0..99).map(|x| at_x(x as f32 + 0.5))), Overlaps::new());
    row_of_balls().place(&body, &poses).threads(3).overlaps(&mut found).unwrap();
    assert!((0..99).all(|x| found.get(x as usize) == [x, x + 1]));
    assert_eq!(found.offsets().len(), 100);
}

#[test]
fn an_assembly_lists_each_object_once() {
    let part = Geometry::spheres(&[[0.0, 0.0, 0.0, 0.5]]).unwrap();
    let arm = Assembly::new(&[part.clone(), part], &[[0, 1]]).unwrap();
    let (poses, mut objects) = ([at_x(8.5), at_x(7.5)], Vec::new());
    row_of_balls().place_one(&arm, &poses).overlaps(&mut objects).unwrap();
    assert_eq!(objects, [7, 8, 9]);
    let alone = arm.place_one(&poses).overlaps(&mut objects);
    assert_eq!((alone.unwrap_err().kind(), objects.len()), (ErrorKind::Unsupported, 0));
}

#[test]
fn more_overlaps_than_the_limit_are_an_error() {
    let (scene, body) = (row_of_balls(), Geometry::spheres(&[[0.0, 0.0, 0.0, 0.5]]).unwrap());
    let (poses, mut found) = ([at_x(0.5), at_x(5.5)], Overlaps::new());
    scene.place(&body, &poses).limit(4).overlaps(&mut found).unwrap();
    assert_eq!(found.as_slice(), [0, 1, 5, 6]);
    let error = scene.place(&body, &poses).limit(3).overlaps(&mut found).unwrap_err();
    assert!(error.to_string().contains("more than 3 overlaps"), "{error}");
    assert_eq!(found, Overlaps::new());
}
