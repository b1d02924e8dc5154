//! Allocations that give an error where those of `Vec` would abort the process.
//!
//! Whatever grows with the input or the result goes through these.

use crate::{Error, ErrorKind, error};
use bytemuck::Zeroable;

/// The error for `count` values that there is no room for.
#[cold]
pub fn refused<T>(count: usize) -> Error {
    let bytes = count.saturating_mul(size_of::<T>());
    let message = format!("out of memory: could not allocate {bytes} bytes; give less at a time");
    error(ErrorKind::OutOfMemory, message)
}

/// Makes room for `more` values, and for later ones, as [`Vec::reserve`] does.
#[inline(always)]
pub fn reserve<T>(list: &mut Vec<T>, more: usize) -> Result<(), Error> {
    if list.capacity() - list.len() >= more { Ok(()) } else { grow(list, more) }
}

#[cold]
#[inline(never)]
fn grow<T>(list: &mut Vec<T>, more: usize) -> Result<(), Error> {
    list.try_reserve(more).map_err(|_| refused::<T>(list.len().saturating_add(more)))
}

/// Makes room for just `more` values.
pub fn reserve_exact<T>(list: &mut Vec<T>, more: usize) -> Result<(), Error> {
    list.try_reserve_exact(more).map_err(|_| refused::<T>(list.len().saturating_add(more)))
}

/// An empty list with room for `count` values.
pub fn with_capacity<T>(count: usize) -> Result<Vec<T>, Error> {
    let mut list = Vec::new();
    reserve_exact(&mut list, count)?;
    Ok(list)
}

/// `count` zeros. The system clears each page when it is first written, so threads share that cost.
pub fn zeroed<T: Zeroable>(count: usize) -> Result<Vec<T>, Error> {
    bytemuck::try_zeroed_vec(count).map_err(|()| refused::<T>(count))
}

/// [`Vec::push`].
#[inline(always)]
pub fn push<T>(list: &mut Vec<T>, value: T) -> Result<(), Error> {
    if list.len() == list.capacity() {
        grow(list, 1)?;
    }
    list.push(value);
    Ok(())
}

/// [`Vec::resize`].
#[inline]
pub fn resize<T: Clone>(list: &mut Vec<T>, length: usize, value: T) -> Result<(), Error> {
    reserve(list, length.saturating_sub(list.len()))?;
    list.resize(length, value);
    Ok(())
}

/// [`Vec::extend_from_slice`].
#[inline]
pub fn append<T: Clone>(list: &mut Vec<T>, values: &[T]) -> Result<(), Error> {
    reserve(list, values.len())?;
    list.extend_from_slice(values);
    Ok(())
}

/// [`Vec::extend`].
#[inline]
pub fn extend<T>(list: &mut Vec<T>, values: impl ExactSizeIterator<Item = T>) -> Result<(), Error> {
    reserve(list, values.len())?;
    list.extend(values);
    Ok(())
}

/// [`slice::to_vec`].
pub fn copy<T: Clone>(values: &[T]) -> Result<Vec<T>, Error> {
    let mut list = with_capacity(values.len())?;
    list.extend_from_slice(values);
    Ok(list)
}

/// [`Iterator::collect`].
#[inline]
pub fn collect<T>(values: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>, Error> {
    let mut list = with_capacity(values.len())?;
    list.extend(values);
    Ok(list)
}

/// The same, for values whose number is not known in advance.
#[inline]
pub fn gather<T>(values: impl IntoIterator<Item = T>) -> Result<Vec<T>, Error> {
    let mut list = Vec::new();
    values.into_iter().try_for_each(|value| push(&mut list, value))?;
    Ok(list)
}

/// `vec![value; count]`.
pub fn filled<T: Clone>(value: T, count: usize) -> Result<Vec<T>, Error> {
    collect(std::iter::repeat_n(value, count))
}
