//! Choosing a back end at run time.

use crate::Portable;
use lanecast_core::{Backend, Error, ErrorKind, error};

/// A vector back end that this CPU can run.
#[derive(Clone, Copy, Debug)]
pub enum Isa {
    /// The one that every CPU has.
    Portable(Portable),
    /// AVX2.
    #[cfg(target_arch = "x86_64")]
    Avx2(crate::avx2::Avx2),
}

impl Isa {
    /// The fastest one.
    pub fn best() -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = crate::avx2::Avx2::detect() {
            return Self::Avx2(avx2);
        }
        Self::Portable(Portable)
    }

    /// The one that the caller asked for; none for the scalar back end.
    pub fn select(backend: Backend) -> Result<Option<Self>, Error> {
        match backend {
            Backend::Scalar => Ok(None),
            Backend::Portable => Ok(Some(Self::Portable(Portable))),
            _ if backend.is_available() => Ok(Some(Self::best())),
            _ => {
                let message = format!("this CPU cannot run the {backend} back end; use auto");
                Err(error(ErrorKind::Unavailable, message))
            }
        }
    }

    /// The inverse of [`Isa::select`].
    pub fn backend(isa: Option<Self>) -> Backend {
        match isa {
            None => Backend::Scalar,
            Some(Self::Portable(_)) => Backend::Portable,
            #[cfg(target_arch = "x86_64")]
            Some(Self::Avx2(_)) => Backend::Avx2,
        }
    }
}

/// Evaluates `$body`, compiled for the back end that `$s` is bound to.
///
/// With a back end in place of `$isa => `, it does the same out of line for generic code.
#[macro_export]
macro_rules! vectorize {
    ($isa:expr => |$s:ident| $body:expr) => {
        match $isa {
            $crate::Isa::Portable($s) => $crate::vectorize!($s, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::Isa::Avx2($s) => $crate::vectorize!($s, $body),
        }
    };
    ($s:expr, $body:expr) => {
        $crate::Simd::vectorize(
            $s,
            #[inline(always)]
            || $body,
        )
    };
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Floats, Lanes, Simd};

    fn check<S: Simd>(s: S) {
        let (nan, one) = (s.splat(f32::NAN), s.splat(1.0));
        assert_eq!(nan.min(one).to_array(), [1.0; 8]);
        assert_eq!(nan.max(one).to_array(), [1.0; 8]);
        assert!(one.min(nan).to_array()[0].is_nan() && one.max(nan).to_array()[7].is_nan());
        assert_eq!((nan.lt(one) | nan.le(one) | nan.eq(nan)).bits(), 0);
        assert_eq!((-s.splat(0.0)).bits(), 0xff);
        assert_eq!((-s.splat64(0.0)).bits(), 0xff);

        let ramp = s.load(&[0., 1., 2., 3., 4., 5., 6., 7.]);
        assert_eq!(ramp.compress(0b1010_0100).to_array()[..3], [2., 5., 7.]);
        assert_eq!(ramp.swap_halves().to_integers(), [4, 5, 6, 7, 0, 1, 2, 3]);
        assert_eq!((ramp.swap_halves().least(), ramp.greatest()), (0.0, 7.0));
        assert_eq!(s.mask(0b1001_0110).bits(), 0b1001_0110);
        assert_eq!(s.widen(ramp).lt(s.splat64(5.0)).bits(), 0b1_1111);

        let rows = std::array::from_fn(|row| ramp + s.splat(8.0 * row as f32));
        for (i, column) in S::F::transpose(rows).into_iter().enumerate() {
            assert_eq!(column.to_integers(), std::array::from_fn(|row| (8 * row + i) as u32));
        }
    }

    #[test]
    fn every_back_end_keeps_the_lane_contract() {
        for isa in [Isa::Portable(Portable), Isa::best()] {
            vectorize!(isa => |s| check(s));
        }
    }
}
