//! The options of a search for pairs.

use lanecast_bvh::options::QueryOptions;
use lanecast_core::{Error, ErrorKind, error};
use lanecast_simd::Isa;

/// The most pairs that are stored, unless the caller says otherwise.
pub const DEFAULT_LIMIT: usize = 1 << 27;

/// How a search runs.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The back end and threads. Volumes have no filters.
    pub query: QueryOptions<'static>,
    /// The most pairs that are stored.
    pub limit: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { query: QueryOptions::default(), limit: DEFAULT_LIMIT }
    }
}

impl Options {
    /// Checks them, and gives the lanes to run on.
    pub fn isa(&self) -> Result<Isa, Error> {
        self.query.check()?;
        Ok(self.query.isa().unwrap_or(Isa::PORTABLE))
    }

    pub(super) fn too_many(&self) -> Error {
        let message =
            format!("there are more than {} pairs; raise the limit to keep them all", self.limit);
        error(ErrorKind::LimitExceeded, message)
    }
}
