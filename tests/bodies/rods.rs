//! Capsules and cylinders as a scene's primitives.

use crate::common::{map, narrow, placed, scene_of, vector, wide};
use crate::solid::Solid;
use glam::{DMat4, DVec3};
use lanecast::{Capsule, Cylinder, Geometry, Ray, Sphere, Sweep, scalar};
use lanecast_tests::Dice;

/// One with some thickness, under any map.
fn rod(dice: &mut Dice) -> Solid {
    dice.frame.lattice = dice.one_in(3);
    let (a, radius) = (narrow(vector(dice)), dice.pick(&[0.125, 0.5, 2.0]));
    let any = vector(dice) + 0.0625;
    let b = narrow(wide(a) + dice.pick(&[DVec3::Y, any, any]));
    let own = match dice.one_in(2) {
        true => Solid::capsule(Capsule::new(a, b, radius)),
        false => Solid::cylinder(Cylinder::new(a, b, radius)),
    };
    let (is_round, long) = (dice.one_in(2), DMat4::from_scale(DVec3::new(0.5, 3.0, 0.5)));
    let any = map(dice, is_round, 1.0);
    own.under(dice.pick(&[DMat4::IDENTITY, DMat4::IDENTITY, long, any, any]))
}

#[test]
fn rays_enter_and_leave_on_the_surface_with_its_normal() {
    let mut dice = Dice::plain(1);
    for case in 0..3000 {
        let rod = rod(&mut dice);
        let scene = placed(&rod.geometry, rod.map);
        let axes = [DVec3::X, DVec3::Y, DVec3::Z];
        let inner =
            axes.iter().map(|&way| rod.support(way) + rod.support(-way)).sum::<DVec3>() / 6.0;
        let target = inner
            .lerp(rod.support(vector(&mut dice).normalize_or(DVec3::X)), 0.9 * dice.signed().abs());
        let any = vector(&mut dice).normalize_or(DVec3::X);
        let way = dice.pick(&[any, any, DVec3::Y]);
        let ray = Ray::new(narrow(target - way * 20.0), narrow(way));
        let hits = scalar::cast_all(&scene, ray);
        assert_eq!(
            hits.iter().map(|hit| hit.front()).collect::<Vec<_>>(),
            [true, false],
            "{case} {rod:?}"
        );
        for hit in hits {
            let (point, normal) = (wide(ray.at(hit.t())), wide(hit.normal()));
            assert!(
                (rod.support(normal) - point).dot(normal).abs() < 1e-4,
                "{case} {hit:?} {rod:?}"
            );
            assert!(rod.height(point, &mut dice, normal) < 1e-4, "{case} {hit:?} {rod:?}");

            // A ray from the hit's point does not meet that surface again on its way out or in.
            let (start, out) =
                (scene.hit_point(&ray, &hit), (normal + vector(&mut dice) * 0.5).normalize());
            assert_eq!(scene.cast(scene.spawn(start, narrow(out))), None, "{case} {hit:?} {rod:?}");
            let across = scene.cast(scene.spawn(start, narrow(target - point))).unwrap();
            assert!(across.t() > 1.0 && !across.front(), "{case} {across:?} {rod:?}");
        }
    }
}

#[test]
fn closest_points_signs_and_sweeps_fit_the_shape() {
    let (mut dice, mut signed, mut counts) = (Dice::plain(2), Vec::new(), [0; 2]);
    for case in 0..5000 {
        let rod = rod(&mut dice);
        let (scene, point) = (placed(&rod.geometry, rod.map), narrow(vector(&mut dice) * 2.0));
        scene.signed_distances(&[point]).collect(&mut signed).unwrap();
        let (nearest, height) =
            (scene.closest_point(point).unwrap().unwrap(), f64::from(signed[0]));
        let out =
            ((wide(point) - wide(nearest.point())) / height).normalize_or(wide(nearest.normal()));
        let slack = 1e-5 - 3e-3 * height.min(0.0);
        // Close to the surface, the rounding of the point turns `out`, and the normal is the better guess.
        let mut height_of = |point: [f32; 3]| {
            let guesses = [out, wide(nearest.normal())];
            guesses
                .map(|own| rod.height(wide(point), &mut dice, own))
                .into_iter()
                .fold(f64::MIN, f64::max)
        };
        assert!((height_of(point) - height).abs() < slack, "{case} {nearest:?} {rod:?}");
        assert!(height_of(nearest.point()).abs() < slack, "{case} {nearest:?} {rod:?}");
        counts[usize::from(height > 0.0)] += 1;

        let (radius, end) = (dice.pick(&[0.0, 0.25]), narrow(wide(nearest.point()) - out * 0.01));
        // A point that is aimed at an acute rim may only graze it, and rounding then decides.
        let grazes = radius == 0.0 && rod.is_cylinder_without(wide(end));
        if height > 0.3 && !grazes {
            let hit = scene.sweep(Sweep::new(point, end, radius)).unwrap();
            let hit =
                hit.unwrap_or_else(|| panic!("{case} {radius} {point:?} {nearest:?} {rod:?}"));
            let expected = (height - f64::from(radius)) / (height + 0.01);
            assert!((f64::from(hit.t()) - expected).abs() < 1e-5, "{case} {hit:?} {rod:?}");
        }
    }
    assert!(counts.iter().all(|&count| count > 300), "{counts:?}");
}

#[test]
fn a_ray_that_leaves_a_rod_misses_it_where_one_coordinate_dwarfs_the_radius() {
    let row = [2500.0, 7500.0, 6e25, 3750.0, 8437.5, 6e25, 1093.75];
    let rods = [Geometry::capsules(&[row]).unwrap(), Geometry::cylinders(&[row]).unwrap()];
    let (scene, ray) = (scene_of(&rods), Ray::new([3500.0, 6500.0, 6e25], [0.6, -0.8, -1e-40]));
    assert_eq!([scene.cast(ray), scalar::cast(&scene, ray)], [None; 2]);
}

#[test]
fn known_rays_give_their_exact_hits() {
    let (a, b) = ([0.0; 3], [0.0, 4.0, 0.0]);
    let (capsule, cylinder) = (Capsule::new(a, b, 1.0), Cylinder::new(a, b, 1.0));
    let (left, up, down) = ([-1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, -1.0, 0.0]);
    for (origin, direction, on_capsule, on_cylinder) in [
        ([-3.0, 2.0, 0.0], [2.0, 0.0, 0.0], Some((1.0, left, true)), Some((1.0, left, true))),
        ([0.0, 9.0, 0.0], down, Some((4.0, up, true)), Some((5.0, up, true))),
        ([0.0, 2.0, 0.0], down, Some((3.0, down, false)), Some((2.0, down, false))),
        ([-1.0, 9.0, 0.0], down, Some((5.0, left, true)), Some((5.0, up, true))),
        ([-1.0, 2.0, -3.0], [0.0, 0.0, 1.0], Some((3.0, left, true)), Some((3.0, left, true))),
        ([-1.0, 2.0, 0.0], left, Some((0.0, left, false)), Some((0.0, left, false))),
        ([-3.0, 5.0, 0.0], [1.0, 0.0, 0.0], Some((3.0, up, true)), None),
        ([1f32.next_up(), 9.0, 0.0], down, None, None),
    ] {
        let ray = Ray::new(origin, direction);
        let hits = [scalar::ray_capsule(&ray, &capsule), scalar::ray_cylinder(&ray, &cylinder)];
        assert_eq!(
            hits.map(|hit| hit.map(|hit| (hit.t(), hit.normal(), hit.front()))),
            [on_capsule, on_cylinder],
            "{ray:?}"
        );
    }
    let bounds = scene_of(&[Geometry::cylinders(&[cylinder]).unwrap()]).bounds().unwrap();
    assert!(wide(bounds.min).abs_diff_eq(DVec3::new(-1.0, 0.0, -1.0), 1e-6), "{bounds:?}");
}

#[test]
fn a_capsule_with_equal_ends_is_a_sphere() {
    let mut dice = Dice::plain(3);
    for _ in 0..3000 {
        let (center, radius) = (dice.point(), dice.pick(&[0.01, 0.3, 1.0]));
        let origin = narrow(vector(&mut dice) * dice.pick(&[1.0, 1e3]));
        let ray = Ray::new(origin, narrow(wide(dice.near(center, radius.into())) - wide(origin)));
        let expected = scalar::ray_sphere(&ray, &Sphere::new(center, radius));
        let found = scalar::ray_capsule(&ray, &Capsule::new(center, center, radius));
        assert_eq!(found.map(|hit| hit.front()), expected.map(|hit| hit.front()));
        if let Some((found, expected)) = found.zip(expected) {
            assert!((found.t() / expected.t() - 1.0).abs() < 2e-7);
            assert!(wide(found.normal()).abs_diff_eq(wide(expected.normal()), 1e-6));
        }
    }
}
