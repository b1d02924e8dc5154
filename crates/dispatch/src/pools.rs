//! Pools for callers who ask for a number of threads, and for forked children.
//!
//! Tasks reach rayon as `dyn`, so that its plumbing is compiled once and not for each query.

use crate::alone::{HAS_THREADS, alone_if_one, is_alone};
use crate::{Context, float_mode, interrupt};
use lanecast_core::{Error, ErrorKind, error};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::error::Error as _;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, mpsc};

/// The most threads that a caller may ask for.
pub const MAX_THREADS: usize = 1024;
/// Starting threads costs more than a small batch, so the last few pools are kept.
const KEPT_POOLS: usize = 4;

static POOLS: Mutex<Vec<Arc<ThreadPool>>> = Mutex::new(Vec::new());
/// The process whose threads are in the pools.
static OWNER: AtomicU32 = AtomicU32::new(0);

/// The pool that this thread shares its work with.
pub struct Workers(Option<Arc<ThreadPool>>);

impl Workers {
    /// `None` if the thread must work alone.
    pub fn current() -> Option<Self> {
        if is_alone() { None } else { Self::of(0).ok() }
    }

    fn of(threads: usize) -> Result<Self, Error> {
        let threads = match threads {
            0 if is_worker() || global_owner() == Some(std::process::id()) => {
                return Ok(Self(None));
            }
            0 => current_threads(),
            _ => threads,
        };
        pool(threads).map(Some).map(Self)
    }

    /// Runs both, on two threads if one is idle.
    pub fn join(&self, a: &mut (dyn FnMut() + Send), b: &mut (dyn FnMut() + Send)) {
        let context = Context::current();
        self.run(|| rayon::join(|| context.run(a), || context.run(b)));
    }

    /// Calls `work` with each job, on the threads that are idle.
    pub fn for_each<J>(
        &self,
        jobs: impl ExactSizeIterator<Item = J> + Send,
        work: impl Fn(J) + Sync,
    ) {
        let (count, jobs) = (jobs.len(), Mutex::new(jobs));
        let next = || jobs.lock().unwrap_or_else(PoisonError::into_inner).next();
        self.repeat(count, &|| next().into_iter().for_each(&work));
    }

    fn repeat(&self, count: usize, task: &(dyn Fn() + Sync)) {
        let context = Context::current();
        self.run(|| (0..count).into_par_iter().for_each(|_| context.run(task)));
    }

    /// Runs `work`, whose calls of rayon go to the pool.
    fn run<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        match &self.0 {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }
}

/// The process that has the threads of rayon's global pool, which a forked child lacks. `None` if
/// the system refused them. Starting the pool here spares the panic that rayon would then raise.
fn global_owner() -> Option<u32> {
    static OWNER: OnceLock<Option<u32>> = OnceLock::new();
    *OWNER.get_or_init(|| {
        let started = float_mode::in_default(|| ThreadPoolBuilder::new().build_global());
        // An error with no cause says that the host has started it.
        started.err().is_none_or(|error| error.source().is_none()).then(std::process::id)
    })
}

/// The size of the current pool, or 1 if there is none.
pub(crate) fn current_threads() -> usize {
    if is_worker() || global_owner().is_some() { rayon::current_num_threads() } else { 1 }
}

fn is_worker() -> bool {
    rayon::current_thread_index().is_some()
}

/// Runs `work` where rayon has `threads` threads. Zero means the current pool, and one the caller's
/// thread alone.
pub fn install<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> Result<R, Error> {
    let (mut work, mut result) = (Some(work), None);
    install_dyn(threads, &mut || result = work.take().map(|work| work()))?;
    Ok(result.expect("a scope runs its tasks to their end"))
}

fn install_dyn(threads: usize, work: &mut (dyn FnMut() + Send)) -> Result<(), Error> {
    check_threads(threads)?;
    if threads <= 1 || !HAS_THREADS {
        alone_if_one(threads, || float_mode::in_default(work));
        return Ok(());
    }
    share(threads, std::iter::once(work), || ())
}

/// Runs `worker` on `workers` threads, of which this is one.
pub(crate) fn run_on(
    threads: usize,
    workers: usize,
    worker: &(dyn Fn() + Sync),
) -> Result<(), Error> {
    if workers == 1 {
        alone_if_one(threads, || float_mode::in_default(worker));
        return Ok(());
    }
    // The caller works too, and so starts at once while the others wake.
    share(threads, (1..workers).map(|_| worker), worker)
}

/// Runs `own` on this thread, and the tasks where rayon has `threads` threads.
fn share(
    threads: usize,
    tasks: impl Iterator<Item = impl FnOnce() + Send>,
    own: impl FnOnce(),
) -> Result<(), Error> {
    let context = &Context::current();
    // New threads inherit this one's mode, so a pool is started in the default one.
    float_mode::in_default(|| {
        let Workers(pool) = Workers::of(threads)?;
        in_place_scope(pool.as_deref(), |scope| {
            let (sender, receiver) = interrupt::is_polling().then(mpsc::channel::<()>).unzip();
            for task in tasks {
                let sender = sender.clone();
                scope.spawn(move |_| {
                    context.run(task);
                    drop(sender);
                });
            }
            drop(sender);
            own();
            // Rayon's own wait would leave nobody to look out for an interrupt.
            receiver.inspect(|all_ended| _ = interrupt::receive(all_ended));
        });
        Ok(())
    })
}

fn in_place_scope<'a>(pool: Option<&ThreadPool>, work: impl FnOnce(&rayon::Scope<'a>)) {
    match pool {
        Some(pool) => pool.in_place_scope(work),
        None => rayon::in_place_scope(work),
    }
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
