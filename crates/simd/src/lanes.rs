//! What a back end provides. Every kernel is written once against these traits.

use lanecast_core::Vec3;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Sub};

/// The width of every vector.
pub const LANES: usize = 8;
/// The bits of all lanes.
pub const ALL: u32 = (1 << LANES) - 1;

/// Eight numbers. A comparison gives a mask: all bits set where it holds, and none for a NaN.
///
/// A set mask is itself a NaN, so `x | mask` makes every later comparison of those lanes false.
pub trait Lanes:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
{
    /// The absolute values.
    fn abs(self) -> Self;
    /// The square roots, correctly rounded.
    fn sqrt(self) -> Self;
    /// `if self < other { self } else { other }`, so a NaN in `self` drops out.
    fn min(self, other: Self) -> Self;
    /// `if self > other { self } else { other }`, so a NaN in `self` drops out.
    fn max(self, other: Self) -> Self;
    /// `self < other`.
    fn lt(self, other: Self) -> Self;
    /// `self <= other`.
    fn le(self, other: Self) -> Self;
    /// `self == other`.
    fn eq(self, other: Self) -> Self;
    /// `self & !mask`.
    fn and_not(self, mask: Self) -> Self;
    /// `if self { yes } else { no }`, for a mask.
    fn select(self, yes: Self, no: Self) -> Self;
    /// The sign bits, lane 0 lowest.
    fn bits(self) -> u32;
}

/// Eight `f32` values. Operations that only move lanes keep their bits, so integers can ride along.
pub trait Floats: Lanes {
    /// `self * a + b`. Fused on some back ends, so it must never decide a result.
    fn mul_add(self, a: Self, b: Self) -> Self;
    /// `self * a - b`, with the same warning.
    fn mul_sub(self, a: Self, b: Self) -> Self;
    /// The lanes in order.
    fn to_array(self) -> [f32; LANES];
    /// The whole parts, of lanes from 0 to 2³¹.
    fn to_integers(self) -> [u32; LANES];
    /// Each lane's bits, shifted right by less than 32.
    fn shift_right(self, count: u32) -> Self;
    /// Lane `i` takes the lane that the low three bits of `indices[i]` name.
    fn permute(self, indices: Self) -> Self;
    /// Moves the lanes named in `bits` to the front, in order. The rest are unspecified.
    fn compress(self, bits: u32) -> Self;
    /// Exchanges the low and high four lanes.
    fn swap_halves(self) -> Self;
    /// The least lane, of lanes that hold no NaN.
    fn least(self) -> f32;
    /// Rows become columns.
    fn transpose(rows: [Self; LANES]) -> [Self; LANES];

    /// The greatest lane, of lanes that hold no NaN.
    #[inline(always)]
    fn greatest(self) -> f32 {
        -(-self).least()
    }

    /// Each lane's bits.
    #[inline(always)]
    fn to_bits(self) -> [u32; LANES] {
        bytemuck::cast(self.to_array())
    }
}

/// A back end. A value of the type proves that this CPU has its instructions.
pub trait Simd: Copy + Send + Sync {
    /// Eight `f32` lanes.
    type F: Floats;
    /// Eight `f64` lanes.
    type D: Lanes;

    /// Runs `work`, compiled for this back end.
    fn vectorize<R>(self, work: impl FnOnce() -> R) -> R;
    /// One value in every lane.
    fn splat(self, value: f32) -> Self::F;
    /// One value in every lane.
    fn splat64(self, value: f64) -> Self::D;
    /// The values in order.
    fn load(self, values: &[f32; LANES]) -> Self::F;
    /// The values in order.
    fn load64(self, values: &[f64; LANES]) -> Self::D;
    /// The lanes in order.
    fn store64(self, lanes: Self::D) -> [f64; LANES];
    /// The mask of the lanes named in `bits`.
    fn mask(self, bits: u32) -> Self::F;
    /// The same values as `f64`.
    fn widen(self, lanes: Self::F) -> Self::D;
    /// The nearest `f32` values.
    fn narrow(self, lanes: Self::D) -> Self::F;
    /// Asks for the cache line at an address, which need not be valid.
    fn prefetch<T>(self, address: *const T);

    /// One vector in every lane.
    #[inline(always)]
    fn splat3(self, [x, y, z]: [f32; 3]) -> Vec3<Self::F> {
        Vec3::new(self.splat(x), self.splat(y), self.splat(z))
    }

    /// The same vectors as `f64`.
    #[inline(always)]
    fn widen3(self, v: Vec3<Self::F>) -> Vec3<Self::D> {
        Vec3::new(self.widen(v.x), self.widen(v.y), self.widen(v.z))
    }
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub fn lanes_in(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then_some(bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

/// Each bit as a flag, lowest first.
#[inline(always)]
pub fn flags(bits: u32) -> [bool; LANES] {
    static FLAGS: [[bool; LANES]; 1 << LANES] = {
        let mut table = [[false; LANES]; 1 << LANES];
        let mut i = 0;
        while i < LANES << LANES {
            table[i / LANES][i % LANES] = (i / LANES) >> (i % LANES) & 1 != 0;
            i += 1;
        }
        table
    };
    FLAGS[usize::from(bits as u8)]
}

/// For each set of bits, their positions.
pub static SET_BITS: [[u8; LANES]; 1 << LANES] = {
    let mut table = [[0; LANES]; 1 << LANES];
    let mut bits = 0;
    while bits < table.len() {
        let (mut rest, mut count) = (bits, 0);
        while rest != 0 {
            table[bits][count] = rest.trailing_zeros() as u8;
            (rest, count) = (rest & (rest - 1), count + 1);
        }
        bits += 1;
    }
    table
};
