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

fn exact(x: f32) -> BigRational {
    BigRational::from_float(x).unwrap()
}

/// Whether `found` is the true value, or no `f32` is and `found` is next to it.
fn is_rounding(found: f32, truth: &BigRational) -> bool {
    let (below, above) = (found.next_down(), found.next_up());
    (below.is_infinite() || exact(below) < *truth) && (above.is_infinite() || *truth < exact(above))
}

#[test]
fn small_rectangle_is_hit_at_the_right_point_from_afar() {
    use Side::*;
    for (unit, far) in [(1e-38, 1.0), (f32::from_bits(1), f32::MAX), (1.0, 1e30), (1.0, 1e12)] {
        // Each ray runs through zero along y = x / 2, in one direction or the other.
        for (min, max, sign, point, side) in [
            ([-2.0, -4.0], [4.0, 4.0], 1.0, [-2.0, -1.0], Left),
            ([-2.0, -4.0], [4.0, 4.0], -1.0, [4.0, 2.0], Right),
            ([-8.0, -1.0], [8.0, 2.0], 1.0, [-2.0, -1.0], Bottom),
            ([-8.0, -1.0], [8.0, 2.0], -1.0, [4.0, 2.0], Top),
            ([2.0, 1.0], [8.0, 8.0], 1.0, [2.0, 1.0], BottomLeft),
        ] {
            let [min, max, point] = [min, max, point].map(|p: [f32; 2]| p.map(|x| x * unit));
            let rectangle = Rectangle::new(min, max).unwrap();
            let ray = Ray::new([-sign * far, -sign * far / 2.0], [sign * far, sign * far / 2.0]);
            let hit = rectangle.cast(ray).unwrap();
            assert_eq!(hit.map(parts), Some((1.0, point, side, false)), "{rectangle:?} {ray:?}");
            let rays = [ray; 43];
            check_bulk(&[hit; 43], || rectangle.casts(&rays));
        }
    }
}

#[test]
fn ends_of_an_edge_one_step_long_are_told_apart() {
    let rectangle = Rectangle::new([0.0, -2.5e-7], [1e-45, 1.25e-7]).unwrap();
    let rays = [Ray::new([5e-7, -5e-7], [-2.5e-7, 1.25e-7]); 43];
    let hit = rectangle.cast(rays[0]).unwrap();
    assert_eq!(hit.map(parts), Some((2.0, [0.0, -2.5e-7], Side::BottomLeft, false)));
    check_bulk(&[hit; 43], || rectangle.casts(&rays));
}

#[test]
fn exit_near_zero_keeps_its_precision_from_afar() {
    let rectangle = Rectangle::new([-1e30, -1e30], [2.0, 4.0]).unwrap();
    let ray = Ray::new([-1e30, -1e30], [1e30, 1e30]);
    assert_eq!(rectangle.exit(ray).map(parts), Ok((1.0, [2.0, 2.0], Side::Right, true)));
}

#[test]
fn hits_match_exact_arithmetic() {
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
            let check = |found: Option<Hit>, t: Option<&BigRational>, inside: bool| {
                let case = format!("{rectangle:?} {ray:?} {found:?}");
                // A `t` that rounds to infinity is a miss.
                let t = t.filter(|t| (t.to_f64().unwrap() as f32).is_finite());
                assert_eq!(found.is_some(), t.is_some(), "{case}");
                let (Some(hit), Some(t)) = (found, t) else { return };
                assert!(is_rounding(hit.t(), t), "{case}");
                assert!((0..2).all(|i| is_rounding(hit.point()[i], &at(t, i))), "{case}");
                assert_eq!(hit.inside(), inside, "{case}");
            };
            let first = times.iter().find(|&t| *t >= BigRational::zero());
            check(rectangle.cast(ray).unwrap(), first, first != times.first());
            if (0..2).all(|i| (min[i]..=max[i]).contains(&o[i])) {
                check(rectangle.exit(ray).ok(), times.last(), true);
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
