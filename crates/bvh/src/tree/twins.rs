//! The triangles of a leaf that a closest or any hit need not look at.
//!
//! No ray hits a triangle with two equal corners, and a repeated face loses every tie to its first
//! copy. Both are hidden. A copy with its corners in another order is a twin: its `t` may round the
//! other way, so it is chained to the face that hides it, for the rare ray that could tell.

use super::link::{HIDDEN, ID_BITS, LEAF_SIZE};
use lanecast_simd::{Rows, first_lanes, lanes_in};

type Corners = [[u32; 3]; 3];

/// A hash of each triangle of a leaf, which is equal for a face's copies in any order of corners.
#[derive(Default)]
pub(super) struct FaceHashes {
    /// Zero if two corners may be equal.
    all: [u32; LEAF_SIZE],
    /// A byte of each. Read back as a vector, `all` would wait for the stores to the leaf.
    bytes: u64,
    /// Not zero if a byte came twice, or was zero.
    repeats: u64,
}

impl FaceHashes {
    #[inline(always)]
    pub fn add(&mut self, lane: usize, corners: Corners) {
        const ONES: u64 = u64::MAX / 255;
        let [a, b, c] = corners.map(|[x, y, z]| x ^ y.rotate_left(11) ^ z.rotate_left(22));
        let sum = a.wrapping_add(b).wrapping_add(c) | 1;
        let key = if (a == b) | (b == c) | (c == a) { 0 } else { sum };
        let byte = u64::from(key.wrapping_mul(0x9e37_79b1) >> 24);
        let differences = self.bytes ^ (byte * ONES);
        self.repeats |= differences.wrapping_sub(ONES) & !differences & ONES << 7;
        (self.all[lane % LEAF_SIZE], self.bytes) = (key, self.bytes << 8 | byte);
    }

    /// Marks the ids of the leaf, once it is written.
    #[inline(always)]
    pub fn mark(&self, words: &mut [f32], count: usize) {
        if self.repeats != 0 {
            mark_suspects(words, count, &self.all);
        }
    }
}

fn mark_suspects(words: &mut [f32], count: usize, keys: &[u32; LEAF_SIZE]) {
    let (ids, words) = words.split_at_mut(count);
    let ids: &mut [u32] = bytemuck::cast_slice_mut(ids);
    let mut left = first_lanes(count);
    while left != 0 {
        let key = keys[left.trailing_zeros() as usize % LEAF_SIZE];
        let alike = lanes_in(left).fold(0, |bits, i| bits | u32::from(keys[i] == key) << i);
        let first = lanes_in(alike).min_by_key(|&lane| ids[lane]).unwrap_or(0);
        left &= !(1 << first);
        if key != 0 && alike.is_power_of_two() {
            continue;
        }
        let face @ [a, b, c] = corners(words, count, first);
        if a == b || b == c || c == a {
            ids[first] |= HIDDEN;
            continue;
        }
        let mut last = first;
        for lane in lanes_in(alike & left) {
            let [p, q, r] = corners(words, count, lane);
            if face.iter().all(|&corner| (corner == p) | (corner == q) | (corner == r)) {
                (ids[lane], left) = (ids[lane] | HIDDEN, left & !(1 << lane));
                if a != p || b != q {
                    ids[last] |= ((last ^ lane) as u32) << ID_BITS;
                    last = lane;
                }
            }
        }
    }
}

/// Each corner's bits as one number, which is quick to compare.
#[inline(always)]
fn corners(words: &[f32], count: usize, lane: usize) -> [u128; 3] {
    let corners = Rows { words, count }.shape::<Corners>(lane);
    corners.map(|[x, y, z]| u128::from(x) | u128::from(y) << 32 | u128::from(z) << 64)
}

/// The lane of a triangle's twin, from its stored id, or its own if it has none.
#[inline(always)]
pub(super) fn next(id: u32, lane: usize) -> usize {
    lane ^ ((id >> ID_BITS) as usize % LEAF_SIZE)
}
