//! The options of a search for pairs.

use lanecast_core::{Backend, Error, ErrorKind, error};
use lanecast_simd::Isa;

/// The most pairs that are stored, unless the caller says otherwise.
pub const DEFAULT_LIMIT: usize = 1 << 27;

/// How a search runs.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The back end.
    pub backend: Backend,
    /// The number of threads; zero for the current pool.
    pub threads: usize,
    /// The most pairs that are stored.
    pub limit: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { backend: Backend::Auto, threads: 0, limit: DEFAULT_LIMIT }
    }
}

impl Options {
    /// Checks them, and gives the lanes to run on.
    pub fn isa(&self) -> Result<Isa, Error> {
        lanecast_dispatch::check_threads(self.threads)?;
        Ok(Isa::select(self.backend)?.unwrap_or(Isa::PORTABLE))
    }

    pub(super) fn too_many(&self) -> Error {
        let message =
            format!("there are more than {} pairs; raise the limit to keep them all", self.limit);
        error(ErrorKind::LimitExceeded, message)
    }
}
