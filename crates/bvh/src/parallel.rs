//! Work that is shared with the current rayon pool only if there is enough of it.

use lanecast_core::Error;
use lanecast_dispatch::{Workers, interrupt};

/// Work on fewer primitives than this is not worth another thread's attention.
pub const PARALLEL_ITEMS: usize = 4096;

/// Calls `work` with each part of a slice and its offset, on other threads too if it is long.
pub(crate) fn for_each_chunk<T: Send>(
    values: &mut [T],
    work: impl Fn(usize, &mut [T]) + Sync,
) -> Result<(), Error> {
    const CHUNK: usize = 4 * PARALLEL_ITEMS;
    let workers = (values.len() > CHUNK).then(Workers::current).flatten();
    let chunks = values.chunks_mut(CHUNK).enumerate();
    let work = |(i, chunk): (usize, &mut [T])| {
        if interrupt::check().is_ok() {
            work(i * CHUNK, chunk);
        }
    };
    match workers {
        Some(workers) => workers.for_each(chunks, work),
        None => chunks.for_each(work),
    }
    interrupt::check()
}

/// Runs both, on two threads if they share enough items.
#[inline]
pub fn join<A: Send, B: Send>(
    items: usize,
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    let Some(workers) = (items >= PARALLEL_ITEMS).then(Workers::current).flatten() else {
        return (a(), b());
    };
    let (mut a, mut b, mut first, mut second) = (Some(a), Some(b), None, None);
    workers.join(&mut || first = a.take().map(|a| a()), &mut || second = b.take().map(|b| b()));
    first.zip(second).expect("a join runs both to their end")
}
