//! The part of a node test that keeps a turned box, a rod or a plane thin, as a box around it would not be.

use lanecast_core::Vec3;
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::narrow::Basis;
use lanecast_simd::{Floats, Lanes, Simd8, Vec3Floats, Vec3Lanes};

/// Covers the rounding of an axis, a box and their dot product.
const ROUNDING: f32 = 1.0 / (1 << 20) as f32;

/// Three slabs, each a unit axis and what lies within a half width of a middle along it.
pub(crate) struct Slabs {
    origin: [f32; 3],
    slabs: [([f32; 3], f32, f32); 3],
}

impl Slabs {
    /// The slabs between the faces of a box, which is wider by `slack` on each axis of the frame.
    #[inline]
    pub fn of_box(Basis { center, axes: [x, y, z] }: Basis, slack: f64) -> Self {
        let half = |axis: Vec3<f64>| axis.dot(x).abs() + axis.dot(y).abs() + axis.dot(z).abs();
        Self::new(center, [y.cross(z), z.cross(x), x.cross(y)], |axis| half(axis) + 2.0 * slack)
    }

    /// The slabs that can part a segment from a box: each holds the segment and an axis of the frame.
    #[inline]
    pub fn of_segment(center: Vec3<f64>, half: Vec3<f64>, slack: f64) -> Self {
        let Vec3 { x, y, z } = half;
        let axes = [Vec3::new(0.0, z, -y), Vec3::new(-z, 0.0, x), Vec3::new(y, -x, 0.0)];
        Self::new(center, axes, |axis| axis.dot(half).abs() + 2.0 * slack)
    }

    /// The one around a plane, measured from its point nearest to `near`.
    #[inline]
    pub fn of_plane(point: Vec3<f64>, normal: Vec3<f64>, near: Vec3<f64>, slack: f64) -> Self {
        let foot = near - normal * (normal.dot(near - point) / normal.dot(normal));
        Self::new(foot, [normal; 3], |_| 2.0 * slack)
    }

    #[inline(always)]
    fn new(center: Vec3<f64>, axes: [Vec3<f64>; 3], half: impl Fn(Vec3<f64>) -> f64) -> Self {
        let origin = center.rounded();
        let rest = center - origin.into();
        let slab = |axis: Vec3<f64>| {
            // An axis of no length gives a NaN, which drops out.
            let axis = axis.normalized();
            let half = (half(axis) + rest.norm1() * power_of_two(-20)) * (1.0 + power_of_two(-20));
            (axis.rounded(), axis.dot(rest) as f32, half as f32 + f32::MIN_POSITIVE)
        };
        Self { origin, slabs: axes.map(slab) }
    }

    /// At most the distance to each of some boxes.
    #[inline(always)]
    pub fn gaps<S: Simd8>(&self, s: S, [min, max]: [Vec3<S::F>; 2]) -> S::F {
        let (low, high) = (min - s.splat3(self.origin), max - s.splat3(self.origin));
        let (center, half) = ((low + high) * s.splat(0.5), (high - low) * s.splat(0.5));
        let (pad, mut gap) = (low.norm1() + high.norm1(), s.splat(0.0));
        for &(axis, middle, width) in &self.slabs {
            let axis = s.splat3(axis);
            let reach = axis.abs().fast_dot(half) + pad.mul_add(s.splat(ROUNDING), s.splat(width));
            gap = ((axis.fast_dot(center) - s.splat(middle)).abs() - reach).max(gap);
        }
        gap
    }
}
