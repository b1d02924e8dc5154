//! Counting the bytes that a piece of work allocates.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize};

/// Everything that Rust code allocates.
#[global_allocator]
pub static HEAP: Meter = Meter::new();

/// Counts only during [`Meter::watch`], so timed work pays no more than one load an allocation.
pub struct Meter {
    watching: AtomicBool,
    live: AtomicIsize,
    peak: AtomicIsize,
}

/// Bytes beyond those that were in use when the work began.
pub struct Usage {
    pub kept: usize,
    pub peak: usize,
}

impl Default for Meter {
    fn default() -> Self {
        Self::new()
    }
}

impl Meter {
    pub const fn new() -> Self {
        let (live, peak) = (AtomicIsize::new(0), AtomicIsize::new(0));
        Self { watching: AtomicBool::new(false), live, peak }
    }

    pub fn record(&self, change: isize) {
        if self.watching.load(Relaxed) {
            self.peak.fetch_max(self.live.fetch_add(change, Relaxed) + change, Relaxed);
        }
    }

    pub fn watch<T>(&self, work: impl FnOnce() -> T) -> (Usage, T) {
        self.live.store(0, Relaxed);
        self.peak.store(0, Relaxed);
        self.watching.store(true, Relaxed);
        let result = work();
        self.watching.store(false, Relaxed);
        let [kept, peak] = [&self.live, &self.peak].map(|n| n.load(Relaxed).max(0) as usize);
        (Usage { kept, peak }, result)
    }
}

// SAFETY: every call goes unchanged to the system allocator, and recording never allocates.
unsafe impl GlobalAlloc for Meter {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.record(layout.size() as isize);
        // SAFETY: the caller's contract is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        self.record(layout.size() as isize);
        // SAFETY: the caller's contract is the same.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // A block that moves exists twice for a moment.
        // SAFETY: the caller's contract is the same.
        let new = unsafe { System.realloc(block, layout, size) };
        if new == block {
            self.record(size as isize - layout.size() as isize);
        } else {
            self.record(size as isize);
            self.record(-(layout.size() as isize));
        }
        new
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.record(-(layout.size() as isize));
        // SAFETY: the caller's contract is the same.
        unsafe { System.dealloc(block, layout) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_peak_outlasts_what_is_freed() {
        let meter = Meter::new();
        meter.record(1_000);
        let (usage, ()) =
            meter.watch(|| [30, 50, -60, 5].into_iter().for_each(|n| meter.record(n)));
        assert_eq!((usage.kept, usage.peak), (25, 80));
    }
}
