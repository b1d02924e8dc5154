//! Internal to [lanecast](https://docs.rs/lanecast): work spread over threads.
//!
//! A batch is cut into parts that each own their stretch of the output, so results are in input
//! order whichever thread takes a part. Nothing here is a stable interface. Depend on `lanecast`
//! instead.
#![deny(unsafe_code)]

mod alone;
mod context;
#[allow(unsafe_code)]
pub mod float_mode;
pub mod interrupt;
mod pools;
mod spares;

pub use alone::{alone_if_one, is_alone};
pub use context::Context;
use lanecast_core::Error;
pub use pools::{MAX_THREADS, Workers, check_threads, install};
pub use spares::Spares;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

/// How many threads work on a batch: `threads`, or for zero, those of the current rayon pool.
pub fn thread_count(threads: usize) -> usize {
    match threads {
        1.. if alone::HAS_THREADS => threads,
        _ if is_alone() => 1,
        // Asking may start the global pool, whose threads inherit this one's mode.
        _ => pools::current_threads(),
    }
}

/// How many of `count` elements go in one part: a multiple of `unit`, at least `smallest`, and
/// otherwise few enough that threads finish together.
pub fn part_length(threads: usize, count: usize, unit: usize, smallest: usize) -> usize {
    const PARTS_PER_THREAD: usize = 16;
    // A small batch must not start the global pool just to ask its size.
    let share = match if count <= smallest { 1 } else { thread_count(threads) } {
        1 => count,
        threads => count / PARTS_PER_THREAD / threads,
    };
    share.clamp(smallest, 8 * smallest).next_multiple_of(unit)
}

/// Runs `work` on every part and sums what it returns. Each thread makes one `state` for its parts.
///
/// One part, or one thread, runs on the caller's thread and leaves rayon alone.
pub fn run<P: Send, S>(
    threads: usize,
    parts: impl ExactSizeIterator<Item = P> + Send,
    state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, P) -> usize + Sync,
) -> Result<usize, Error> {
    try_run(threads, parts, state, |state, part| Ok(work(state, part)))
}

/// [`run`], for work that can fail. The error is that of the earliest part that has one, whichever
/// thread came to it first.
pub fn try_run<P: Send, S>(
    threads: usize,
    parts: impl ExactSizeIterator<Item = P> + Send,
    state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, P) -> Result<usize, Error> + Sync,
) -> Result<usize, Error> {
    check_threads(threads)?;
    let workers = if parts.len() <= 1 { 1 } else { thread_count(threads).min(parts.len()) };
    let queue = Mutex::new(Queue { parts: parts.enumerate(), failure: None });
    let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    let (next, total) = (|| lock().next(), AtomicUsize::new(0));
    let run_part = |state: &mut S, part| {
        work(state, part).and_then(|count| interrupt::check().map(|()| count))
    };
    let worker = || {
        let mut state = state();
        if workers == 1 {
            // A small call would notice a lock for each part.
            let (mut queue, mut sum) = (lock(), 0);
            while let Some((index, part)) = queue.next() {
                match run_part(&mut state, part) {
                    Ok(count) => sum += count,
                    Err(error) => queue.fail(index, error),
                }
            }
            return total.store(sum, Ordering::Relaxed);
        }
        while let Some((index, part)) = next() {
            match run_part(&mut state, part) {
                Ok(count) => _ = total.fetch_add(count, Ordering::Relaxed),
                Err(error) => lock().fail(index, error),
            }
        }
    };
    pools::run_on(threads, workers, &worker)?;
    let failure = queue.into_inner().unwrap_or_else(PoisonError::into_inner).failure;
    failure.map_or(Ok(total.into_inner()), |(_, error)| Err(error))
}

/// The parts that no thread has taken yet.
struct Queue<I> {
    parts: I,
    /// The earliest part that failed.
    failure: Option<(usize, Error)>,
}

impl<I: Iterator> Queue<I> {
    fn next(&mut self) -> Option<I::Item> {
        if self.failure.is_some() { None } else { self.parts.next() }
    }

    fn fail(&mut self, index: usize, error: Error) {
        if self.failure.as_ref().is_none_or(|(earliest, _)| index < *earliest) {
            self.failure = Some((index, error));
        }
    }
}

/// Takes up to `length` entries off the front of a column. An unused, empty one gives none.
pub fn take<'a, T>(column: &mut &'a mut [T], length: usize) -> &'a mut [T] {
    column.split_off_mut(..length.min(column.len())).unwrap_or_default()
}
