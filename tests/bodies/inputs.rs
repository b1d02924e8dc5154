//! Bad input, limits and buffers.

use crate::common::{Mesh, scene_of};
use crate::levels::{at, floors, walkers};
use glam::{DMat4, DVec3};
use lanecast::ErrorKind::{InvalidArgument, InvalidGeometry, LimitExceeded, Unsupported};
use lanecast::{Contacts, Error, ErrorKind, Geometry, Pose};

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
    refused(scene.place_one(&mesh, poses[0]).cast([1.0; 3]), Unsupported, "a mesh cannot be cast");
    refused(
        scene.place(&mesh, &[]).slides(&[], &mut Vec::new()),
        Unsupported,
        "a mesh cannot be cast or slid",
    );

    let mut contacts = Contacts::new();
    placed.contacts(&mut contacts).unwrap();
    let count = contacts.as_slice().len();
    for threads in [1, 3] {
        placed.threads(threads).limit(count).contacts(&mut contacts).unwrap();
        assert_eq!(
            (contacts.offsets().len(), contacts.of(299).len(), contacts.of(300)),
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
