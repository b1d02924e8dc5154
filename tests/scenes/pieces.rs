//! Closed pieces, open ones and sheets, against the formulas of the shapes that they are made from.

use crate::common::{Mesh, map, narrow, scene_of, transform, vector, wide};
use crate::inside::{check_winding, inside};
use glam::{DMat4, DVec3};
use lanecast::{Filter, Geometry, Scene};
use lanecast_tests::{Dice, for_all};

/// A surface over the square from -1 to 1, which faces up.
fn terrain(cells: u32, height: impl Fn(f64, f64) -> f64) -> Mesh {
    let row = cells + 1;
    let vertex = |i: u32| {
        let [x, y] =
            [i / row, i % row].map(|steps| 2.0 * f64::from(steps) / f64::from(cells) - 1.0);
        narrow(DVec3::new(x, y, height(x, y)))
    };
    let firsts = (0..cells * cells).map(|i| i / cells * row + i % cells);
    Mesh {
        vertices: (0..row * row).map(vertex).collect(),
        faces: firsts.flat_map(|i| [[i, i + row, i + row + 1], [i, i + row + 1, i + 1]]).collect(),
    }
}

/// The maps that take that square to the sides of the cube from -1 to 1, facing out. The floor is last.
fn sides() -> [DMat4; 6] {
    [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z].map(|out| {
        let across = DVec3::new(out.z, out.x, out.y);
        let [x, y, z] = [across, out.cross(across), out].map(|axis| axis.extend(0.0));
        DMat4::from_cols(x, y, z, out.extend(1.0))
    })
}

fn reversed(mut mesh: Mesh) -> Mesh {
    mesh.faces.iter_mut().for_each(|face| face.reverse());
    mesh
}

/// That cube, stored in any of the ways that leave it closed.
fn any_cube(dice: &mut Dice) -> Mesh {
    let (has_junctions, crack) = (dice.one_in(2), dice.pick(&[0.0, 0.0, 1e-4]));
    let mut cube = Mesh { vertices: Vec::new(), faces: Vec::new() };
    for side in sides() {
        let cells = if has_junctions { 1 + dice.below(3) as u32 } else { 1 };
        let shift = DMat4::from_translation(vector(dice) * crack);
        cube = cube.joined(&terrain(cells, |_, _| 0.0).mapped(shift * side));
    }
    match dice.below(5) {
        0 if !has_junctions && crack == 0.0 => cube.two_sided(),
        1 | 2 => reversed(cube),
        _ => cube,
    }
}

#[derive(Clone, Copy, Debug)]
struct Cube {
    center: DVec3,
    half: f64,
}

impl Cube {
    fn height(&self, point: DVec3) -> f64 {
        (point - self.center).abs().max_element() - self.half
    }

    fn map(&self) -> DMat4 {
        DMat4::from_translation(self.center) * DMat4::from_scale(DVec3::splat(self.half))
    }
}

/// Cubes that each hold the next.
fn nest(dice: &mut Dice, center: DVec3) -> Vec<Cube> {
    let inner = |cube: &Cube| {
        Some(Cube { center: cube.center + vector(dice) * 0.1 * cube.half, half: 0.7 * cube.half })
    };
    let all: Vec<_> =
        std::iter::successors(Some(Cube { center, half: 1.0 }), inner).take(4).collect();
    all[..1 + dice.below(4)].to_vec()
}

fn by_parity(scene: &Scene, points: &[[f32; 3]]) -> Vec<bool> {
    let mut found = Vec::new();
    scene.inside(points).by_parity().collect(&mut found).unwrap();
    found
}

#[test]
fn closed_pieces_nest_within_their_object_and_nothing_else_cancels_them() {
    for_all(60, |dice| {
        let dice = &mut Dice::plain(dice.below(1 << 30) as u64);
        let (mut builder, mut nests) = (Scene::builder(), Vec::new());
        let place = if dice.one_in(2) { DMat4::IDENTITY } else { map(dice, false, 3.0) };
        for _ in 0..1 + dice.below(4) {
            let center = vector(dice);
            // The second crosses the first one's outer cube alone.
            let beside = vec![Cube { center: center + DVec3::new(1.9, 0.3, 0.2), half: 1.0 }];
            let own = [nest(dice, center), beside];
            let meshes = own.iter().flatten().map(|cube| any_cube(dice).mapped(cube.map()));
            let mesh = meshes.reduce(|all, own| all.joined(&own)).unwrap();
            builder.add_instance(&mesh.geometry(), transform(place));
            nests.extend(own);
        }
        let scene = builder.build().unwrap();
        let is_clear =
            |point: &DVec3| nests.iter().flatten().all(|c| c.height(*point).abs() > 1e-3);
        let local: Vec<_> = (0..300).map(|_| vector(dice) * 2.5).filter(is_clear).collect();
        let holds = |point: &DVec3| {
            nests.iter().any(|all| all.iter().filter(|c| c.height(*point) < 0.0).count() % 2 == 1)
        };
        let points = Vec::from_iter(local.iter().map(|&p| narrow(place.transform_point3(p))));
        let expected = Vec::from_iter(local.iter().map(holds));
        assert_eq!(inside(&scene, &points), expected);
        assert_eq!(by_parity(&scene, &points), expected);
        check_winding(&scene, &points[..20]);
    });
}

#[test]
fn terrain_has_two_sides_and_leaves_buildings_their_insides() {
    for_all(40, |dice| {
        let dice = &mut Dice::plain(dice.below(1 << 30) as u64);
        let (bowl, waves) = (dice.pick(&[0.0, 0.1, 0.5, -0.5]), dice.pick(&[0.0, 0.05, 0.2]));
        let height =
            |x: f64, y: f64| bowl * (x * x + y * y) + waves * (9.0 * x).sin() * (7.0 * y).sin();
        let ground = terrain(64, height);
        let house = Cube { center: DVec3::Z * 0.3, half: 0.1 };
        let walls = any_cube(dice).mapped(house.map());
        let place = if dice.one_in(2) { DMat4::IDENTITY } else { map(dice, true, 3.0) };
        let mut meshes = match dice.below(3) {
            0 => vec![ground.joined(&walls)],
            1 => vec![ground, walls],
            _ => {
                let strip = |faces: &[_]| Mesh { faces: faces.to_vec(), ..ground.clone() };
                ground.faces.chunks(1024).map(strip).chain([walls]).collect()
            }
        };
        meshes[0].faces[70].reverse();
        let mut builder = Scene::builder();
        meshes.iter().for_each(|mesh| _ = builder.add_instance(&mesh.geometry(), transform(place)));
        let scene = builder.build().unwrap();

        let rise = |point: DVec3| point.z - height(point.x, point.y);
        let in_house = [(); 20].map(|()| house.center + vector(dice) * 0.09);
        let around = (0..300).map(|_| vector(dice) * DVec3::new(0.8, 0.8, 1.0));
        let is_clear =
            |&point: &DVec3| rise(point).abs() > 0.01 && house.height(point).abs() > 1e-3;
        let local: Vec<_> = around.chain(in_house).filter(is_clear).collect();
        let points = Vec::from_iter(local.iter().map(|&p| narrow(place.transform_point3(p))));
        let mut signed = Vec::new();
        scene.signed_distances(&points).within(0.05).collect(&mut signed).unwrap();
        for ((&point, found), signed) in local.iter().zip(inside(&scene, &points)).zip(signed) {
            let expected = rise(point) < 0.0 || house.height(point) < 0.0;
            assert_eq!([found, signed < 0.0], [expected; 2], "{point} {bowl} {waves}");
        }
        check_winding(&scene, &points[..4]);
    });
}

#[test]
fn a_surface_that_is_cut_into_objects_keeps_its_inside() {
    for_all(60, |dice| {
        let dice = &mut Dice::plain(dice.below(1 << 30) as u64);
        let (is_inside_out, has_floor) = (dice.one_in(2), dice.one_in(2));
        let place = map(dice, true, 3.0);
        let mut builder = Scene::builder();
        for side in &sides()[..5 + usize::from(has_floor)] {
            let wall = terrain(1 + dice.below(3) as u32, |_, _| 0.0);
            let wall = if is_inside_out { reversed(wall) } else { wall };
            match dice.one_in(2) {
                true => builder.add(&wall.mapped(place * *side).geometry()),
                false => builder.add_instance(&wall.geometry(), transform(place * *side)),
            };
        }
        // The ground is the nearest surface to much of the room.
        let lowered =
            DMat4::from_translation(DVec3::NEG_Z * 0.99) * DMat4::from_scale(DVec3::splat(9.0));
        builder.add(&terrain(3, |_, _| 0.0).mapped(place * lowered).geometry());
        let scene = builder.build().unwrap();

        let room = Cube { center: DVec3::ZERO, half: 1.0 };
        let is_clear = |point: &DVec3| room.height(*point).abs() > 0.05 && point.z > -0.9;
        let local: Vec<_> = (0..200).map(|_| vector(dice) * 1.6).filter(is_clear).collect();
        let points = Vec::from_iter(local.iter().map(|&p| narrow(place.transform_point3(p))));
        let expected = Vec::from_iter(local.iter().map(|&point| room.height(point) < 0.0));
        assert_eq!(inside(&scene, &points), expected);
        if has_floor {
            assert_eq!(by_parity(&scene.filtered(Filter::new().ignore(6)), &points), expected);
        }

        let mut rest = scene.edit();
        let gone = dice.below(5) as u32;
        rest.remove(gone).unwrap();
        let view = scene.filtered(Filter::new().ignore(gone));
        assert_eq!(inside(&view, &points), inside(&rest.build().unwrap(), &points));
    });
}

#[test]
fn a_wall_that_two_bodies_share_is_inside_both() {
    let mut dice = Dice::plain(1);
    let next = Mesh::cube().mapped(DMat4::from_translation(DVec3::X * 2.0));
    for other in [reversed(next.clone()), next] {
        let scene = scene_of(&[Mesh::cube().joined(&other).geometry()]);
        let points = [(); 2000].map(|()| narrow(vector(&mut dice) * 3.5));
        let expected =
            points.map(|p| (wide(p) - DVec3::X).abs().cmplt([2.0, 1.0, 1.0].into()).all());
        assert_eq!(inside(&scene, &points), expected);
        assert_eq!(by_parity(&scene, &points), expected);
    }
}

#[test]
fn a_building_that_is_welded_to_the_ground_is_solid() {
    let ground = terrain(9, |_, _| 0.0).mapped(DMat4::from_scale(DVec3::splat(9.0)));
    let house = Mesh::cube().mapped(DMat4::from_translation(DVec3::Z));
    let scene = scene_of(&[ground.joined(&house).geometry()]);
    let points =
        [[0.1, 0.2, 0.1], [0.1, 0.2, 1.9], [3.0, 0.2, 0.1], [3.0, 0.2, -0.1], [0.1, 0.2, -1.0]];
    assert_eq!(inside(&scene, &points), [true, true, false, true, true]);
}

#[test]
fn a_flat_hull_has_no_inside() {
    let hull = Geometry::hull(&terrain(2, |_, _| 0.0).vertices).unwrap();
    assert_eq!(inside(&scene_of(&[hull]), &[[0.1, 0.2, 0.5], [0.1, 0.2, -0.5]]), [false; 2]);
}
