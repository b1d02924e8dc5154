//! What the searches for clashes and for self-intersections have in common.

use crate::Error;
use crate::limits::DEFAULT_CONTACT_LIMIT;
use lanecast_bvh::options::QueryOptions;
use lanecast_core::memory;
use lanecast_dispatch::interrupt;
use lanecast_proximity::bodies::Workspace;
use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The inputs between two looks at the limit and for an interrupt.
const PIECE: usize = 16;
/// The most inputs between two reports of progress.
const LONGEST_PART: usize = 1 << 12;

#[derive(Clone, Copy)]
pub(super) struct Listing<'a> {
    pub options: QueryOptions<'a>,
    pub limit: usize,
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

impl fmt::Debug for Listing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Listing").field("limit", &self.limit).finish_non_exhaustive()
    }
}

impl<'a> Listing<'a> {
    pub fn new(options: QueryOptions<'a>) -> Self {
        let limit = DEFAULT_CONTACT_LIMIT;
        Self { options, limit, progress: &|_, _| () }
    }

    /// Has `work` add the results, which are called `name`, of each range of `count` inputs in order.
    /// Those that are there already count towards the limit.
    pub fn run<T: Clone + Send>(
        &self,
        inputs: (usize, &str),
        results: &mut Vec<T>,
        work: impl Fn(Range<usize>, &mut Vec<T>) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        self.run_in_pieces(inputs, PIECE, results, work)
    }

    /// The same, in ranges of up to `piece` inputs.
    pub fn run_in_pieces<T: Clone + Send>(
        &self,
        (count, name): (usize, &str),
        piece: usize,
        results: &mut Vec<T>,
        work: impl Fn(Range<usize>, &mut Vec<T>) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        let length =
            lanecast_dispatch::part_length(self.options.threads, count, 1, piece).min(LONGEST_PART);
        let mut parts = memory::collect((0..count.div_ceil(length)).map(|_| Vec::new()))?;
        let (total, done, limit) =
            (AtomicUsize::new(results.len()), AtomicUsize::new(0), self.limit);
        let work = |(): &mut (), (part, found): (usize, &mut Vec<T>)| {
            let part = part * length..count.min((part + 1) * length);
            for start in part.clone().step_by(piece) {
                let before = found.len();
                work(start..part.end.min(start + piece), found)?;
                let more = found.len() - before;
                if more > 0 && total.fetch_add(more, Ordering::Relaxed) + more > limit {
                    return Err(Workspace::too_many(name, limit));
                }
                interrupt::check()?;
            }
            (self.progress)(done.fetch_add(part.len(), Ordering::Relaxed) + part.len(), count);
            Ok(0)
        };
        lanecast_dispatch::try_run(
            self.options.threads,
            parts.iter_mut().enumerate(),
            || (),
            work,
        )?;
        memory::reserve(results, total.into_inner() - results.len())?;
        parts.into_iter().for_each(|part| results.extend(part));
        Ok(())
    }
}

/// The options of a type that has a `listing`.
macro_rules! listing_options {
    ($lifetime:lifetime) => {
        /// Sets the most results that are kept. The default is a quarter of
        /// [`DEFAULT_PAIR_LIMIT`](crate::DEFAULT_PAIR_LIMIT).
        pub fn limit(mut self, results: usize) -> Self {
            self.listing.limit = results;
            self
        }

        crate::setters::run_setters!(listing.options);

        /// Has the working threads call `report` now and then, with how many steps are done and how many
        /// there are.
        pub fn progress(mut self, report: &$lifetime(dyn Fn(usize, usize) + Sync)) -> Self {
            self.listing.progress = report;
            self
        }
    };
}
pub(super) use listing_options;
