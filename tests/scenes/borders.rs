//! The inside test on open meshes, whose borders and instances it takes in groups.

use crate::common::{Mesh, map, narrow, scene_of, transform, vector, wide};
use crate::inside::{check_winding, inside};
use glam::{DMat4, DQuat, DVec3};
use lanecast::{Backend, Scene, scalar};
use lanecast_core::paths::Path;
use lanecast_tests::{Dice, QUALITIES, for_all};

/// Checks the answers, and that none took a sum over the triangles.
fn check_by_rays(scene: &Scene, points: &[[f32; 3]]) {
    check_winding(scene, points);
    for backend in Backend::available() {
        let query =
            || scene.inside(points).backend(backend).threads(1).collect(&mut Vec::new()).unwrap();
        assert_eq!(Path::TriangleSum.uses(query), 0, "{backend}");
    }
}

/// Pairs of points on either side of where the answer changes, which need ever closer sums.
fn near_a_half(scene: &Scene, points: &[[f32; 3]]) -> Vec<[f32; 3]> {
    let is_inside = |point| scalar::winding_number(scene, point).unwrap().abs() > 0.5;
    let pairs = points.windows(2).filter(|pair| is_inside(pair[0]) != is_inside(pair[1]));
    let mut found = Vec::new();
    for pair in pairs.take(3) {
        let (mut ends, first) = ([pair[0], pair[1]], is_inside(pair[0]));
        for _ in 0..14 {
            let middle = narrow(wide(ends[0]).midpoint(wide(ends[1])));
            ends[usize::from(is_inside(middle) != first)] = middle;
            found.push(middle);
        }
    }
    found
}

fn torn(dice: &mut Dice, mut mesh: Mesh) -> Mesh {
    if dice.one_in(2) {
        dice.shuffle(&mut mesh.faces);
    }
    mesh.faces.truncate(mesh.faces.len() * dice.pick(&[30, 60, 90, 100]) / 100);
    mesh
}

/// A square of unit cells at `z = 0`, which faces up.
fn sheet(side: u32) -> Mesh {
    let row = side + 1;
    let vertices = (0..row * row).map(|i| [(i / row) as f32, (i % row) as f32, 0.0]).collect();
    let cells = (0..side * side).map(|i| i / side * row + i % side);
    let faces = cells.flat_map(|i| [[i, i + row, i + row + 1], [i, i + row + 1, i + 1]]).collect();
    Mesh { vertices, faces }
}

#[test]
fn open_and_closed_instances_follow_the_winding_number() {
    let ball = Mesh::icosphere(1);
    for_all(12, |dice| {
        let scale = DMat4::from_scale(DVec3::splat(dice.pick(&[1e-12, 1.0, 1.0, 1e12])));
        let meshes = [0; 3].map(|_| torn(dice, ball.clone()).mapped(scale).geometry());
        let (mut builder, is_round) =
            (Scene::builder().quality(dice.pick(&QUALITIES)), dice.one_in(2));
        for _ in 0..dice.pick(&[1, 5, 60]) {
            let mut map = if dice.one_in(6) { DMat4::IDENTITY } else { map(dice, is_round, 3.0) };
            map.w_axis = scale * map.w_axis;
            let id = builder.add_instance(&meshes[dice.below(3)], transform(map));
            builder.set_mask(id, dice.pick(&[u32::MAX, u32::MAX, 1, 0])).unwrap();
        }
        let scene = builder.build().unwrap();
        let points: Vec<_> =
            (0..100).map(|_| narrow(scale.transform_point3(vector(dice) * 4.0))).collect();
        check_by_rays(&scene, &points);
        check_winding(&scene, &near_a_half(&scene, &points));
    });
}

#[test]
fn cracked_soup_follows_the_winding_number() {
    let ball = Mesh::icosphere(3);
    for_all(6, |dice| {
        let (whole, width) = (torn(dice, ball.clone()), dice.pick(&[1e-7, 1e-4, 0.03]));
        let corners = whole.faces.as_flattened().iter().map(|&i| wide(whole.vertices[i as usize]));
        let vertices = corners.map(|corner| narrow(corner + vector(dice) * width)).collect();
        let faces = (0..whole.faces.len() as u32).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
        let scene = scene_of(&[Mesh { vertices, faces }.geometry()]);
        let points: Vec<_> = (0..150).map(|_| narrow(vector(dice) * 1.2)).collect();
        check_by_rays(&scene, &points);
        check_winding(&scene, &near_a_half(&scene, &points));
    });
}

#[test]
fn points_a_rounding_off_a_sheet_are_decided_by_its_border() {
    let mut dice = Dice::plain(1);
    let turn = DMat4::from_quat(DQuat::from_scaled_axis(DVec3::new(0.2, 0.3, 0.0)));
    let scene = scene_of(&[sheet(70).mapped(turn).geometry()]);
    let on = |_| narrow(turn.transform_point3((vector(&mut dice) + 1.0).with_z(0.0) * 35.0));
    let points: Vec<_> = (0..40).map(on).collect();
    check_by_rays(&scene, &points);
    // All are within a millionth of a half, where the sum over the triangles is still right.
    for (&point, inside) in points.iter().zip(inside(&scene, &points)) {
        assert_eq!(inside, scalar::winding_number(&scene, point).unwrap().abs() > 0.5);
    }
}

#[test]
fn instance_is_tested_at_the_point_before_it_is_rounded() {
    // In the cube's frame, each of these points rounds onto its face at x = 1.
    let mut builder = Scene::builder();
    builder.add_instance(&Mesh::cube().geometry(), transform(DMat4::from_translation(-DVec3::X)));
    let (scene, points) = (builder.build().unwrap(), [-1e-9, 1e-9].map(|x| [x, 0.3, 0.6]));
    assert_eq!(inside(&scene, &points), [true, false]);
}

#[test]
fn pieces_with_masks_make_one_surface_with_the_plain_ones() {
    let ball = Mesh::icosphere(2);
    for_all(10, |dice| {
        let (whole, mut builder) = (torn(dice, ball.clone()), Scene::builder());
        for faces in whole.faces.chunks(dice.pick(&[3, 40])) {
            let id = builder.add(&Mesh { faces: faces.to_vec(), ..whole.clone() }.geometry());
            builder.set_mask(id, dice.pick(&[u32::MAX, 1, 0])).unwrap();
        }
        let points: Vec<_> = (0..100).map(|_| narrow(vector(dice) * 1.2)).collect();
        check_by_rays(&builder.quality(dice.pick(&QUALITIES)).build().unwrap(), &points);
    });
}
