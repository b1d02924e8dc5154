//! Distances and sweeps at spheres that a transform has stretched.

use crate::common::{map, narrow, placed, vector, wide};
use glam::{DMat4, DVec3};
use lanecast::{Geometry, Sweep};
use lanecast_tests::Dice;
use lanecast_tests::compare::on_every_backend;

fn ball() -> Geometry {
    Geometry::spheres(&[[0.0, 0.0, 0.0, 1.0]]).unwrap()
}

/// The distance to the image of the unit sphere, by a search that narrows from many starts.
fn search(dice: &mut Dice, map: DMat4, point: DVec3) -> f64 {
    let distance = |unit: DVec3| map.transform_point3(unit).distance(point);
    let descend = |_| {
        (0..1500).fold(vector(dice).normalize(), |best, step| {
            let next = (best + vector(dice) * 0.99f64.powi(step)).normalize();
            if distance(next) < distance(best) { next } else { best }
        })
    };
    (0..20).map(descend).map(distance).fold(f64::MAX, f64::min)
}

#[test]
fn distance_matches_a_search() {
    let (mut dice, mut found) = (Dice::plain(1), Vec::new());
    for _ in 0..150 {
        let map = map(&mut dice, false, 2.0);
        // Zeros give the centre, and points on the axes and in their planes.
        let local = vector(&mut dice) * DVec3::from([0; 3].map(|_| dice.pick(&[0.0, 0.5, 3.0])));
        let point = narrow(map.transform_point3(local));
        let expected = search(&mut dice, map, wide(point)).copysign(local.length() - 1.0);
        for scene in on_every_backend(&placed(&ball(), map)) {
            scene.signed_distances(&[point]).collect(&mut found).unwrap();
            assert!((f64::from(found[0]) - expected).abs() < 1e-4, "{found:?}, not {expected}");
            let nearest = wide(scene.closest_point(point).unwrap().unwrap().point());
            assert!((map.inverse().transform_point3(nearest).length() - 1.0).abs() < 1e-5);
            assert!((nearest.distance(wide(point)) - expected.abs()).abs() < 1e-4);
        }
    }
}

#[test]
fn distances_on_the_axes_match_their_formulas() {
    let scene = placed(&ball(), DMat4::from_scale(DVec3::new(3.0, 2.0, 1.0)));
    let points = [[0.0; 3], [5.0, 0.0, 0.0], [0.0, -3.0, 0.0], [2.0, 0.0, 0.0], [2.875, 0.0, 0.0]];
    let mut found = Vec::new();
    scene.signed_distances(&points).collect(&mut found).unwrap();
    assert_eq!(found, [-1.0, 2.0, 1.0, -(0.5f32.sqrt()), -0.125]);
}

#[test]
fn rotation_at_five_decimals_leaves_a_sphere_its_size() {
    let mut turn = DMat4::from_euler(glam::EulerRot::XYZ, 0.3, 0.5, 0.7).to_cols_array();
    turn.iter_mut().for_each(|x| *x = (*x * 1e5).round() / 1e5);
    let scene = placed(&ball(), DMat4::from_cols_array(&turn));
    assert!((scene.closest_point([3.0, 0.0, 4.0]).unwrap().unwrap().distance() - 4.0).abs() < 2e-5);
    let impact = scene.sweep(Sweep::new([3.0, 0.0, 4.0], [0.0; 3], 1.0)).unwrap().unwrap();
    assert!((impact.t() - 0.6).abs() < 1e-5);
}

#[test]
fn sweep_stops_where_the_distance_first_falls_to_its_radius() {
    let (mut dice, mut distances, mut hits) = (Dice::plain(2), Vec::new(), 0);
    for _ in 0..600 {
        let (map, radius) = (map(&mut dice, false, 1.0), dice.pick(&[0.0, 0.01, 0.5]));
        let scene = placed(&ball(), map);
        let start = wide(narrow(vector(&mut dice).normalize() * 20.0));
        let end = wide(narrow(start.lerp(map.transform_point3(vector(&mut dice) * 1.5), 1.3)));
        let impact = scene.sweep(Sweep::new(narrow(start), narrow(end), radius)).unwrap();
        let last = impact.map_or(1.0, |impact| impact.t().into());
        let path: Vec<_> =
            (0..=200).map(|i| narrow(start.lerp(end, last * f64::from(i) / 200.0))).collect();
        scene.signed_distances(&path).collect(&mut distances).unwrap();
        assert!(distances.iter().all(|&distance| distance > radius - 1e-4));
        assert!(impact.is_none() || distances[200] < radius + 1e-4);
        hits += usize::from(impact.is_some());
    }
    assert!((200..580).contains(&hits), "{hits}");
}

#[test]
fn no_speed_passes_through_an_ellipsoid() {
    let scene = placed(&ball(), DMat4::from_scale(DVec3::new(3.0, 1e-3, 1.0)));
    for speed in [2.0, 1e3, 1e9, 1e20, 3e38] {
        for radius in [0.0, 1e-6, 1.0] {
            let sweep = Sweep::new([1.0, speed, 0.5], [1.0, -speed, 0.5], radius);
            assert!(scene.sweep(sweep).unwrap().unwrap().normal()[1] > 0.99, "{sweep:?}");
        }
    }
}
