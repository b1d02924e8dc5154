//! Masks for instruction sets that keep them as bits.

use std::marker::PhantomData;
use std::ops::{BitAnd, BitOr, Not};

/// A bit of `B` for each lane of a `V`.
#[derive(Clone, Copy)]
pub struct BitMask<B, V>(pub(super) B, PhantomData<V>);

impl<B, V> BitMask<B, V> {
    #[inline(always)]
    pub(super) fn new(bits: B) -> Self {
        Self(bits, PhantomData)
    }
}

impl<B: BitAnd<Output = B>, V> BitAnd for BitMask<B, V> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self::new(self.0 & other.0)
    }
}

impl<B: BitOr<Output = B>, V> BitOr for BitMask<B, V> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self::new(self.0 | other.0)
    }
}

impl<B: Not<Output = B>, V> Not for BitMask<B, V> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self::new(!self.0)
    }
}
