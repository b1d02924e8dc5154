//! What makes a valid polyhedron or pose.

use crate::common::*;
use lanecast::ErrorKind::{InvalidArgument, InvalidGeometry};
use lanecast::{Convex, Pose};
use lanecast_tests::{Dice, for_all};
use std::array::from_fn;

pub const QUADS: [[u32; 4]; 6] =
    [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
pub const OCTAHEDRON: [[u32; 3]; 8] =
    [[0, 2, 4], [0, 2, 5], [0, 3, 4], [0, 3, 5], [1, 2, 4], [1, 2, 5], [1, 3, 4], [1, 3, 5]];

pub fn corners(half: [f32; 3]) -> [[f32; 3]; 8] {
    from_fn(|n| from_fn(|i| if n >> i & 1 == 1 { half[i] } else { -half[i] }))
}

pub fn tips(half: [f32; 3]) -> [[f32; 3]; 6] {
    from_fn(|n| from_fn(|i| if i == n / 2 { half[i] * [1.0, -1.0][n % 2] } else { 0.0 }))
}

pub fn rotation(dice: &mut Dice) -> [f32; 4] {
    Some(from_fn(|_| dice.signed() as f32)).filter(|q| *q != [0.0; 4]).unwrap_or([1.0; 4])
}

#[test]
fn bad_polyhedra_are_errors_that_say_where() {
    let cube = corners([1.0; 3]);
    let check = |result, words| refused(result, InvalidGeometry, words);
    check(
        Convex::new(&cube, &QUADS[1..]),
        "edge from vertex 0 to 1 has no neighbour, so the shape is open",
    );
    check(Convex::new(&cube, &QUADS[..0]), "needs faces");
    check(Convex::new(&cube[..7], &QUADS), "face 1: it names vertex 7, but there are 7");
    check(Convex::new(&cube, &[[0, 1, 1]]), "face 0: it has fewer than 3");
    let (mut bent, mut dented) = (cube, tips([1.0; 3]));
    (bent[7][2], dented[4][2]) = (1.01, -0.5);
    check(Convex::new(&bent, &QUADS), "face 1: it is not flat");
    check(Convex::new(&dented, &OCTAHEDRON), "face 0: vertices 1 and 5 are on opposite sides");
    bent[7][2] = f32::NAN;
    check(Convex::new(&bent, &QUADS), "vertex 7");
    check(Convex::triangle([[0.0; 3], [1.0; 3], [2.0; 3]]), "no area");
    check(Convex::cuboid([1.0, -1.0, 1.0]), "not negative");
}

#[test]
fn polyhedra_that_rounding_has_bent_are_accepted() {
    for_all(300, |dice| {
        let scale = dice.frame.scale.clamp(1e-30, 1e30);
        let axes = Pose::new([0.0; 3], rotation(dice)).unwrap().axes().map(wide);
        let center: V = from_fn(|_| dice.signed() * dice.pick(&[0.0, 30.0]));
        let vertices = corners(from_fn(|_| dice.pick(&[1.0, 0.3, 0.01]))).map(|v| {
            (0..3).fold(center, |p, i| along(p, axes[i], v[i].into())).map(|x| (x * scale) as f32)
        });
        let shape = Convex::new(&vertices, &QUADS).unwrap();
        let bounds = shape.bounds();
        assert!(
            vertices.iter().all(|v| (0..3).all(|i| bounds.min[i] <= v[i] && v[i] <= bounds.max[i]))
        );
        assert!(shape.contact(&shape).is_some());
    });
}

#[test]
fn polyhedra_that_were_saved_as_text_are_accepted() {
    let mut dice = Dice::plain(2);
    for (half, decimals) in [(0.003, 6), (0.05, 6), (0.05, 5), (1.0, 5), (80.0, 3)].repeat(40) {
        let axes = Pose::new([0.0; 3], rotation(&mut dice)).unwrap().axes().map(wide);
        let saved = corners([half, 0.5 * half, 0.3 * half]).map(|v| {
            let turned = (0..3).fold([0.0; 3], |p, i| along(p, axes[i], v[i].into()));
            turned.map(|x| format!("{x:.decimals$}").parse::<f32>().unwrap())
        });
        let shape = Convex::new(&saved, &QUADS).unwrap();
        assert!((shape.separation(&shape).depth() / half - 0.6).abs() < 2e-3);
        assert!(Convex::new(&saved, &[QUADS[0], QUADS[0]]).is_ok());
    }
    for half in [1e-9, 1.0, 1e9] {
        let mut bent = corners([half; 3]);
        bent[7][2] *= 1.2;
        refused(Convex::new(&bent, &QUADS), InvalidGeometry, "not flat");
    }
}

#[test]
fn pose_turns_as_rodrigues_formula_does() {
    let mut dice = Dice::plain(1);
    for _ in 0..500 {
        let (axis, angle): (V, _) = (from_fn(|_| dice.signed()), dice.signed() * 3.2);
        let (k, size) = (axis.map(|x| x / length(axis)), dice.pick(&[1.0, -3.0, 1e-30, 1e38]));
        let (sin, cos) = (angle / 2.0).sin_cos();
        let q = [k[0] * sin, k[1] * sin, k[2] * sin, cos].map(|x| (x * size) as f32);
        let pose = Pose::new([1.0, 2.0, 3.0], q).unwrap();
        assert_eq!(pose.position(), [1.0, 2.0, 3.0]);
        for (v, found) in Pose::IDENTITY.axes().map(wide).into_iter().zip(pose.axes()) {
            let turned = along(v.map(|x| x * angle.cos()), cross(k, v), angle.sin());
            let turned = along(turned, k, dot(k, v) * (1.0 - angle.cos()));
            assert!(length(sub(turned, wide(found))) < 1e-6);
        }
    }
    assert_eq!(Pose::from_position([0.0; 3]), Ok(Pose::IDENTITY));
    refused(Pose::new([0.0; 3], [0.0; 4]), InvalidArgument, "not zero");
    refused(Pose::from_position([f32::NAN; 3]), InvalidArgument, "finite");
}

#[test]
fn flat_shape_must_have_a_convex_outline() {
    let quad = |x| [[0.0; 3], [4.0, 0.0, 0.0], [x, x, 0.0], [0.0, 4.0, 0.0]];
    let whole: &[&[u32]] = &[&[0, 1, 2, 3], &[3, 2, 1, 0]];
    for faces in [whole, &[&[0, 1, 2], &[0, 3, 2], &[0, 1, 2], &[0, 2, 3]]] {
        refused(Convex::new(&quad(1.0), faces), InvalidGeometry, "not convex");
        for x in [2.0, 3.0] {
            assert!(Convex::new(&quad(x), faces).is_ok());
        }
    }
}
