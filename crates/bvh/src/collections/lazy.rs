//! A value that is made when it is first needed, by work that may fail.

use lanecast_core::Error;
use std::sync::{Mutex, OnceLock, PoisonError};

/// A failure is not kept, so the next call tries again.
pub struct Lazy<T> {
    value: OnceLock<Box<T>>,
    /// One thread makes the value while the others wait.
    making: Mutex<()>,
}

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self { value: OnceLock::new(), making: Mutex::new(()) }
    }
}

impl<T> Lazy<T> {
    /// The value, if it has been made.
    #[inline]
    pub fn get(&self) -> Option<&T> {
        self.value.get().map(|value| &**value)
    }

    /// `make` must not wait for the pool, whose threads may be waiting for it.
    #[inline]
    pub fn get_or_make(&self, make: impl FnOnce() -> Result<T, Error>) -> Result<&T, Error> {
        self.get().map_or_else(|| self.make(make), Ok)
    }

    #[cold]
    fn make(&self, make: impl FnOnce() -> Result<T, Error>) -> Result<&T, Error> {
        let _alone = self.making.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = self.get() {
            return Ok(value);
        }
        let value = Box::new(make()?);
        Ok(self.value.get_or_init(|| value))
    }
}
