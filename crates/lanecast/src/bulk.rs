use crate::{Backend, Error};
use lanecast_simd::{Isa, OCTET};
use std::fmt;

/// Fills the results from an index on. It checks its own inputs.
type Work<'a, T> = dyn Fn(Option<Isa>, usize, &mut [T]) -> Result<(), Error> + Send + Sync + 'a;

/// A query that has one result for each of many inputs. Chain the options, then call
/// [`collect`](Self::collect).
///
/// It runs in lanes and across threads, and gives the same bits as the query on each input alone.
#[must_use = "a query does nothing until it is collected"]
pub struct Bulk<'a, T> {
    count: usize,
    /// Fewer inputs take less time than it does to wake a thread for them.
    smallest_part: usize,
    work: Box<Work<'a, T>>,
    backend: Backend,
    threads: usize,
}

impl<'a, T: Clone + Default + Send> Bulk<'a, T> {
    pub(crate) fn new(
        count: usize,
        smallest_part: usize,
        work: impl Fn(Option<Isa>, usize, &mut [T]) -> Result<(), Error> + Send + Sync + 'a,
    ) -> Self {
        Self { count, smallest_part, work: Box::new(work), backend: Backend::Auto, threads: 0 }
    }

    /// Sets the back end.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Sets the number of threads. Zero, the default, means the current rayon pool.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Replaces the contents of `results`, in the order of the inputs.
    ///
    /// # Errors
    /// The first bad input, more than 1,024 threads, or a back end that this CPU lacks. `results` is
    /// then empty.
    pub fn collect(self, results: &mut Vec<T>) -> Result<(), Error> {
        resize(results, self.count);
        self.fill(results).inspect_err(|_| results.clear())
    }

    fn fill(&self, results: &mut [T]) -> Result<(), Error> {
        let isa = Isa::select(self.backend)?;
        let length =
            lanecast_dispatch::part_length(self.threads, self.count, OCTET, self.smallest_part);
        let parts = results.chunks_mut(length).enumerate();
        let work = |part: usize, results: &mut [T]| (self.work)(isa, part * length, results);
        if lanecast_dispatch::run(
            self.threads,
            parts,
            || (),
            |(), (i, part)| usize::from(work(i, part).is_err()),
        )? > 0
        {
            // Again in order, so that the error does not depend on which thread was first.
            results.chunks_mut(length).enumerate().try_for_each(|(i, part)| work(i, part))?;
        }
        Ok(())
    }
}

impl<T> fmt::Debug for Bulk<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bulk").field("count", &self.count).finish_non_exhaustive()
    }
}

/// Runs `eight` on whole blocks of inputs if there is a back end, and `one` on the rest.
#[inline]
pub(crate) fn in_blocks<I, T>(
    isa: Option<Isa>,
    inputs: &[I],
    results: &mut [T],
    eight: impl Fn(Isa, &[I; OCTET]) -> [T; OCTET],
    one: impl Fn(&I) -> T,
) {
    let mut done = 0;
    if let Some(isa) = isa {
        for (inputs, results) in inputs.as_chunks().0.iter().zip(results.as_chunks_mut().0) {
            *results = eight(isa, inputs);
            done += inputs.len();
        }
    }
    inputs.iter().zip(results).skip(done).for_each(|(input, result)| *result = one(input));
}

/// Sets the length of a column that is about to be overwritten.
pub(crate) fn resize<T: Clone + Default>(column: &mut Vec<T>, length: usize) {
    if length > column.capacity() {
        // New zeroed memory is first touched by the threads that fill it, not by this one.
        *column = vec![T::default(); length];
    } else {
        column.resize(length, T::default());
    }
}
