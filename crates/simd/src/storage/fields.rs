//! Shapes as a kernel reads them: one field of each lane's shape at a time.

use crate::Simd;
use bytemuck::Pod;
use lanecast_core::Vec3;

/// A shape for each lane, read one field at a time.
pub trait Fields<S: Simd> {
    /// One field of every shape.
    fn field(&self, s: S, index: usize) -> S::F;

    /// Three fields in a row.
    #[inline(always)]
    fn vector(&self, s: S, first: usize) -> Vec3<S::F> {
        Vec3::new(self.field(s, first), self.field(s, first + 1), self.field(s, first + 2))
    }
}

/// One shape in every lane.
pub struct Splat<'a, T>(pub &'a T);

impl<S: Simd, T: Pod> Fields<S> for Splat<'_, T> {
    #[inline(always)]
    fn field(&self, s: S, index: usize) -> S::F {
        s.splat(bytemuck::cast_slice(std::slice::from_ref(self.0))[index])
    }
}

/// Shapes, stored as one row for each field.
///
/// Short rows are packed, so the spare lanes read whatever follows.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    /// The rows, with enough after them to read a whole vector from the last.
    pub words: &'a [f32],
    /// The length of a row.
    pub count: usize,
}

impl Rows<'_> {
    /// The shape in one lane.
    #[inline(always)]
    pub fn shape<T: Pod>(&self, lane: usize) -> T {
        let mut shape = T::zeroed();
        let fields: &mut [f32] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut shape));
        for (index, field) in fields.iter_mut().enumerate() {
            *field = self.words[index * self.count + lane];
        }
        shape
    }

    /// Writes the shape in one lane of rows that are `count` long.
    #[inline(always)]
    pub fn write<T: Pod>(words: &mut [f32], count: usize, lane: usize, shape: &T) {
        let fields: &[f32] = bytemuck::cast_slice(std::slice::from_ref(shape));
        for (index, &field) in fields.iter().enumerate() {
            words[index * count + lane] = field;
        }
    }
}

impl<S: Simd> Fields<S> for Rows<'_> {
    #[inline(always)]
    fn field(&self, s: S, index: usize) -> S::F {
        s.load_from(&self.words[index * self.count..])
    }
}

/// Shapes whose fields are already in lanes.
impl<S: Simd, const N: usize> Fields<S> for [S::F; N] {
    #[inline(always)]
    fn field(&self, _: S, index: usize) -> S::F {
        self[index]
    }
}
