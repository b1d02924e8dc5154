//! What a task takes with it to another thread.

use crate::{float_mode, interrupt};

/// The call that a thread is working on. Each task that is given to rayon runs in one, as the thread
/// that takes it may be in any floating-point mode, and in the middle of another call.
#[derive(Clone)]
pub struct Context(Option<interrupt::Flag>);

impl Context {
    /// This thread's.
    pub fn current() -> Self {
        Self(interrupt::flag())
    }

    /// Runs a task in the default floating-point mode, where it sees that call's interrupt.
    pub fn run<R>(&self, task: impl FnOnce() -> R) -> R {
        interrupt::follow(self.0.clone(), || float_mode::in_default(task))
    }
}
