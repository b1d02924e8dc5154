use crate::{Error, ErrorKind, error};
use std::{fmt, str::FromStr};

/// The instructions that a query runs on. Every back end returns the same bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// The fastest one that this CPU has.
    #[default]
    Auto,
    /// The reference formulas, one ray and one shape at a time. Builds, the search for pairs, and
    /// the node tests of queries other than closest and any hits, still use portable lanes.
    Scalar,
    /// The vector instructions that the program was compiled for: SSE2 or NEON.
    Portable,
    /// AVX2 with FMA, BMI and POPCNT, detected at run time.
    Avx2,
    /// AVX-512 (F, DQ, BW and VL) with sixteen lanes, detected at run time.
    Avx512,
    /// Sixteen lanes as plain arrays, so that the project's tests cover that width on any CPU.
    #[cfg(feature = "testing")]
    #[doc(hidden)]
    Model16,
}

/// One row of [`TABLE`].
struct Entry {
    backend: Backend,
    name: &'static str,
    /// Must check every feature that the back end enables.
    detect: fn() -> bool,
}

/// Whether this CPU is an x86-64 with all of these features.
macro_rules! x86_has {
    ($($feature:tt),*) => {{
        #[cfg(target_arch = "x86_64")]
        let has_all = $(is_x86_feature_detected!($feature))&&*;
        #[cfg(not(target_arch = "x86_64"))]
        let has_all = false;
        has_all
    }};
}

/// Every back end, from the slowest to the fastest. All other lists of them are made from this one.
const TABLE: &[Entry] = &[
    Entry { backend: Backend::Auto, name: "auto", detect: || true },
    Entry { backend: Backend::Scalar, name: "scalar", detect: || true },
    #[cfg(feature = "testing")]
    Entry { backend: Backend::Model16, name: "model16", detect: || true },
    Entry { backend: Backend::Portable, name: "portable", detect: || true },
    Entry {
        backend: Backend::Avx2,
        name: "avx2",
        detect: || x86_has!("avx2", "fma", "bmi1", "bmi2", "lzcnt", "popcnt"),
    },
    Entry {
        backend: Backend::Avx512,
        name: "avx512",
        detect: || {
            Backend::Avx2.is_available() && x86_has!("avx512f", "avx512dq", "avx512bw", "avx512vl")
        },
    },
];

impl Backend {
    /// [`Backend::Auto`], and then every back end, slowest first, whether or not this CPU has it.
    pub const ALL: &'static [Backend] = &{
        let (mut all, mut i) = ([Self::Auto; TABLE.len()], 0);
        while i < all.len() {
            all[i] = TABLE[i].backend;
            i += 1;
        }
        all
    };

    /// The back ends that this CPU can run, slowest first. [`Backend::Auto`] is not listed.
    pub fn available() -> Vec<Backend> {
        Self::ALL[1..].iter().copied().filter(|backend| backend.is_available()).collect()
    }

    /// Whether this CPU can run the back end.
    pub fn is_available(self) -> bool {
        self.entry().is_some_and(|entry| (entry.detect)())
    }

    fn entry(self) -> Option<&'static Entry> {
        TABLE.iter().find(|entry| entry.backend == self)
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.entry().map_or("", |entry| entry.name))
    }
}

impl FromStr for Backend {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let entry = TABLE.iter().find(|entry| entry.name.eq_ignore_ascii_case(name));
        entry.map(|entry| entry.backend).ok_or_else(|| {
            let names: Vec<_> = TABLE.iter().map(|entry| entry.name).collect();
            let (others, last) = (names[..names.len() - 1].join(", "), names[names.len() - 1]);
            let message = format!("no back end is named {name:?}; use {others} or {last}");
            error(ErrorKind::InvalidArgument, message)
        })
    }
}
