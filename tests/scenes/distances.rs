//! Closest points and distances against a search that shares no formula with them.

use crate::common::{Mesh, map, narrow, placed, scene_of, vector, wide};
use glam::DVec3;
use lanecast::Geometry;
use lanecast_tests::Dice;
use lanecast_tests::compare::on_every_backend;

/// The least value of a convex function from 0 to 1.
fn least(value: impl Fn(f64) -> f64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..42 {
        let third = (high - low) / 3.0;
        if value(low + third) < value(high - third) { high -= third } else { low += third }
    }
    value(low)
}

#[test]
fn closest_point_of_triangles_matches_a_search() {
    let mut dice = Dice::plain(1);
    for _ in 0..300 {
        let all = dice.several(10, Dice::triangle);
        let vertices: Vec<_> = all.iter().flat_map(|t| [t.a, t.b, t.c]).collect();
        let faces: Vec<_> = (0..10).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
        let map = if dice.one_in(2) { glam::DMat4::IDENTITY } else { map(&mut dice, false, 1.0) };
        let scene = placed(&Geometry::triangles(&vertices, &faces).unwrap(), map);
        let corners =
            |i: usize| [all[i].a, all[i].b, all[i].c].map(|v| map.transform_point3(wide(v)));
        let point = wide(dice.point());
        let search = |[a, b, c]: [DVec3; 3]| {
            let off_line = |s| least(|t| a.lerp(b, t).lerp(c, s).distance(point));
            least(off_line)
        };
        let expected = (0..10).map(corners).map(search).fold(f64::MAX, f64::min);
        for scene in on_every_backend(&scene) {
            let found = scene.closest_point(narrow(point)).unwrap().unwrap();
            assert!(
                (f64::from(found.distance()) - expected).abs() < 1e-5,
                "{found:?}, not {expected}"
            );
            let ([a, b, c], [u, v]) =
                (corners(found.primitive() as usize), found.uv().map(f64::from));
            assert!((a + (b - a) * u + (c - a) * v).distance(wide(found.point())) < 1e-5);
            assert!((wide(found.point()).distance(point) - expected).abs() < 1e-5);
        }
    }
}

#[test]
fn signed_distances_to_placed_solids_match_their_formulas() {
    let (mut dice, mut found) = (Dice::plain(2), Vec::new());
    let to_cube: fn(DVec3) -> f64 =
        |p| (p.abs() - 1.0).max(DVec3::ZERO).length() + (p.abs().max_element() - 1.0).min(0.0);
    let cases = [
        (Geometry::boxes(&[[-1.0, -1.0, -1.0, 1.0, 1.0, 1.0]]).unwrap(), to_cube),
        (Mesh::cube().geometry(), to_cube),
        (Geometry::spheres(&[[0.0, 0.0, 0.0, 1.0]]).unwrap(), |p| p.length() - 1.0),
        (Geometry::planes(&[[0.0, 2.0, 0.0, -2.0]]).unwrap(), |p| (p.y - 1.0).abs()),
    ];
    for (geometry, formula) in cases.iter().cycle().take(80) {
        let map = map(&mut dice, true, 2.0);
        let local = [0; 50].map(|_| vector(&mut dice) * 1.5);
        let points = local.map(|p| narrow(map.transform_point3(p)));
        for scene in on_every_backend(&placed(geometry, map)) {
            scene.signed_distances(&points).collect(&mut found).unwrap();
            for (&p, &found) in local.iter().zip(&found) {
                assert!((f64::from(found) - formula(p) * map.x_axis.length()).abs() < 1e-5);
            }
        }
    }
}

#[test]
fn degenerate_triangle_has_a_distance() {
    let corners = [[0.0; 3], [2.0, 0.0, 0.0], [2.0, 0.0, 0.0]];
    let scene = scene_of(&[Geometry::triangles(&corners, &[[0, 1, 2]]).unwrap()]);
    for scene in on_every_backend(&scene) {
        let found = scene.closest_point([1.0, 1.0, 0.0]).unwrap().unwrap();
        assert_eq!(
            (found.distance(), found.point(), found.normal()),
            (1.0, [1.0, 0.0, 0.0], [0.0; 3])
        );
    }
}

#[test]
fn empty_scene_is_infinitely_far_and_bad_points_are_named() {
    let (scene, mut found) = (scene_of(&[]), Vec::new());
    for scene in on_every_backend(&scene) {
        scene.signed_distances(&[[0.0; 3]]).collect(&mut found).unwrap();
        assert_eq!(found, [f32::INFINITY]);
        let error = scene.distances(&[[0.0; 3], [f32::NAN; 3]]).collect(&mut found).unwrap_err();
        assert!(error.to_string().starts_with("point 1:"));
    }
}

#[test]
fn a_placed_box_has_the_closest_points_of_its_mesh() {
    let mut dice = Dice::plain(3);
    let solid = Geometry::boxes(&[[-1.0, -1.0, -1.0, 1.0, 1.0, 1.0]]).unwrap();
    for _ in 0..300 {
        let (is_round, mesh) = (dice.one_in(2), Mesh::cube().geometry());
        let map = map(&mut dice, is_round, 3.0);
        let [solid, mesh] = [&solid, &mesh].map(|geometry| placed(geometry, map));
        for reach in [0.9, 1.1, 3.0, 1e4] {
            let point = narrow(map.transform_point3(vector(&mut dice) * reach));
            let [a, b] = [&solid, &mesh].map(|scene| scene.closest_point(point).unwrap().unwrap());
            assert!(
                (a.distance() - b.distance()).abs() <= f32::EPSILON * b.distance(),
                "{a:?} {b:?}"
            );
            assert!(wide(a.point()).distance(wide(b.point())) < 2e-6, "{a:?} {b:?}");
        }
    }
}
