//! Calls that keep to the caller's thread, so that a host's own job system can drive them.

use std::cell::Cell;

/// WebAssembly cannot start threads, so there any number of them means one.
pub(crate) const HAS_THREADS: bool = !cfg!(target_family = "wasm");

thread_local!(static IS_ALONE: Cell<bool> = const { Cell::new(false) });

/// Whether this thread's call may give no work to rayon.
#[inline]
pub fn is_alone() -> bool {
    !HAS_THREADS || IS_ALONE.get()
}

/// Runs `work`. If one thread is asked for, nothing that it builds on the way starts another.
#[inline]
pub fn alone_if_one<R>(threads: usize, work: impl FnOnce() -> R) -> R {
    struct Restore(bool);

    impl Drop for Restore {
        fn drop(&mut self) {
            IS_ALONE.set(self.0);
        }
    }

    let _outer = (threads == 1).then(|| Restore(IS_ALONE.replace(true)));
    work()
}
