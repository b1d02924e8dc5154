//! The node test of a point: its squared distance to each child.

use super::octant::Octant;
use super::visitor::NodeTest;
use crate::tree::Node;
use lanecast_core::Vec3;
use lanecast_scalar::exact::power_of_two;
use lanecast_simd::separation::weighted;
use lanecast_simd::slab::BoxTest;
use lanecast_simd::{Lanes, Simd8, Vec3Floats};

/// A small box around the point, which covers its rounding.
pub struct PointTest<S: Simd8> {
    low: Vec3<S::F>,
    high: Vec3<S::F>,
    weights: Option<[f32; 3]>,
}

impl<S: Simd8> PointTest<S> {
    /// The test for anything within `margin` of a point on each axis.
    #[inline(always)]
    pub fn new(s: S, point: Vec3<f64>, margin: f64) -> Self {
        Self::around(s, point, point.map(|_| margin))
    }

    /// The test for anything within a box of half size `margins` around a point.
    #[inline(always)]
    pub fn around(s: S, point: Vec3<f64>, margins: Vec3<f64>) -> Self {
        let least = point.map(|_| f64::from(f32::MIN_POSITIVE));
        let slack = (point.abs() + margins) * power_of_two(-22) + margins + least;
        Self {
            low: s.splat3((point - slack).rounded()),
            high: s.splat3((point + slack).rounded()),
            weights: None,
        }
    }

    /// Scales each axis of a distance by a weight of at most 1.
    #[inline(always)]
    pub fn with_weights(self, weights: Option<[f32; 3]>) -> Self {
        Self { weights, ..self }
    }

    /// Whether it meets each of some boxes.
    #[inline(always)]
    pub fn meets(&self, [min, max]: [Vec3<S::F>; 2]) -> S::M {
        let Self { low, high, .. } = self;
        (min.x.le(high.x) & low.x.le(max.x))
            & (min.y.le(high.y) & low.y.le(max.y))
            & (min.z.le(high.z) & low.z.le(max.z))
    }

    /// Its squared distance to each of some boxes, and which are at most `bound`.
    #[inline(always)]
    pub fn distances(&self, s: S, [min, max]: [Vec3<S::F>; 2], bound: f32) -> BoxTest<S> {
        let (before, after, zero) = (min - self.high, self.low - max, s.splat(0.0));
        let gap = Vec3::new(
            before.x.max(after.x.max(zero)),
            before.y.max(after.y.max(zero)),
            before.z.max(after.z.max(zero)),
        );
        let gap = weighted(s, gap, self.weights);
        let entries = gap.fast_dot(gap);
        BoxTest { meets: entries.le(s.splat(bound)) & min.x.le(max.x), entries }
    }
}

impl<S: Simd8> NodeTest<S> for PointTest<S> {
    #[inline(always)]
    fn test(&self, s: S, node: &Node, bound: f32) -> BoxTest<S> {
        self.distances(s, node.boxes(s), bound)
    }

    #[inline(always)]
    fn octant(&self) -> Option<&'static Octant> {
        None
    }
}
