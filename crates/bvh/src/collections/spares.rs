//! The arrays of scenes or trees that were dropped, for the next edit to write over.

use std::sync::Mutex;

/// An edit takes one and a drop gives one, so more would lie idle.
const MOST: usize = 2;

/// Shared by the values that were made from one another by edits.
pub(crate) struct Spares<T>(Mutex<Vec<T>>);

impl<T> Default for Spares<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Spares<T> {
    /// Neither this nor `give` waits, as the thread that held the lock may be gone after a fork.
    pub fn take(&self) -> Option<T> {
        self.0.try_lock().ok()?.pop()
    }

    pub fn give(&self, arrays: T) {
        if let Ok(mut all) = self.0.try_lock()
            && all.len() < MOST
        {
            all.push(arrays);
        }
    }
}
