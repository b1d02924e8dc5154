//! Where a build works harder than plain splits by objects need.
//!
//! A ray meets a box in proportion to its area, and the work on a node is in proportion to its items.
//! So the default build spends its time where there is much area for each item.

use super::bounds::{self, Item};
use crate::tree::objects::MAX_PRIMITIVES;

/// The typical item is judged by about this many.
const JUDGED_ITEMS: usize = 4096;
/// In typical items' areas, the least of a leaf that is worth splitting.
const LARGE_LEAF: f64 = 32.0;
/// In the same unit, the overlap that repays one item's part in a spatial split.
const OVERLAP_PER_ITEM: f64 = 0.3;
/// Looking for a spatial split costs as much as this many more items would.
const FIXED_COST: usize = 64;

pub(super) struct Effort {
    /// How many items spatial splits may add.
    pub spare: usize,
    /// Whether a split is chosen by all of a node's items, or by a sample.
    pub bins_all: bool,
    /// A leaf with a greater area may be split.
    pub large_leaf: f64,
    overlap_per_item: f64,
}

impl Effort {
    /// Splits by objects alone, down to full leaves.
    pub const PLAIN: Self =
        Self { spare: 0, bins_all: false, large_leaf: f64::INFINITY, overlap_per_item: 0.0 };

    pub fn balanced(items: &[Item]) -> Self {
        // The default must not take a tree past the size that links reach.
        if items.len() > MAX_PRIMITIVES / 4 {
            return Self::PLAIN;
        }
        let area = typical_area(items);
        Self {
            spare: items.len(),
            bins_all: false,
            large_leaf: LARGE_LEAF * area,
            overlap_per_item: OVERLAP_PER_ITEM * area,
        }
    }

    pub fn best(items: &[Item]) -> Self {
        Self { spare: items.len(), bins_all: true, large_leaf: 0.0, overlap_per_item: 0.0 }
    }

    /// The area that the sides of a node must share, for a spatial split to be looked for.
    #[inline(always)]
    pub fn least_overlap(&self, items: usize) -> f64 {
        self.overlap_per_item * (items + FIXED_COST) as f64
    }
}

/// The square of the mean root of the items' areas. One huge floor would swamp a plain mean.
fn typical_area(items: &[Item]) -> f64 {
    let judged = items.iter().step_by((items.len() / JUDGED_ITEMS) | 1);
    let count = judged.len() as f64;
    let length = judged.map(|item| bounds::area(&item.0).sqrt()).sum::<f64>() / count;
    length * length
}
