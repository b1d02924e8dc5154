//! Closest points and sweeps where the filters on a leaf have the least room, against brute force.

use crate::common::{Mesh, map, narrow, placed, vector, wide};
use glam::{DMat4, DVec3};
use lanecast::{Backend, Scene, Sweep, scalar};
use lanecast_tests::{Dice, for_all};

fn check(scene: &Scene, points: &[[f32; 3]], sweeps: &[Sweep]) {
    let nearest: Vec<_> =
        points.iter().map(|&p| scalar::closest_point(scene, p).unwrap()).collect();
    let distances: Vec<_> = nearest.iter().map(|own| own.unwrap().distance()).collect();
    let impacts: Vec<_> =
        sweeps.iter().map(|&sweep| scalar::sweep(scene, sweep).unwrap()).collect();
    for backend in Backend::available() {
        let mut found = (Vec::new(), Vec::new(), Vec::new());
        scene.closest_points(points).backend(backend).collect(&mut found.0).unwrap();
        scene.distances(points).backend(backend).collect(&mut found.1).unwrap();
        scene.sweeps(sweeps).backend(backend).collect(&mut found.2).unwrap();
        assert_eq!((&found.0, &found.1, &found.2), (&nearest, &distances, &impacts), "{backend}");
    }
}

fn any_map(dice: &mut Dice, reach: f64) -> DMat4 {
    let is_round = !dice.one_in(3);
    if dice.one_in(2) { DMat4::IDENTITY } else { map(dice, is_round, reach) }
}

#[test]
fn every_face_of_a_ball_is_weighed_from_its_centre() {
    let ball = Mesh::icosphere(3).geometry();
    for_all(12, |dice| {
        let map = any_map(dice, 2.0);
        let middle = map.w_axis.truncate();
        let points = [0.0, 1e-9, 1e-7, 1e-5, 1e-3].map(|off| narrow(middle + vector(dice) * off));
        let radius = (map.x_axis.length() * 0.99) as f32;
        let sweeps = points.map(|start| Sweep::new(start, narrow(middle + vector(dice)), radius));
        check(&placed(&ball, map), &points, &sweeps);
    });
}

#[test]
fn spheres_that_graze_corners_and_slivers_match_brute_force() {
    for_all(300, |dice| {
        let (scale, away) = (dice.pick(&[1e-18, 1.0, 1.0, 1e12]), dice.pick(&[0.0, 0.0, 1e3]));
        let mut mesh = Mesh { vertices: Vec::new(), faces: Vec::new() };
        for i in 0..dice.pick(&[1, 1, 12]) {
            let (a, b) = (vector(dice) + away, vector(dice) + away);
            let c = a.lerp(b, dice.pick(&[0.0, 0.5]))
                + vector(dice) * dice.pick(&[1.0, 1e-3, 1e-5, 1e-7]);
            mesh.vertices.extend([a, b, c].map(|corner| narrow(corner * scale)));
            mesh.faces.push([3 * i, 3 * i + 1, 3 * i + 2]);
        }
        let map = any_map(dice, scale);
        let graze = |_| {
            let face = mesh.faces[dice.below(mesh.faces.len())];
            let [a, b, c] = face.map(|i| map.transform_point3(wide(mesh.vertices[i as usize])));
            let radius = scale * dice.pick(&[0.0, 1e-4, 0.3]);
            let out = dice
                .pick(&[(b - a).cross(c - a), a - b, (a - b).cross(DVec3::ONE)])
                .normalize_or(DVec3::X);
            let touch = dice.pick(&[a, a.midpoint(b), (a + b + c) / 3.0])
                + out * radius * (1.0 + dice.signed() * 1e-6);
            let step = (out.cross(vector(dice)) - out * dice.pick(&[0.0, 1e-6, 1.0])) * scale;
            let end = touch + step * dice.pick(&[0.0, 1.0]);
            Sweep::new(
                narrow(touch - step * dice.pick(&[1e-6, 1.0, 1e3])),
                narrow(end),
                radius as f32,
            )
        };
        let sweeps: Vec<_> = (0..30).map(graze).collect();
        let points: Vec<_> = sweeps.iter().map(Sweep::end).collect();
        check(&placed(&mesh.geometry(), map), &points, &sweeps);
    });
}
