//! What a query's filter leaves of one tree.

use lanecast_simd::{Filtered, Lanes, Mask, Simd};

/// The faces that a ray can hit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Zeroable)]
#[repr(u8)]
#[expect(missing_docs, reason = "the variants are the sides")]
pub enum Side {
    #[default]
    Both = 0,
    Front,
    Back,
}

impl Side {
    /// Whether it takes a crossing of the front, or one of the back.
    #[inline(always)]
    pub fn takes(self, front: bool) -> bool {
        self.lanes(front.into()) & 1 != 0
    }

    /// The bits of the lanes that it takes, from those of the lanes that strike the front.
    #[inline(always)]
    pub(crate) fn lanes(self, front: u32) -> u32 {
        match self {
            Self::Both => u32::MAX,
            Self::Front => front,
            Self::Back => !front,
        }
    }

    /// Turns the sure hits on the other side into misses.
    #[inline(always)]
    pub(crate) fn sift<S: Simd>(self, s: S, filtered: Filtered<S>) -> Filtered<S> {
        if self == Self::Both {
            return filtered;
        }
        let other = filtered.hit & s.mask(!self.lanes(filtered.det.sign_bits()) & S::ALL);
        Filtered { miss: filtered.miss | other, hit: filtered.hit.and_not(other), ..filtered }
    }
}

/// A side, and a run of ids to skip, in one register. From the top: 2 bits of side, 30 of the run's
/// length, and 32 of its first id.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Sieve(u64);

impl Sieve {
    /// It lets everything through.
    pub const OPEN: Self = Self(0);

    #[inline(always)]
    pub fn new(side: Side) -> Self {
        Self((side as u64) << 62)
    }

    #[inline(always)]
    pub fn skipping(self, first: u32, count: u32) -> Self {
        Self(self.0 | u64::from(count) << 32 | u64::from(first))
    }

    #[inline(always)]
    pub fn side(self) -> Side {
        match self.0 >> 62 {
            0 => Side::Both,
            1 => Side::Front,
            _ => Side::Back,
        }
    }

    #[inline(always)]
    pub fn skips_any(self) -> bool {
        self.0 << 2 != 0
    }

    #[inline(always)]
    pub fn skips(self, id: u32) -> bool {
        id.wrapping_sub(self.0 as u32) < (self.0 << 2 >> 34) as u32
    }
}
