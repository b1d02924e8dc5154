//! The scalar functions against exact arithmetic.

use crate::rational::{Crossing, crossings};
use lanecast::{Hit, Ray};
use lanecast_core::paths::Path;
use lanecast_tests::{Dice, Shape, for_all};
use std::cell::Cell;

/// The `f32` values on either side of `x`. They are the same if `x` is one.
fn neighbours(x: f64) -> [f32; 2] {
    let near = x as f32;
    let below = if f64::from(near) > x { near.next_down() } else { near };
    [below, if f64::from(near) < x { near.next_up() } else { near }]
}

fn is_rounding(found: f32, exact: f64) -> bool {
    neighbours(exact).contains(&found) && found.to_bits() != (-0.0f32).to_bits()
}

/// Whether the answer is the first crossing in range, for some way of rounding each `t`.
fn is_right(ray: &Ray, found: Option<Hit>, crossings: &[Crossing]) -> bool {
    let in_range = |t: f32| t.is_finite() && ray.t_min() <= t && t <= ray.t_max();
    for exact in crossings.iter().filter(|exact| exact.t >= 0.0 || ray.t_min() < 0.0) {
        if let Some(hit) = found.filter(|hit| hit.front() == exact.front) {
            let normal_error = |i: usize| (f64::from(hit.normal()[i]) - exact.normal[i]).abs();
            return in_range(hit.t())
                && is_rounding(hit.t(), exact.t)
                && (0..2).all(|i| is_rounding(hit.uv()[i], exact.uv[i]))
                && (0..3).all(|i| normal_error(i) <= f64::from(f32::EPSILON));
        } else if neighbours(exact.t).into_iter().all(in_range) {
            return false;
        }
    }
    found.is_none()
}

fn check(ray: &Ray, shape: &Shape) -> Option<Hit> {
    let (found, exact) = (shape.cast(ray), crossings(ray, shape));
    assert!(is_right(ray, found, &exact), "{ray:?}\n{shape:?}\nfound {found:?}\nexact {exact:?}");
    if let Some(hit) = found {
        let cut = ray.with_range(ray.t_min(), hit.t());
        assert_eq!(shape.cast(&cut), found, "cut off at its own hit: {ray:?}\n{shape:?}");
    }
    found
}

fn agrees_with_exact_arithmetic<S: Into<Shape>>(cases: u32, make: fn(&mut Dice) -> S) {
    let outcomes = Cell::new([0; 3]);
    let exact_sums = Path::Exact.uses(|| {
        for_all(cases, |dice| {
            for _ in 0..100 {
                let shape = make(dice).into();
                let mut counts = outcomes.get();
                counts[check(&dice.ray_at(&shape), &shape).map_or(2, |hit| hit.front().into())] +=
                    1;
                outcomes.set(counts);
            }
        })
    });
    assert!(exact_sums > cases as usize, "only {exact_sums} sums were exact");
    let counts = outcomes.get();
    assert!(counts.iter().all(|&count| count > 5 * cases), "back, front, miss: {counts:?}");
}

#[test]
fn triangle_agrees_with_exact_arithmetic() {
    agrees_with_exact_arithmetic(400, Dice::triangle);
}

#[test]
fn sphere_agrees_with_exact_arithmetic() {
    agrees_with_exact_arithmetic(200, Dice::sphere);
}

#[test]
fn box_agrees_with_exact_arithmetic() {
    agrees_with_exact_arithmetic(400, Dice::aabb);
}

#[test]
fn plane_agrees_with_exact_arithmetic() {
    agrees_with_exact_arithmetic(200, Dice::plane);
}

#[test]
fn box_normal_is_of_the_face_entered_last_however_slightly() {
    // The ray passes x = 1 at t = 1, and y = 1 at t = 1 + 1e-30.
    let ray = Ray::new([0.0, -1e30, 0.0], [1.0, 1e30, 0.0]);
    let aabb = lanecast::Aabb::new([1.0, 1.0, -1.0], [2.0, 1e31, 1.0]);
    assert_eq!(check(&ray, &aabb.into()).unwrap().normal(), [0.0, -1.0, 0.0]);
}
