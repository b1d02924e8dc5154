//! The AVX2 back end.
//!
//! Every `unsafe` block here rests on one contract: an [`Avx2`] is made only after the CPU's
//! features were detected, and a vector only from an `Avx2` or from other vectors. So wherever
//! one of these types exists, the intrinsics can run.

use super::bits::{OCTET, SET_BITS};
use super::mask::VectorMask;
use super::traits::{Floats, Floats8, Lanes, Mask, Simd, Simd8, one_octet};
use bytemuck::cast;
use lanecast_core::Backend;
use std::arch::x86_64::*;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Sub};

/// Proof that this CPU has AVX2, FMA, BMI1, BMI2, LZCNT and POPCNT.
#[derive(Clone, Copy, Debug)]
pub struct Avx2(());

#[derive(Clone, Copy)]
pub struct F32x8(pub(super) __m256);

#[derive(Clone, Copy)]
pub struct F64x8(__m256d, __m256d);

/// Evaluates intrinsics that touch no memory, in a function that was given one of these types.
macro_rules! detected {
    ($code:expr) => {
        // SAFETY: the contract at the top of this file.
        unsafe { $code }
    };
}

impl Avx2 {
    /// The back end, if this CPU has it.
    pub fn detect() -> Option<Self> {
        Backend::Avx2.is_available().then_some(Self(()))
    }
}

impl Simd for Avx2 {
    one_octet!();

    type F = F32x8;
    type M = VectorMask<F32x8>;
    type D = F64x8;

    #[inline(always)]
    fn vectorize<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
        #[inline(never)]
        fn enabled<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        detected!(enabled(work))
    }

    #[inline(always)]
    fn splat(self, value: f32) -> F32x8 {
        F32x8(detected!(_mm256_set1_ps(value)))
    }

    #[inline(always)]
    fn splat64(self, value: f64) -> F64x8 {
        let half = detected!(_mm256_set1_pd(value));
        F64x8(half, half)
    }

    #[inline(always)]
    fn load_from(self, values: &[f32]) -> F32x8 {
        // SAFETY: `self` proves the feature, and the slice covers the 32 bytes read.
        F32x8(unsafe { _mm256_loadu_ps(values[..OCTET].as_ptr()) })
    }

    #[inline(always)]
    fn mask(self, bits: u32) -> Self::M {
        VectorMask(F32x8(detected!({
            let each = _mm256_setr_epi32(1, 2, 4, 8, 16, 32, 64, 128);
            let set = _mm256_and_si256(_mm256_set1_epi32(bits as i32), each);
            _mm256_castsi256_ps(_mm256_cmpeq_epi32(set, each))
        })))
    }

    #[inline(always)]
    fn widen(self, F32x8(v): F32x8) -> F64x8 {
        detected!(F64x8(
            _mm256_cvtps_pd(_mm256_castps256_ps128(v)),
            _mm256_cvtps_pd(_mm256_extractf128_ps::<1>(v))
        ))
    }

    #[inline(always)]
    fn narrow(self, F64x8(low, high): F64x8) -> F32x8 {
        F32x8(detected!(_mm256_set_m128(_mm256_cvtpd_ps(high), _mm256_cvtpd_ps(low))))
    }

    #[inline(always)]
    fn prefetch<T>(self, address: *const T) {
        // SAFETY: a prefetch never faults, whatever the address.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
    }
}

impl Simd8 for Avx2 {
    type Wide = Self;

    #[inline(always)]
    fn wide(self) -> Self {
        self
    }

    #[inline(always)]
    fn compress(self, lanes: F32x8, bits: u32) -> F32x8 {
        let indices = i64::from_le_bytes(SET_BITS[usize::from(bits as u8)]);
        lanes.permute(F32x8(cast(detected!(_mm256_cvtepu8_epi32(_mm_cvtsi64_si128(indices))))))
    }

    #[inline(always)]
    fn load64(self, values: &[f64; OCTET]) -> F64x8 {
        let [low, high] = cast(*values);
        F64x8(low, high)
    }

    #[inline(always)]
    fn store64(self, F64x8(low, high): F64x8) -> [f64; OCTET] {
        cast([low, high])
    }
}

/// Methods of two operands that are one intrinsic each.
macro_rules! binary {
    (F32x8, $($name:ident: $single:expr, $double:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            Self(detected!($single(self.0, other.0)))
        }
    )*};
    (F64x8, $($name:ident: $single:expr, $double:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            detected!(Self($double(self.0, other.0), $double(self.1, other.1)))
        }
    )*};
}

macro_rules! operator {
    ($trait:ident, $($method:tt)*) => {
        impl $trait for F32x8 {
            type Output = Self;
            binary!(F32x8, $($method)*;);
        }
        impl $trait for F64x8 {
            type Output = Self;
            binary!(F64x8, $($method)*;);
        }
    };
}
operator!(Add, add: _mm256_add_ps, _mm256_add_pd);
operator!(Sub, sub: _mm256_sub_ps, _mm256_sub_pd);
operator!(Mul, mul: _mm256_mul_ps, _mm256_mul_pd);
operator!(Div, div: _mm256_div_ps, _mm256_div_pd);
operator!(BitAnd, bitand: _mm256_and_ps, _mm256_and_pd);
operator!(BitOr, bitor: _mm256_or_ps, _mm256_or_pd);
operator!(BitXor, bitxor: _mm256_xor_ps, _mm256_xor_pd);

impl Neg for F32x8 {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self ^ Avx2(()).splat(-0.0)
    }
}

impl Neg for F64x8 {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self ^ Avx2(()).splat64(-0.0)
    }
}

/// The operations that differ between the two precisions only in their intrinsics.
macro_rules! lanes {
    ($type:tt, $splat:ident, $ones:expr) => {
        impl $type {
            binary! { $type,
                lesser: _mm256_min_ps, _mm256_min_pd;
                greater: _mm256_max_ps, _mm256_max_pd;
                below: _mm256_cmp_ps::<_CMP_LT_OQ>, _mm256_cmp_pd::<_CMP_LT_OQ>;
                at_most: _mm256_cmp_ps::<_CMP_LE_OQ>, _mm256_cmp_pd::<_CMP_LE_OQ>;
                equal: _mm256_cmp_ps::<_CMP_EQ_OQ>, _mm256_cmp_pd::<_CMP_EQ_OQ>;
                not_and: _mm256_andnot_ps, _mm256_andnot_pd;
            }
        }

        impl Not for $type {
            type Output = Self;

            #[inline(always)]
            fn not(self) -> Self {
                self ^ Avx2(()).$splat(cast($ones))
            }
        }

        impl Mask for VectorMask<$type> {
            type Lanes = $type;

            #[inline(always)]
            fn bits(self) -> u32 {
                self.0.movemask()
            }

            #[inline(always)]
            fn and_not(self, other: Self) -> Self {
                Self(other.0.not_and(self.0))
            }

            #[inline(always)]
            fn select(self, yes: $type, no: $type) -> $type {
                self.0.blend(yes, no)
            }
        }

        impl Lanes for $type {
            type Mask = VectorMask<Self>;

            #[inline(always)]
            fn abs(self) -> Self {
                Avx2(()).$splat(-0.0).not_and(self)
            }

            #[inline(always)]
            fn sqrt(self) -> Self {
                self.root()
            }

            #[inline(always)]
            fn min(self, other: Self) -> Self {
                self.lesser(other)
            }

            #[inline(always)]
            fn max(self, other: Self) -> Self {
                self.greater(other)
            }

            #[inline(always)]
            fn lt(self, other: Self) -> Self::Mask {
                VectorMask(self.below(other))
            }

            #[inline(always)]
            fn le(self, other: Self) -> Self::Mask {
                VectorMask(self.at_most(other))
            }

            #[inline(always)]
            fn eq(self, other: Self) -> Self::Mask {
                VectorMask(self.equal(other))
            }

            #[inline(always)]
            fn sign_bits(self) -> u32 {
                self.movemask()
            }

            #[inline(always)]
            fn zero_unless(self, mask: Self::Mask) -> Self {
                self & mask.0
            }
        }
    };
}
lanes!(F32x8, splat, u32::MAX);
lanes!(F64x8, splat64, u64::MAX);

impl F32x8 {
    #[inline(always)]
    fn root(self) -> Self {
        Self(detected!(_mm256_sqrt_ps(self.0)))
    }

    #[inline(always)]
    fn blend(self, yes: Self, no: Self) -> Self {
        Self(detected!(_mm256_blendv_ps(no.0, yes.0, self.0)))
    }

    #[inline(always)]
    fn movemask(self) -> u32 {
        detected!(_mm256_movemask_ps(self.0)) as u32
    }
}

impl F64x8 {
    #[inline(always)]
    fn root(self) -> Self {
        detected!(Self(_mm256_sqrt_pd(self.0), _mm256_sqrt_pd(self.1)))
    }

    #[inline(always)]
    fn blend(self, yes: Self, no: Self) -> Self {
        detected!(Self(
            _mm256_blendv_pd(no.0, yes.0, self.0),
            _mm256_blendv_pd(no.1, yes.1, self.1)
        ))
    }

    #[inline(always)]
    fn movemask(self) -> u32 {
        detected!(_mm256_movemask_pd(self.0) | _mm256_movemask_pd(self.1) << 4) as u32
    }
}

impl Floats for F32x8 {
    type Array = [f32; OCTET];

    #[inline(always)]
    fn shift_right(self, count: u32) -> Self {
        Self(cast(detected!(_mm256_srlv_epi32(cast(self.0), _mm256_set1_epi32(count as i32)))))
    }

    #[inline(always)]
    fn permute(self, indices: Self) -> Self {
        Self(detected!(_mm256_permutevar8x32_ps(self.0, cast(indices.0))))
    }

    /// A lane with every bit set is a NaN.
    #[inline(always)]
    fn nan_where(self, mask: Self::Mask) -> Self {
        self | mask.0
    }

    #[inline(always)]
    fn mul_add(self, a: Self, b: Self) -> Self {
        Self(detected!(_mm256_fmadd_ps(self.0, a.0, b.0)))
    }

    #[inline(always)]
    fn mul_sub(self, a: Self, b: Self) -> Self {
        Self(detected!(_mm256_fmsub_ps(self.0, a.0, b.0)))
    }

    #[inline(always)]
    fn to_array(self) -> [f32; OCTET] {
        cast(self.0)
    }

    #[inline(always)]
    fn least(self) -> f32 {
        let four = self.min(self.swap_halves());
        let two = four.min(Self(detected!(_mm256_permute_ps::<0b01_00_11_10>(four.0))));
        two.min(Self(detected!(_mm256_permute_ps::<0b10_11_00_01>(two.0)))).to_array()[0]
    }

    #[inline(always)]
    fn transpose(rows: [Self; OCTET]) -> [Self; OCTET] {
        let mut columns = rows;
        for half in [0, 4] {
            // Rows 0 to 3 go to the low lanes and 4 to 7 to the high; then two 4 × 4 transposes.
            let mut joined = [rows[0].0; 4];
            for (i, joined) in joined.iter_mut().enumerate() {
                *joined = detected!(match half {
                    0 => _mm256_permute2f128_ps::<0x20>(rows[i].0, rows[i + 4].0),
                    _ => _mm256_permute2f128_ps::<0x31>(rows[i].0, rows[i + 4].0),
                });
            }
            let [a, b, c, d] = joined;
            detected!({
                let (ab_low, ab_high) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
                let (cd_low, cd_high) = (_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
                columns[half] = Self(_mm256_shuffle_ps::<0x44>(ab_low, cd_low));
                columns[half + 1] = Self(_mm256_shuffle_ps::<0xee>(ab_low, cd_low));
                columns[half + 2] = Self(_mm256_shuffle_ps::<0x44>(ab_high, cd_high));
                columns[half + 3] = Self(_mm256_shuffle_ps::<0xee>(ab_high, cd_high));
            })
        }
        columns
    }
}

impl Floats8 for F32x8 {
    #[inline(always)]
    fn quick_min(self, other: Self) -> Self {
        Self(cast(detected!(_mm256_min_epi32(cast(self.0), cast(other.0)))))
    }

    #[inline(always)]
    fn quick_max(self, other: Self) -> Self {
        Self(cast(detected!(_mm256_max_epi32(cast(self.0), cast(other.0)))))
    }

    #[inline(always)]
    fn quick_le(self, other: Self) -> u32 {
        Self(cast(detected!(_mm256_cmpgt_epi32(cast(self.0), cast(other.0))))).movemask()
            ^ Avx2::ALL
    }

    #[inline(always)]
    fn to_integers(self) -> [u32; OCTET] {
        cast(detected!(_mm256_cvttps_epi32(self.0)))
    }

    #[inline(always)]
    fn swap_halves(self) -> Self {
        Self(detected!(_mm256_permute2f128_ps::<1>(self.0, self.0)))
    }

    #[inline(always)]
    fn permute_mask(mask: Self::Mask, indices: Self) -> u32 {
        mask.0.permute(indices).movemask()
    }
}
