//! The portable back end, on `wide`: whatever vector instructions the program was compiled for.

use super::bits::OCTET;
use super::mask::VectorMask;
use super::traits::{Floats, Floats8, Lanes, Mask, Simd, Simd8, one_octet};
use bytemuck::cast;
use wide::{f32x8, f64x8, i32x8, u32x8};

/// The back end that every CPU has.
#[derive(Clone, Copy, Debug)]
pub struct Portable;

impl Simd for Portable {
    one_octet!();

    const HAS_PERMUTE: bool = false;

    type F = f32x8;
    type M = VectorMask<f32x8>;
    type D = f64x8;

    #[inline(never)]
    fn vectorize<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn splat(self, value: f32) -> f32x8 {
        f32x8::splat(value)
    }

    #[inline(always)]
    fn splat64(self, value: f64) -> f64x8 {
        f64x8::splat(value)
    }

    #[inline(always)]
    fn load_from(self, values: &[f32]) -> f32x8 {
        f32x8::from_array(values[..OCTET].as_chunks().0[0])
    }

    #[inline(always)]
    fn mask(self, bits: u32) -> Self::M {
        let each = i32x8::from_array([1, 2, 4, 8, 16, 32, 64, 128]);
        VectorMask(cast((i32x8::splat(bits as i32) & each).simd_eq(each)))
    }

    #[inline(always)]
    fn widen(self, lanes: f32x8) -> f64x8 {
        f64x8::from_array(lanes.to_array().map(f64::from))
    }

    #[inline(always)]
    fn narrow(self, lanes: f64x8) -> f32x8 {
        f32x8::from_array(lanes.to_array().map(|x| x as f32))
    }

    /// Stable Rust has no portable prefetch.
    #[inline(always)]
    fn prefetch<T>(self, _: *const T) {}
}

impl Simd8 for Portable {
    type Wide = Self;

    #[inline(always)]
    fn wide(self) -> Self {
        self
    }

    #[inline(always)]
    fn load64(self, values: &[f64; OCTET]) -> f64x8 {
        f64x8::from_array(*values)
    }

    #[inline(always)]
    fn store64(self, lanes: f64x8) -> [f64; OCTET] {
        lanes.to_array()
    }
}

/// On x86, `fast_min` and `fast_max` are `minps` and `maxps`, which treat a NaN as [`Lanes`] asks.
/// On other CPUs they do not.
const FAST_MIN_DROPS_NAN: bool = cfg!(target_feature = "sse2");

macro_rules! lanes {
    ($type:ty) => {
        impl Mask for VectorMask<$type> {
            type Lanes = $type;

            #[inline(always)]
            fn bits(self) -> u32 {
                self.0.to_bitmask()
            }

            #[inline(always)]
            fn and_not(self, other: Self) -> Self {
                self & !other
            }

            #[inline(always)]
            fn select(self, yes: $type, no: $type) -> $type {
                self.0.select(yes, no)
            }
        }

        impl Lanes for $type {
            type Mask = VectorMask<Self>;

            #[inline(always)]
            fn abs(self) -> Self {
                <$type>::abs(self)
            }

            #[inline(always)]
            fn sqrt(self) -> Self {
                <$type>::sqrt(self)
            }

            #[inline(always)]
            fn min(self, other: Self) -> Self {
                if FAST_MIN_DROPS_NAN {
                    self.fast_min(other)
                } else {
                    self.simd_lt(other).select(self, other)
                }
            }

            #[inline(always)]
            fn max(self, other: Self) -> Self {
                if FAST_MIN_DROPS_NAN {
                    self.fast_max(other)
                } else {
                    self.simd_gt(other).select(self, other)
                }
            }

            #[inline(always)]
            fn lt(self, other: Self) -> Self::Mask {
                VectorMask(self.simd_lt(other))
            }

            #[inline(always)]
            fn le(self, other: Self) -> Self::Mask {
                VectorMask(self.simd_le(other))
            }

            #[inline(always)]
            fn eq(self, other: Self) -> Self::Mask {
                VectorMask(self.simd_eq(other))
            }

            #[inline(always)]
            fn sign_bits(self) -> u32 {
                self.to_bitmask()
            }

            #[inline(always)]
            fn zero_unless(self, mask: Self::Mask) -> Self {
                self & mask.0
            }
        }
    };
}
lanes!(f32x8);
lanes!(f64x8);

impl Floats for f32x8 {
    type Array = [f32; OCTET];

    #[inline(always)]
    fn shift_right(self, count: u32) -> Self {
        cast(cast::<_, u32x8>(self) >> count)
    }

    #[inline(always)]
    fn permute(self, indices: Self) -> Self {
        let (values, indices): ([u32; OCTET], [u32; OCTET]) = (cast(self), cast(indices));
        cast(indices.map(|i| values[i as usize % OCTET]))
    }

    /// A lane with every bit set is a NaN.
    #[inline(always)]
    fn nan_where(self, mask: Self::Mask) -> Self {
        self | mask.0
    }

    #[inline(always)]
    fn mul_add(self, a: Self, b: Self) -> Self {
        f32x8::mul_add(self, a, b)
    }

    #[inline(always)]
    fn mul_sub(self, a: Self, b: Self) -> Self {
        f32x8::mul_sub(self, a, b)
    }

    #[inline(always)]
    fn to_array(self) -> [f32; OCTET] {
        cast(self)
    }

    #[inline(always)]
    fn least(self) -> f32 {
        self.fast_reduce_min()
    }

    #[inline(always)]
    fn transpose(rows: [Self; OCTET]) -> [Self; OCTET] {
        f32x8::transpose(rows)
    }
}

impl Floats8 for f32x8 {
    #[inline(always)]
    fn to_integers(self) -> [u32; OCTET] {
        cast(self.fast_trunc_int())
    }

    #[inline(always)]
    fn swap_halves(self) -> Self {
        let [low, high]: [wide::f32x4; 2] = cast(self);
        cast([high, low])
    }

    #[inline(always)]
    fn permute_mask(mask: Self::Mask, indices: Self) -> u32 {
        mask.0.permute(indices).to_bitmask()
    }
}
