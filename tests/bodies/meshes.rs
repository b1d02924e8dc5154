//! Meshes as bodies, assemblies, clashes and self-intersections against brute force, bit for bit.

use crate::common::{Mesh, builder, items, map, mask, narrow, scene_of, transform, vector, wide};
use crate::levels::{at, floors, grid};
use crate::solid::{Solid, pose};
use glam::{DMat4, DVec3};
use lanecast::{
    Assembly, Backend, Clash, Contacts, Filter, Geometry, PlacedBodies, PlacedBody, Pose, Scene,
    scalar,
};
use lanecast_tests::compare::on_every_backend;
use lanecast_tests::{Dice, QUALITIES, for_all};

/// For the engine or the reference. Printed floats differ whenever their bits do.
macro_rules! answers {
    ($placed:expr, $margin:expr) => {{
        let (placed, margin) = ($placed, $margin);
        let (near, mut contacts) = (placed.margin(margin), Contacts::new());
        near.contacts(&mut contacts).unwrap();
        let clearance = placed.clearance().unwrap();
        assert_eq!(
            clearance.filter(|own| own.distance() <= margin),
            placed.within(margin).clearance().unwrap()
        );
        assert_eq!(
            clearance.is_some_and(|own| own.distance() <= margin),
            !contacts.as_slice().is_empty()
        );
        assert!(near.collides().unwrap() || contacts.as_slice().is_empty());
        let all = [
            format!("{:?}", near.collides().unwrap()),
            format!("{:?}", near.solid().collides().unwrap()),
            format!("{clearance:?}"),
            format!("{:?}", contacts.as_slice()),
        ];
        assert!(!all.concat().contains("NaN"), "{all:?}");
        all
    }};
}

fn check_batch(placed: PlacedBodies<'_>, margin: f32, expected: &[[String; 4]]) {
    let (mut flags, mut solid, mut nearest, mut contacts) = Default::default();
    for backend in Backend::available() {
        let placed = placed.backend(backend);
        placed.margin(margin).collisions(&mut flags).unwrap();
        placed.margin(margin).solid().collisions(&mut solid).unwrap();
        placed.clearances(&mut nearest).unwrap();
        placed.margin(margin).contacts(&mut contacts).unwrap();
        assert_eq!([flags.len(), nearest.len(), contacts.offsets().len() - 1], [expected.len(); 3]);
        for (i, expected) in expected.iter().enumerate() {
            let found: [&dyn std::fmt::Debug; 4] =
                [&flags[i], &solid[i], &nearest[i], &contacts.get(i)];
            for (found, expected) in found.iter().zip(expected) {
                assert_eq!(format!("{found:?}"), *expected, "{backend}, pose {i}");
            }
        }
    }
}

fn check(dice: &mut Dice, scene: &Scene, body: &Geometry, poses: &[Pose]) {
    let margin = (dice.frame.scale.min(1e37) * dice.pick(&[0.0, 0.0, 1e-3, 0.125])) as f32;
    let expected: Vec<_> =
        poses.iter().map(|&pose| answers!(scalar::place(scene, body, pose), margin)).collect();
    check_batch(scene.place(body, poses).threads(dice.pick(&[1, 3])), margin, &expected);
    assert_eq!(answers!(scene.place_one(body, poses[0]), margin), expected[0]);
}

/// A ball, a cube, a sheet or a soup, of about this size.
fn any_mesh(dice: &mut Dice, size: f64) -> Geometry {
    let soup = |dice: &mut Dice| {
        let (middle, reach) = (vector(dice), dice.pick(&[1.0, 0.25, 0.25, 0.0]));
        [(); 3].map(|()| narrow(middle + vector(dice) * reach))
    };
    let mesh = match dice.below(5) {
        0 => Mesh::icosphere(1),
        1 => Mesh::cube().two_sided(),
        2 => grid(DVec3::NEG_ONE.with_y(0.0), [DVec3::X * 2.0, DVec3::Z * 2.0], 6),
        _ => {
            let count = dice.pick(&[1, 9, 70]);
            let faces = (0..count as u32).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
            Mesh { vertices: dice.several(count, soup).concat(), faces }
        }
    };
    let geometry = mesh.mapped(DMat4::from_scale(DVec3::splat(size.clamp(1e-40, 1e37)))).geometry();
    geometry.build_tree(dice.pick(&QUALITIES)).unwrap();
    geometry
}

fn sized_mesh(dice: &mut Dice) -> Geometry {
    let size = dice.frame.scale * dice.pick(&[2.0, 0.5, 0.125, 0.125, 1e-3]);
    any_mesh(dice, size)
}

#[test]
fn meshes_in_plain_scenes_match_brute_force() {
    for_all(100, |dice| {
        let world = dice.world(40);
        let shapes = world.shapes();
        let near = |dice: &mut Dice| {
            let (shape, reach) = (dice.pick(&shapes), dice.pick(&[0.0, 0.1, 1.0, 4.0]));
            let feature = dice.feature(&shape);
            let position = dice.near(feature, reach);
            pose(dice, wide(position))
        };
        let (poses, body) = (dice.several(3, near), sized_mesh(dice));
        let scene = world.builder().quality(dice.pick(&QUALITIES)).build().unwrap();
        let scene = scene.filtered(Filter::new().ignore(dice.below(8) as u32));
        check(dice, &scene, &body, &poses);
    });
}

#[test]
fn meshes_among_instances_and_hulls_match_brute_force() {
    for_all(40, |dice| {
        let items = items(dice);
        let near = |dice: &mut Dice| {
            let position = items[dice.below(items.len())].point(dice);
            pose(dice, wide(position))
        };
        let (poses, body, mut builder) = (dice.several(2, near), sized_mesh(dice), builder(&items));
        builder.add(&Geometry::hull(&dice.several(20, Dice::point)).unwrap());
        let scene = builder.build().unwrap().filtered(Filter::new().mask(mask(dice)));
        check(dice, &scene, &body, &poses);
    });
}

#[test]
fn fine_meshes_match_brute_force_apart_touching_and_far_from_zero() {
    let (mut dice, ball) = (Dice::plain(1), Mesh::icosphere(2));
    for case in 0..12 {
        let far = DVec3::new(1.0, -0.5, 0.25) * dice.pick(&[0.0, 1e4]);
        let own = map(&mut dice, case % 2 == 0, 0.0);
        let other = Mesh::icosphere(3).mapped(own);
        let scene = match case % 3 {
            0 => crate::common::placed(
                &Mesh::icosphere(3).geometry(),
                DMat4::from_translation(far) * own,
            ),
            _ => scene_of(&[other.mapped(DMat4::from_translation(far)).geometry()]),
        };
        let position = far + wide(dice.pick(&other.vertices)) * dice.pick(&[0.0, 1.0, 2.0, 9.0]);
        let pose = pose(&mut dice, position);
        check(&mut dice, &scene, &ball.geometry(), &[pose]);
    }
}

#[test]
fn meshes_that_rest_face_on_face_touch_and_one_step_higher_do_not() {
    let (mut dice, cube) = (Dice::plain(2), Mesh::cube().geometry());
    for (kind, floor) in floors(DMat4::IDENTITY).iter().enumerate() {
        let poses = [1.0, 1f32.next_up(), 1.5].map(|y| at(DVec3::new(0.5, y.into(), 1.0)));
        let distances =
            poses.map(|pose| floor.place_one(&cube, pose).clearance().unwrap().unwrap().distance());
        assert_eq!(distances, [0.0, f32::EPSILON, 0.5], "{kind}");
        check(&mut dice, floor, &cube, &poses);
    }
}

fn any_part(dice: &mut Dice) -> Geometry {
    match dice.below(5) {
        0 => Solid::body(dice, 0.5).geometry,
        1 => Geometry::spheres(
            &dice.several(12, |dice| lanecast::Sphere::new(narrow(vector(dice)), 0.125)),
        )
        .unwrap(),
        _ => {
            let size = dice.pick(&[0.125, 0.5, 2.0]);
            any_mesh(dice, size)
        }
    }
}

#[test]
fn an_assembly_answers_as_its_parts_do_one_by_one() {
    let (mut dice, mut counts) = (Dice::plain(3), [0; 2]);
    for _ in 0..25 {
        dice.frame.lattice = dice.one_in(3);
        let parts: Vec<_> = (0..4).map(|_| any_part(&mut dice)).collect();
        let (arm, margin) = (
            Assembly::new(&parts, &[[3, 0], [0, 2], [1, 3], [2, 0]]).unwrap(),
            dice.pick(&[0.0, 0.1]),
        );
        let scene = scene_of(&[any_part(&mut dice), any_part(&mut dice)]);
        let poses = dice.several(12, |dice| {
            let position = vector(dice) * 3.0;
            pose(dice, position)
        });
        let alone: Vec<_> = poses
            .chunks(4)
            .map(|own| answers!(scalar::place_assembly(&arm, own), margin))
            .collect();
        check_batch(arm.place(&poses), margin, &alone);
        let in_scene: Vec<_> =
            poses.chunks(4).map(|own| answers!(scalar::place(&scene, &arm, own), margin)).collect();
        check_batch(scene.place(&arm, &poses), margin, &in_scene);

        for own in poses.chunks(4) {
            let distance = |placed: PlacedBody<'_>| placed.clearance().unwrap().unwrap().distance();
            let of_pair = |&[a, b]: &[u32; 2]| {
                let other = crate::common::placed(
                    &parts[a as usize],
                    crate::solid::matrix(own[a as usize]),
                );
                distance(other.place_one(&parts[b as usize], own[b as usize]))
            };
            let inner = arm.pairs().iter().map(of_pair).fold(f32::MAX, f32::min);
            let outer = (0..4)
                .map(|i| distance(scene.place_one(&parts[i], own[i])))
                .fold(f32::MAX, f32::min);
            assert_eq!(
                [distance(arm.place_one(own)), distance(scene.place_one(&arm, own))],
                [inner, outer]
            );
            let collides = scene.place_one(&arm, own).margin(margin).collides().unwrap();
            assert_eq!(collides, inner.min(outer) <= margin);
            counts[usize::from(collides)] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count > 5), "{counts:?}");
}

fn check_clashes(dice: &mut Dice, scene: &Scene) -> usize {
    let margin = (dice.frame.scale.min(1e37) * dice.pick(&[0.0, 1e-3, 0.125])) as f32;
    let (mut expected, mut found) = (Vec::new(), Vec::new());
    let tolerance = (dice.frame.scale.min(1e37) * dice.pick(&[0.0, 0.01])) as f32;
    let ids = [(); 2].map(|()| Vec::from_iter(scene.ids().filter(|_| dice.one_in(2))));
    scalar::clashes(scene).margin(margin).tolerance(tolerance).collect(&mut expected).unwrap();
    assert!(
        expected.is_sorted_by_key(|own| own.objects()) && !format!("{expected:?}").contains("NaN")
    );
    for scene in on_every_backend(scene) {
        let search =
            scene.clashes().margin(margin).tolerance(tolerance).threads(dice.pick(&[1, 3]));
        search.collect(&mut found).unwrap();
        assert_eq!(format!("{found:?}"), format!("{expected:?}"), "{}", scene.backend());
        let (mut pairs, mut all) =
            (Vec::new(), Vec::from_iter(expected.iter().map(Clash::objects)));
        search.pairs(&mut pairs).unwrap();
        assert_eq!(pairs, all);
        search.between(&ids[0], &ids[1]).pairs(&mut pairs).unwrap();
        all.retain(|[a, b]| {
            [[a, b], [b, a]].iter().any(|[a, b]| ids[0].contains(a) && ids[1].contains(b))
        });
        assert_eq!(pairs, all);
    }
    found.len()
}

#[test]
fn clashes_match_brute_force() {
    for_all(25, |dice| {
        let (world, items) = (dice.world(20), items(dice));
        check_clashes(dice, &world.scene());
        check_clashes(dice, &builder(&items[..items.len().min(6)]).build().unwrap());
    });
    let mut dice = Dice::plain(4);
    let mut builder = Scene::builder();
    for _ in 0..24 {
        let (part, is_round) = (any_part(&mut dice), dice.one_in(2));
        builder.add_instance(&part, transform(map(&mut dice, is_round, 2.0)));
    }
    assert!((10..250).contains(&check_clashes(&mut dice, &builder.build().unwrap())));
}

#[test]
fn self_intersections_match_brute_force() {
    for_all(100, |dice| {
        let (world, mut expected, mut found) = (dice.world(60).scene(), Vec::new(), Vec::new());
        let meshes = world
            .ids()
            .filter_map(|id| world.geometry(id))
            .filter(|own| own.as_triangles().is_some());
        for mesh in meshes.cloned().chain([sized_mesh(dice)]) {
            scalar::self_intersections(&mesh).collect(&mut expected).unwrap();
            for (backend, threads) in Backend::available().into_iter().zip([1, 3].repeat(4)) {
                mesh.self_intersections()
                    .backend(backend)
                    .threads(threads)
                    .collect(&mut found)
                    .unwrap();
                assert_eq!(found, expected, "{backend}");
            }
        }
    });
}
