//! A sphere under a map, for distances and moving spheres.

use super::body::{Body, Motion, Nearest, enter_ball};
use super::sphere::SphereBody;
use crate::{affine::Affine, exact::power_of_two};
use lanecast_core::Vec3;

/// No loop here takes more steps. Each converges quadratically, or at worst gains a bit a step.
const MOST_STEPS: usize = 100;

/// A sphere under a map.
#[derive(Clone, Copy, Debug)]
pub enum PlacedSphere {
    /// The map keeps it round.
    Round(SphereBody<f64>),
    /// The map does not.
    Stretched(Ellipsoid),
}

/// An ellipsoid with a volume.
#[derive(Clone, Copy, Debug)]
pub struct Ellipsoid {
    center: Vec3<f64>,
    /// Its unit axes, longest first.
    axes: [Vec3<f64>; 3],
    /// Half its length on each.
    radii: [f64; 3],
}

impl PlacedSphere {
    pub(super) fn new(sphere: &SphereBody<f64>, map: &Affine) -> Self {
        let center = map.point(sphere.center);
        match map.uniform_scale() {
            None if sphere.radius > 0.0 => {
                let axes = principal_axes(map);
                let radii = axes.map(|axis| axis.length() * sphere.radius);
                Self::Stretched(Ellipsoid { center, axes: axes.map(Vec3::normalized), radii })
            }
            scale => {
                Self::Round(SphereBody { center, radius: sphere.radius * scale.unwrap_or(0.0) })
            }
        }
    }
}

/// Evaluates `$call` with `$body` bound to whichever body a [`PlacedSphere`] is.
macro_rules! either {
    ($placed:expr, |$body:ident| $call:expr) => {
        match $placed {
            PlacedSphere::Round($body) => $call,
            PlacedSphere::Stretched($body) => $call,
        }
    };
}

impl Body<f64> for PlacedSphere {
    fn nearest(&self, point: Vec3<f64>) -> Nearest<f64> {
        either!(self, |body| body.nearest(point))
    }

    fn contains(&self, point: Vec3<f64>) -> bool {
        either!(self, |body| body.contains(point))
    }

    fn entry(&self, motion: &Motion<f64>) -> f64 {
        either!(self, |body| body.entry(motion))
    }

    fn contact_time(&self, motion: &Motion<f64>) -> f64 {
        either!(self, |body| body.contact_time(motion))
    }
}

/// The images of three perpendicular unit vectors that stay perpendicular, longest first, by
/// Hestenes' one-sided Jacobi method.
fn principal_axes(map: &Affine) -> [Vec3<f64>; 3] {
    let mut axes = [0, 1, 2].map(|i| Vec3::from(map.columns[i]));
    for _ in 0..MOST_STEPS {
        let mut is_done = true;
        for (i, j) in [(0, 1), (0, 2), (1, 2)] {
            let (a, b) = (axes[i], axes[j]);
            if a.dot(b).abs() > a.length() * b.length() * power_of_two(-51) {
                let ratio = (b.dot(b) - a.dot(a)) / (2.0 * a.dot(b));
                let tangent = ratio.signum() / (ratio.abs() + (1.0 + ratio * ratio).sqrt());
                let cosine = 1.0 / (1.0 + tangent * tangent).sqrt();
                (axes[i], axes[j]) = ((a - b * tangent) * cosine, (b + a * tangent) * cosine);
                is_done = false;
            }
        }
        if is_done {
            break;
        }
    }
    axes.sort_by(|a, b| b.dot(*b).total_cmp(&a.dot(*a)));
    axes
}

impl Ellipsoid {
    /// A step, in the frame where this is the unit sphere.
    fn unit(&self, step: Vec3<f64>) -> Vec3<f64> {
        let [x, y, z] = [0, 1, 2].map(|i| self.axes[i].dot(step) / self.radii[i]);
        Vec3::new(x, y, z)
    }
}

impl Body<f64> for Ellipsoid {
    /// With `s` the Lagrange multiplier plus the least squared radius, the nearest point is at
    /// `r y / (s + r² - least²)` of each radius `r`. Newton's method on the inverse of that vector's
    /// length rises steadily to the root, as for a trust region (Moré and Sorensen, 1983).
    fn nearest(&self, point: Vec3<f64>) -> Nearest<f64> {
        let (r, y) = (self.radii, self.axes.map(|axis| axis.dot(point - self.center)));
        let excess = r.map(|own| (own - r[2]) * (own + r[2]));
        // An axis that the point has no part along drops out.
        let over = |x: f64, i: usize, s: f64| if y[i] == 0.0 { 0.0 } else { x / (s + excess[i]) };
        let sum = |term: &dyn Fn(usize) -> f64| term(0) + term(1) + term(2);
        let mut s = (0..3).map(|i| (r[i] * y[i]).abs() - excess[i]).fold(0.0, f64::max);
        let mut square = 0.0;
        for _ in 0..MOST_STEPS {
            let shares = [0, 1, 2].map(|i| over(r[i] * y[i], i, s)).map(|x| x * x);
            square = sum(&|i| shares[i]);
            let next = s + (square.sqrt() - 1.0) * square / sum(&|i| over(shares[i], i, s));
            if next.is_nan() || next <= s {
                break;
            }
            s = next;
        }
        let mut steps = [0, 1, 2].map(|i| over(y[i] * (s - r[2] * r[2]), i, s));
        if s == 0.0 {
            // In the plane of the longer axes and near the centre, the nearest point is off that plane.
            steps[2] = -r[2] * (1.0 - square).max(0.0).sqrt();
        }
        let offset = self.axes[0] * steps[0] + self.axes[1] * steps[1] + self.axes[2] * steps[2];
        Nearest { offset, uv: [0.0; 2] }
    }

    fn contains(&self, point: Vec3<f64>) -> bool {
        self.unit(point - self.center).length() < 1.0
    }

    fn is_entered(&self, motion: &Motion<f64>) -> bool {
        self.unit(motion.start - self.center).dot(self.unit(motion.step)) < 0.0
    }

    /// The sphere advances to the tangent plane at the nearest point, again and again. That plane
    /// parts the two, so it never gets too far.
    fn entry(&self, motion: &Motion<f64>) -> f64 {
        let from = motion.start - self.center;
        let of_center = enter_ball(self.unit(from), self.unit(motion.step), 1.0);
        let mut time = 0.0;
        for _ in 0..MOST_STEPS {
            let center = motion.start + motion.step * time;
            let offset = self.nearest(center).offset;
            let (distance, rate) = (offset.length(), offset.dot(motion.step));
            let size = motion.start.norm1() + center.norm1() + self.radii[0] + motion.radius;
            if distance - motion.radius <= size * power_of_two(-48) {
                break;
            }
            time -= (distance - motion.radius) * distance / rate;
            if rate >= 0.0 || time > 1.0 {
                // It cannot miss if its centre hits, even where rounding hides the ellipsoid.
                return of_center;
            }
        }
        time
    }
}
