//! A ray against a rectangle.

use crate::common::*;
use lanecast::ErrorKind;
use lanecast::planar::{Hit, Ray, Rectangle, Side};
use lanecast_tests::{Dice, for_all};
use num_rational::BigRational;
use num_traits::{ToPrimitive, Zero};
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

fn square() -> Rectangle {
    Rectangle::new([0.0; 2], [5.0; 2]).unwrap()
}

fn parts(hit: Hit) -> (f32, [f32; 2], Side, bool) {
    (hit.t(), hit.point(), hit.side(), hit.inside())
}

#[test]
fn rays_hit_from_inside_outside_and_the_border() {
    use Side::*;
    for (origin, direction, expected) in [
        ([1.0, 1.0], [1.0, 0.0], (4.0, [5.0, 1.0], Right, true)),
        ([1.0, 1.0], [1.0, 1.0], (4.0, [5.0, 5.0], TopRight, true)),
        ([-1.0, 2.0], [1.0, 0.0], (1.0, [0.0, 2.0], Left, false)),
        ([0.0, 2.0], [1.0, 0.0], (0.0, [0.0, 2.0], Left, false)),
        ([0.0, 2.0], [-1.0, 0.0], (0.0, [0.0, 2.0], Left, true)),
        ([2.0, 0.0], [1.0, 0.0], (3.0, [5.0, 0.0], BottomRight, true)),
        ([-1.0, 5.0], [1.0, 0.0], (1.0, [0.0, 5.0], TopLeft, false)),
        ([-1.0, 1.0], [1.0, -1.0], (1.0, [0.0, 0.0], BottomLeft, false)),
        ([1.0, 1.0], [1e-23, 0.0], (4.0 / 1e-23, [5.0, 1.0], Right, true)),
    ] {
        assert_eq!(square().cast(Ray::new(origin, direction)).unwrap().map(parts), Some(expected));
    }
    for (angle, side) in
        [(0.0, Right), (FRAC_PI_4, TopRight), (FRAC_PI_2, Top), (PI, Left), (-1.5, Bottom)]
    {
        assert_eq!(square().exit(Ray::from_angle([1.0, 1.0], angle)).unwrap().side(), side);
    }
    let exit = |origin, direction| parts(square().exit(Ray::new(origin, direction)).unwrap());
    assert_eq!(exit([0.0, 2.0], [1.0, 0.0]), (5.0, [5.0, 2.0], Right, true));
    assert_eq!(exit([0.0, 0.0], [1.0, -1.0]), (0.0, [0.0, 0.0], BottomLeft, true));
}

#[test]
fn each_mistake_has_its_own_error() {
    use ErrorKind::*;
    refused(Rectangle::new([0.0; 2], [0.0, 1.0]), EmptyRectangle, "empty");
    refused(Rectangle::new([0.0; 2], [1.0, -1.0]), EmptyRectangle, "inverted");
    refused(Rectangle::new([0.0; 2], [f32::NAN; 2]), InvalidGeometry, "not finite");
    refused(square().cast(Ray::from_angle([1.0; 2], f32::INFINITY)), InvalidGeometry, "finite");
    refused(square().exit(Ray::new([-1.0, 2.0], [1.0, 0.0])), StartsOutside, "outside");
    refused(square().exit(Ray::new([1.0; 2], [1e-44, 0.0])), LimitExceeded, "so short");
    let rays = [[1.0, 0.0], [0.0, -0.0]].map(|direction| Ray::new([1.0; 2], direction));
    refused(square().casts(&rays).collect(&mut Vec::new()), ZeroDirection, "ray 1");
}

fn case(dice: &mut Dice, count: usize) -> Option<(Rectangle, Vec<Ray>)> {
    let (a, b) = (dice.point(), dice.point());
    let rectangle =
        Rectangle::new([0, 1].map(|i| a[i].min(b[i])), [0, 1].map(|i| a[i].max(b[i]))).ok()?;
    let rays = dice.several(count, |dice| {
        let [from, to] = [dice.point(), dice.point()]
            .map(|p| [0, 1].map(|i| dice.pick(&[p[i], p[i], a[i], b[i]])));
        let direction = [0, 1].map(|i| to[i] / 2.0 - from[i] / 2.0);
        Ray::new(from, if direction == [0.0; 2] { [1.0, 0.0] } else { direction })
    });
    Some((rectangle, rays))
}

#[test]
fn hits_match_exact_arithmetic() {
    let exact = |x: f32| BigRational::from_float(x).unwrap();
    for_all(200, |dice| {
        let Some((rectangle, rays)) = case(dice, 20) else { return };
        let (min, max) = (rectangle.min(), rectangle.max());
        for ray in rays {
            let (o, d) = (ray.origin(), ray.direction());
            let at = |t: &BigRational, i: usize| exact(o[i]) + t * exact(d[i]);
            // The times at which the line crosses one of the four edges.
            let mut times: Vec<_> = [(0, min), (0, max), (1, min), (1, max)]
                .into_iter()
                .filter(|&(i, _)| d[i] != 0.0)
                .map(|(i, side)| (exact(side[i]) - exact(o[i])) / exact(d[i]))
                .filter(|t| (0..2).all(|i| (exact(min[i])..=exact(max[i])).contains(&at(t, i))))
                .collect();
            times.sort();
            let first = times.iter().find(|&t| *t >= BigRational::zero());
            let first = first.filter(|&t| *t <= exact(f32::MAX));
            let found = rectangle.cast(ray).unwrap();
            assert_eq!(found.is_some(), first.is_some(), "{rectangle:?} {ray:?}");
            let (Some(hit), Some(t)) = (found, first) else { continue };
            let (time, point) = (t.to_f64().unwrap(), hit.point());
            assert!(
                (f64::from(hit.t()) - time).abs() <= 1e-6 * time + 2e-45,
                "{rectangle:?} {ray:?}"
            );
            assert_eq!(hit.inside(), *t != times[0], "{rectangle:?} {ray:?}");
            for i in 0..2 {
                let (x, found) = (at(t, i), f64::from(point[i]));
                let is_side = x == exact(min[i]) || x == exact(max[i]);
                let slack = if is_side {
                    0.0
                } else {
                    1e-7 * found.abs() + 1e-15 * f64::from(o[i].abs()) + 2e-45
                };
                assert!(
                    (found - x.to_f64().unwrap()).abs() <= slack,
                    "{rectangle:?} {ray:?} {hit:?}"
                );
            }
        }
    });
}

#[test]
fn batches_of_rays_agree() {
    for_all(300, |dice| {
        let count = if dice.one_in(80) { 9001 } else { 43 };
        let Some((rectangle, rays)) = case(dice, count) else { return };
        let singly: Vec<_> = rays.iter().map(|&ray| rectangle.cast(ray).unwrap()).collect();
        check_bulk(&singly, || rectangle.casts(&rays));
    });
}

#[test]
fn exit_too_late_for_an_f32_is_an_error_from_the_border_too() {
    let exit = |direction| square().exit(Ray::new([0.0, 0.0], direction));
    refused(exit([1e-44, 1e-44]), ErrorKind::LimitExceeded, "so short");
    assert_eq!(exit([1e-44, -1e-44]).map(parts), Ok((0.0, [0.0; 2], Side::BottomLeft, true)));
}
