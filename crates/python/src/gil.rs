//! Long work without the GIL, which Ctrl-C can stop.

use lanecast_dispatch::{Context, float_mode, interrupt};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use std::cell::Cell;
use std::sync::mpsc;

thread_local! {
    /// What a signal handler raised, while the work that it stopped unwinds.
    static RAISED: Cell<Option<PyErr>> = const { Cell::new(None) };
}

/// Runs Python's signal handlers, and returns whether one raised.
fn poll() -> bool {
    let Some(Err(raised)) = Python::try_attach(|py| py.check_signals()) else { return false };
    RAISED.set(Some(raised));
    true
}

/// Runs work of the engine, which looks for interrupts itself, on this thread. The error is a signal
/// handler's, such as `KeyboardInterrupt`.
pub fn released<R: Send>(py: Python<'_>, work: impl FnOnce() -> R + Send) -> PyResult<R> {
    let result = py.detach(|| interrupt::watch(poll, || float_mode::in_default(work)));
    RAISED.take().map_or(Ok(result), Err)
}

/// Runs work that does not look for interrupts, or that may block. After Ctrl-C its thread is left to
/// end by itself. Starting one takes tens of microseconds.
pub fn on_own_thread<R: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce() -> R + Send + 'static,
) -> PyResult<R> {
    released(py, || {
        let ((sender, receiver), context) = (mpsc::channel(), Context::current());
        let builder = std::thread::Builder::new().name("lanecast".into());
        builder.spawn(move || _ = sender.send(context.run(work))).map_err(|cause| {
            PyRuntimeError::new_err(format!("could not start a thread: {cause}"))
        })?;
        interrupt::receive(&receiver).ok_or_else(|| PyRuntimeError::new_err("a thread panicked"))
    })?
}
