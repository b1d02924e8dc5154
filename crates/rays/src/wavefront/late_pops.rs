//! Popping a few steps late.
//!
//! A pop just after a ray's step would wait for that step, and hold a place in the CPU's queues that
//! the next rays' steps could use. A loop of pops alone would ask for more memory than can be on its way.

use super::queues::{Links, NO_SLOT, SLOTS};
use super::slot::Slot;
use crate::state::UndecidedLanes;
use lanecast_bvh::tree::TreeRef;
use lanecast_simd::Simd8;
use std::hint::select_unpredictable;

/// How many steps come between a slot's own and its pop.
const LAG: usize = 3;

/// The slots that have taken their step, and are yet to move on.
pub(super) struct LatePops<'a, T> {
    /// A byte for each, oldest first.
    waiting: u32,
    pub links: &'a mut Links,
    /// Gives each slot's tree.
    tree: &'a T,
}

impl<'a, 'tree, T: Fn(usize) -> TreeRef<'tree>> LatePops<'a, T> {
    #[inline(always)]
    pub fn new(links: &'a mut Links, tree: &'a T) -> Self {
        Self { waiting: NO_SLOT as u32 * (0x0101_0101 >> (8 * (4 - LAG))), links, tree }
    }

    /// Adds a slot or [`NO_SLOT`]. The oldest moves on, and its next node or leaf starts to load.
    #[inline(always)]
    pub fn add<S: Simd8>(&mut self, s: S, slots: &mut [Slot], slot: usize) {
        let oldest = usize::from(self.waiting as u8).min(NO_SLOT);
        self.waiting = self.waiting >> 8 | (slot as u32) << (8 * (LAG - 1));
        self.links[oldest] = slots[oldest].pop();
        (self.tree)(oldest % SLOTS).prefetch(s, self.links[oldest]);
    }

    /// Gives a slot the filter's result for its leaf, and adds it. If it needs an update first, this returns
    /// its bit instead.
    #[inline(always)]
    pub fn add_filtered<S: Simd8, const ANY: bool>(
        &mut self,
        s: S,
        slots: &mut [Slot],
        slot: usize,
        result: UndecidedLanes,
        has_test: bool,
    ) -> u32 {
        let is_open = slots[slot].filtered::<ANY>(result, has_test);
        self.add(s, slots, select_unpredictable(is_open, NO_SLOT, slot));
        u32::from(is_open) << slot
    }

    /// Moves on those that still wait.
    #[inline(always)]
    pub fn finish<S: Simd8>(mut self, s: S, slots: &mut [Slot]) {
        for _ in 0..LAG {
            self.add(s, slots, NO_SLOT);
        }
    }
}
