//! A quicker form of the [slab test](super::slab), for one ray against the eight boxes of a node.

use super::slab::{Reciprocals, reciprocals};
use crate::{Floats, Floats8, Lanes, Mask, OCTET, Simd, Simd8};
use lanecast_core::Vec3;

/// One fused step for each face, `face / d - origin / d`.
#[derive(Clone, Copy)]
pub struct FusedSlabs<S: Simd> {
    scale: Reciprocals<Vec3<S::F>>,
    offset: Reciprocals<Vec3<S::F>>,
    t_min: S::F,
}

/// The second term is rounded twice, and where the step is not fused, the first once more.
const OFFSET_PADDING: f32 = 1.0 / (1 << 22) as f32;
/// Within this, a term is too small to matter where the other one overflows.
const LARGEST_TERM: f32 = (1u128 << 96) as f32;

impl<S: Simd8> FusedSlabs<S> {
    /// From the numbers of a regular ray. None if it runs so nearly along a face that a term is huge.
    #[inline(always)]
    pub fn new(s: S, row: S::F) -> Option<Self> {
        let scale = reciprocals(s, row.permute(lanes(s, [3, 4, 5, 3, 3, 3, 3, 3])));
        let (near, far, largest) = (row * scale.near, row * scale.far, s.splat(LARGEST_TERM));
        let padding = far.abs().mul_add(s.splat(OFFSET_PADDING), s.splat(f32::MIN_POSITIVE));
        let is_moderate =
            (far.abs().lt(largest) & scale.far.abs().lt(largest)).bits() & 0b111 == 0b111;
        let slabs = Self {
            scale: Reciprocals { near: s.spread(scale.near), far: s.spread(scale.far) },
            offset: Reciprocals { near: s.spread(near + padding), far: s.spread(far - padding) },
            t_min: s.splat(row.to_array()[6] + 0.0),
        };
        is_moderate.then_some(slabs)
    }

    /// The bits of the boxes that may hold a hit, and their entries. `t_max` must not be `-0.0`.
    #[inline(always)]
    pub fn test(&self, near: Vec3<S::F>, far: Vec3<S::F>, t_max: S::F) -> (u32, S::F) {
        let (a, b) = (
            step(near, self.scale.near, self.offset.near),
            step(far, self.scale.far, self.offset.far),
        );
        let entries = a.x.quick_max(a.y).quick_max(a.z.quick_max(self.t_min));
        (entries.quick_le(b.x.quick_min(b.y).quick_min(b.z.quick_min(t_max))), entries)
    }
}

#[inline(always)]
fn step<F: Floats>(faces: Vec3<F>, scale: Vec3<F>, offset: Vec3<F>) -> Vec3<F> {
    Vec3::new(
        faces.x.mul_sub(scale.x, offset.x),
        faces.y.mul_sub(scale.y, offset.y),
        faces.z.mul_sub(scale.z, offset.z),
    )
}

#[inline(always)]
fn lanes<S: Simd8>(s: S, indices: [u32; OCTET]) -> S::F {
    s.load(&bytemuck::cast(indices))
}
