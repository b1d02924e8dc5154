//! The side of a line or a plane that a point lies on, decided exactly for `f64` coordinates.
//!
//! The method is that of Shewchuk, "Adaptive Precision Floating-Point Arithmetic and Fast Robust
//! Geometric Predicates" (1997). Coordinates must be sums of products of two `f32` values, as placed
//! vertices are. No product of three then overflows or underflows.

use super::exact::power_of_two;
use lanecast_core::{Vec3, paths::Path};

type V = Vec3<f64>;

/// No term of an estimate is rounded more than 7 times.
const ERROR: f64 = power_of_two(-50);

/// 1 if `d` is on the side from which `a`, `b` and `c` run anticlockwise, -1 on the other, and 0 if
/// the four are coplanar.
#[inline(always)]
pub(crate) fn orient3(a: V, b: V, c: V, d: V) -> i8 {
    let (u, v, w) = (b - a, c - a, d - a);
    let (plus, minus) =
        (Vec3::new(u.y * v.z, u.z * v.x, u.x * v.y), Vec3::new(u.z * v.y, u.x * v.z, u.y * v.x));
    // Faces across an axis have no magnitude, and so need no second look.
    let (estimate, magnitude) = ((plus - minus).dot(w), (plus.abs() + minus.abs()).dot(w.abs()));
    if estimate.abs() >= ERROR * magnitude { sign(estimate) } else { exact3(a, [b, c, d]) }
}

/// 1 if three points run anticlockwise, -1 if clockwise, and 0 if they are collinear.
#[inline]
pub(crate) fn orient2(a: [f64; 2], b: [f64; 2], c: [f64; 2]) -> i8 {
    let (plus, minus) = ((b[0] - a[0]) * (c[1] - a[1]), (b[1] - a[1]) * (c[0] - a[0]));
    if (plus - minus).abs() >= ERROR * (plus.abs() + minus.abs()) {
        return sign(plus - minus);
    }
    let [a, b, c] = [a, b, c].map(|[x, y]| Vec3::new(x, y, 0.0));
    exact3(a, [b, c, Vec3 { z: 1.0, ..a }])
}

#[inline(always)]
fn sign(x: f64) -> i8 {
    i8::from(x > 0.0) - i8::from(x < 0.0)
}

#[inline(never)]
fn exact3(origin: V, points: [V; 3]) -> i8 {
    if points.contains(&origin) || points[..2].contains(&points[2]) || points[0] == points[1] {
        return 0;
    }
    Path::Exact.count();
    let [u, v, w] = points.map(|own| {
        [two_sum(own.x, -origin.x), two_sum(own.y, -origin.y), two_sum(own.z, -origin.z)]
    });
    let mut total = Expansion::<192>::new();
    for (i, j, k) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
        if w[i] != [0.0; 2] {
            let mut minor = Expansion::<16>::new();
            minor.add_product(&u[j], &v[k]);
            minor.add_product(&u[k], &v[j].map(|x| -x));
            total.add_product(minor.terms(), &w[i]);
        }
    }
    total.terms().last().map_or(0, |&largest| sign(largest))
}

/// An exact sum of up to `N` numbers, as terms that grow in size and have no bits in common.
struct Expansion<const N: usize> {
    terms: [f64; N],
    count: usize,
}

impl<const N: usize> Expansion<N> {
    fn new() -> Self {
        Self { terms: [0.0; N], count: 0 }
    }

    fn terms(&self) -> &[f64] {
        &self.terms[..self.count]
    }

    fn add(&mut self, mut carry: f64) {
        let mut kept = 0;
        for i in 0..self.count {
            [carry, self.terms[kept]] = two_sum(carry, self.terms[i]);
            kept += usize::from(self.terms[kept] != 0.0);
        }
        self.terms[kept] = carry;
        self.count = kept + usize::from(carry != 0.0);
    }

    /// Adds the product of two sums.
    fn add_product(&mut self, first: &[f64], second: &[f64]) {
        for &a in first.iter().filter(|&&a| a != 0.0) {
            for &b in second.iter().filter(|&&b| b != 0.0) {
                two_product(a, b).into_iter().filter(|&x| x != 0.0).for_each(|x| self.add(x));
            }
        }
    }
}

/// The rounded sum, and what it lost.
#[inline(always)]
fn two_sum(a: f64, b: f64) -> [f64; 2] {
    let sum = a + b;
    let taken = sum - a;
    [sum, (a - (sum - taken)) + (b - taken)]
}

/// The rounded product, and what it lost, by Dekker's method, which needs no fused operation.
#[inline(always)]
fn two_product(a: f64, b: f64) -> [f64; 2] {
    let split = |x: f64| {
        let scaled = x * (power_of_two(27) + 1.0);
        let high = scaled - (scaled - x);
        (high, x - high)
    };
    let (product, (a_high, a_low), (b_high, b_low)) = (a * b, split(a), split(b));
    [product, a_low * b_low - (((product - a_high * b_high) - a_low * b_high) - a_high * b_low)]
}
