//! The default number of threads.

use pyo3::prelude::*;

/// `RAYON_NUM_THREADS`, as rayon reads it; zero if that gives no number. Every call asks, and
/// `os.environ` takes ten times as long to say that it is not set.
#[pyfunction]
pub fn threads_from_environment() -> usize {
    let count = std::env::var("RAYON_NUM_THREADS").ok().and_then(|text| text.parse().ok());
    count.unwrap_or(0).min(lanecast::MAX_THREADS)
}
