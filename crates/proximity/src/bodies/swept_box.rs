//! The node test of a box that moves in a straight line: when it first meets each child.

use lanecast_core::Vec3;
use lanecast_scalar::exact::power_of_two;
use lanecast_simd::slab::BoxTest;
use lanecast_simd::{Lanes, Mask, Simd8};

/// Covers the rounding of a step, its reciprocal, a difference and their product.
const PADDING: f32 = 1.0 / (1 << 20) as f32;
/// The reciprocal of a step between these is an ordinary number.
const STEPS: [f64; 2] = [power_of_two(-120), power_of_two(120)];

/// A box, and its step as time runs from 0 to 1.
pub(crate) struct SweptBox<S: Simd8> {
    axes: [Axis<S>; 3],
}

struct Axis<S: Simd8> {
    /// The faces of the box that lead and that trail.
    front: S::F,
    back: S::F,
    inverse: S::F,
    is_down: S::M,
}

impl<S: Simd8> SweptBox<S> {
    #[inline(always)]
    pub fn new(s: S, center: Vec3<f64>, half: Vec3<f64>, step: Vec3<f64>) -> Self {
        let (x, y, z) = (
            Axis::new(s, center.x, half.x, step.x),
            Axis::new(s, center.y, half.y, step.y),
            Axis::new(s, center.z, half.z, step.z),
        );
        Self { axes: [x, y, z] }
    }

    /// The boxes that it may meet by a time, and a time that is not after it does.
    #[inline(always)]
    pub fn test(&self, s: S, [min, max]: [Vec3<S::F>; 2], until: f32) -> BoxTest<S> {
        let (mut entry, mut exit) = (s.splat(0.0), s.splat(until));
        for (axis, (min, max)) in
            self.axes.iter().zip([(min.x, max.x), (min.y, max.y), (min.z, max.z)])
        {
            let (near, far) = (axis.is_down.select(max, min), axis.is_down.select(min, max));
            // A face that the box stays level with gives a NaN, which drops out.
            entry = ((near - axis.front) * axis.inverse).max(entry);
            exit = ((far - axis.back) * axis.inverse).min(exit);
        }
        let entries = entry * s.splat(1.0 - PADDING) - s.splat(f32::MIN_POSITIVE);
        let meets = entries.le(exit) & min.x.le(max.x);
        BoxTest { meets, entries: meets.select(entries, s.splat(f32::INFINITY)) }
    }
}

impl<S: Simd8> Axis<S> {
    #[inline(always)]
    fn new(s: S, center: f64, half: f64, step: f64) -> Self {
        let slack = (center.abs() + half) * power_of_two(-22) + half + 2.0 * STEPS[0];
        let (slack, step) = match step.abs() {
            size if size < STEPS[0] => (slack, 0.0),
            size if size > STEPS[1] => (f64::INFINITY, 0.0),
            _ => (slack, step),
        };
        let low = ((center - slack) as f32).min(f32::MAX);
        let high = ((center + slack) as f32).max(f32::MIN);
        let (front, back) = if step < 0.0 { (low, high) } else { (high, low) };
        let inverse = s.splat(1.0 / step as f32);
        Self {
            front: s.splat(front),
            back: s.splat(back),
            inverse,
            is_down: inverse.lt(s.splat(0.0)),
        }
    }
}
