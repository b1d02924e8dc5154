//! Prefetching a few steps late.
//!
//! A prefetch of the link that a step has just found would wait for that step, and hold a place in
//! the CPU's queues that the next rays' steps could use.

use lanecast_bvh::tree::{Line, Link, TreeRef, prefetch};
use lanecast_simd::Simd8;

/// The nodes and leaves that are yet to be asked for, oldest first.
pub(crate) struct Prefetcher([*const Line; 3]);

impl Prefetcher {
    #[inline(always)]
    pub fn new(tree: TreeRef<'_>) -> Self {
        Self([tree.address(Link::ROOT); 3])
    }

    /// Adds one, and starts to load the oldest.
    #[inline(always)]
    pub fn add<S: Simd8>(&mut self, s: S, tree: TreeRef<'_>, link: Link) {
        let [oldest, second, third] = self.0;
        prefetch(s, oldest);
        self.0 = [second, third, tree.address(link)];
    }
}
