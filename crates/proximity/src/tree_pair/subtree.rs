//! A subtree, and lower bounds on its distance to the boxes of another tree.

use super::frame::TreeFrame;
use lanecast_bvh::tree::Link;
use lanecast_core::{Aabb, Vec3};
use lanecast_simd::{Floats, Lanes, Simd8, Vec3Floats, Vec3Lanes};

/// A leaf is split only if it is this much larger than a node, as each of its triangles then walks alone.
const LEAF_BIAS: f32 = 1.5;
/// The weight of the distance between centres in the order of visits.
const CENTERS: f32 = 1.0 / 16.0;

/// A node or a leaf, and its box.
#[derive(Clone, Copy)]
pub(crate) struct Subtree {
    pub link: Link,
    pub bounds: Aabb,
}

impl Subtree {
    /// Its box in every lane, as [`TreeFrame::boxes`] gives it.
    #[inline(always)]
    pub fn padded<S: Simd8>(&self, s: S, frame: &TreeFrame) -> [Vec3<S::F>; 2] {
        frame.boxes(s, [s.splat3(self.bounds.min), s.splat3(self.bounds.max)])
    }

    /// The sum of its box's sides, in the scene's units.
    #[inline(always)]
    pub(super) fn size(&self, frame: &TreeFrame) -> f32 {
        let Aabb { min, max } = self.bounds;
        ((max[0] - min[0]) + (max[1] - min[1]) + (max[2] - min[2])) * frame.scale
    }

    #[inline(always)]
    pub(super) fn bias(&self) -> f32 {
        if self.link.is_node() { LEAF_BIAS } else { 1.0 }
    }
}

/// How a box of one tree stands to lanes of boxes of the other: at most their squared distance, and the
/// order in which to visit them.
#[inline(always)]
pub(crate) fn between_boxes<S: Simd8>(
    s: S,
    (from, one): (&TreeFrame, &Subtree),
    (to, boxes): (&TreeFrame, [Vec3<S::F>; 2]),
) -> (S::F, S::F) {
    let ([center, half], [centers, halves]) = (one.padded(s, from), to.boxes(s, boxes));
    let apart = centers - from.point(s, center);
    let here = square(s, apart.abs() - (halves + from.reach(s, half)));
    let there = square(s, to.step(s, apart).abs() - (half + to.reach(s, halves)));
    let entries = to.entry(s, here).max(from.entry(s, there));
    let order = to.entry(s, apart.fast_dot(apart)).mul_add(s.splat(CENTERS), entries);
    (entries, order)
}

/// The squared length of the parts of a vector that are positive.
#[inline(always)]
pub(crate) fn square<S: Simd8>(s: S, gaps: Vec3<S::F>) -> S::F {
    let zero = s.splat(0.0);
    let gaps = Vec3::new(gaps.x.max(zero), gaps.y.max(zero), gaps.z.max(zero));
    gaps.fast_dot(gaps)
}
