//! Points that share lists of triangles and rows' inside tests, against one at a time.

use crate::common::{Mesh, builder, items, map, narrow, placed, transform, vector};
use glam::{DMat4, DVec3};
use lanecast::world::{Grid, Kind, World};
use lanecast::{Backend, Filter, Geometry, Scene};
use lanecast_core::paths::Path;
use lanecast_tests::{Dice, for_all};
use std::cell::Cell;

/// A closed, holed, cracked, doubled or flat mesh, about 2 wide.
fn mesh(dice: &mut Dice) -> Mesh {
    let mut mesh = if dice.one_in(2) { Mesh::cube() } else { Mesh::icosphere(dice.below(3)) };
    match dice.below(8) {
        0 => _ = mesh.faces.swap_remove(0),
        1 => mesh.faces.retain(|_| !dice.one_in(3)),
        2 => {
            let corners = mesh.faces.as_flattened().iter();
            mesh.vertices = corners.map(|&i| dice.nudge(mesh.vertices[i as usize])).collect();
            mesh.faces =
                (0..mesh.faces.len() as u32).map(|i| [0, 1, 2].map(|j| 3 * i + j)).collect();
        }
        3 => mesh = mesh.two_sided(),
        4 => mesh = Mesh::sheets([0.0, 0.5].into_iter()),
        _ => {}
    }
    mesh
}

/// Some meshes, and the map that took them from about the origin to the dice's frame.
fn scene(dice: &mut Dice) -> (Scene, DMat4) {
    let scale = dice.frame.scale.clamp(1e-30, 1e30);
    let place = DMat4::from_translation(vector(dice) * scale * dice.frame.distance.min(4096.0))
        * DMat4::from_scale(DVec3::splat(scale));
    let mut builder = Scene::builder();
    for _ in 0..1 + dice.below(3) {
        let own = match dice.below(3) {
            0 => DMat4::IDENTITY,
            1 => DMat4::from_translation((vector(dice) * 2.0).round() / 2.0),
            _ => map(dice, false, 1.0),
        };
        let id = match dice.one_in(3) {
            true => builder.add_instance(&mesh(dice).geometry(), transform(place * own)),
            false => builder.add(&mesh(dice).mapped(place * own).geometry()),
        };
        builder.set_mask(id, 1 << (id % 2)).unwrap();
    }
    if dice.one_in(4) {
        let [x, y, z] = narrow(place.transform_point3(DVec3::X));
        builder.add(&Geometry::spheres(&[[x, y, z, 0.5 * scale as f32]]).unwrap());
    }
    let scene = builder.build().unwrap();
    (if dice.one_in(4) { scene.filtered(Filter::new().mask(1)) } else { scene }, place)
}

/// A lattice with rows along any axis, which may run through faces and edges, or a cloud in its place.
fn points(dice: &mut Dice, place: DMat4) -> Vec<[f32; 3]> {
    let (step, axis) = (dice.pick(&[0.25, 0.25, 0.1, 1e-3, -0.125]), dice.below(3));
    let center = dice.pick(&[DVec3::ZERO, DVec3::ONE, DVec3::X, DVec3::splat(30.0)]);
    let is_cloud = dice.one_in(4);
    let length = dice.pick(&[16, 16, 40]);
    let point = |i: i32| {
        let mut steps =
            [i / (5 * length) - 56 / length, i / length % 5 - 2, i % length - length / 2]
                .map(f64::from);
        steps.rotate_left(axis);
        let steps = if is_cloud { vector(dice) * 4.0 } else { steps.into() };
        narrow(place.transform_point3(center + steps * step))
    };
    (0..560).map(point).collect()
}

/// Adds how often lists, rows and boxes were shared.
fn check(dice: &mut Dice, scene: &Scene, mut points: Vec<[f32; 3]>, uses: &[Cell<usize>; 3]) {
    let some = scene.closest_point(dice.pick(&points)).unwrap().map(|nearest| nearest.distance());
    let most = some.filter(|_| dice.one_in(3)).unwrap_or(f32::INFINITY);
    let by_parity = dice.one_in(4);
    if dice.one_in(3) {
        let index = dice.below(points.len());
        points[index][dice.below(3)] = dice.pick(&[f32::NAN, f32::INFINITY]);
    }
    let answers = |backend| {
        let (mut closest, mut signed, mut inside) = (Vec::new(), Vec::new(), Vec::new());
        let query = scene.closest_points(&points).within(most).skip_invalid();
        let query = query.backend(backend).threads(1);
        uses[0].update(|n| n + Path::SharedList.uses(|| query.collect(&mut closest).unwrap()));
        let mut signs = scene.signed_distances(&points).within(most).skip_invalid();
        let mut flags = scene.inside(&points).skip_invalid();
        if by_parity {
            (signs, flags) = (signs.by_parity(), flags.by_parity());
        }
        signs.backend(backend).threads(1).collect(&mut signed).unwrap();
        let flags = flags.backend(backend).threads(1);
        let in_rows =
            || uses[1].update(|n| n + Path::SharedRow.uses(|| flags.collect(&mut inside).unwrap()));
        uses[2].update(|n| n + Path::SharedBox.uses(in_rows));
        Vec::from_iter((0..points.len()).map(|i| (closest[i], signed[i].to_bits(), inside[i])))
    };
    let expected = answers(Backend::Scalar);
    for backend in Backend::available().into_iter().filter(|&own| own != Backend::Scalar) {
        for (i, found) in answers(backend).iter().enumerate() {
            assert_eq!(found, &expected[i], "{backend}, point {i} at {:?}", points[i]);
        }
    }
}

#[test]
fn dense_points_among_meshes_get_the_answers_of_single_ones() {
    let uses = Default::default();
    for_all(128, |dice| {
        let (scene, place) = scene(dice);
        let points = points(dice, place);
        check(dice, &scene, points, &uses);
    });
    assert!(uses.iter().all(|count| count.get() > 100), "{uses:?}");
}

#[test]
fn dense_points_among_every_kind_of_shape_get_the_answers_of_single_ones() {
    let uses = Default::default();
    for_all(32, |dice| {
        let items = items(dice);
        let Some(item) = items.first() else { return };
        let place = DMat4::from_translation(item.point(dice).map(f64::from).into())
            * DMat4::from_scale(DVec3::splat(dice.frame.scale.min(1e30) / 4.0));
        let points = points(dice, place);
        if points.as_flattened().iter().all(|x| x.is_finite()) {
            check(dice, &builder(&items).build().unwrap(), points, &uses);
        }
    });
    assert!(uses[1].get() > 100, "{uses:?}");
}

#[test]
fn a_row_that_rounds_into_a_placed_box_is_inside_as_each_point_is() {
    let cube = Geometry::boxes(&[[4096.0, 0.0, 0.0, 4097.0, 1.0, 1.0]]).unwrap();
    let scene = placed(&cube, DMat4::from_translation(DVec3::X * 1e-4));
    let points = Vec::from_iter((0..256).map(|i| [4096.0, 0.5, i as f32 / 64.0 - 1.5]));
    check(&mut Dice::plain(0), &scene, points, &Default::default());
}

#[test]
fn a_row_through_an_open_pipe_is_inside_between_its_ends() {
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    let vertices = [-8.0, 8.0].map(|z| corners.map(|[x, y]| [x, y, z]));
    let faces =
        [0, 1, 2, 3].map(|i| [[i, (i + 1) % 4, i + 4], [(i + 1) % 4, (i + 1) % 4 + 4, i + 4]]);
    let pipe = Geometry::triangles(vertices.as_flattened(), faces.as_flattened()).unwrap();
    for_all(32, |dice| {
        let scale = dice.pick(&[DVec3::ONE, DVec3::splat(1e-3), DVec3::new(5.0, 0.2, 1.0)]);
        let scene = placed(&pipe, DMat4::from_scale(scale));
        let (start, step) =
            (vector(dice) * 0.9 - DVec3::Z * dice.pick(&[9.0, 100.0]), dice.pick(&[0.1, 1.0, 7.0]));
        let row = Vec::from_iter((0..300).map(|i| start + DVec3::Z * step * f64::from(i)));
        let points = Vec::from_iter(row.iter().map(|&point| narrow(point * scale)));
        let mut inside = Vec::new();
        scene.inside(&points).threads(1).collect(&mut inside).unwrap();
        for (point, is_inside) in
            row.iter().zip(inside).filter(|(point, _)| (point.z.abs() - 8.0).abs() > 0.05)
        {
            assert_eq!(is_inside, point.z.abs() < 8.0, "{point}");
        }
    });
}

#[test]
fn a_grid_gives_the_field_of_a_box_wherever_that_is() {
    for offset in [DVec3::ZERO, DVec3::new(500_000.0, 4_000_000.0, 100.0)] {
        let mut world = World::new();
        let [low, high] = [offset - 1.0, offset + 1.0];
        world.add_shapes(Kind::Boxes, &[[low.x, low.y, low.z, high.x, high.y, high.z]]).unwrap();
        let grid = Grid::new(offset - 1.875, offset + 1.875, [6, 11, 31]).unwrap();
        let (mut field, mut inside) = (Vec::new(), Vec::new());
        world.grid(&grid).signed_distances(&mut field).unwrap();
        world.grid(&grid).inside(&mut inside).unwrap();
        assert_eq!(field.len(), 6 * 11 * 31);
        for (i, (&found, is_inside)) in field.iter().zip(inside).enumerate() {
            let steps = DVec3::from([i / 341, i / 31 % 11, i % 31].map(|step| step as f64));
            let past = (steps * DVec3::new(0.75, 0.375, 0.125) - 1.875).abs() - 1.0;
            let expected = past.max(DVec3::ZERO).length() + past.max_element().min(0.0);
            assert!((f64::from(found) - expected).abs() < 1e-6, "point {i}: {found}, {expected}");
            assert!(expected == 0.0 || is_inside == (expected < 0.0), "point {i}");
        }
    }
}

#[test]
fn a_bad_grid_is_refused() {
    for (high, shape, cause) in [
        (f64::NAN, [2; 3], "finite"),
        (1e39, [2; 3], "finite"),
        (-1.0, [2; 3], "above"),
        (1.0, [2, 0, 2], "from 1 to"),
        (1.0, [usize::MAX; 3], "from 1 to"),
    ] {
        let error = Grid::new([0.0; 3], [high; 3], shape).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
