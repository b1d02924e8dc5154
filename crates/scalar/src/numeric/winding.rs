//! The generalised winding number: Jacobson, Kavan and Sorkine-Hornung, "Robust Inside-Outside
//! Segmentation Using Generalized Winding Numbers" (2013).

use super::exact::power_of_two;
use lanecast_core::{Triangle, Vec3};
use std::f64::consts::TAU;

/// A part of a winding number.
#[derive(Clone, Copy, Debug, Default)]
pub struct Estimate {
    /// The number.
    pub value: f64,
    /// A bound on its error, which may be infinite or NaN.
    pub error: f64,
}

impl std::ops::Add for Estimate {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { value: self.value + other.value, error: self.error + other.error }
    }
}

/// The share of all directions from a point that a triangle covers, positive from behind it, by the
/// formula of Van Oosterom and Strackee (1983). It is infinite for a point on the triangle.
#[inline]
pub fn of_triangle(triangle: &Triangle, point: Vec3<f64>) -> f64 {
    let share = |[sine, cosine]: [f64; 2]| libm::atan2(sine, cosine) / TAU;
    // That formula cannot tell a point beside a needle from one on it, but the edges can.
    let Triangle { a, b, c } = *triangle;
    let by_edges =
        |apex| [[a, b], [b, c], [c, a]].iter().map(|&ends| of_edge(ends, point, apex).value).sum();
    half_angle(triangle, point)
        .map_or_else(|| towards_box(triangle, point).map_or(f64::INFINITY, by_edges), share)
}

/// Whether a point is on a triangle, to within `f64` rounding.
#[inline]
pub fn touches(triangle: &Triangle, point: Vec3<f64>) -> bool {
    towards_box(triangle, point).is_none() && half_angle(triangle, point).is_none()
}

/// An axis that leads from a point towards a triangle's box, unless it is in that box.
#[inline]
fn towards_box(Triangle { a, b, c }: &Triangle, point: Vec3<f64>) -> Option<Vec3<f64>> {
    let point = point.rounded();
    (0..3).find_map(|axis| {
        let sign = f32::from(point[axis] < a[axis].min(b[axis]).min(c[axis]))
            - f32::from(point[axis] > a[axis].max(b[axis]).max(c[axis]));
        (sign != 0.0).then(|| [0, 1, 2].map(|i| if i == axis { sign } else { 0.0 }).into())
    })
}

/// Multiples of the sine and cosine of half the solid angle; none for a point that may be on the triangle.
#[inline]
fn half_angle(triangle: &Triangle, point: Vec3<f64>) -> Option<[f64; 2]> {
    let [a, b, c] = [triangle.a, triangle.b, triangle.c].map(|corner| Vec3::from(corner) - point);
    let [la, lb, lc] = [a, b, c].map(|v| v.dot(v).sqrt());
    let (sine, cosine) =
        (a.dot(b.cross(c)), la * lb * lc + a.dot(b) * lc + b.dot(c) * la + c.dot(a) * lb);
    // On an edge both are zero but for their rounding, which would give any angle.
    let rounding = la * lb * lc * power_of_two(-48);
    (sine.abs() > rounding || cosine > rounding).then_some([sine, cosine])
}

/// What an edge adds to the winding number of a mesh whose border it is on, and a bound on the error.
///
/// Join each such edge to a point at infinity, towards the unit vector `apex`. That closes the mesh,
/// and a ray the other way crosses nothing new. So the winding number is that ray's signed count of
/// crossings plus this sum. The error is infinite if the ray may touch the edge.
#[inline]
pub fn of_edge(ends: [[f32; 3]; 2], point: Vec3<f64>, apex: Vec3<f64>) -> Estimate {
    let [a, b] = ends.map(|end| Vec3::from(end) - point);
    let (la, lb) = (a.dot(a).sqrt(), b.dot(b).sqrt());
    // `of_triangle`, in a form that stays precise close to the ray.
    let (u, v) = (a + apex * la, b + apex * lb);
    let (sine, cosine) = (apex.dot(u.cross(v)), u.dot(v));
    let step = power_of_two(-48);
    let rounding = (la * (v.norm1() + lb * step) + lb * (u.norm1() + la * step)) * step;
    // The angle jumps where the sine is zero and the cosine is not positive.
    let clearance = sine.abs().max(cosine);
    let error =
        if clearance > 16.0 * rounding { 2.0 * rounding / clearance } else { f64::INFINITY };
    Estimate { value: libm::atan2(sine, cosine) / TAU, error: error / TAU }
}
