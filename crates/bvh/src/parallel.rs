//! Work that is shared with the current rayon pool only if there is enough of it.

use lanecast_core::Error;
use lanecast_dispatch::{Context, Workers, interrupt};
use rayon::prelude::*;

/// Work on fewer primitives than this is not worth another thread's attention.
pub const PARALLEL_ITEMS: usize = 4096;

/// Calls `work` with each part of a slice and its offset, on other threads too if it is long.
pub(crate) fn for_each_chunk<T: Send>(
    values: &mut [T],
    work: impl Fn(usize, &mut [T]) + Sync,
) -> Result<(), Error> {
    const CHUNK: usize = 4 * PARALLEL_ITEMS;
    if values.len() <= CHUNK {
        work(0, values);
        return interrupt::check();
    }
    let Some(workers) = Workers::current() else {
        let mut chunks = values.chunks_mut(CHUNK).enumerate();
        return chunks
            .try_for_each(|(i, chunk)| interrupt::check().map(|()| work(i * CHUNK, chunk)));
    };
    let context = Context::current();
    workers.run(|| {
        values.par_chunks_mut(CHUNK).enumerate().try_for_each(|(i, chunk)| {
            context.run(|| interrupt::check().map(|()| work(i * CHUNK, chunk)))
        })
    })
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
    let context = Context::current();
    workers.run(|| rayon::join(|| context.run(a), || context.run(b)))
}
