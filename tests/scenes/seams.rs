//! No ray slips between instances that meet, and two points on surfaces see each other.

use crate::common::{Mesh, map, narrow, scene_of, transform, vector, wide};
use crate::twins::{brute_force, check};
use glam::{DMat4, DQuat, DVec3};
use lanecast::{AnyHits, Backend, Geometry, Hits, Ray, Scene, SceneBuilder};
use lanecast_tests::{Dice, for_all};
use std::f64::consts::{FRAC_PI_2, FRAC_PI_3};

/// A tile about the origin, whose border is at z = 0.
struct Tile {
    geometry: Geometry,
    corners: Vec<DVec3>,
    /// The steps between neighbours.
    steps: [DVec3; 2],
    is_closed: bool,
}

fn any_tile(dice: &mut Dice, half: f64) -> Tile {
    let is_hexagon = dice.one_in(3);
    let corner = |i: u32| match is_hexagon {
        true => DQuat::from_rotation_z(f64::from(i) * FRAC_PI_3) * DVec3::X * half,
        false => DQuat::from_rotation_z(f64::from(i) * FRAC_PI_2) * DVec3::new(half, half, 0.0),
    };
    let count = if is_hexagon { 6 } else { 4 };
    let corners: Vec<_> = (0..count).map(corner).collect();
    let steps = [corner(0) + corner(1), corner(1) + corner(2)];
    // A fan, which may sag in the middle.
    let middle = DVec3::NEG_Z * half * dice.pick(&[0.0, 0.0, 0.1]);
    let fan = Mesh {
        vertices: corners.iter().copied().chain([middle]).map(narrow).collect(),
        faces: (0..count).map(|i| [i, (i + 1) % count, count]).collect(),
    };
    let [low, high] = [DVec3::new(-half, -half, -0.1 * half), DVec3::new(half, half, 0.0)];
    let prism = corners.iter().flat_map(|&own| [own, own.with_z(low.z)]).map(narrow);
    let (geometry, is_closed) = match dice.below(5) {
        0 if !is_hexagon => {
            (Geometry::boxes(&[lanecast::Aabb::new(narrow(low), narrow(high))]).unwrap(), true)
        }
        1 => (Geometry::hull(&prism.collect::<Vec<_>>()).unwrap(), true),
        2 => (fan.two_sided().geometry(), false),
        _ => (fan.geometry(), false),
    };
    Tile { geometry, corners, steps, is_closed }
}

/// Checks that every ray hits at `t = 1`, in every query and on every back end.
fn check_hits(builder: &SceneBuilder, rays: &[Ray], tolerance: f32) {
    let masks = vec![u32::MAX; rays.len()];
    let expected = brute_force(&builder.build().unwrap(), rays, &masks);
    for (ray, hits) in rays.iter().zip(&expected) {
        assert!(
            hits.first().is_some_and(|hit| (hit.t() - 1.0).abs() < tolerance),
            "{ray:?} {hits:?}"
        );
    }
    for backend in Backend::available() {
        check(&builder.clone().backend(backend).build().unwrap(), (rays, &masks), &expected, 1);
    }
}

#[test]
fn no_ray_slips_between_tiles() {
    for_all(60, |dice| {
        let dice = &mut Dice::plain(dice.below(1 << 30) as u64);
        let half = dice.pick(&[3.2, 0.35, 50.0]);
        let tile = any_tile(dice, half);
        let turn =
            DQuat::from_scaled_axis(vector(dice) * dice.pick(&[DVec3::ZERO, DVec3::Z, DVec3::ONE]));
        let shift = vector(dice) * half * dice.pick(&[0.0, 3.0, 200.0]);
        let floor = DMat4::from_rotation_translation(turn, shift);
        let center = |[i, j]: [i32; 2]| tile.steps[0] * f64::from(i) + tile.steps[1] * f64::from(j);
        let mut builder = Scene::builder();
        for i in 0..25 {
            let place = floor * DMat4::from_translation(center([i % 5 - 2, i / 5 - 2]));
            builder.add_instance(&tile.geometry, transform(place));
        }

        // Neighbouring rays run along one seam, so that they make packets.
        let mut rays = Vec::new();
        for _ in 0..3 {
            let (side, count) = (dice.below(tile.corners.len()), tile.corners.len());
            let center = center([(); 2].map(|()| dice.below(3) as i32 - 1));
            let eye = vector(dice).with_z(1.0) * half * dice.pick(&[1.0, 100.0]);
            let is_straight_down = dice.one_in(if tile.is_closed { 2 } else { 4 });
            for step in 0..128 {
                let edge = [side, (side + 1) % count].map(|i| center + tile.corners[i]);
                let aim = edge[0].lerp(edge[1], f64::from(step) / 128.0);
                let eye = if is_straight_down { aim + DVec3::Z * half } else { center + eye * 2.0 };
                let origin = narrow(floor.transform_point3(eye));
                let direction = match is_straight_down {
                    true => floor.transform_vector3(aim - eye),
                    false => floor.transform_point3(aim) - wide(origin),
                };
                rays.push(Ray::new(origin, narrow(direction)));
            }
        }
        let mut loose = rays.clone();
        dice.shuffle(&mut loose);
        rays.extend(&loose[..64]);
        check_hits(&builder, &rays, 2e-3);
    });
}

#[test]
fn no_ray_leaves_a_room_whose_walls_are_instances() {
    for_all(20, |dice| {
        let dice = &mut Dice::plain(dice.below(1 << 30) as u64);
        let (wall, place) = (Mesh::sheets([0.0].into_iter()).geometry(), map(dice, false, 300.0));
        let mut builder = Scene::builder();
        for out in [DVec3::X, DVec3::Y, DVec3::Z].into_iter().flat_map(|axis| [axis, -axis]) {
            let side =
                DMat4::from_rotation_translation(DQuat::from_rotation_arc(DVec3::Z, out), out);
            builder.add_instance(&wall, transform(place * side));
        }
        let ray = |_| {
            let mut aim = vector(dice).signum();
            aim[dice.below(3)] *= dice.signed().abs().max(dice.pick(&[0.0, 0.0, 1.0]));
            let origin = narrow(place.transform_point3(vector(dice) * 0.8));
            Ray::new(origin, narrow(place.transform_point3(aim) - wide(origin)))
        };
        check_hits(&builder, &Vec::from_iter((0..200).map(ray)), 5e-3);
    });
}

#[test]
fn a_lone_tile_is_no_wider_and_a_true_gap_stays_open() {
    let tile = Mesh::sheets([0.0].into_iter()).geometry();
    let mut builder = Scene::builder();
    for x in [4.0, 6.0001] {
        builder.add_instance(&tile, transform(DMat4::from_translation(DVec3::X * x)));
    }
    let scene = builder.build().unwrap();
    let hits = |x: f32| scene.cast_any(Ray::new([x, 0.3, 1.0], [0.0, 0.0, -1.0]));
    assert_eq!([3.0, 3f32.next_down(), 5.0, 5f32.next_up()].map(hits), [true, false, true, false]);
}

#[test]
fn two_points_on_surfaces_see_each_other_unless_something_is_between() {
    for_all(40, |dice| {
        let dice = &mut Dice::plain(dice.below(1 << 30) as u64);
        let reach = dice.pick(&[0.0, 30.0]);
        let place = if dice.one_in(3) {
            DMat4::from_translation(DVec3::Z)
        } else {
            map(dice, false, reach)
        };
        let room = if dice.one_in(2) { Mesh::cube() } else { Mesh::icosphere(2) };
        let scene = match dice.one_in(2) {
            true => scene_of(&[room.mapped(place).geometry()]),
            false => crate::common::placed(&room.geometry(), place),
        };
        let center = narrow(place.w_axis.truncate());
        let mut on_wall = || {
            let ray = Ray::new(center, narrow(vector(dice)));
            let hit = scene.cast(ray).unwrap();
            (wide(scene.hit_point(&ray, &hit)), wide(hit.normal()))
        };
        let is_across =
            |[a, b]: &[(DVec3, DVec3); 2]| (b.0 - a.0).dot(b.1).min((a.0 - b.0).dot(a.1)) > 0.02;
        let pairs = (0..200).map(|_| [on_wall(), on_wall()]).filter(is_across);
        let ray = |[a, b]: [(DVec3, DVec3); 2]| Ray::new(narrow(a.0), narrow(b.0 - a.0));
        let rays: Vec<_> = pairs.map(ray).collect();

        let (mut blocked, mut closest) = (AnyHits::new(), Hits::new());
        for (t_max, expected) in [(1.0, false), (1.01, true)] {
            for backend in Backend::available() {
                let batch = scene.batch(&rays).range(0.0, t_max).leaving().backend(backend);
                batch.any(&mut blocked).unwrap();
                assert!(!blocked.hit().contains(&!expected), "{backend} {t_max}");
            }
            let is_blocked =
                |ray: &Ray| scene.cast_any(scene.line_of_sight(ray.with_range(0.0, t_max)));
            assert!(rays.iter().all(|ray| is_blocked(ray) == expected));
        }
        // A closest hit still finds the far surface.
        scene.batch(&rays).range(0.0, 1.01).leaving().closest(&mut closest).unwrap();
        assert!(closest.t().iter().all(|t| (t - 1.0).abs() < 0.01));
    });
}

#[test]
fn a_film_just_before_the_end_blocks_a_line_of_sight() {
    let scene = scene_of(&[Mesh::sheets([0.0, 2.9999, 3.0].into_iter()).geometry()]);
    let sight = |z: f32| Ray::new([0.1, 0.2, 0.0], [0.3, 0.1, z]).with_range(0.0, 1.0);
    assert_eq!([2.9999, 3.0].map(|z| scene.cast_any(scene.line_of_sight(sight(z)))), [false, true]);
}
