use crate::{Error, ErrorKind, error};
use std::{fmt, str::FromStr};

/// The instructions that a query runs on. Every back end returns the same bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// The fastest one that this CPU has.
    #[default]
    Auto,
    /// The reference formulas, one ray and one shape at a time.
    Scalar,
    /// The vector instructions that the program was compiled for: SSE2 or NEON.
    Portable,
    /// AVX2 with FMA, BMI and POPCNT, detected at run time.
    Avx2,
}

impl Backend {
    /// Every back end, whether or not this CPU has it: [`Backend::Auto`], then slowest to fastest.
    pub const ALL: &'static [Backend] = &[Self::Auto, Self::Scalar, Self::Portable, Self::Avx2];

    /// The back ends that this CPU can run, slowest first. [`Backend::Auto`] is not listed.
    pub fn available() -> Vec<Backend> {
        [Self::Scalar, Self::Portable, Self::Avx2]
            .into_iter()
            .filter(|b| b.is_available())
            .collect()
    }

    /// Whether this CPU can run the back end.
    pub fn is_available(self) -> bool {
        self != Self::Avx2 || has_avx2()
    }
}

/// Must cover every feature that the AVX2 back end enables.
#[cfg(target_arch = "x86_64")]
fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt")
}

#[cfg(not(target_arch = "x86_64"))]
fn has_avx2() -> bool {
    false
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Scalar => "scalar",
            Self::Portable => "portable",
            Self::Avx2 => "avx2",
        })
    }
}

impl FromStr for Backend {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let all = [Self::Auto, Self::Scalar, Self::Portable, Self::Avx2];
        all.into_iter().find(|b| b.to_string().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let message =
                format!("no back end is named {name:?}; use auto, scalar, portable or avx2");
            error(ErrorKind::InvalidArgument, message)
        })
    }
}
