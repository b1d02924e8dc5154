//! Pools for callers who ask for a number of threads.

use lanecast_core::{Error, ErrorKind, error};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

/// The most threads that a caller may ask for.
pub const MAX_THREADS: usize = 1024;
/// Starting threads costs more than a small batch, so the last few pools are kept.
const KEPT_POOLS: usize = 4;

static POOLS: Mutex<Vec<Arc<ThreadPool>>> = Mutex::new(Vec::new());
/// The process whose threads are in the pools.
static OWNER: AtomicU32 = AtomicU32::new(0);

/// Runs `work` where rayon has `threads` threads. Zero means the current pool.
pub fn install<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> Result<R, Error> {
    check_threads(threads)?;
    Ok(if threads == 0 { work() } else { pool(threads)?.install(work) })
}

/// Runs `work` on this thread, and what it spawns where rayon has `threads` threads.
pub(crate) fn scope<'a>(threads: usize, work: impl FnOnce(&rayon::Scope<'a>)) -> Result<(), Error> {
    match threads {
        0 => rayon::in_place_scope(work),
        _ => pool(threads)?.in_place_scope(work),
    }
    Ok(())
}

/// Refuses a number of threads that is past the limit.
pub fn check_threads(threads: usize) -> Result<(), Error> {
    if threads > MAX_THREADS {
        let message = format!("{threads} threads were asked for; the limit is {MAX_THREADS}");
        return Err(error(ErrorKind::InvalidArgument, message));
    }
    Ok(())
}

fn pool(threads: usize) -> Result<Arc<ThreadPool>, Error> {
    let process = std::process::id();
    let mut pools = if OWNER.load(Ordering::Relaxed) == process {
        POOLS.lock().unwrap_or_else(PoisonError::into_inner)
    } else {
        // After a fork the pools have no threads, and one of those may have held the lock.
        let Ok(mut pools) = POOLS.try_lock() else { return start(threads) };
        if OWNER.swap(process, Ordering::Relaxed) != process {
            std::mem::forget(std::mem::take(&mut *pools));
        }
        pools
    };
    let pool = match pools.iter().position(|pool| pool.current_num_threads() == threads) {
        Some(index) => pools.remove(index),
        None => start(threads)?,
    };
    pools.insert(0, pool.clone());
    pools.truncate(KEPT_POOLS);
    Ok(pool)
}

fn start(threads: usize) -> Result<Arc<ThreadPool>, Error> {
    let builder =
        ThreadPoolBuilder::new().num_threads(threads).thread_name(|i| format!("lanecast-{i}"));
    let refuse = |cause| {
        error(ErrorKind::Unavailable, format!("could not start {threads} threads: {cause}"))
    };
    builder.build().map(Arc::new).map_err(refuse)
}
