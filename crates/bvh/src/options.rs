//! The options that every query takes.

use crate::filter::{Filter, FilterStack};
use crate::scene::Filters;
use lanecast_core::{Backend, Error};
use lanecast_simd::Isa;

/// The filters, back end and threads of a query on many inputs.
#[derive(Clone, Copy, Debug)]
pub struct QueryOptions<'a> {
    /// What each input sees.
    pub filters: Filters<'a>,
    /// The number of threads; zero for the current pool.
    pub threads: usize,
    isa: Option<Isa>,
    /// A back end that was asked for, and that this CPU lacks.
    missing: Option<Backend>,
}

/// What the walk for one input needs of those.
#[derive(Clone, Copy, Debug)]
pub struct WalkOptions<'a> {
    /// None for the scalar back end.
    pub isa: Option<Isa>,
    /// What it sees.
    pub filter: Filter<'a>,
}

impl Default for QueryOptions<'_> {
    /// No filter, and the best back end.
    #[inline]
    fn default() -> Self {
        Self::new(FilterStack::EMPTY, Some(Isa::best()))
    }
}

impl<'a> QueryOptions<'a> {
    /// A scene's own options, on the current pool.
    #[inline]
    pub fn new(filters: &'a FilterStack, isa: Option<Isa>) -> Self {
        Self { filters: Filters::new(filters), threads: 0, isa, missing: None }
    }

    /// A setter cannot fail, so a back end that this CPU lacks is left for [`check`](Self::check).
    pub fn set_backend(&mut self, backend: Backend) {
        let selected = Isa::select(backend);
        self.missing = selected.is_err().then_some(backend);
        self.isa = selected.unwrap_or(None);
    }

    /// The same back end and threads, with no filter.
    #[inline]
    pub fn unfiltered(self) -> QueryOptions<'static> {
        let Self { threads, isa, missing, .. } = self;
        QueryOptions { filters: Filters::new(FilterStack::EMPTY), threads, isa, missing }
    }

    /// Checks the threads and the back end.
    #[inline]
    pub fn check(&self) -> Result<(), Error> {
        lanecast_dispatch::check_threads(self.threads)?;
        self.missing.map_or(Ok(()), |backend| Isa::select(backend).map(drop))
    }

    /// The lanes to run on; none for the scalar back end.
    #[inline(always)]
    pub fn isa(&self) -> Option<Isa> {
        self.isa
    }

    /// The options of one input.
    #[inline(always)]
    pub fn get(&self, index: usize) -> WalkOptions<'a> {
        WalkOptions { isa: self.isa, filter: self.filters.get(index) }
    }
}

impl WalkOptions<'_> {
    /// For a walk that sees every object whose mask is not zero.
    #[inline]
    pub fn unfiltered(isa: Option<Isa>) -> Self {
        Self { isa, filter: Filter::NONE }
    }
}
