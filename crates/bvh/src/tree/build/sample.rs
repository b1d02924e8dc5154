//! The items by which a node's split is chosen.

use super::bounds::{self, Extent, Item};
use lanecast_core::Error;
use lanecast_dispatch::interrupt::Every;
use lanecast_simd::{Floats8, Lanes, Mask, Simd8, set_bits};

/// A sample has at least this many items.
const FEWEST_ITEMS: usize = 32;
/// The most items that one stands for. It is odd, as the order of a mesh's faces often repeats by twos.
const MOST_WEIGHT: usize = 31;
/// An item that is longer than this share of its node can shape a side by itself.
const LONG: f64 = 0.15;

/// Every long item of a node, and evenly spaced ones among the others.
pub(super) struct Sample<'a> {
    items: &'a [Item],
    /// How many items each short one stands for.
    weight: usize,
    long: f32,
}

impl<'a> Sample<'a> {
    /// With `takes_all`, or in a small node, each item stands for itself.
    #[inline(always)]
    pub fn new(items: &'a [Item], extent: &Extent, takes_all: bool) -> Self {
        let [x, y, z] = bounds::extents(&extent.bounds);
        let weight = if takes_all { 1 } else { (items.len() / FEWEST_ITEMS).clamp(1, MOST_WEIGHT) };
        Self { items, weight: (weight - 1) | 1, long: (LONG * x.max(y).max(z)) as f32 }
    }

    /// Calls `visit` with each item, and the number that it stands for.
    #[inline(always)]
    pub fn for_each<S: Simd8>(&self, s: S, mut visit: impl FnMut(&Item, u32)) -> Result<(), Error> {
        let mut runs = Every::<4096>::default();
        let is_long = {
            #[inline(always)]
            |item: &Item| {
                let item = s.load(&item.0);
                (item + item.swap_halves()).lt(s.splat(-self.long)).bits() & 0b111 != 0
            }
        };
        if self.weight == 1 {
            for item in self.items {
                visit(item, 1);
                runs.check()?;
            }
            return Ok(());
        }
        for run in self.items.chunks(self.weight) {
            let mut long = 0;
            for item in run.iter().rev() {
                long = long << 1 | u32::from(is_long(item));
            }
            if long & 1 == 0 {
                visit(&run[0], run.len() as u32);
            }
            for i in set_bits::<{ MOST_WEIGHT + 1 }>(long) {
                visit(&run[i], 1);
            }
            runs.check()?;
        }
        Ok(())
    }
}
