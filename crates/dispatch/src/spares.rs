//! Buffers that threads borrow in turn.

use std::sync::{Mutex, PoisonError};

/// As many values as were ever in use at once, kept so that later work need not allocate.
#[derive(Debug, Default)]
pub struct Spares<T>(Mutex<Vec<T>>);

impl<T: Default> Spares<T> {
    /// Lends one to `work`.
    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let spares = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut value = spares().pop().unwrap_or_default();
        let result = work(&mut value);
        spares().push(value);
        result
    }
}
