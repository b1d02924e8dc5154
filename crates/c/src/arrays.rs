//! The caller's arrays and structs. Each pointer is null, or to as many rows as the call says.

use crate::status::{Failure, LANECAST_TOO_SMALL, Outcome, refuse, required};
use bytemuck::Pod;
use lanecast_core::memory;
use std::borrow::Cow;
use std::{mem::MaybeUninit, slice};

/// Rows of `T`. They are copied only if they are not packed and aligned.
pub(crate) unsafe fn input<'a, T: Pod>(
    first: *const impl Sized,
    count: usize,
    stride: usize,
    name: &str,
) -> Outcome<Cow<'a, [T]>> {
    let (first, size) = (first.cast::<T>(), size_of::<T>());
    let stride = if stride == 0 { size } else { stride };
    if stride < size {
        return refuse(format!("the stride of `{name}` is {stride} bytes, but a row takes {size}"));
    } else if count == 0 {
        return Ok(Cow::Borrowed(&[]));
    }
    check(first, count, stride, name)?;
    Ok(match stride == size && first.is_aligned() {
        true => Cow::Borrowed(slice::from_raw_parts(first, count)),
        false => Cow::Owned(memory::collect(
            (0..count).map(|i| first.byte_add(i * stride).read_unaligned()),
        )?),
    })
}

/// An array of handles.
pub(crate) unsafe fn handles<'a, T>(
    first: *const *const T,
    count: usize,
    name: &str,
) -> Outcome<Vec<&'a T>> {
    if count > 0 {
        check(first, count, size_of::<usize>(), name)?;
    }
    let mut all = memory::with_capacity(count)?;
    for index in 0..count {
        match first.add(index).read_unaligned().as_ref() {
            Some(handle) => all.push(handle),
            None => return refuse(format!("`{name}[{index}]` is NULL")),
        }
    }
    Ok(all)
}

/// Rows that must be given, to be written.
pub(crate) unsafe fn output<'a, T>(
    first: *mut impl Sized,
    count: usize,
    name: &str,
) -> Outcome<&'a mut [T]> {
    let first = first.cast::<T>();
    if count == 0 {
        return Ok(&mut []);
    } else if !first.is_aligned() {
        return refuse(format!("`{name}` is not aligned to {} bytes", align_of::<T>()));
    }
    check(first, count, size_of::<T>(), name)?;
    Ok(slice::from_raw_parts_mut(first, count))
}

/// The same for a column that need not be. It is then empty.
pub(crate) unsafe fn column<'a, T>(
    first: *mut impl Sized,
    count: usize,
    name: &str,
) -> Outcome<&'a mut [T]> {
    output(first, if first.is_null() { 0 } else { count }, name)
}

fn check<T>(first: *const T, count: usize, stride: usize, name: &str) -> Outcome {
    required((!first.is_null()).then_some(()), name)?;
    match count.checked_mul(stride).is_some_and(|bytes| isize::try_from(bytes).is_ok()) {
        true => Ok(()),
        false => refuse(format!("`{name}` cannot have {count} rows of {stride} bytes")),
    }
}

/// Writes a value for each row, unless the column is null.
pub(crate) unsafe fn fill<R, T>(first: *mut impl Sized, rows: &[R], value: impl Fn(&R) -> T) {
    if !first.is_null() {
        for (i, row) in rows.iter().enumerate() {
            first.cast::<T>().add(i).write_unaligned(value(row));
        }
    }
}

/// The same, with a value for the rows that are missing.
pub(crate) unsafe fn fill_or<R, T: Copy>(
    first: *mut impl Sized,
    rows: &[Option<R>],
    missing: T,
    value: fn(&R) -> T,
) {
    fill(first, rows, |row| row.as_ref().map_or(missing, value));
}

/// The same, for values that are ready.
pub(crate) unsafe fn copy<T: Copy>(first: *mut impl Sized, values: &[T]) {
    fill(first, values, |&value| value);
}

/// Gives the length of a list, and checks that there is room for it.
pub(crate) fn announce(rows: usize, capacity: usize, total: &mut usize) -> Outcome {
    *total = rows;
    if rows > capacity {
        let message = format!("there are {rows} rows, but the capacity is {capacity}");
        return Err(Failure { status: LANECAST_TOO_SMALL, message });
    }
    Ok(())
}

/// Writes a list of one column.
pub(crate) unsafe fn list<T: Copy>(
    rows: &[T],
    (first, name): (*mut u32, &str),
    capacity: usize,
    total: &mut usize,
) -> Outcome {
    announce(rows.len(), capacity, total)?;
    output(first, rows.len(), name).map(|to| to.copy_from_slice(rows))
}

/// A struct that starts with its size. One from a later header will do if what it adds is zero.
#[inline]
pub(crate) unsafe fn sized<T: Copy>(pointer: *const T, name: &str) -> Outcome<T> {
    grown(pointer, size_of::<T>(), name)
}

/// The same for a struct that has grown from `first_size` bytes. The fields that it lacks are zero.
#[inline]
pub(crate) unsafe fn grown<T: Copy>(
    pointer: *const T,
    first_size: usize,
    name: &str,
) -> Outcome<T> {
    /// More than any struct will ever take.
    const MOST: usize = 4096;
    let (size, own) = (*required(pointer.cast::<usize>().as_ref(), name)?, size_of::<T>());
    if (first_size..own).contains(&size) && size % align_of::<T>() == 0 {
        let mut value = MaybeUninit::<T>::zeroed();
        value.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(pointer.cast(), size);
        return Ok(value.assume_init());
    } else if !(own..=MOST).contains(&size) {
        return refuse(format!(
            "the size in `{name}` is {size}; set it to the sizeof the struct, which is {own}"
        ));
    } else if slice::from_raw_parts(pointer.add(1).cast::<u8>(), size - own)
        .iter()
        .any(|&byte| byte != 0)
    {
        return refuse(format!(
            "`{name}` sets a field that this release of the library does not have"
        ));
    }
    Ok(pointer.read())
}
