//! A stable radix sort.

use lanecast_core::{Error, memory};
use lanecast_dispatch::interrupt;

/// A pass takes a few milliseconds over this many values.
const VALUES_PER_CHECK: usize = 1 << 20;

/// Where a sort left its result.
#[derive(Clone, Copy, PartialEq)]
#[must_use]
pub enum Sorted {
    /// In the input array.
    InPlace,
    /// In the spare array.
    InSpare,
}

/// Sorts by key, lowest digit first, with only the passes that the range of the keys needs.
///
/// `spare` must be as long as `values`. After an interrupt, some values may be lost.
#[inline]
pub fn radix_sort<T: Copy>(
    values: &mut [T],
    spare: &mut [T],
    key: impl Fn(&T) -> u32,
) -> Result<Sorted, Error> {
    // Short lists do not repay clearing a large table.
    if values.len() < 1 << 14 {
        sort::<_, { 1 << 8 }>(values, spare, key)
    } else {
        sort::<_, { 1 << 11 }>(values, spare, key)
    }
}

#[inline(always)]
fn sort<T: Copy, const DIGITS: usize>(
    values: &mut [T],
    spare: &mut [T],
    key: impl Fn(&T) -> u32,
) -> Result<Sorted, Error> {
    let (least, most) =
        values.iter().map(&key).fold((u32::MAX, 0), |(a, b), k| (a.min(k), b.max(k)));
    let (bits, step) = (u32::BITS - most.saturating_sub(least).leading_zeros(), DIGITS.ilog2());
    let (mut from, mut to, mut counts) = (values, spare, [0u32; DIGITS]);
    from.iter().for_each(|value| counts[(key(value) - least) as usize % DIGITS] += 1);
    for shift in (0..bits).step_by(step as usize) {
        let mut places = std::mem::replace(&mut counts, [0; DIGITS]);
        places.iter_mut().fold(0, |start, place| start + std::mem::replace(place, start));
        // Each pass counts the next one's digits.
        let is_last = shift + step >= bits;
        for (i, values) in from.chunks(VALUES_PER_CHECK).enumerate() {
            if i > 0 {
                interrupt::check()?;
            }
            for value in values {
                let digits = ((key(value) - least) >> shift) as usize;
                let place = &mut places[digits % DIGITS];
                to[*place as usize] = *value;
                *place += 1;
                if !is_last {
                    counts[digits / DIGITS % DIGITS] += 1;
                }
            }
        }
        (from, to) = (to, from);
    }
    Ok(if bits.div_ceil(step) % 2 == 1 { Sorted::InSpare } else { Sorted::InPlace })
}

/// Sorts pairs by their first number, then by their second.
pub fn sort_pairs(pairs: &mut [[u32; 2]], spare: &mut Vec<[u32; 2]>) -> Result<(), Error> {
    if pairs.len() > spare.capacity() {
        // The old one goes first, and the new one needs no pass to clear it.
        *spare = Vec::new();
        *spare = memory::zeroed(pairs.len() + pairs.len() / 16)?;
    }
    spare.resize(pairs.len(), [0; 2]);
    let is_in_spare = match radix_sort(pairs, spare, |pair| pair[1])? {
        Sorted::InPlace => radix_sort(pairs, spare, |pair| pair[0])? == Sorted::InSpare,
        Sorted::InSpare => radix_sort(spare, pairs, |pair| pair[0])? == Sorted::InPlace,
    };
    if is_in_spare {
        pairs.copy_from_slice(spare);
    }
    Ok(())
}

/// A key in the order of the floats, with `-0.0` equal to `0.0`.
#[inline(always)]
pub fn float_key(x: f32) -> u32 {
    let bits = (x + 0.0).to_bits();
    bits ^ ((bits as i32 >> 31) as u32 | 1 << 31)
}

/// [`float_key`] for an `f64`.
#[inline(always)]
pub fn double_key(x: f64) -> u64 {
    let bits = (x + 0.0).to_bits();
    bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)
}
