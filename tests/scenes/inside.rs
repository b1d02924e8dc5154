//! The inside test and the winding number.

use crate::common::{Mesh, builder, items, narrow, scene_of, vector, wide};
use glam::{DMat4, DVec3};
use lanecast::{Backend, Scene, scalar};
use lanecast_tests::{Dice, for_all};

/// The answers, which must be the same on every back end.
pub fn inside(scene: &Scene, points: &[[f32; 3]]) -> Vec<bool> {
    let (mut expected, mut found) = (Vec::new(), Vec::new());
    scene.inside(points).collect(&mut expected).unwrap();
    for backend in Backend::available() {
        scene.inside(points).backend(backend).collect(&mut found).unwrap();
        assert_eq!(found, expected, "{backend}");
    }
    expected
}

pub fn check_winding(scene: &Scene, points: &[[f32; 3]]) {
    for (&point, inside) in points.iter().zip(inside(scene, points)) {
        let size = scalar::winding_number(scene, point).unwrap().abs();
        assert!(inside == (size > 0.5) || (size - 0.5).abs() < 1e-6, "{point:?} winds {size}");
    }
}

#[test]
fn point_within_two_overlapping_boxes_is_inside() {
    let (first, second) = (Mesh::cube(), Mesh::cube().mapped(DMat4::from_translation(DVec3::X)));
    let mut both = first.clone();
    both.vertices.extend(&second.vertices);
    both.faces.extend(second.faces.iter().map(|face| face.map(|i| i + 8)));
    for scene in [scene_of(&[both.geometry()]), scene_of(&[first.geometry(), second.geometry()])] {
        let points = [-1.5, -1.0, -0.5, 0.5, 1.5, 2.5].map(|x| [x, 0.0, 0.0]);
        assert_eq!(inside(&scene, &points), [false, true, true, true, true, false]);
    }
}

#[test]
fn vertices_and_points_on_edges_are_inside() {
    let mut dice = Dice::plain(3);
    let diagonal =
        (0..200).map(|_| dice.signed() as f32).flat_map(|x| [[1.0, x, x], [x, -1.0, 1.0]]);
    let points: Vec<_> = diagonal.chain(Mesh::cube().vertices).collect();
    assert!(!inside(&scene_of(&[Mesh::cube().geometry()]), &points).contains(&false));
}

#[test]
fn point_on_a_triangle_of_no_area_is_inside() {
    let needle = Mesh { vertices: vec![[0.0; 3], [2.0, 0.0, 0.0]], faces: vec![[0, 1, 1]] };
    let points = [[1.0, 0.0, 0.0], [3.0, 0.0, 0.0]];
    assert_eq!(inside(&scene_of(&[needle.geometry()]), &points), [true, false]);
}

#[test]
fn point_in_front_of_a_needle_is_outside() {
    let vertices = vec![[0.0, -1.0, 0.0], [1e10, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let scene = scene_of(&[Mesh { vertices, faces: vec![[0, 1, 2]] }.geometry()]);
    assert_eq!(inside(&scene, &[[5e9, 0.0, 0.5], [5e9, 0.0, 0.0]]), [false, true]);
}

#[test]
fn holes_change_the_sign_only_near_them() {
    let (mut dice, mut mesh) = (Dice::plain(1), Mesh::icosphere(3));
    let points: Vec<_> = (0..5000).map(|_| narrow(vector(&mut dice) * 1.2)).collect();
    let closed = inside(&scene_of(&[mesh.geometry()]), &points);
    dice.shuffle(&mut mesh.faces);
    let holes = mesh.faces.split_off(mesh.faces.len() * 98 / 100);
    let open = inside(&scene_of(&[mesh.geometry()]), &points);
    for ((&point, closed), open) in points.iter().zip(closed).zip(open) {
        let (point, radius) = (wide(point), wide(point).length());
        assert!(closed == (radius < 1.0) || (radius - 1.0).abs() < 0.01);
        let is_near = |hole: &[u32; 3]| wide(mesh.vertices[hole[0] as usize]).distance(point) < 0.2;
        assert!(open == closed || holes.iter().any(is_near));
    }
}

#[test]
fn inside_follows_the_winding_number_among_instances() {
    for_all(60, |dice| {
        let mut items = items(dice);
        items.truncate(6);
        let points: Vec<_> = (0..60).map(|i| items[i % items.len()].point(dice)).collect();
        check_winding(&builder(&items).build().unwrap(), &points);
    });
}

#[test]
fn inside_follows_the_winding_number_where_errors_add_up() {
    // Seen from afar, each stack's dipole errs the same way, and closed cubes add no winding.
    let mut dice = Dice::plain(2);
    let stack = Mesh::sheets((0..100).map(|i| i as f32 * 1e-3)).geometry();
    let half = Mesh { faces: Mesh::cube().faces[..6].repeat(40), ..Mesh::cube() }.geometry();
    let cubes = Mesh { faces: Mesh::cube().faces.repeat(100), ..Mesh::cube() }.geometry();
    for geometry in [stack, half, cubes] {
        let points: Vec<_> = (0..1500).map(|_| narrow(vector(&mut dice) * 9.0)).collect();
        check_winding(&scene_of(&[geometry]), &points);
    }
}

#[test]
fn inside_follows_the_winding_number_of_torn_meshes_at_any_scale() {
    for_all(40, |dice| {
        let scale = dice.pick(&[1e-15, 1e-3, 1.0, 1.0, 1e4, 1e15]);
        let mut geometries = Vec::new();
        for _ in 0..3 {
            let mut mesh =
                if dice.pick(&[true, false]) { Mesh::icosphere(3) } else { Mesh::cube() };
            dice.shuffle(&mut mesh.faces);
            mesh.faces.truncate(mesh.faces.len() * dice.pick(&[30, 50, 70, 97]) / 100);
            // Repeated and reversed faces run along an edge more than once each way.
            mesh.faces.extend_from_within(..2);
            mesh.faces[2].reverse();
            let place = DMat4::from_translation((vector(dice) * 2.0).round());
            geometries.push(mesh.mapped(DMat4::from_scale(DVec3::splat(scale)) * place).geometry());
        }
        // Points on a grid lie in the planes of the cubes' holes, where the sum is often a half.
        let points: Vec<_> =
            (0..300)
                .map(|i| {
                    if i % 4 == 0 { (vector(dice) * 6.0).round() / 2.0 } else { vector(dice) * 3.0 }
                })
                .map(|point| narrow(point * scale))
                .collect();
        check_winding(&scene_of(&geometries), &points);
    });
}
