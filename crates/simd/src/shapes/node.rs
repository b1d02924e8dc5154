//! Two quicker forms of the [slab test](super::slab), for one ray against the eight boxes of a node.

use super::slab::{BoxTest, Reciprocals, reciprocals};
use crate::{Floats, Floats8, Lanes, MAX_WIDTH, Mask, OCTET, Octet, Simd, Simd8};
use lanecast_core::Vec3;

/// For each axis, the low faces of eight boxes and then their high faces.
pub type Faces = [[[f32; OCTET]; 2]; 3];

/// The form with the least delay: one fused step for each face, `face / d - origin / d`.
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

/// The form with the fewest instructions, for sixteen lanes. The first octet finds the entries and
/// the second the negated exits, so that one `max` serves both.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct PairedSlabs {
    scale: [[f32; MAX_WIDTH]; 3],
    /// For each axis, bit 3 is set in the lanes that take the high faces.
    sides: [[f32; MAX_WIDTH]; 3],
    range: [f32; MAX_WIDTH],
}

impl PairedSlabs {
    /// Takes the numbers of a regular ray.
    #[inline(always)]
    pub fn start<S: Simd>(&mut self, s: S, row: Octet<S>) {
        let Reciprocals { near, far } = reciprocals(s.eight(), row);
        let both = pair(s, near, -far);
        for axis in 0..3 {
            let scale = both.permute(from_each(s, [3 + axis as u32; 2]));
            scale.store(&mut self.scale[axis]);
            // An entry that falls with the face, or a negated exit that does, takes the high one.
            s.signs(scale).shift_right(28).store(&mut self.sides[axis]);
        }
        pair(s, row, -row).permute(from_each(s, [6, 7])).store(&mut self.range);
    }

    /// Looks no farther than this from now on.
    #[inline(always)]
    pub fn shorten<S: Simd>(&mut self, s: S, t_min: f32, t_max: f32) {
        pair(s, s.eight().splat(t_min), s.eight().splat(-t_max)).store(&mut self.range);
    }

    /// Tests the boxes in the order that the low four bits of `order`, which is in each octet, give.
    #[inline(always)]
    pub fn test<S: Simd>(
        &self,
        s: S,
        origin: [f32; 3],
        faces: &Faces,
        order: S::F,
    ) -> BoxTest<S::Narrow> {
        let mut ends = s.load_from(&self.range);
        for axis in 0..3 {
            let faces = s
                .load_from(faces[axis].as_flattened())
                .permute(order ^ s.load_from(&self.sides[axis]));
            // A ray that lies in a far face gives 0 × ∞. In this order, that NaN drops out.
            ends = ((faces - s.splat(origin[axis])) * s.load_from(&self.scale[axis])).max(ends);
        }
        let entries = s.octet(ends, 0);
        BoxTest { meets: entries.le(-s.octet(ends, 1)), entries }
    }
}

#[inline(always)]
fn pair<S: Simd>(s: S, first: Octet<S>, second: Octet<S>) -> S::F {
    s.join(|i| [first, second][i])
}

/// The indices that fill each octet with one of its own lanes.
#[inline(always)]
fn from_each<S: Simd>(s: S, [first, second]: [u32; 2]) -> S::F {
    pair(s, lanes(s.eight(), [first; OCTET]), lanes(s.eight(), [OCTET as u32 + second; OCTET]))
}
