//! The inside of closed meshes whose faces are wound both ways, or stored on both sides.

use crate::common::{Mesh, map, narrow, placed, scene_of, vector};
use crate::inside::inside;
use glam::{DMat4, DVec3};
use lanecast_tests::Dice;

fn cube(center: [f64; 3], half: f64) -> Mesh {
    Mesh::cube()
        .mapped(DMat4::from_translation(center.into()) * DMat4::from_scale(DVec3::splat(half)))
}

/// Reverses each face with a chance of one in so many.
fn mixed(dice: &mut Dice, mut mesh: Mesh, odds: usize) -> Mesh {
    mesh.faces.iter_mut().filter(|_| dice.one_in(odds)).for_each(|face| face.reverse());
    mesh
}

/// A cube with each square also stored reversed, and so cut along its other diagonal.
fn with_reversed_squares(mut mesh: Mesh) -> Mesh {
    let backs = mesh.faces.chunks(2).flat_map(|halves| {
        let ([a, b, c], d) = (halves[0], halves[1][2]);
        [[d, c, b], [d, b, a]]
    });
    mesh.faces.extend(backs.collect::<Vec<_>>());
    mesh
}

fn unwelded(mesh: &Mesh) -> Mesh {
    let vertices = mesh.faces.as_flattened().iter().map(|&i| mesh.vertices[i as usize]).collect();
    Mesh {
        vertices,
        faces: (0..mesh.faces.len() as u32).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect(),
    }
}

#[track_caller]
fn check(dice: &mut Dice, mesh: &Mesh, holds: impl Fn(DVec3) -> bool) {
    let (place, local) = (map(dice, false, 3.0), [0; 300].map(|_| vector(dice) * 3.2));
    let expected = local.map(holds);
    assert_eq!(inside(&scene_of(&[unwelded(mesh).geometry()]), &local.map(narrow)), expected);
    let points = local.map(|point| narrow(place.transform_point3(point)));
    assert_eq!(inside(&placed(&mesh.geometry(), place), &points), expected);
}

fn is_in(point: DVec3, center: [f64; 3], half: f64) -> bool {
    (point - DVec3::from(center)).abs().max_element() < half
}

#[test]
fn cubes_that_overlap_or_touch_are_solid_however_they_are_stored() {
    let mut dice = Dice::plain(1);
    // Overlapping, face to face, edge to edge, corner to corner, and apart.
    let offsets = [[0.7, 0.3, 0.1], [2.0, 0.0, 0.0], [2.0, 2.0, 0.0], [2.0; 3], [-2.1, 0.0, 0.0]];
    for offset in offsets.repeat(4) {
        let (first, second) = (cube([0.0; 3], 1.0), cube(offset, 1.0));
        let both = first.joined(&second);
        let mut shuffled = both.two_sided();
        dice.shuffle(&mut shuffled.faces);
        // One face at least is reversed, or a cube might be consistently inside out.
        let mut scramble = |mesh: &Mesh| {
            let mut scrambled = mixed(&mut dice, mesh.clone(), 2);
            scrambled.faces[..2].copy_from_slice(&mesh.faces[..2]);
            scrambled.faces[0].reverse();
            scrambled
        };
        let meshes = [
            scramble(&first).joined(&scramble(&second)),
            scramble(&first).joined(&second),
            both.two_sided(),
            shuffled,
            with_reversed_squares(both.clone()),
            both,
        ];
        for mesh in meshes {
            check(&mut dice, &mesh, |p| is_in(p, [0.0; 3], 1.0) || is_in(p, offset, 1.0));
        }
    }
}

#[test]
fn cavity_stays_empty() {
    let mut dice = Dice::plain(2);
    let (outer, cavity) = (cube([0.0; 3], 3.0), mixed(&mut dice, cube([0.0; 3], 2.0), 1));
    let mut flawed = cavity.clone();
    flawed.faces[5].reverse();
    let hollow = outer.joined(&cavity);
    let meshes = [
        mixed(&mut dice, outer.clone(), 3).joined(&cavity),
        outer.joined(&flawed),
        mixed(&mut dice, hollow.clone(), 1),
        hollow.two_sided(),
        outer.joined(&cavity.two_sided()),
        hollow,
    ];
    for mesh in meshes {
        check(&mut dice, &mesh, |p| is_in(p, [0.0; 3], 3.0) && !is_in(p, [0.0; 3], 2.0));
    }
}

#[test]
fn repeated_faces_do_not_hide_that_a_mesh_is_closed() {
    let (mut dice, ball) =
        (Dice::plain(3), Mesh::icosphere(2).mapped(DMat4::from_scale(DVec3::splat(3.0))));
    let points: Vec<_> = (0..2000).map(|_| narrow(vector(&mut dice) * 3.0)).collect();
    let expected = inside(&scene_of(&[ball.geometry()]), &points);
    for repeats in [0, 1, 50, ball.faces.len()] {
        let mut mesh = ball.clone();
        mesh.faces.extend_from_within(..repeats);
        mesh.faces.push([0, 0, 1]);
        assert_eq!(inside(&scene_of(&[mixed(&mut dice, mesh, 2).geometry()]), &points), expected);
    }
}

#[test]
fn two_sided_open_mesh_has_no_inside() {
    let open = Mesh { faces: Mesh::cube().faces[2..].to_vec(), ..Mesh::cube() };
    assert_eq!(inside(&scene_of(&[open.two_sided().geometry()]), &[[0.1; 3]]), [false]);
}

#[test]
fn each_copy_of_an_open_mesh_counts() {
    let ball = Mesh::icosphere(2);
    for missing in [10, 20, 40] {
        let open = &ball.faces[missing..];
        let winding = |copies| {
            let scene = scene_of(&[Mesh { faces: open.repeat(copies), ..ball.clone() }.geometry()]);
            assert_eq!(inside(&scene, &[[0.1; 3]]), [true]);
            lanecast::scalar::winding_number(&scene, [0.1; 3]).unwrap()
        };
        for copies in 2..=4 {
            assert!((winding(copies) - copies as f64 * winding(1)).abs() < 1e-9, "{copies}");
        }
    }
}
