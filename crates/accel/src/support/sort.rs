//! A stable radix sort.

/// Sorts by key, lowest digit first, with only the passes that the range of the keys needs.
///
/// `spare` must be as long as `values`.
#[inline]
pub fn radix_sort<T: Copy>(values: &mut [T], spare: &mut [T], key: impl Fn(&T) -> u32) {
    // Short lists do not repay clearing a large table.
    if values.len() < 1 << 14 {
        sort::<_, { 1 << 8 }>(values, spare, key);
    } else {
        sort::<_, { 1 << 11 }>(values, spare, key);
    }
}

#[inline(always)]
fn sort<T: Copy, const DIGITS: usize>(values: &mut [T], spare: &mut [T], key: impl Fn(&T) -> u32) {
    let (least, most) =
        values.iter().map(&key).fold((u32::MAX, 0), |(a, b), k| (a.min(k), b.max(k)));
    let bits = u32::BITS - most.saturating_sub(least).leading_zeros();
    let (mut from, mut to) = (values, spare);
    for shift in (0..bits).step_by(DIGITS.ilog2() as usize) {
        let digit = |value: &T| ((key(value) - least) >> shift) as usize % DIGITS;
        let mut places = [0u32; DIGITS];
        from.iter().for_each(|value| places[digit(value)] += 1);
        places.iter_mut().fold(0, |start, place| start + std::mem::replace(place, start));
        for value in from.iter() {
            let place = &mut places[digit(value)];
            to[*place as usize] = *value;
            *place += 1;
        }
        (from, to) = (to, from);
    }
    if bits.div_ceil(DIGITS.ilog2()) % 2 == 1 {
        to.copy_from_slice(from);
    }
}

/// Sorts pairs by their first number, then by their second.
pub fn sort_pairs(pairs: &mut [[u32; 2]], spare: &mut Vec<[u32; 2]>) {
    spare.resize(pairs.len(), [0; 2]);
    radix_sort(pairs, spare, |pair| pair[1]);
    radix_sort(pairs, spare, |pair| pair[0]);
}

/// A key in the order of the floats, with `-0.0` equal to `0.0`.
#[inline(always)]
pub(crate) fn float_key(x: f32) -> u32 {
    let bits = (x + 0.0).to_bits();
    bits ^ ((bits as i32 >> 31) as u32 | 1 << 31)
}
