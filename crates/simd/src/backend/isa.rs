//! Choosing a back end at run time.

use super::portable::Portable;
use lanecast_core::{Backend, Error, ErrorKind, error};
use std::sync::LazyLock;

/// A vector back end that this CPU can run.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the variants are those of `Backend`")]
pub enum Isa {
    Portable(Portable),
    #[cfg(target_arch = "x86_64")]
    Avx2(super::avx2::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(super::avx512::Avx512),
    #[cfg(feature = "testing")]
    Model(super::model::Model),
}

/// Those that this CPU has, slowest first.
static AVAILABLE: LazyLock<[Option<Isa>; Backend::ALL.len()]> =
    LazyLock::new(|| std::array::from_fn(|i| Isa::detect(Backend::ALL[i])));

impl Isa {
    /// The one that every CPU has. It also walks the trees of the scalar back end.
    pub const PORTABLE: Self = Self::Portable(Portable);

    fn detect(backend: Backend) -> Option<Self> {
        match backend {
            Backend::Portable => Some(Self::PORTABLE),
            #[cfg(target_arch = "x86_64")]
            Backend::Avx2 => super::avx2::Avx2::detect().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            Backend::Avx512 => super::avx512::Avx512::detect().map(Self::Avx512),
            #[cfg(feature = "testing")]
            Backend::Model16 => Some(Self::Model(super::model::Model)),
            _ => None,
        }
    }

    /// Those that this CPU has, slowest first.
    pub fn available() -> impl DoubleEndedIterator<Item = Self> {
        AVAILABLE.iter().flatten().copied()
    }

    /// The fastest one.
    pub fn best() -> Self {
        Self::available().next_back().unwrap_or(Self::PORTABLE)
    }

    /// The one that the caller asked for; none for the scalar back end.
    pub fn select(backend: Backend) -> Result<Option<Self>, Error> {
        let isa = match backend {
            Backend::Scalar => return Ok(None),
            Backend::Auto => Some(Self::best()),
            _ => Self::available().find(|&isa| Self::backend(Some(isa)) == backend),
        };
        isa.map(Some).ok_or_else(|| {
            let message = format!("this CPU cannot run the {backend} back end; use auto");
            error(ErrorKind::Unavailable, message)
        })
    }

    /// The inverse of [`Isa::select`].
    pub fn backend(isa: Option<Self>) -> Backend {
        match isa {
            None => Backend::Scalar,
            Some(Self::Portable(_)) => Backend::Portable,
            #[cfg(target_arch = "x86_64")]
            Some(Self::Avx2(_)) => Backend::Avx2,
            #[cfg(target_arch = "x86_64")]
            Some(Self::Avx512(_)) => Backend::Avx512,
            #[cfg(feature = "testing")]
            Some(Self::Model(_)) => Backend::Model16,
        }
    }
}

/// Evaluates `$body`, compiled for the back end that `$s` is bound to.
///
/// Generic code gives its own back end in place of `$isa => |$s|`, to move `$body` out of line.
#[macro_export]
macro_rules! vectorize {
    ($isa:expr => |$s:ident| $body:expr) => {
        match $isa {
            $crate::Isa::Portable($s) => $crate::vectorize!($s, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::Isa::Avx2($s) => $crate::vectorize!($s, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::Isa::Avx512($s) => $crate::vectorize!($s, $body),
            #[cfg(feature = "testing")]
            $crate::Isa::Model($s) => $crate::vectorize!($s, $body),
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
