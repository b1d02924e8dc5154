//! The triangles of a leaf that a closest or any hit need not look at.
//!
//! No ray hits a triangle with two equal corners, and a repeated face loses every tie to its first
//! copy. Both are hidden. A copy with its corners in another order is a twin: its `t` may round the
//! other way, so it is chained to the face that hides it, for the rare ray that could tell.

use super::layout::{HIDDEN, ID_BITS, LEAF_SIZE};
use lanecast_simd::Rows;

type Corners = [[u32; 3]; 3];

/// Equal for a face's copies, in any order of corners. It is zero if two corners may be equal.
#[inline(always)]
pub(super) fn key(corners: Corners) -> u32 {
    let [a, b, c] = corners.map(|[x, y, z]| x ^ y.rotate_left(11) ^ z.rotate_left(22));
    if (a == b) | (b == c) | (c == a) { 0 } else { a.wrapping_add(b).wrapping_add(c) | 1 }
}

/// Marks the ids of a leaf of triangles that has just been written, given the [`key`] of each.
#[inline(always)]
pub(super) fn mark(words: &mut [f32], count: usize, keys: &[u32; LEAF_SIZE]) {
    // The spare lanes get keys that are even, and so match no other.
    let keys: [u32; LEAF_SIZE] =
        std::array::from_fn(|lane| if lane < count { keys[lane] } else { 2 * lane as u32 });
    let mut is_suspect = keys.contains(&0);
    for step in 1..=LEAF_SIZE / 2 {
        for lane in 0..LEAF_SIZE {
            is_suspect |= keys[lane] == keys[(lane + step) % LEAF_SIZE];
        }
    }
    if is_suspect {
        mark_suspects(words, count, &keys);
    }
}

fn mark_suspects(words: &mut [f32], count: usize, keys: &[u32; LEAF_SIZE]) {
    let (ids, words) = words.split_at_mut(count);
    let ids: &mut [u32] = bytemuck::cast_slice_mut(ids);
    let corners = |lane| Rows { words, count }.shape::<Corners>(lane);
    let mut lanes: [usize; LEAF_SIZE] = std::array::from_fn(|lane| lane);
    lanes[..count].sort_unstable_by_key(|&lane| (keys[lane], ids[lane]));
    for run in lanes[..count].chunk_by(|&a, &b| keys[a] == keys[b]) {
        if let [lone] = run
            && keys[*lone] != 0
        {
            continue;
        }
        for (i, &lane) in run.iter().enumerate() {
            let own @ [a, b, c] = corners(lane);
            let is_copy = |&&other: &&usize| own.iter().all(|p| corners(other).contains(p));
            if a == b || b == c || c == a {
                ids[lane] |= HIDDEN;
            } else if let Some(&first) = run[..i].iter().find(is_copy) {
                ids[lane] |= HIDDEN;
                let mut last = first;
                while corners(last) != own && next(ids[last], last) != last {
                    last = next(ids[last], last);
                }
                if corners(last) != own {
                    ids[last] |= ((last ^ lane) as u32) << ID_BITS;
                }
            }
        }
    }
}

/// The lane of a triangle's twin, from its stored id, or its own if it has none.
#[inline(always)]
pub(super) fn next(id: u32, lane: usize) -> usize {
    lane ^ ((id >> ID_BITS) as usize % LEAF_SIZE)
}
