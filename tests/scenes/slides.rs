//! The slide that a sweep returns is free.

use crate::common::{Mesh, map, narrow, placed, scene_of, vector, wide};
use glam::{DMat4, DVec3, Vec3};
use lanecast::{Geometry, Sweep};
use lanecast_tests::Dice;

#[test]
fn sweep_from_the_contact_along_the_slide_is_free() {
    let (mut dice, mut slides) = (Dice::plain(1), 0);
    let triangle = Mesh { faces: vec![[0, 1, 2]], ..Mesh::sheets([1.0].into_iter()) };
    let shapes = [
        triangle.geometry(),
        Geometry::planes(&[[0.0, 0.0, 1.0, -1.0]]).unwrap(),
        Geometry::planes(&[[-0.3, -0.1, 1.0, -1.0]]).unwrap(),
        Geometry::boxes(&[[-1.0, -1.0, -1.0, 1.0, 1.0, 1.0]]).unwrap(),
        Geometry::spheres(&[[0.0, 0.0, 0.0, 1.0]]).unwrap(),
    ];
    for round in 0..600 {
        let (scale, reach) =
            (dice.pick(&[1e-9, 1.0, 1.0, 1e6]), dice.pick(&[0.0, 0.0, 30.0, 2000.0]));
        let is_round = !dice.one_in(4);
        let place = DMat4::from_scale(DVec3::splat(scale)) * map(&mut dice, is_round, reach);
        let scene = match round % 6 {
            5 => scene_of(&[triangle.mapped(place).geometry()]),
            kind => placed(&shapes[kind], place),
        };
        for _ in 0..50 {
            let start =
                Vec3::from(narrow(place.transform_point3(vector(&mut dice) + DVec3::Z * 5.0)));
            let end =
                Vec3::from(narrow(place.transform_point3(vector(&mut dice) * 1.5 - DVec3::Z)));
            let radius = (dice.pick(&[0.05, 0.3, 0.5]) * scale) as f32;
            let sweep = |from: Vec3, to: Vec3| {
                scene.sweep(Sweep::new(from, to, radius).with_restitution(0.0)).unwrap()
            };
            let Some(impact) = sweep(start, end) else { continue };
            let (t, slid) = (impact.t(), Vec3::from(impact.end()));
            // The usual ways to find the centre at contact.
            let precise = Vec3::from(narrow(start.as_dvec3().lerp(end.as_dvec3(), t.into())));
            for center in [start + (end - start) * t, start * (1.0 - t) + end * t, precise] {
                assert_eq!(sweep(center, slid), None, "round {round}: {start} to {end}");
            }
            assert_eq!(sweep(slid, slid + Vec3::from(impact.velocity())), None, "round {round}");

            let (step, normal) = ((end - start).as_dvec3(), wide(impact.normal()));
            let ideal = start.as_dvec3() + step - normal * (step.dot(normal) * f64::from(1.0 - t));
            let rounding = 1e-6 * (start.as_dvec3().length() + step.length());
            assert!(
                slid.as_dvec3().distance(ideal)
                    < rounding * (1.0 + step.length() / f64::from(radius))
            );
            slides += 1;
        }
    }
    assert!(slides > 10_000, "{slides}");
}

#[test]
fn ball_that_is_pressed_on_a_slope_neither_sticks_nor_sinks() {
    let scene = scene_of(&[Geometry::planes(&[[-0.3, -0.1, 1.0, 0.0]]).unwrap()]);
    let normal = DVec3::new(-0.3, -0.1, 1.0).normalize();
    for radius in [0.5, 0.52] {
        // The larger starts a little way in.
        let mut at = Vec3::from(narrow(DVec3::new(100.0, 0.0, 30.0) + normal * 0.5));
        for _ in 0..5000 {
            let sweep = Sweep::new(at, at - Vec3::Z * 0.1, radius).with_restitution(0.0);
            let impact = scene.sweep(sweep).unwrap().unwrap();
            let contact = at - Vec3::Z * (0.1 * impact.t());
            assert_eq!(scene.sweep(Sweep::new(contact, impact.end(), radius)), Ok(None));
            at = impact.end().into();
            assert!(
                (0.4999..f64::from(radius) + 1e-4).contains(&at.as_dvec3().dot(normal)),
                "{at}"
            );
        }
        assert!(at.x < -30.0, "{at}");
    }
}
