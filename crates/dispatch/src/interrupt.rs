//! Stopping a long call from outside, for Python's Ctrl-C.
//!
//! Only the calling thread can ask Python for signals. It does so whenever it works or waits, and
//! raises a flag that the call's other threads read. The flag stays raised, so a loop may just end
//! early if a [`check`] follows before its result is used. Outside [`watch`], every check passes.

use lanecast_core::{Error, ErrorKind, error};
use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::{Duration, Instant};

/// A poll may wait 5 ms for the GIL, so they are kept this far apart.
const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// A waiting thread looks this often whether a poll is due.
const WAKE_INTERVAL: Duration = Duration::from_millis(25);

pub(crate) type Flag = Arc<AtomicBool>;

struct Watch {
    is_raised: Flag,
    /// Only the calling thread has it.
    poll: Option<fn() -> bool>,
    /// The time of the next poll, from the first check on.
    due: Option<Instant>,
}

thread_local! {
    static WATCH: RefCell<Option<Watch>> = const { RefCell::new(None) };
}

/// Runs `work`, and meanwhile calls `poll` on this thread about ten times a second. Once that returns
/// true, the work ends soon. What it returns then may be incomplete, and must be thrown away.
pub fn watch<R>(poll: fn() -> bool, work: impl FnOnce() -> R) -> R {
    under(Some(Watch { is_raised: Flag::default(), poll: Some(poll), due: None }), work)
}

/// Runs `work` as a part of the call that has this flag.
pub(crate) fn follow<R>(flag: Option<Flag>, work: impl FnOnce() -> R) -> R {
    under(flag.map(|is_raised| Watch { is_raised, poll: None, due: None }), work)
}

fn under<R>(watch: Option<Watch>, work: impl FnOnce() -> R) -> R {
    struct Restore(Option<Watch>);

    impl Drop for Restore {
        fn drop(&mut self) {
            _ = WATCH.try_with(|current| current.replace(self.0.take()));
        }
    }

    let _outer = Restore(WATCH.try_with(|current| current.replace(watch)).ok().flatten());
    work()
}

/// Looks at this thread's watch, if it has one.
fn with_watch<R>(look: impl FnOnce(&mut Watch) -> R) -> Option<R> {
    WATCH.try_with(|current| current.borrow_mut().as_mut().map(look)).ok().flatten()
}

pub(crate) fn flag() -> Option<Flag> {
    with_watch(|watch| watch.is_raised.clone())
}

pub(crate) fn is_polling() -> bool {
    with_watch(|watch| watch.poll.is_some()) == Some(true)
}

/// An error if the call has been interrupted. It suits steps of a microsecond to a tenth of a second.
pub fn check() -> Result<(), Error> {
    let poll_if_due = |watch: &mut Watch| {
        let poll = watch.poll.filter(|_| !watch.is_raised.load(Ordering::Relaxed))?;
        let now = Instant::now();
        (now >= *watch.due.get_or_insert(now + POLL_INTERVAL)).then_some(poll)
    };
    let Some(poll) = with_watch(poll_if_due) else { return Ok(()) };
    // The watch is not borrowed here, as a signal handler may make calls of its own.
    if let Some(stops) = poll.map(|poll| poll()) {
        with_watch(|watch| {
            watch.is_raised.store(stops, Ordering::Relaxed);
            watch.due = Some(Instant::now() + POLL_INTERVAL);
        });
    }
    match with_watch(|watch| watch.is_raised.load(Ordering::Relaxed)) {
        // No user of the library can meet this error, so it has no kind of its own.
        Some(true) => Err(error(ErrorKind::Unavailable, "the call was interrupted")),
        _ => Ok(()),
    }
}

/// Counts the steps of a loop that are too short for a [`check`] each.
#[derive(Clone, Copy, Default)]
pub struct Every<const STEPS: u32>(u32);

impl<const STEPS: u32> Every<STEPS> {
    /// Counts a step, and at every so many, makes a [`check`].
    #[inline(always)]
    pub fn check(&mut self) -> Result<(), Error> {
        if self.is_interrupted() { check() } else { Ok(()) }
    }

    /// The same, for a loop that has no error to return. It must end at the first true.
    #[inline(always)]
    pub fn is_interrupted(&mut self) -> bool {
        self.0 = self.0.wrapping_add(1);
        self.0.is_multiple_of(STEPS) && is_interrupted()
    }
}

#[cold]
#[inline(never)]
fn is_interrupted() -> bool {
    check().is_err()
}

/// Waits for a message. There is none if every sender is gone, or the call is interrupted.
pub fn receive<T>(receiver: &Receiver<T>) -> Option<T> {
    loop {
        match receiver.recv_timeout(WAKE_INTERVAL) {
            Err(RecvTimeoutError::Timeout) if check().is_ok() => {}
            result => return result.ok(),
        }
    }
}

/// Waits for a lock, unless the call is interrupted.
pub fn lock<T>(mutex: &Mutex<T>) -> Result<MutexGuard<'_, T>, Error> {
    for tries in 0u32.. {
        match mutex.try_lock() {
            Ok(guard) => return Ok(guard),
            Err(TryLockError::WouldBlock) if is_polling() => check()?,
            Err(_) => break,
        }
        // Most holders are done in a microsecond. One that is not is building.
        if tries < 64 {
            std::thread::yield_now()
        } else {
            std::thread::sleep(Duration::from_micros(200))
        }
    }
    Ok(mutex.lock().unwrap_or_else(PoisonError::into_inner))
}
