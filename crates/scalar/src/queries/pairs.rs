//! Overlapping pairs by brute force.

use crate::Rounded;

/// Every overlapping pair in sorted order, by testing them all: within `first`, or between it and
/// `second`.
pub fn pairs(first: &[Rounded], second: Option<&[Rounded]>) -> Vec<[u32; 2]> {
    let mut pairs = Vec::new();
    for (i, a) in first.iter().enumerate() {
        let others = second.unwrap_or(first).iter().enumerate();
        for (j, b) in others.skip(if second.is_some() { 0 } else { i + 1 }) {
            if a.overlaps(b) {
                pairs.push([i as u32, j as u32]);
            }
        }
    }
    pairs
}
