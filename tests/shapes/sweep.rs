//! Moving spheres.

use crate::common::*;
use lanecast::{Aabb, ErrorKind, Impact, Plane, Sphere, Sweep, Triangle, scalar};
use lanecast_tests::compare::{on_every_backend, scenes};
use lanecast_tests::{Dice, Shape, World, for_all};
use std::array::from_fn;

macro_rules! with_shape {
    ($shape:expr, |$name:ident| $body:expr) => {
        match $shape {
            Shape::Triangle($name) => $body,
            Shape::Sphere($name) => $body,
            Shape::Box($name) => $body,
            Shape::Capsule($name) => $body,
            Shape::Cylinder($name) => $body,
            Shape::Plane($name) => $body,
        }
    };
}

fn against(sweep: Sweep, shape: impl Into<Shape>) -> Option<Impact> {
    with_shape!(&shape.into(), |shape| sweep.against(shape).unwrap())
}

fn any_shape(dice: &mut Dice) -> Shape {
    match dice.below(8) {
        0 => dice.plane().into(),
        6 => dice.capsule().into(),
        7 => dice.cylinder().into(),
        1 => dice.sphere().into(),
        2 | 3 => dice.aabb().into(),
        _ => dice.triangle().into(),
    }
}

fn any_sweep(dice: &mut Dice) -> Sweep {
    let (start, reach) = (dice.point(), dice.pick(&[0.0, 0.25, 2.0, 2.0, 2.0, 1e6]));
    let radius = dice.pick(&[0.0, 1e-6, 0.125, 0.25, 1.0]) * dice.frame.scale;
    Sweep::new(start, dice.near(start, reach), radius as f32)
        .with_restitution(dice.pick(&[0.0, 0.5, 1.0]))
}

const FLOOR: Plane = Plane { normal: [0.0, 2.0, 0.0], offset: 0.0 };
const TILE: Triangle = Triangle { a: [-4.0, 0.0, -4.0], b: [4.0, 0.0, -4.0], c: [0.0, 0.0, 4.0] };

/// Shapes whose top is at the origin.
fn floors() -> [Shape; 4] {
    let (ball, block) = (Sphere::new([0.0, -2.0, 0.0], 2.0), Aabb::new([-2.0; 3], [2.0, 0.0, 2.0]));
    [ball.into(), block.into(), FLOOR.into(), TILE.into()]
}

fn fall(from: f32, to: f32, radius: f32) -> Sweep {
    Sweep::new([0.0, from, 0.0], [0.0, to, 0.0], radius)
}

#[test]
fn plane_stops_a_sphere_from_either_side() {
    for (from, to, t) in [(3.0, 0.5, 0.8), (3.0, -1.0, 0.5), (2.0, -2.0, 0.25), (2.0, -6.0, 0.125)]
    {
        for side in [1.0, -1.0] {
            let hit = against(fall(side * from, side * to, 1.0), FLOOR).unwrap();
            assert_eq!((hit.t(), hit.point(), hit.normal()), (t, [0.0; 3], [0.0, side, 0.0]));
            assert_eq!((hit.end()[1], hit.velocity()[1]), (side * (2.0 - to), side * (from - to)));
        }
    }
}

#[test]
fn restitution_scales_only_the_speed_along_the_normal() {
    for restitution in [0.0, 0.5, 1.0] {
        let sweep = Sweep::new([0.0, 3.0, 0.0], [8.0, -1.0, 0.0], 1.0);
        let hit = against(sweep.with_restitution(restitution), FLOOR).unwrap();
        assert_eq!(hit.velocity(), [8.0, 4.0 * restitution, 0.0]);
        assert_eq!(hit.end(), [8.0, 1.0 + 2.0 * restitution, 0.0]);
    }
}

#[test]
fn start_in_contact_hits_only_when_moving_closer() {
    for shape in floors() {
        for y in [1.0, 0.5] {
            let hit = against(fall(y, -3.0, 1.0), shape).unwrap();
            assert_eq!((hit.t(), hit.normal()), (0.0, [0.0, 1.0, 0.0]));
            for end in [[0.0, 3.0, 0.0], [0.0, y, 0.0], [1.0, y, 0.0]] {
                assert_eq!(against(Sweep::new([0.0, y, 0.0], end, 1.0), shape), None);
            }
        }
        assert_eq!(against(fall(3.0, 1.0, 1.0), shape).unwrap().t(), 1.0);
    }
}

#[test]
fn sphere_that_passes_an_edge_hits_within_its_radius() {
    let pass =
        |gap: f32| against(Sweep::new([0.0, 2.0, -4.0 - gap], [0.0, -2.0, -4.0 - gap], 1.0), TILE);
    assert!((pass(0.6).unwrap().t() - 0.3).abs() < 1e-6);
    assert!(length(sub(wide(pass(0.6).unwrap().point()), [0.0, 0.0, -4.0])) < 1e-6);
    assert_eq!(pass(1.1), None);
}

#[test]
fn triangle_without_area_acts_as_its_edges() {
    let (a, b, o) = ([-1.0, 0.0, 0.0], [3.0, 0.0, 0.0], [0.0; 3]);
    for corners in [[a, b, b], [a, a, b], [a, b, a], [a, [1.0, 0.0, 0.0], b], [o, o, o]] {
        let hit = against(fall(3.0, -1.0, 1.0), Triangle::from(corners)).unwrap();
        assert_eq!((hit.t(), hit.point(), hit.normal()), (0.5, o, [0.0, 1.0, 0.0]));
    }
}

#[test]
fn no_speed_or_radius_tunnels() {
    for shape in floors() {
        for radius in [0.0, 1e-30, 1e-6, 1.0] {
            for speed in [1f32, 1e3, 1e9, 1e20, 3e38] {
                let afar = against(fall(speed.max(2.0), -speed, radius), shape);
                assert_eq!(
                    afar.map(|hit| hit.normal()),
                    Some([0.0, 1.0, 0.0]),
                    "{shape:?} {speed}"
                );
                let hit = against(fall(2.0, -speed, radius), shape).unwrap();
                let t = (2.0 - f64::from(radius)) / (2.0 + f64::from(speed));
                assert!((f64::from(hit.t()) / t - 1.0).abs() < 1e-6, "{shape:?} {radius} {speed}");
                assert_eq!(hit.normal(), [0.0, 1.0, 0.0], "{shape:?} {radius} {speed}");
            }
        }
    }
}

#[test]
fn nothing_leaves_a_closed_mesh_by_its_seams() {
    let mut dice = Dice::plain(4);
    for _ in 0..60 {
        let tips = crate::hulls::tips([1.0; 3]).map(|tip| dice.near(tip, 0.2));
        let mut world = World::default();
        world.add_triangles(
            &crate::hulls::OCTAHEDRON.map(|face| face.map(|i| tips[i as usize]).into()),
        );
        let scenes = on_every_backend(&world.scene());
        for _ in 0..200 {
            let (a, b, speed) = (
                dice.pick(&tips[..2]),
                dice.pick(&tips[2..]),
                dice.pick(&[4.0, 1024.0, 1e12, 1e30]),
            );
            let share = dice.pick(&[0.0, 0.5, 0.3, 1.0]);
            let end = from_fn(|i| (a[i] * (1.0 - share) + b[i] * share) * speed);
            let sweep = Sweep::new([0.0; 3], end, dice.pick(&[0.0, 0.0, 1e-20, 1e-12, 1e-7, 0.1]));
            for scene in &scenes {
                assert!(scene.sweep(sweep).unwrap().is_some(), "{sweep:?} {tips:?}");
            }
        }
    }
}

fn distance(shape: &Shape, p: V) -> f64 {
    match *shape {
        Shape::Plane(s) => {
            (dot(wide(s.normal), p) + f64::from(s.offset)).abs() / length(wide(s.normal))
        }
        Shape::Sphere(s) => (length(sub(p, wide(s.center))) - f64::from(s.radius)).max(0.0),
        Shape::Box(s) => length(from_fn(|i| p[i] - p[i].clamp(s.min[i].into(), s.max[i].into()))),
        Shape::Capsule(s) => {
            let (from, axis) = (sub(p, wide(s.a)), sub(wide(s.b), wide(s.a)));
            let share = (dot(from, axis) / dot(axis, axis).max(1e-300)).clamp(0.0, 1.0);
            (length(along(from, axis, -share)) - f64::from(s.radius)).max(0.0)
        }
        Shape::Cylinder(s) => {
            let (from, axis) = (sub(p, wide(s.a)), sub(wide(s.b), wide(s.a)));
            let (height, out) =
                (dot(from, axis) / length(axis), length(cross(from, axis)) / length(axis));
            (height - height.clamp(0.0, length(axis))).hypot((out - f64::from(s.radius)).max(0.0))
        }
        Shape::Triangle(s) => {
            let [a, b, c] = [s.a, s.b, s.c].map(wide);
            let (n, edges) = (
                cross(sub(b, a), sub(c, a)),
                [(a, b), (b, c), (c, a)].map(|(u, v)| (sub(p, u), sub(v, u))),
            );
            if edges.iter().all(|&(from, edge)| dot(cross(edge, from), n) > 0.0) {
                return dot(sub(p, a), n).abs() / length(n);
            }
            let to_edge = |(from, edge): (V, V)| {
                length(along(
                    from,
                    edge,
                    -(dot(from, edge) / dot(edge, edge).max(1e-300)).clamp(0.0, 1.0),
                ))
            };
            edges.map(to_edge).into_iter().fold(f64::MAX, f64::min)
        }
    }
}

#[test]
fn contact_is_where_bisection_on_the_distance_finds_it() {
    let (mut dice, mut hits) = (Dice::plain(5), 0);
    for _ in 0..30_000 {
        let scale = dice.pick(&[1.0, 1.0, 1e-15, 1e15]);
        (dice.frame.scale, dice.frame.lattice) = (scale, dice.one_in(3));
        let (shape, start, end) = (any_shape(&mut dice), dice.point(), dice.point());
        let radius = (dice.pick(&[0.01, 0.125, 0.25, 0.5]) * scale) as f32;
        let center = |t| along(wide(start), sub(wide(end), wide(start)), t);
        let gap = |t| (distance(&shape, center(t)) - f64::from(radius)) / scale;
        // The distance to a convex shape is convex in time.
        let (_, nearest) = (0..70).fold((0.0, 1.0), |(low, high): (f64, f64), _| {
            let (a, b) = (low + (high - low) / 3.0, high - (high - low) / 3.0);
            if gap(a) <= gap(b) { (low, b) } else { (a, high) }
        });
        if gap(0.0) < 1e-9 || gap(nearest).abs() < 1e-9 {
            continue;
        }
        let sweep = Sweep::new(start, end, radius);
        let found = against(sweep, shape);
        assert_eq!(found.is_some(), gap(nearest) < 0.0, "{sweep:?} {shape:?}");
        let Some(hit) = found else { continue };
        let (_, t) = (0..50).fold((0.0, nearest), |(low, high), _| {
            let middle = f64::midpoint(low, high);
            if gap(middle) > 0.0 { (middle, high) } else { (low, middle) }
        });
        assert!((f64::from(hit.t()) - t).abs() < 1e-7, "{sweep:?} {shape:?}");
        assert!(distance(&shape, wide(hit.point())) < 1e-6 * scale);
        let rebuilt = along(wide(hit.point()), wide(hit.normal()), radius.into());
        assert!(length(sub(rebuilt, center(t))) < 1e-6 * scale, "{sweep:?} {shape:?}");
        hits += 1;
    }
    assert!(hits > 2000, "{hits}");
}

#[test]
fn batches_against_one_shape_agree() {
    for_all(300, |dice| {
        let (shape, count) = (any_shape(dice), if dice.one_in(60) { 3001 } else { 43 });
        let sweeps = dice.several(count, any_sweep);
        let singly: Vec<_> = sweeps.iter().map(|&sweep| against(sweep, shape)).collect();
        with_shape!(&shape, |shape| check_bulk(&singly, || Sweep::each_against(&sweeps, shape)));
    });
}

#[test]
fn scenes_agree_with_brute_force() {
    for_all(120, |dice| {
        let (world, count) = (dice.world(60), if dice.one_in(30) { 400 } else { 24 });
        let (plain, sweeps) = (world.scene(), dice.several(count, any_sweep));
        let expected: Vec<_> =
            sweeps.iter().map(|&sweep| scalar::sweep(&plain, sweep).unwrap()).collect();
        for (label, scene) in scenes(&world) {
            for (&sweep, expected) in sweeps.iter().zip(&expected) {
                assert_eq!(scene.sweep(sweep).unwrap(), *expected, "{label}: {sweep:?}");
            }
        }
        check_bulk(&expected, || plain.sweeps(&sweeps));
    });
}

#[test]
fn bad_sweeps_are_errors_that_say_which() {
    let (good, scene, kind) =
        (fall(2.0, 0.0, 1.0), World::default().scene(), ErrorKind::InvalidGeometry);
    assert_eq!(scene.sweep(good), Ok(None));
    refused(fall(f32::NAN, 0.0, 1.0).against(&FLOOR), kind, "NaN");
    refused(scene.sweep(good.with_restitution(-1.0)), kind, "restitution -1");
    refused(good.against(&Sphere::new([0.0; 3], -1.0)), kind, "radius");
    refused(
        scene.sweeps(&[good, fall(2.0, 0.0, -1.0)]).collect(&mut Vec::new()),
        kind,
        "sweep 1: the radius",
    );
}

#[test]
fn centre_on_the_surface_of_a_solid_cannot_move_in() {
    for shape in &floors()[..2] {
        for radius in [0.0, 1.0] {
            let hit = against(Sweep::new([0.0; 3], [1.0, -1.0, 0.0], radius), *shape).unwrap();
            assert_eq!((hit.t(), hit.point()), (0.0, [0.0; 3]));
            assert!(length(sub(wide(hit.normal()), [0.0, 1.0, 0.0])) < 1e-6, "{hit:?}");
            for end in [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]] {
                assert_eq!(against(Sweep::new([0.0; 3], end, radius), *shape), None);
            }
        }
    }
}

#[test]
fn edges_are_hit_and_missed_at_both_ends_of_the_range() {
    for unit in [f32::from_bits(1), 1.0, 2f32.powi(124)] {
        let scaled = |point: [f32; 3]| point.map(|x| x * unit);
        let edge =
            Triangle::from([[-15.0, 0.0, 0.0], [15.0, 0.0, 0.0], [15.0, 0.0, 0.0]].map(scaled));
        let pass = |z, radius: f32| {
            against(Sweep::new(scaled([0.0, 12.0, z]), scaled([0.0, -4.0, z]), radius * unit), edge)
        };
        assert_eq!(pass(3.0, 5.0).map(|hit| hit.t()), Some(0.5), "{unit}");
        assert_eq!((pass(6.0, 5.0), pass(1.0, 0.0)), (None, None), "{unit}");
    }
}

#[test]
fn sphere_far_past_the_tip_of_a_needle_misses_it() {
    let needle = Triangle::new(
        [7.5e10, 2.5e10, 2.5e10],
        [1.125e11, 1e11, 2.799099e29],
        [1.125e11, 6.25e10, -1.2500001e10],
    );
    let sweep = Sweep::new([f32::MAX, 0.0, 0.0], [8.750033e15, 6.250128e15, f32::MAX], 1e8);
    assert_eq!(sweep.against(&needle), Ok(None));
}
