//! The arrays of scenes that were dropped. The next edit patches a set, and so need not copy its scene's.
//!
//! Flat arrays are the quickest for rays. A persistent tree would make the cost of an edit independent
//! of which scenes are kept, but following its pointers costs unrelated rays half as much again.

use super::instances::InstanceTree;
use super::table::ObjectTable;
use std::sync::Mutex;

pub(super) type Arrays = (ObjectTable, InstanceTree);

/// An edit takes one set and a dropped scene gives one, so more would lie idle.
const MOST: usize = 2;

/// Shared by the scenes that were made from one another by edits.
#[derive(Default)]
pub(super) struct Spares(Mutex<Vec<Arrays>>);

impl Spares {
    /// Neither this nor `give` waits, as the thread that held the lock may be gone after a fork.
    pub fn take(&self) -> Option<Arrays> {
        self.0.try_lock().ok()?.pop()
    }

    pub fn give(&self, arrays: Arrays) {
        if let Ok(mut all) = self.0.try_lock()
            && all.len() < MOST
        {
            all.push(arrays);
        }
    }
}
