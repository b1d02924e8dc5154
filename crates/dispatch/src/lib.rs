//! Internal to [lanecast](https://docs.rs/lanecast): work spread over threads.
//!
//! A batch is cut into parts that each own their stretch of the output, so results are in input
//! order whichever thread takes a part. Nothing here is a stable interface. Depend on `lanecast`
//! instead.
#![forbid(unsafe_code)]

mod pools;
mod spares;

use lanecast_core::Error;
pub use pools::{MAX_THREADS, check_threads, install};
pub use spares::Spares;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

/// How many threads work on a batch: `threads`, or for zero, those of the current rayon pool.
pub fn thread_count(threads: usize) -> usize {
    if threads == 0 { rayon::current_num_threads() } else { threads }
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
    check_threads(threads)?;
    let workers = if parts.len() <= 1 { 1 } else { thread_count(threads).min(parts.len()) };
    let (parts, total) = (Mutex::new(parts), AtomicUsize::new(0));
    let next = || parts.lock().unwrap_or_else(PoisonError::into_inner).next();
    let worker = || {
        let mut state = state();
        while let Some(part) = next() {
            total.fetch_add(work(&mut state, part), Ordering::Relaxed);
        }
    };
    if workers == 1 {
        worker();
    } else {
        // The caller works too, and so starts at once while the others wake.
        pools::scope(threads, |scope| {
            (1..workers).for_each(|_| scope.spawn(|_| worker()));
            worker();
        })?;
    }
    Ok(total.into_inner())
}

/// Takes up to `length` entries off the front of a column. An unused, empty one gives none.
pub fn take<'a, T>(column: &mut &'a mut [T], length: usize) -> &'a mut [T] {
    column.split_off_mut(..length.min(column.len())).unwrap_or_default()
}
