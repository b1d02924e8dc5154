//! Timing.

use std::time::Instant;

/// The seconds that `work` takes, and its result, which is thus dropped off the clock.
pub fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_secs_f64(), result)
}
