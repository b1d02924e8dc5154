//! The generalised winding number: Jacobson, Kavan and Sorkine-Hornung, "Robust Inside-Outside
//! Segmentation Using Generalized Winding Numbers" (2013).

use super::exact::power_of_two;
use super::real::{Real, norm1};
use lanecast_core::{Triangle, Vec3};
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2, TAU};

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
    let [sine, cosine, error] = edge_angle(ends.map(|end| Vec3::from(end) - point), apex);
    Estimate { value: libm::atan2(sine, cosine) / TAU, error: error / TAU }
}

/// Adds [`of_edge`] to a sum and its error, both in radians. The ends are measured from the point.
#[inline(always)]
pub fn add_edge<T: Real>([sum, error]: [T; 2], ends: [Vec3<T>; 2], apex: Vec3<T>) -> [T; 2] {
    let [sine, cosine, own_error] = edge_angle(ends, apex);
    let angle = atan2(sine, cosine);
    let sum = sum + angle;
    let rounding = angle.abs() * sum.like(ANGLE_ERROR) + sum.abs() * sum.like(power_of_two(-50));
    [sum, error + (own_error + rounding)]
}

/// Multiples of the sine and cosine of an edge's angle, and a bound on that angle's error.
#[inline(always)]
fn edge_angle<T: Real>([a, b]: [Vec3<T>; 2], apex: Vec3<T>) -> [T; 3] {
    let (la, lb) = (a.dot(a).sqrt(), b.dot(b).sqrt());
    // `of_triangle`, in a form that stays precise close to the ray.
    let (u, v) = (a + apex * la, b + apex * lb);
    let (sine, cosine) = (apex.dot(u.cross(v)), u.dot(v));
    let step = la.like(power_of_two(-48));
    let rounding = (la * (norm1(v) + lb * step) + lb * (norm1(u) + la * step)) * step;
    // The angle jumps where the sine is zero and the cosine is not positive.
    let clearance = sine.abs().greater(cosine);
    let is_clear = (la.like(16.0) * rounding).lt(clearance);
    [sine, cosine, T::select(is_clear, (rounding + rounding) / clearance, la.like(f64::INFINITY))]
}

/// The relative error of [`atan2`]. The first term that it leaves out is under 2⁻⁴⁵.
const ANGLE_ERROR: f64 = power_of_two(-44);

/// The sizes of the series' coefficients, in pairs from the highest power down.
const SERIES: [[f64; 2]; 8] = {
    let (mut pairs, mut i) = ([[0.0; 2]; 8], 0);
    while i < 8 {
        pairs[7 - i] = [1.0 / (4 * i + 1) as f64, 1.0 / (4 * i + 3) as f64];
        i += 1;
    }
    pairs
};

/// The arctangent without branches, by its Taylor series within a sixteenth of a turn.
#[inline(always)]
fn atan2<T: Real>(sine: T, cosine: T) -> T {
    let (y, x, zero) = (sine.abs(), cosine.abs(), sine.like(0.0));
    let (low, high) = (y.lesser(x), y.greater(x));
    let is_steep = (high * x.like(SQRT_2 - 1.0)).lt(low);
    let ratio = T::select(is_steep, low - high, low) / T::select(is_steep, low + high, high);
    // The terms of each sign are summed apart, so that neither waits for the other.
    let (square, mut plus, mut minus) = (ratio * ratio, zero, zero);
    for [first, second] in SERIES {
        plus = plus * (square * square) + x.like(first);
        minus = minus * (square * square) + x.like(second);
    }
    let series = plus - minus * square;
    let angle = series * ratio + T::select(is_steep, x.like(FRAC_PI_4), zero);
    let angle = T::select(x.lt(y), x.like(FRAC_PI_2) - angle, angle);
    let angle = T::select(cosine.lt(zero), x.like(PI) - angle, angle);
    T::select(sine.lt(zero), -angle, angle)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_needle_covers_its_share_of_the_directions_from_beside_it() {
        let needle = Triangle::new([0.0, -1.0, 0.0], [0.0, 1.0, 0.0], [1e10, 0.0, 0.0]);
        // It is 1 wide there, and so covers a quarter.
        assert!((of_triangle(&needle, Vec3::new(5e9, 0.0, 0.5)) - 0.25).abs() < 1e-5);
    }

    #[test]
    fn arctangent_is_within_its_bound_all_the_way_round() {
        for step in -4000..=4000 {
            let (sine, cosine) = libm::sincos(f64::from(step) * PI / 4000.0);
            let right = libm::atan2(sine, cosine);
            assert!((atan2(sine, cosine) - right).abs() <= right.abs() * ANGLE_ERROR, "{step}");
        }
    }
}
