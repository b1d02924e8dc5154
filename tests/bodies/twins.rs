//! Trees, lanes and threads against brute force, bit for bit.

use crate::common::{builder, items, mask, narrow, transform, vector, wide};
use crate::solid::{Solid, matrix, pose};
use lanecast::{Backend, Contacts, Filter, Geometry, INVALID_ID, PlacedBody, Pose, Scene, scalar};
use lanecast_tests::compare::on_every_backend;
use lanecast_tests::{Dice, QUALITIES, for_all};

/// What both the engine and the reference can be asked. Printed floats differ whenever their bits do.
macro_rules! common_answers {
    ($placed:expr, $margin:expr, $motion:expr) => {{
        let (placed, margin) = ($placed, $margin);
        let (near, mut contacts) = (placed.margin(margin), Contacts::new());
        near.contacts(&mut contacts).unwrap();
        let (collides, clearance) = (near.collides().unwrap(), placed.clearance().unwrap());
        assert_eq!(collides, !contacts.as_slice().is_empty());
        assert_eq!(
            clearance.filter(|own| own.distance() <= margin),
            placed.within(margin).clearance().unwrap()
        );
        assert_eq!(collides, clearance.is_some_and(|own| own.distance() <= margin));
        vec![
            format!("{collides}"),
            format!("{clearance:?}"),
            format!("{:?}", contacts.as_slice()),
            format!("{:?}", near.cast($motion).unwrap()),
        ]
    }};
}

/// All that a placed body can be asked.
fn answers(placed: PlacedBody<'_>, margin: f32, motion: [f32; 3]) -> Vec<String> {
    let mut all = common_answers!(placed, margin, motion);
    all.push(format!("{:?}", placed.margin(margin).slide(motion).unwrap()));
    all
}

/// The same by brute force, with the scalar back end's slide.
fn reference(
    scene: &Scene,
    body: &Geometry,
    pose: Pose,
    margin: f32,
    motion: [f32; 3],
) -> Vec<String> {
    let mut all = common_answers!(scalar::place(scene, body, pose), margin, motion);
    let (poses, mut slides) = ([pose], Vec::new());
    let placed = scene.place(body, &poses).backend(Backend::Scalar);
    placed.margin(margin).slides(&[motion], &mut slides).unwrap();
    all.push(format!("{:?}", slides[0]));
    all
}

fn any_body(dice: &mut Dice) -> Geometry {
    let size = (dice.frame.scale * dice.pick(&[0.5, 0.125, 0.125, 1e-3])).clamp(1e-40, 1e37);
    if !dice.one_in(5) {
        return Solid::body(dice, size).geometry;
    }
    let rod = |dice: &mut Dice| {
        let [a, b] = [(); 2].map(|()| narrow(vector(dice) * size));
        lanecast::Capsule::new(a, b, (0.25 * size) as f32)
    };
    Geometry::capsules(&dice.several(3, rod)).unwrap()
}

fn check(dice: &mut Dice, scene: &Scene, poses: &[Pose]) {
    let (body, scale) = (any_body(dice), dice.frame.scale.min(1e37));
    let margin = (scale * dice.pick(&[0.0, 0.0, 1e-3, 0.125])) as f32;
    let motion =
        |dice: &mut Dice| narrow(vector(dice) * scale * dice.pick(&[0.0, 0.1, 1.0, 1.0, 1e9]));
    let motions = dice.several(poses.len(), motion);
    let masks: Vec<_> = poses.iter().map(|_| mask(dice)).collect();
    let groups: Vec<_> = poses.iter().map(|_| dice.pick(&[INVALID_ID, 0, 1, 2])).collect();
    let view =
        |scene: &Scene, i: usize| scene.filtered(Filter::new().mask(masks[i]).ignore(groups[i]));
    let expected = |i: usize| reference(&view(scene, i), &body, poses[i], margin, motions[i]);
    let expected: Vec<_> = (0..poses.len()).map(expected).collect();
    assert!(!format!("{expected:?}").contains("NaN"), "{expected:?}");
    for scene in on_every_backend(scene) {
        let placed = scene
            .place(&body, poses)
            .masks(&masks)
            .ignore_each(&groups)
            .threads(dice.pick(&[1, 3]));
        let (mut flags, mut nearest, mut contacts, mut hits, mut slides) = Default::default();
        placed.margin(margin).collisions(&mut flags).unwrap();
        placed.clearances(&mut nearest).unwrap();
        placed.margin(margin).contacts(&mut contacts).unwrap();
        placed.margin(margin).casts(&motions, &mut hits).unwrap();
        placed.margin(margin).slides(&motions, &mut slides).unwrap();
        for (i, expected) in expected.iter().enumerate() {
            let found: [&dyn std::fmt::Debug; 5] =
                [&flags[i], &nearest[i], &contacts.get(i), &hits[i], &slides[i]];
            for (found, expected) in found.iter().zip(expected) {
                assert_eq!(format!("{found:?}"), *expected, "{}, pose {i}", scene.backend());
            }
        }
        assert_eq!(
            answers(view(&scene, 0).place_one(&body, poses[0]), margin, motions[0]),
            expected[0]
        );
    }
}

#[test]
fn bodies_in_plain_scenes_match_brute_force() {
    for_all(200, |dice| {
        let world = dice.world(50);
        let (shapes, count) = (world.shapes(), if dice.one_in(20) { 70 } else { 6 });
        let near = |dice: &mut Dice| {
            let (shape, reach) = (dice.pick(&shapes), dice.pick(&[0.0, 0.1, 1.0]));
            let feature = dice.feature(&shape);
            let position = dice.near(feature, reach);
            pose(dice, wide(position))
        };
        let poses = dice.several(count, near);
        let scene = world.builder().quality(dice.pick(&QUALITIES)).build().unwrap();
        check(dice, &scene, &poses);
    });
}

#[test]
fn bodies_among_instances_and_hulls_match_brute_force() {
    for_all(80, |dice| {
        let items = items(dice);
        let near = |dice: &mut Dice| {
            let position = items[dice.below(items.len())].point(dice);
            pose(dice, wide(position))
        };
        let (poses, mut builder) = (dice.several(4, near), builder(&items));
        let hull = Geometry::hull(&dice.several(20, Dice::point)).unwrap();
        builder.add(&hull);
        builder.add_instance(&hull, transform(matrix(poses[0])));
        check(dice, &builder.build().unwrap(), &poses);
    });
}

#[test]
fn bodies_that_rest_on_a_level_match_brute_force() {
    let mut dice = Dice::plain(1);
    for floor in crate::levels::floors(glam::DMat4::IDENTITY) {
        for body in crate::levels::walkers() {
            for _ in 0..6 {
                let (height, margin) =
                    dice.pick(&[(1.0, 0.0), (1.01, 0.01), (0.98, 0.01), (1.005, 0.01)]);
                let position = narrow(vector(&mut dice) * 3.0);
                let pose = Pose::from_position([position[0], height, position[2]]).unwrap();
                let motion = [3.0, dice.pick(&[0.0, -0.1]), 1.0];
                let expected = reference(&floor, &body, pose, margin, motion);
                for scene in on_every_backend(&floor) {
                    assert_eq!(answers(scene.place_one(&body, pose), margin, motion), expected);
                }
            }
        }
    }
}
