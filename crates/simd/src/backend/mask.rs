//! Masks for instruction sets that keep them in vector registers.

use std::ops::{BitAnd, BitOr, Not};

/// A vector with every bit set in the lanes that are true, and none in the others.
#[derive(Clone, Copy)]
pub struct VectorMask<V>(pub(super) V);

impl<V: BitAnd<Output = V>> BitAnd for VectorMask<V> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl<V: BitOr<Output = V>> BitOr for VectorMask<V> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl<V: Not<Output = V>> Not for VectorMask<V> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}
