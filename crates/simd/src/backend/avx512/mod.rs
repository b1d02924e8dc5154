//! The AVX-512 back end. Its octets of `f32` are those of AVX2, with twice the registers.
//!
//! Every `unsafe` block here rests on one contract: an [`Avx512`] is made only after the CPU's
//! features were detected, and a vector only from an `Avx512` or from other vectors. So wherever
//! one of these types exists, the intrinsics can run.

/// Evaluates intrinsics that touch no memory, in a function that was given one of these types.
macro_rules! detected {
    ($code:expr) => {
        // SAFETY: the contract at the top of this file.
        unsafe { $code }
    };
}

mod vectors;

use super::avx2::{Avx2, F32x8};
use super::bit_mask::BitMask;
use super::bits::OCTET;
use super::traits::{Floats, Simd, Simd8, floats_of, one_octet};
use bytemuck::cast;
use lanecast_core::Backend;
use std::arch::x86_64::*;
use vectors::{F32x16, F64x8, F64x16};

/// Proof that this CPU has AVX-512 F, DQ, BW and VL.
#[derive(Clone, Copy, Debug)]
pub struct Avx512(Avx2);

/// The same, with sixteen lanes.
#[derive(Clone, Copy, Debug)]
pub struct Avx512x16(Avx512);

impl Avx512 {
    /// The back end, if this CPU has it.
    pub fn detect() -> Option<Self> {
        Avx2::detect().filter(|_| Backend::Avx512.is_available()).map(Self)
    }
}

impl Simd for Avx512 {
    one_octet!();
    floats_of!(Avx2, |self| self.0);

    type D = F64x8;

    #[inline(always)]
    fn vectorize<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(
            enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt,avx512f,avx512dq,avx512bw,avx512vl"
        )]
        #[inline(never)]
        fn enabled<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        detected!(enabled(work))
    }

    #[inline(always)]
    fn splat64(self, value: f64) -> F64x8 {
        F64x8(detected!(_mm512_set1_pd(value)))
    }

    #[inline(always)]
    fn widen(self, lanes: F32x8) -> F64x8 {
        F64x8(detected!(_mm512_cvtps_pd(lanes.0)))
    }

    #[inline(always)]
    fn narrow(self, lanes: F64x8) -> F32x8 {
        F32x8(detected!(_mm512_cvtpd_ps(lanes.0)))
    }
}

impl Simd8 for Avx512 {
    type Wide = Avx512x16;

    #[inline(always)]
    fn wide(self) -> Avx512x16 {
        Avx512x16(self)
    }

    /// It merges into its own input: on Zen 4 and 5, the form that zeroes has a false dependency.
    #[inline(always)]
    fn compress(self, lanes: F32x8, bits: u32) -> F32x8 {
        F32x8(detected!(_mm256_mask_compress_ps(lanes.0, bits as u8, lanes.0)))
    }

    #[inline(always)]
    fn load64(self, values: &[f64; OCTET]) -> F64x8 {
        F64x8(cast(*values))
    }

    #[inline(always)]
    fn store64(self, lanes: F64x8) -> [f64; OCTET] {
        cast(lanes.0)
    }
}

impl Simd for Avx512x16 {
    const WIDTH: usize = 16;

    type Narrow = Avx512;
    type F = F32x16;
    type M = BitMask<u16, F32x16>;
    type D = F64x16;

    #[inline(always)]
    fn vectorize<R>(self, work: impl FnOnce() -> R) -> R {
        self.0.vectorize(work)
    }

    #[inline(always)]
    fn eight(self) -> Avx512 {
        self.0
    }

    #[inline(always)]
    fn join(self, mut octet: impl FnMut(usize) -> F32x8) -> F32x16 {
        let (low, high) = (octet(0).0, octet(1).0);
        F32x16(detected!(_mm512_insertf32x8::<1>(_mm512_castps256_ps512(low), high)))
    }

    #[inline(always)]
    fn octet(self, lanes: F32x16, index: usize) -> F32x8 {
        F32x8(detected!(match index {
            0 => _mm512_castps512_ps256(lanes.0),
            _ => _mm512_extractf32x8_ps::<1>(lanes.0),
        }))
    }

    #[inline(always)]
    fn splat(self, value: f32) -> F32x16 {
        F32x16(detected!(_mm512_set1_ps(value)))
    }

    #[inline(always)]
    fn splat64(self, value: f64) -> F64x16 {
        F64x16(self.0.splat64(value), self.0.splat64(value))
    }

    #[inline(always)]
    fn load_from(self, values: &[f32]) -> F32x16 {
        // SAFETY: `self` proves the feature, and the slice covers the 64 bytes read.
        F32x16(unsafe { _mm512_loadu_ps(values[..Self::WIDTH].as_ptr()) })
    }

    #[inline(always)]
    fn mask(self, bits: u32) -> Self::M {
        BitMask::new(bits as u16)
    }

    #[inline(always)]
    fn widen(self, lanes: F32x16) -> F64x16 {
        F64x16(self.0.widen(self.octet(lanes, 0)), self.0.widen(self.octet(lanes, 1)))
    }

    #[inline(always)]
    fn narrow(self, F64x16(low, high): F64x16) -> F32x16 {
        let octets = [self.0.narrow(low), self.0.narrow(high)];
        self.join(|i| octets[i])
    }

    #[inline(always)]
    fn compress_into(self, lanes: F32x16, bits: u32, to: &mut [f32]) {
        F32x16(detected!(_mm512_mask_compress_ps(lanes.0, bits as u16, lanes.0))).store(to);
    }

    #[inline(always)]
    fn prefetch<T>(self, address: *const T) {
        self.0.prefetch(address);
    }
}
