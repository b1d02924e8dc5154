//! Boxes and spheres against the six sides of a frustum.

use crate::overlap::RoundedLanes;
use crate::{Floats, Lanes, Mask, Simd, Vec3Lanes};
use lanecast_scalar::frustum::{Frustum, SLACK};

/// A normal has a 1-norm of 1, so the terms of a height sum to at most the shape's largest
/// coordinate, plus the offset. An offset over twice that coordinate settles the sign by itself.
/// That leaves 3 coordinates' worth, rounded at most 8 times.
const ERROR: f32 = 1.0 / (1 << 19) as f32;

/// A frustum's sides in `f32`.
#[derive(Clone, Copy, Debug)]
pub struct Sides {
    sides: [Side; 6],
    /// Covers underflow, and the scalar test's slack for an offset that cancelled.
    least_error: f32,
}

#[derive(Clone, Copy, Debug)]
struct Side {
    normal: [f32; 3],
    normal_size: [f32; 3],
    length: f32,
    offset: f32,
}

/// What the filter is sure of, as bits.
#[derive(Clone, Copy)]
pub struct Verdict {
    /// Some side excludes the shape.
    pub outside: u32,
    /// No side does.
    pub passes: u32,
    /// Every side holds all of it.
    pub inside: u32,
    /// Some side does not.
    pub not_inside: u32,
}

impl Sides {
    /// Rounds the sides.
    pub fn new(frustum: &Frustum) -> Self {
        let cancelled = frustum.sides.iter().map(|side| side.offset_size - side.offset.abs());
        let sides = frustum.sides.map(|side| Side {
            normal: side.normal.rounded(),
            normal_size: side.normal.abs().rounded(),
            length: side.normal.dot(side.normal).sqrt() as f32,
            offset: side.offset as f32,
        });
        Self {
            sides,
            least_error: (4.0 * SLACK * cancelled.fold(0.0, f64::max)) as f32 + f32::MIN_POSITIVE,
        }
    }

    /// Filters boxes, or if `ROUND`, spheres.
    #[inline(always)]
    pub fn filter<S: Simd, const ROUND: bool>(&self, s: S, shapes: &RoundedLanes<S>) -> Verdict {
        let (low, high) = (shapes.min * s.splat(0.5), shapes.max * s.splat(0.5));
        let (center, half) = (if ROUND { shapes.min } else { high + low }, high - low);
        let (mut highest, mut lowest) = (s.splat(f32::INFINITY), s.splat(f32::INFINITY));
        for side in &self.sides {
            let (n, size) = (s.splat3(side.normal), s.splat3(side.normal_size));
            let height = n.z.mul_add(
                center.z,
                n.y.mul_add(center.y, n.x.mul_add(center.x, s.splat(side.offset))),
            );
            let (top, bottom) = if ROUND {
                let reach = shapes.radius * s.splat(side.length);
                (height + reach, height - reach)
            } else {
                let top =
                    size.z.mul_add(half.z, size.y.mul_add(half.y, size.x.mul_add(half.x, height)));
                (top, height - crate::Vec3Floats::fast_dot(size, half))
            };
            (highest, lowest) = (highest.min(top), lowest.min(bottom));
        }
        let largest = match ROUND {
            true => center.norm_max() + shapes.radius,
            false => {
                let (min, max) = (shapes.min, shapes.max);
                (-min.x.min(min.y).min(min.z)).max(max.x.max(max.y).max(max.z))
            }
        };
        // The factor makes the error infinite wherever a sum above could have overflowed.
        let error =
            (largest * s.splat(4.0)).mul_add(s.splat(ERROR / 4.0), s.splat(self.least_error));
        Verdict {
            outside: (highest + error).lt(s.splat(0.0)).bits(),
            passes: error.lt(highest).bits(),
            inside: error.lt(lowest).bits(),
            not_inside: (lowest + error).lt(s.splat(0.0)).bits(),
        }
    }
}
