//! What a back end provides. Every kernel is written once against these traits.
//!
//! Code that works at any width takes a [`Simd`]. Code that reads a tree takes a [`Simd8`], and can
//! ask that for its widest form.

use super::bits::{OCTET, SET_BITS, first_lanes};
use lanecast_core::Vec3;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Index, Mul, Neg, Not, Sub};

/// A yes or no for each lane.
pub trait Mask: Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    /// The vector that was compared.
    type Lanes;

    /// A bit for each lane, lane 0 lowest.
    fn bits(self) -> u32;
    /// `self & !other`.
    fn and_not(self, other: Self) -> Self;
    /// `if self { yes } else { no }`.
    fn select(self, yes: Self::Lanes, no: Self::Lanes) -> Self::Lanes;
}

/// A vector of numbers. A comparison with a NaN is false.
pub trait Lanes:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// The result of a comparison.
    type Mask: Mask<Lanes = Self>;

    /// The absolute values.
    fn abs(self) -> Self;
    /// The square roots, correctly rounded.
    fn sqrt(self) -> Self;
    /// `if self < other { self } else { other }`, so a NaN in `self` drops out.
    fn min(self, other: Self) -> Self;
    /// `if self > other { self } else { other }`, so a NaN in `self` drops out.
    fn max(self, other: Self) -> Self;
    /// `self < other`.
    fn lt(self, other: Self) -> Self::Mask;
    /// `self <= other`.
    fn le(self, other: Self) -> Self::Mask;
    /// `self == other`.
    fn eq(self, other: Self) -> Self::Mask;
    /// The sign bits, lane 0 lowest.
    fn sign_bits(self) -> u32;
    /// Zero outside the mask.
    fn zero_unless(self, mask: Self::Mask) -> Self;
}

/// A vector of `f32`. Operations that only move lanes keep their bits, so integers can ride along.
pub trait Floats:
    Lanes + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
    /// An array as long as the vector.
    type Array: bytemuck::Pod + AsRef<[f32]> + Index<usize, Output = f32>;

    /// `self * a + b`. Fused on some back ends, so it must never decide a result.
    fn mul_add(self, a: Self, b: Self) -> Self;
    /// `self * a - b`, with the same warning.
    fn mul_sub(self, a: Self, b: Self) -> Self;
    /// NaN within the mask, so that those lanes fail every comparison and drop out of `min`.
    fn nan_where(self, mask: Self::Mask) -> Self;
    /// The lanes in order.
    fn to_array(self) -> Self::Array;
    /// Each lane's bits, shifted right by less than 32.
    fn shift_right(self, count: u32) -> Self;
    /// Lane `i` takes the lane that the bits of `indices[i]` name, modulo the width.
    fn permute(self, indices: Self) -> Self;
    /// The least lane, of lanes that hold no NaN.
    fn least(self) -> f32;
    /// Rows become columns, in each octet by itself.
    fn transpose(rows: [Self; OCTET]) -> [Self; OCTET];

    /// The greatest lane, of lanes that hold no NaN.
    #[inline(always)]
    fn greatest(self) -> f32 {
        -(-self).least()
    }

    /// Writes the lanes to the start of a slice.
    #[inline(always)]
    fn store(self, to: &mut [f32]) {
        let lanes = self.to_array();
        to[..lanes.as_ref().len()].copy_from_slice(lanes.as_ref());
    }
}

/// Eight `f32` values.
pub trait Floats8: Floats<Array = [f32; OCTET]> {
    /// The whole parts, of lanes from 0 to 2³¹.
    fn to_integers(self) -> [u32; OCTET];
    /// [`Floats::permute`] for a mask, as bits.
    fn permute_mask(mask: Self::Mask, indices: Self) -> u32;
    /// Exchanges the low and high four lanes.
    fn swap_halves(self) -> Self;

    /// [`Lanes::min`] for lanes with no NaN or `-0.0`, where any negative result will do for another.
    /// Some CPUs compare those as integers in a quarter of the time.
    #[inline(always)]
    fn quick_min(self, other: Self) -> Self {
        self.min(other)
    }

    /// [`Lanes::max`], likewise.
    #[inline(always)]
    fn quick_max(self, other: Self) -> Self {
        self.max(other)
    }

    /// The bits of [`Lanes::le`] for such lanes, of which those of `self` are not negative.
    #[inline(always)]
    fn quick_le(self, other: Self) -> u32 {
        self.le(other).bits()
    }

    /// Each lane's bits.
    #[inline(always)]
    fn to_bits(self) -> [u32; OCTET] {
        bytemuck::cast(self.to_array())
    }
}

/// A back end at one width. A value of the type proves that this CPU has its instructions.
pub trait Simd: Copy + Send + Sync {
    /// The number of lanes.
    const WIDTH: usize;
    /// The bits of all lanes.
    const ALL: u32 = first_lanes(Self::WIDTH);

    /// How many octets make up a vector.
    const OCTETS: usize = Self::WIDTH / OCTET;

    /// Whether [`Floats::permute`] is one instruction, and not one for each lane.
    const HAS_PERMUTE: bool = true;

    /// The same back end with eight lanes.
    type Narrow: Simd8;
    /// Lanes of `f32`.
    type F: Floats<Mask = Self::M>;
    /// Their mask.
    type M: Mask<Lanes = Self::F>;
    /// As many lanes of `f64`.
    type D: Lanes;

    /// Runs `work`, compiled for this back end.
    fn vectorize<R>(self, work: impl FnOnce() -> R) -> R;
    /// The same back end with eight lanes.
    fn eight(self) -> Self::Narrow;
    /// The vector whose octets `octet` gives, by their index.
    fn join(self, octet: impl FnMut(usize) -> Octet<Self>) -> Self::F;
    /// One octet of a vector.
    fn octet(self, lanes: Self::F, index: usize) -> Octet<Self>;
    /// One value in every lane.
    fn splat(self, value: f32) -> Self::F;
    /// One value in every lane.
    fn splat64(self, value: f64) -> Self::D;
    /// The values at the start of a slice.
    fn load_from(self, values: &[f32]) -> Self::F;
    /// The mask of the lanes named in `bits`.
    fn mask(self, bits: u32) -> Self::M;
    /// The same values as `f64`.
    fn widen(self, lanes: Self::F) -> Self::D;
    /// The nearest `f32` values.
    fn narrow(self, lanes: Self::D) -> Self::F;
    /// Asks for the cache line at an address, which need not be valid.
    fn prefetch<T>(self, address: *const T);

    /// Writes the lanes named in `bits` to the start of a slice, in order. The rest of a vector's length
    /// there is overwritten.
    #[inline(always)]
    fn compress_into(self, lanes: Self::F, bits: u32, to: &mut [f32]) {
        let (to, mut count) = (&mut to[..Self::WIDTH], 0);
        for index in 0..Self::OCTETS {
            let bits = bits >> (index * OCTET) & first_lanes(OCTET);
            self.eight().compress(self.octet(lanes, index), bits).store(&mut to[count..]);
            count += bits.count_ones() as usize;
        }
    }

    /// The least lane of each of eight vectors that hold no NaN.
    #[inline(always)]
    fn least_of_each(self, vectors: [Self::F; OCTET]) -> Octet<Self> {
        let [a, b, c, d, e, f, g, h] = Self::F::transpose(vectors);
        let least = a.min(b).min(c.min(d)).min(e.min(f).min(g.min(h)));
        let first = self.octet(least, 0);
        if Self::OCTETS == 1 { first } else { first.min(self.octet(least, 1)) }
    }

    /// Each lane's sign bit alone, to flip the signs of others with `^`.
    #[inline(always)]
    fn signs(self, lanes: Self::F) -> Self::F {
        lanes & self.splat(-0.0)
    }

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

    /// The nearest `f32` vectors, with no `-0.0`.
    #[inline(always)]
    fn round3(self, v: Vec3<Self::D>) -> Vec3<Self::F> {
        Vec3::new(self.narrow(v.x), self.narrow(v.y), self.narrow(v.z)) + self.splat3([0.0; 3])
    }
}

/// Eight lanes of `f32` on a back end of any width.
pub type Octet<S> = <<S as Simd>::Narrow as Simd>::F;

/// A back end at a width of [`OCTET`].
pub trait Simd8: Simd<Narrow = Self, F: Floats8> {
    /// The same back end with the most lanes that it has.
    type Wide: Simd<Narrow = Self>;

    /// The same back end with the most lanes that it has.
    fn wide(self) -> Self::Wide;
    /// The values in order.
    fn load64(self, values: &[f64; OCTET]) -> Self::D;
    /// The lanes in order.
    fn store64(self, lanes: Self::D) -> [f64; OCTET];

    /// The values in order.
    #[inline(always)]
    fn load(self, values: &[f32; OCTET]) -> Self::F {
        self.load_from(values)
    }

    /// Moves the lanes named in `bits` to the front, in order. The rest are unspecified.
    #[inline(always)]
    fn compress(self, lanes: Self::F, bits: u32) -> Self::F {
        lanes.permute(self.load(&bytemuck::cast(SET_BITS[usize::from(bits as u8)].map(u32::from))))
    }

    /// Each of the first three lanes, in every lane.
    #[inline(always)]
    fn spread(self, lanes: Self::F) -> Vec3<Self::F> {
        let [x, y, z, ..] = lanes.to_array();
        self.splat3([x, y, z])
    }
}

/// The items of a [`Simd`] whose vectors are one octet.
macro_rules! one_octet {
    () => {
        const WIDTH: usize = $crate::OCTET;

        type Narrow = Self;

        #[inline(always)]
        fn eight(self) -> Self {
            self
        }

        #[inline(always)]
        fn join(self, mut octet: impl FnMut(usize) -> Self::F) -> Self::F {
            octet(0)
        }

        #[inline(always)]
        fn octet(self, lanes: Self::F, _: usize) -> Self::F {
            lanes
        }
    };
}
pub(super) use one_octet;

/// The items of a [`Simd`] that a back end takes from a simpler one, which `$base` makes of `$self`.
#[cfg(any(target_arch = "x86_64", feature = "testing"))]
macro_rules! floats_of {
    ($type:ty, |$self:ident| $base:expr) => {
        type F = <$type as Simd>::F;
        type M = <$type as Simd>::M;

        #[inline(always)]
        fn splat($self, value: f32) -> Self::F {
            $base.splat(value)
        }

        #[inline(always)]
        fn load_from($self, values: &[f32]) -> Self::F {
            $base.load_from(values)
        }

        #[inline(always)]
        fn mask($self, bits: u32) -> Self::M {
            $base.mask(bits)
        }

        #[inline(always)]
        fn prefetch<T>($self, address: *const T) {
            $base.prefetch(address)
        }
    };
}
#[cfg(any(target_arch = "x86_64", feature = "testing"))]
pub(super) use floats_of;
