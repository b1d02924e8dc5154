//! Allocations that grow with a file. They give an error where `Vec` would abort the process.

use std::collections::TryReserveError;
use std::io;

use crate::error::{Error, Result};

#[cold]
pub(crate) fn exhausted(_: TryReserveError) -> Error {
    Error::io(io::ErrorKind::OutOfMemory.into())
}

pub(crate) trait Grow<T> {
    /// Makes room for `count` more items.
    fn make_room(&mut self, count: usize) -> Result<()>;
    fn try_push(&mut self, item: T) -> Result<()>;
    fn try_extend(&mut self, items: &[T]) -> Result<()>
    where
        T: Copy;
}

impl<T> Grow<T> for Vec<T> {
    #[inline]
    fn make_room(&mut self, count: usize) -> Result<()> {
        if self.capacity() - self.len() >= count {
            return Ok(());
        }
        self.try_reserve(count).map_err(exhausted)
    }

    #[inline]
    fn try_push(&mut self, item: T) -> Result<()> {
        self.make_room(1).map(|()| self.push(item))
    }

    #[inline]
    fn try_extend(&mut self, items: &[T]) -> Result<()>
    where
        T: Copy,
    {
        self.make_room(items.len()).map(|()| self.extend_from_slice(items))
    }
}

/// An empty list with room for `count` items.
pub(crate) fn with_capacity<T>(count: usize) -> Result<Vec<T>> {
    let mut list = Vec::new();
    list.try_reserve_exact(count).map_err(exhausted)?;
    Ok(list)
}

pub(crate) fn filled<T: Clone>(item: T, count: usize) -> Result<Vec<T>> {
    let mut list = with_capacity(count)?;
    list.resize(count, item);
    Ok(list)
}

pub(crate) fn collect<T>(items: impl ExactSizeIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut list = with_capacity(items.len())?;
    for item in items {
        list.push(item?);
    }
    Ok(list)
}

/// Checks that `count` items of `size` bytes can be had, before code that cannot report a failure
/// allocates them.
pub(crate) fn check_room(count: usize, size: usize) -> Result<()> {
    // The compiler may remove an allocation that nothing uses.
    with_capacity::<u8>(count.saturating_mul(size)).map(|room| drop(std::hint::black_box(room)))
}
