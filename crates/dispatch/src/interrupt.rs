//! Stopping a long call from outside, for Python's Ctrl-C.
//!
//! Only the calling thread can ask Python for signals. It does so whenever it works or waits, and
//! raises a flag that the call's other threads read. The flag stays raised, so a loop may just end
//! early if a [`check`] follows before its result is used. Outside [`watch`], every check passes.

use lanecast_core::{Error, ErrorKind, error};
use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

/// A poll may wait 5 ms for the GIL, so they are kept this far apart.
const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// A waiting thread looks this often whether a poll is due.
const WAKE_INTERVAL: Duration = Duration::from_millis(25);
/// Reading the clock takes a tenth as long as a quick query.
const TICKS_PER_CHECK: u8 = 8;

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
    static TICKS: Cell<u8> = const { Cell::new(0) };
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

/// A [`check`] at every few calls, for steps that are usually shorter.
#[inline]
pub fn tick() -> Result<(), Error> {
    let ticks = TICKS.get().wrapping_add(1);
    TICKS.set(ticks);
    if ticks.is_multiple_of(TICKS_PER_CHECK) { check() } else { Ok(()) }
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
