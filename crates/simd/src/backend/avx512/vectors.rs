//! The 512-bit vectors.

use crate::backend::bit_mask::BitMask;
use crate::backend::bits::OCTET;
use crate::backend::traits::{Floats, Lanes, Mask};
use bytemuck::cast;
use std::arch::x86_64::*;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Sub};

#[derive(Clone, Copy)]
pub struct F32x16(pub(super) __m512);

#[derive(Clone, Copy)]
pub struct F64x8(pub(super) __m512d);

#[derive(Clone, Copy)]
pub struct F64x16(pub(super) F64x8, pub(super) F64x8);

/// Operators that are one intrinsic each.
macro_rules! operators {
    ($type:ty: $($trait:ident $method:ident $intrinsic:ident),*) => {$(
        impl $trait for $type {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(detected!($intrinsic(self.0, other.0)))
            }
        }
    )*};
}
operators!(F32x16: Add add _mm512_add_ps, Sub sub _mm512_sub_ps, Mul mul _mm512_mul_ps);
operators!(F32x16: Div div _mm512_div_ps, BitAnd bitand _mm512_and_ps, BitOr bitor _mm512_or_ps);
operators!(F32x16: BitXor bitxor _mm512_xor_ps);
operators!(F64x8: Add add _mm512_add_pd, Sub sub _mm512_sub_pd, Mul mul _mm512_mul_pd);
operators!(F64x8: Div div _mm512_div_pd, BitXor bitxor _mm512_xor_pd);

/// The rest of a vector that is one register.
macro_rules! lanes {
    (
        $type:ty, $bits:ty:
        $splat:ident $abs:ident $sqrt:ident $min:ident $max:ident
        $compare:ident $signs:ident $blend:ident $keep:ident
    ) => {
        impl Neg for $type {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                self ^ Self(detected!($splat(-0.0)))
            }
        }

        impl Mask for BitMask<$bits, $type> {
            type Lanes = $type;

            #[inline(always)]
            fn bits(self) -> u32 {
                self.0.into()
            }

            #[inline(always)]
            fn and_not(self, other: Self) -> Self {
                self & !other
            }

            #[inline(always)]
            fn select(self, yes: $type, mut no: $type) -> $type {
                no.0 = detected!($blend(self.0, no.0, yes.0));
                no
            }
        }

        impl Lanes for $type {
            type Mask = BitMask<$bits, Self>;

            #[inline(always)]
            fn abs(self) -> Self {
                Self(detected!($abs(self.0)))
            }

            #[inline(always)]
            fn sqrt(self) -> Self {
                Self(detected!($sqrt(self.0)))
            }

            #[inline(always)]
            fn min(self, other: Self) -> Self {
                Self(detected!($min(self.0, other.0)))
            }

            #[inline(always)]
            fn max(self, other: Self) -> Self {
                Self(detected!($max(self.0, other.0)))
            }

            #[inline(always)]
            fn lt(self, other: Self) -> Self::Mask {
                BitMask::new(detected!($compare::<_CMP_LT_OQ>(self.0, other.0)))
            }

            #[inline(always)]
            fn le(self, other: Self) -> Self::Mask {
                BitMask::new(detected!($compare::<_CMP_LE_OQ>(self.0, other.0)))
            }

            #[inline(always)]
            fn eq(self, other: Self) -> Self::Mask {
                BitMask::new(detected!($compare::<_CMP_EQ_OQ>(self.0, other.0)))
            }

            #[inline(always)]
            fn sign_bits(self) -> u32 {
                detected!($signs(cast(self.0))).into()
            }

            #[inline(always)]
            fn zero_unless(self, mask: Self::Mask) -> Self {
                Self(detected!($keep(mask.0, self.0)))
            }
        }
    };
}
lanes! {
    F32x16, u16:
    _mm512_set1_ps _mm512_abs_ps _mm512_sqrt_ps _mm512_min_ps _mm512_max_ps
    _mm512_cmp_ps_mask _mm512_movepi32_mask _mm512_mask_blend_ps _mm512_maskz_mov_ps
}
lanes! {
    F64x8, u8:
    _mm512_set1_pd _mm512_abs_pd _mm512_sqrt_pd _mm512_min_pd _mm512_max_pd
    _mm512_cmp_pd_mask _mm512_movepi64_mask _mm512_mask_blend_pd _mm512_maskz_mov_pd
}

impl Floats for F32x16 {
    type Array = [f32; 16];

    #[inline(always)]
    fn mul_add(self, a: Self, b: Self) -> Self {
        Self(detected!(_mm512_fmadd_ps(self.0, a.0, b.0)))
    }

    #[inline(always)]
    fn mul_sub(self, a: Self, b: Self) -> Self {
        Self(detected!(_mm512_fmsub_ps(self.0, a.0, b.0)))
    }

    #[inline(always)]
    fn nan_where(self, mask: Self::Mask) -> Self {
        mask.select(Self(detected!(_mm512_set1_ps(f32::NAN))), self)
    }

    #[inline(always)]
    fn to_array(self) -> [f32; 16] {
        cast(self.0)
    }

    #[inline(always)]
    fn shift_right(self, count: u32) -> Self {
        Self(cast(detected!(_mm512_srlv_epi32(cast(self.0), _mm512_set1_epi32(count as i32)))))
    }

    #[inline(always)]
    fn permute(self, indices: Self) -> Self {
        Self(detected!(_mm512_permutexvar_ps(cast(indices.0), self.0)))
    }

    #[inline(always)]
    fn least(self) -> f32 {
        let eight =
            self.min(Self(detected!(_mm512_shuffle_f32x4::<0b01_00_11_10>(self.0, self.0))));
        crate::backend::avx2::F32x8(detected!(_mm512_castps512_ps256(eight.0))).least()
    }

    #[inline(always)]
    fn transpose(rows: [Self; OCTET]) -> [Self; OCTET] {
        let mut columns = rows;
        detected!({
            // Rows 0 to 3 go to the low lanes of each octet and 4 to 7 to the high; then 4 × 4 transposes.
            let low = _mm512_setr_epi64(0, 1, 8, 9, 4, 5, 12, 13);
            for (half, indices) in [(0, low), (4, _mm512_add_epi64(low, _mm512_set1_epi64(2)))] {
                let mut joined = [rows[0].0; 4];
                for (i, joined) in joined.iter_mut().enumerate() {
                    let (upper, lower) =
                        (_mm512_castps_pd(rows[i].0), _mm512_castps_pd(rows[i + 4].0));
                    *joined = _mm512_castpd_ps(_mm512_permutex2var_pd(upper, indices, lower));
                }
                let [a, b, c, d] = joined;
                let (ab_low, ab_high) = (_mm512_unpacklo_ps(a, b), _mm512_unpackhi_ps(a, b));
                let (cd_low, cd_high) = (_mm512_unpacklo_ps(c, d), _mm512_unpackhi_ps(c, d));
                columns[half] = Self(_mm512_shuffle_ps::<0x44>(ab_low, cd_low));
                columns[half + 1] = Self(_mm512_shuffle_ps::<0xee>(ab_low, cd_low));
                columns[half + 2] = Self(_mm512_shuffle_ps::<0x44>(ab_high, cd_high));
                columns[half + 3] = Self(_mm512_shuffle_ps::<0xee>(ab_high, cd_high));
            }
        });
        columns
    }
}

/// Methods of [`F64x16`] that act on each half.
macro_rules! by_halves {
    (unary $($method:ident)*) => {$(
        #[inline(always)]
        fn $method(self) -> Self {
            Self(self.0.$method(), self.1.$method())
        }
    )*};
    (binary $($method:ident)*) => {$(
        #[inline(always)]
        fn $method(self, other: Self) -> Self {
            Self(self.0.$method(other.0), self.1.$method(other.1))
        }
    )*};
    (compare $($method:ident)*) => {$(
        #[inline(always)]
        fn $method(self, other: Self) -> Self::Mask {
            let (low, high) = (self.0.$method(other.0).0, self.1.$method(other.1).0);
            BitMask::new(u16::from_le_bytes([low, high]))
        }
    )*};
    (operators $($trait:ident $kind:ident $method:ident),*) => {$(
        impl $trait for F64x16 {
            type Output = Self;
            by_halves!($kind $method);
        }
    )*};
}
by_halves!(operators Add binary add, Sub binary sub, Mul binary mul, Div binary div, Neg unary neg);

impl Mask for BitMask<u16, F64x16> {
    type Lanes = F64x16;

    #[inline(always)]
    fn bits(self) -> u32 {
        self.0.into()
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        self & !other
    }

    #[inline(always)]
    fn select(self, yes: F64x16, no: F64x16) -> F64x16 {
        let [low, high] = self.0.to_le_bytes().map(BitMask::<u8, F64x8>::new);
        F64x16(low.select(yes.0, no.0), high.select(yes.1, no.1))
    }
}

impl Lanes for F64x16 {
    type Mask = BitMask<u16, Self>;

    by_halves!(unary abs sqrt);
    by_halves!(binary min max);
    by_halves!(compare lt le eq);

    #[inline(always)]
    fn sign_bits(self) -> u32 {
        self.0.sign_bits() | self.1.sign_bits() << OCTET
    }

    #[inline(always)]
    fn zero_unless(self, mask: Self::Mask) -> Self {
        let [low, high] = mask.0.to_le_bytes().map(BitMask::new);
        Self(self.0.zero_unless(low), self.1.zero_unless(high))
    }
}
