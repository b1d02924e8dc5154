//! The hull of any points.

use crate::common::{narrow, scene_of, vector, wide};
use glam::{DQuat, DVec3};
use lanecast::{Geometry, Pose, Ray};
use lanecast_tests::{Dice, for_all};
use num_rational::BigRational;
use num_traits::{Signed, Zero};
use std::collections::HashSet;

/// Six times the volume of a tetrahedron, exactly.
fn volume(corners: [[f32; 3]; 4]) -> BigRational {
    let [a, rest @ ..] = corners.map(|point| point.map(|x| BigRational::from_float(x).unwrap()));
    let [u, v, w] = rest.map(|point| [0, 1, 2].map(|i| &point[i] - &a[i]));
    (0..3)
        .map(|i| &w[i] * (&u[(i + 1) % 3] * &v[(i + 2) % 3] - &u[(i + 2) % 3] * &v[(i + 1) % 3]))
        .sum()
}

#[test]
fn no_point_is_above_a_face_in_exact_arithmetic() {
    for_all(150, |dice| {
        let count = dice.pick(&[4, 8, 25]);
        let mut points = dice.several(count, Dice::point);
        if dice.one_in(3) {
            // All but flat, as rounding leaves a tilted plate.
            let [a, b, c] = [0, 1, 2].map(|i| wide(points[i]));
            points.fill_with(|| narrow(a + (b - a) * dice.signed() + (c - a) * dice.signed()));
        }
        let hull = Geometry::hull(&points).unwrap();
        let (vertices, faces) = hull.as_triangles().unwrap();
        assert!(vertices.iter().all(|vertex| points.contains(vertex)));
        let mut is_flat = true;
        for (face, &point) in
            faces.iter().flat_map(|face| points.iter().map(move |point| (face, point)))
        {
            let [a, b, c] = face.map(|i| vertices[i as usize]);
            let volume = volume([a, b, c, point]);
            assert!(!volume.is_positive());
            is_flat &= volume.is_zero();
        }
        let edges: HashSet<_> =
            faces.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
        assert!(
            is_flat
                || edges.len() == 3 * faces.len()
                    && edges.iter().all(|&(a, b)| edges.contains(&(b, a)))
        );
        assert!(is_flat || faces.len() == 2 * vertices.len() - 4);
        assert_eq!(Geometry::hull(vertices).unwrap().as_triangles(), hull.as_triangles());
    });
}

#[test]
fn repeated_coplanar_and_collinear_points_leave_only_corners() {
    let mut dice = Dice::plain(1);
    for (dimensions, corners, faces) in [(0, 1, 1), (1, 2, 1), (2, 4, 2), (3, 8, 12)] {
        for axes in [
            [DVec3::X, DVec3::Y, DVec3::Z],
            [DVec3::new(1.0, 2.0, 3.0), DVec3::new(-3.0, 0.0, 1.0), DVec3::Y],
        ] {
            let point = |i: u32| {
                (0..dimensions).map(|k| axes[k] * f64::from(i / 6u32.pow(k as u32) % 6)).sum()
            };
            let mut points: Vec<_> = (0..432).map(point).map(narrow).collect();
            dice.shuffle(&mut points);
            let hull = Geometry::hull(&points).unwrap();
            assert_eq!((hull.as_triangles().unwrap().0.len(), hull.len()), (corners, faces));
        }
    }
}

#[test]
fn a_hull_reaches_as_far_as_its_points_in_every_direction() {
    let mut dice = Dice::plain(2);
    let turn = DQuat::from_scaled_axis(DVec3::new(0.3, 1.0, 2.0));
    let circle = |i: usize| DVec3::new((i as f64).cos(), (i as f64).sin(), 0.0);
    let clouds: [Vec<DVec3>; 5] = [
        (0..3000).map(|_| vector(&mut dice).normalize()).collect(),
        (0..500).map(circle).collect(),
        (0..500).map(|i| turn * circle(i)).collect(),
        (0..1000).map(|i| turn * (circle(i / 2) + DVec3::Z * (i % 2) as f64)).collect(),
        (0..2000)
            .map(|_| turn * (vector(&mut dice) * 4.0).round() * DVec3::new(1.0, 1e-3, 1.0))
            .collect(),
    ];
    for cloud in clouds {
        let points: Vec<_> = cloud.into_iter().map(narrow).collect();
        let hull = Geometry::hull(&points).unwrap();
        for _ in 0..200 {
            let any = vector(&mut dice).normalize();
            let [x, y, z] =
                narrow(dice.pick(&[any, any, any, DVec3::Z, turn * DVec3::Z, turn * -DVec3::X]));
            let scene = scene_of(&[Geometry::planes(&[[x, y, z, -20.0]]).unwrap()]);
            let reach = points
                .iter()
                .map(|&point| wide(point).dot(wide([x, y, z])))
                .fold(f64::MIN, f64::max);
            let found =
                scene.place_one(&hull, Pose::IDENTITY).clearance().unwrap().unwrap().distance();
            assert!((f64::from(found) - (20.0 - reach) / wide([x, y, z]).length()).abs() < 2e-6);
        }
    }
}

#[test]
fn in_a_scene_it_is_solid_to_a_body_and_a_mesh_to_a_ray() {
    let corners = crate::common::Mesh::cube().vertices;
    let (hull, ball) =
        (Geometry::hull(&corners).unwrap(), Geometry::spheres(&[[0.0, 0.0, 0.0, 0.25]]).unwrap());
    let (solid, shell) = (scene_of(&[hull]), scene_of(&[crate::common::Mesh::cube().geometry()]));
    assert_eq!(
        [&solid, &shell].map(|scene| scene.place_one(&ball, Pose::IDENTITY).collides()),
        [Ok(true), Ok(false)]
    );
    assert_eq!(shell.place_one(&ball, Pose::IDENTITY).solid().collides(), Ok(true));
    let hit = solid.cast(Ray::new([0.0, 0.0, 5.0], [0.0, 0.0, -1.0])).unwrap();
    assert_eq!((hit.t(), hit.normal(), hit.front()), (4.0, [0.0, 0.0, 1.0], true));
    let mut distances = Vec::new();
    solid.signed_distances(&[[0.5, 0.0, 0.0], [3.0, 0.0, 0.0]]).collect(&mut distances).unwrap();
    assert_eq!(distances, [-0.5, 2.0]);
    assert!(solid.edit().set_vertices(0, &corners).unwrap_err().to_string().contains("is a hull"));
}
