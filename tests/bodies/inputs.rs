//! Bad input, limits and buffers.

use crate::common::{Mesh, scene_of};
use crate::levels::{at, floors, walkers};
use glam::{DMat4, DVec3};
use lanecast::ErrorKind::{InvalidArgument, InvalidGeometry, LimitExceeded, Unsupported};
use lanecast::{Assembly, Contacts, Error, ErrorKind, Geometry, Pose};

#[track_caller]
fn refused<T: std::fmt::Debug>(result: Result<T, Error>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}

#[test]
fn bad_shapes_are_errors_that_give_their_index() {
    let good = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0];
    refused(
        Geometry::capsules(&[good, [-1.0; 7]]),
        InvalidGeometry,
        "capsule 1: the radius -1 is negative",
    );
    refused(
        Geometry::cylinders(&[good, [1.0; 7]]),
        InvalidGeometry,
        "cylinder 1: both ends are at [1.0, 1.0, 1.0]",
    );
    refused(Geometry::cylinders(&[[f32::NAN; 7]]), InvalidGeometry, "cylinder 0: it holds NaN");
    refused(
        Geometry::hull(&[[0.0; 3], [f32::INFINITY; 3]]),
        InvalidGeometry,
        "vertex 1: it holds inf",
    );
    refused(Geometry::hull(&[[0.0; 3]; 0]), InvalidGeometry, "there are none");
}

#[test]
fn bad_questions_are_errors_that_empty_the_buffer() {
    let (scene, [body, ..], poses) =
        (&floors(DMat4::IDENTITY)[1], walkers(), [Pose::IDENTITY; 300]);
    let (placed, mut flags, mut motions) =
        (scene.place(&body, &poses), vec![true], [[0.0; 3]; 300]);
    for margin in [-1.0, f32::NAN, f32::INFINITY] {
        refused(placed.margin(margin).collisions(&mut flags), InvalidArgument, "the margin is");
    }
    assert!(flags.is_empty());
    refused(placed.masks(&[1]).collisions(&mut flags), InvalidArgument, "1 masks but 300 poses");
    refused(
        placed.margin(1.0).clearances(&mut Vec::new()),
        InvalidArgument,
        "`margin` is not an option",
    );
    refused(
        placed.casts(&motions[1..], &mut Vec::new()),
        InvalidArgument,
        "299 motions but 300 poses",
    );
    (motions[170][1], motions[290][0]) = (f32::NAN, f32::NAN);
    refused(placed.slides(&motions, &mut Vec::new()), InvalidArgument, "motion 170: it holds NaN");

    let (plane, mesh) =
        (Geometry::planes(&[[0.0, 1.0, 0.0, 0.0]]).unwrap(), Mesh::cube().geometry());
    refused(scene.place_one(&plane, poses[0]).collides(), Unsupported, "planes cannot be a body");
    refused(scene.place_one(&mesh, poses[0]).slide([1.0; 3]), Unsupported, "a mesh cannot be slid");
    refused(
        scene.place(&mesh, &[]).slides(&[], &mut Vec::new()),
        Unsupported,
        "a mesh cannot be slid",
    );

    let mut contacts = Contacts::new();
    placed.contacts(&mut contacts).unwrap();
    let count = contacts.as_slice().len();
    for threads in [1, 3] {
        placed.threads(threads).limit(count).contacts(&mut contacts).unwrap();
        assert_eq!(
            (contacts.offsets().len(), contacts.get(299).len(), contacts.get(300)),
            (301, count / 300, &[][..])
        );
        for limit in [3, count - 1] {
            refused(
                placed.threads(threads).limit(limit).contacts(&mut contacts),
                LimitExceeded,
                "raise the limit",
            );
            assert_eq!(contacts, Contacts::new());
        }
    }
}

#[test]
fn nothing_meets_an_empty_scene_or_an_empty_body() {
    let (nothing, [ball, ..]) = (Geometry::spheres(&[[0.0; 4]; 0]).unwrap(), walkers());
    for (scene, body) in [(scene_of(&[]), &ball), (scene_of(std::slice::from_ref(&ball)), &nothing)]
    {
        let placed = scene.place_one(body, Pose::IDENTITY);
        assert_eq!(
            (placed.collides(), placed.clearance(), placed.cast([1.0; 3])),
            (Ok(false), Ok(None), Ok(None))
        );
        assert_eq!(placed.slide([1.0; 3]).unwrap().position(), [1.0; 3]);
    }
}

#[test]
fn one_pose_allocates_nothing_once_the_buffers_have_grown() {
    let mut contacts = Contacts::new();
    for (scene, body) in floors(DMat4::IDENTITY).iter().zip(walkers().iter().cycle()) {
        let placed = scene.place_one(body, at(DVec3::new(0.1, 0.99, 0.0)));
        let mut ask = || {
            assert!(placed.collides().unwrap() && placed.clearance().unwrap().is_some());
            placed.contacts(&mut contacts).unwrap();
            assert!(placed.cast([1.0, 0.0, 0.0]).unwrap().is_none());
            assert!(placed.slide([1.0, -1.0, 0.0]).unwrap().position()[1] > 1.0);
        };
        ask();
        assert_eq!(allocation_counter::measure(ask).count_total, 0);
    }
}

#[test]
fn a_mesh_or_an_assembly_at_one_pose_allocates_nothing_once_it_has_its_trees() {
    let (scene, ball) = (&floors(DMat4::IDENTITY)[1], Mesh::icosphere(2).geometry());
    let (arm, poses) =
        (Assembly::new(&[ball.clone(), ball.clone()], &[[0, 1]]).unwrap(), [at(DVec3::Y * 3.0); 2]);
    let ask = || {
        assert!(scene.place_one(&ball, poses[0]).clearance().unwrap().is_some());
        assert!(scene.place_one(&arm, &poses).collides().unwrap());
    };
    ask();
    assert_eq!(allocation_counter::measure(ask).count_total, 0);
}

#[test]
fn bad_assemblies_and_searches_are_errors() {
    let (cube, plane) =
        (Mesh::cube().geometry(), Geometry::planes(&[[0.0, 1.0, 0.0, 0.0]]).unwrap());
    let parts = [cube.clone(), cube.clone(), cube.clone()];
    refused(Assembly::new(&[], &[]), InvalidArgument, "at least one part");
    refused(Assembly::new(&[cube.clone(), plane.clone()], &[]), InvalidArgument, "part 1: planes");
    refused(Assembly::new(&parts, &[[0, 1], [3, 0]]), InvalidArgument, "pair 1: it names part 3");
    refused(Assembly::new(&parts, &[[1, 1]]), InvalidArgument, "pair 0: it names part 1 twice");
    let (arm, scene, poses) =
        (Assembly::new(&parts, &[[0, 2]]).unwrap(), scene_of(&parts), [Pose::IDENTITY; 4]);
    refused(arm.place_one(&poses).collides(), InvalidArgument, "4 poses but 3 parts");
    refused(
        arm.place(&poses).collisions(&mut Vec::new()),
        InvalidArgument,
        "no multiple of the 3 parts",
    );
    for alone in [arm.place(&poses[..3]).masks(&[1]), arm.place(&poses[..3]).ignore_each(&[1])] {
        refused(alone.collisions(&mut Vec::new()), InvalidArgument, "there is no scene");
    }
    refused(
        scene.place_one(&arm, &poses[..3]).slide([1.0; 3]),
        Unsupported,
        "an assembly cannot be slid",
    );
    refused(arm.place_one(&poses[..3]).cast([1.0; 3]), Unsupported, "there is no scene");
    refused(
        arm.place_one(&poses[..3]).limit(5).contacts(&mut Contacts::new()),
        LimitExceeded,
        "more than 5 contacts",
    );

    let (mut clashes, mut pairs) = (Vec::new(), Vec::new());
    scene.clashes().limit(3).collect(&mut clashes).unwrap();
    refused(scene.clashes().limit(2).collect(&mut clashes), LimitExceeded, "more than 2 clashes");
    refused(
        scene.clashes().margin(-1.0).collect(&mut clashes),
        InvalidArgument,
        "the margin is -1",
    );
    refused(plane.self_intersections().collect(&mut pairs), Unsupported, "only a mesh");
    let twice = Mesh::cube().two_sided().geometry();
    refused(
        twice.self_intersections().limit(11).collect(&mut pairs),
        LimitExceeded,
        "more than 11 pairs",
    );
    assert!(clashes.is_empty() && pairs.is_empty());
    let steps = std::sync::Mutex::new(Vec::new());
    let report = |done, all| steps.lock().unwrap().push((done, all));
    twice.self_intersections().limit(12).threads(1).progress(&report).collect(&mut pairs).unwrap();
    assert_eq!((pairs.len(), steps.lock().unwrap().pop()), (12, Some((24, 24))));
}
