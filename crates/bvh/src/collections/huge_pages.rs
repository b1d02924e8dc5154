//! Large arrays that start on a cache line and, where the system allows, use huge pages.

use bytemuck::Pod;
use lanecast_core::{Error, memory};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

const CACHE_LINE: usize = 64;

/// A zeroed array of values that are made of 4-byte words.
#[derive(Default)]
pub(crate) struct HugePages<T> {
    words: Vec<u32>,
    range: std::ops::Range<usize>,
    marker: PhantomData<T>,
}

impl<T: Pod> HugePages<T> {
    /// The system zeroes each page when it is first written, so threads share that cost.
    pub fn zeroed(count: usize) -> Result<Self, Error> {
        let length = count * size_of::<T>() / size_of::<u32>();
        let words = zeroed::<u32>(length + CACHE_LINE / size_of::<u32>())?;
        let start = words.as_ptr().addr().wrapping_neg() % CACHE_LINE / size_of::<u32>();
        Ok(Self { words, range: start..start + length, marker: PhantomData })
    }
}

impl<T: Pod> Deref for HugePages<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.words[self.range.clone()])
    }
}

impl<T: Pod> DerefMut for HugePages<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.words[self.range.clone()])
    }
}

/// `count` zeros for a large read to fill, which small pages would make several times as slow.
pub fn zeroed<T: Pod>(count: usize) -> Result<Vec<T>, Error> {
    let mut values = memory::zeroed(count)?;
    advise_huge_pages(&mut values);
    Ok(values)
}

/// A list of values that are read in no order.
pub fn collect<T: Pod>(values: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>, Error> {
    let mut all = zeroed(values.len())?;
    all.iter_mut().zip(values).for_each(|(place, value)| *place = value);
    Ok(all)
}

/// Incoherent rays touch a different small page at nearly every step, and miss the TLB.
#[cfg(target_os = "linux")]
fn advise_huge_pages<T: Pod>(values: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(values);
    let skip = bytes.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
    let length = bytes.len().saturating_sub(skip) / HUGE_PAGE * HUGE_PAGE;
    if length > 0 {
        // SAFETY: the range lies within `bytes`, and this advice changes no contents. If the
        // kernel declines it, the pages stay small.
        unsafe { libc::madvise(bytes[skip..].as_mut_ptr().cast(), length, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn advise_huge_pages<T>(_: &mut [T]) {}
