//! The binary tree that every builder makes, and the plan for collapsing it.
//!
//! A visit to a wide node costs the same however full it is, so the best collapse has the least
//! total area of nodes. It is found bottom-up, as in Ylitie, Karras and Laine, "Efficient
//! Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs" (2017).

use super::bounds;
use super::bounds::{Bounds, Item};
use crate::parallel::{PARALLEL_ITEMS, join};
use crate::tree::leaf::Leaf;
use crate::tree::link::{ARITY, LEAF_SIZE, Line};
use crate::tree::node::Node;
use crate::tree::objects::MAX_PRIMITIVES;
use lanecast_core::{Error, memory};
use lanecast_dispatch::interrupt;
use lanecast_scalar::Kind;
use lanecast_simd::Simd8;
use std::hint::select_unpredictable;

// Spatial splits at most double the items, and each adds at most a leaf and a node.
const _: () =
    assert!(2 * MAX_PRIMITIVES as u64 * (Leaf::MAX_LINES + Node::LINES) as u64 <= u32::MAX as u64);

/// Most trees have more.
const ITEMS_PER_FORK: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Subtree {
    pub bounds: Bounds,
    pub content: Content,
    /// Its size as the child of a wide node.
    pub lines: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Content {
    /// With no kind, it becomes a node whose children are the items themselves.
    Leaf { kind: Option<Kind>, count: u8, ids: [u32; LEAF_SIZE] },
    /// An index into the [`Forks`] that hold it.
    Fork(u32),
}

pub(super) struct Fork {
    pub sides: [Subtree; 2],
    /// Given `i + 1` lanes of a wide node, how many of them the first side gets. Zero means that
    /// the fork takes one lane and becomes a wide node itself.
    pub first_lanes: [u8; ARITY],
    /// If the second side was a task of its own, the index of its forks in [`Forks::others`].
    apart: Option<u32>,
}

/// The forks that one task made. One allocation each would take a tenth of a quick build.
#[derive(Default)]
pub(super) struct Forks {
    local: Vec<Fork>,
    others: Vec<Forks>,
    /// Why the tree is incomplete. It waits here, as a `Result` would be copied at every fork.
    pub failure: Option<Error>,
}

impl Forks {
    /// A fork, and the list that holds the forks of its second side. Those of its first side are in
    /// `self`.
    #[inline(always)]
    pub fn get(&self, index: u32) -> (&Fork, &Self) {
        let fork = &self.local[index as usize];
        (fork, fork.apart.map_or(self, |other| &self.others[other as usize]))
    }

    /// Starts to load the forks that a wide node may take. They were made just before its own.
    #[inline(always)]
    pub fn prefetch<S: Simd8>(&self, s: S, index: u32) {
        let end = self.local.as_ptr().wrapping_add(index as usize + 1).cast::<Line>();
        (1..=(ARITY - 1) * size_of::<Fork>() / size_of::<Line>())
            .for_each(|line| s.prefetch(end.wrapping_sub(line)));
    }

    /// Builds two sides, on two threads if they share enough items, and joins them.
    #[inline(always)]
    pub fn fork(
        &mut self,
        items: usize,
        first: impl FnOnce(&mut Self) -> Planned + Send,
        second: impl FnOnce(&mut Self) -> Planned + Send,
    ) -> Planned {
        if items < PARALLEL_ITEMS {
            if self.local.is_empty()
                && let Err(error) = memory::reserve(&mut self.local, items / ITEMS_PER_FORK)
            {
                return self.give_up(error);
            }
            let (first, second) = (first(self), second(self));
            return self.plan(&first, &second, None);
        }
        let mut other = Self::default();
        let (first, second) = join(items, || self.attempt(first), || other.attempt(second));
        other.local.shrink_to_fit();
        let kept = other.failure.take().map_or_else(|| memory::push(&mut self.others, other), Err);
        match kept {
            Ok(()) => self.plan(&first, &second, Some(self.others.len() as u32 - 1)),
            Err(error) => self.give_up(error),
        }
    }

    /// Builds a large side, unless the tree is no longer wanted.
    fn attempt(&mut self, side: impl FnOnce(&mut Self) -> Planned) -> Planned {
        match self.failure.take().map_or_else(interrupt::check, Err) {
            Ok(()) => side(self),
            Err(error) => self.give_up(error),
        }
    }

    /// Notes a failure, and gives an empty subtree in place of the one that was wanted.
    #[cold]
    pub fn give_up(&mut self, error: Error) -> Planned {
        self.failure = Some(error);
        Planned::leaf(&[bytemuck::Zeroable::zeroed()], 1, [0.0; _])
    }

    fn plan(&mut self, first: &Planned, second: &Planned, apart: Option<u32>) -> Planned {
        let (a, b) = (&first.subtree.bounds, &second.subtree.bounds);
        let bounds = std::array::from_fn(|i| if a[i] < b[i] { a[i] } else { b[i] });

        let (mut cost, mut lines, mut first_lanes) = ([0.0; ARITY], [0; ARITY], [0; ARITY]);
        for i in 1..ARITY {
            let (mut least, mut best) = (f64::INFINITY, 0);
            for k in 0..i {
                let shared = first.cost[k] + second.cost[i - 1 - k];
                best = select_unpredictable(shared < least, k, best);
                least = if shared < least { shared } else { least };
            }
            cost[i] = least;
            lines[i] = first.lines[best] + second.lines[i - 1 - best];
            first_lanes[i] = best as u8 + 1;
        }
        cost[0] = bounds::area(&bounds) + cost[ARITY - 1];
        lines[0] = Node::LINES as u32 + lines[ARITY - 1];
        for i in 1..ARITY - 1 {
            if cost[0] < cost[i] {
                (cost[i], lines[i], first_lanes[i]) = (cost[0], lines[0], 0);
            }
        }

        let content = Content::Fork(self.local.len() as u32);
        if let Err(error) = memory::reserve(&mut self.local, 1) {
            return self.give_up(error);
        }
        self.local.push(Fork { sides: [first.subtree, second.subtree], first_lanes, apart });
        Planned { subtree: Subtree { bounds, content, lines: lines[0] }, cost, lines }
    }
}

/// A subtree, with what its parent needs to plan.
pub(super) struct Planned {
    pub subtree: Subtree,
    /// Given `i + 1` lanes, the least total area of its wide nodes. The last is not used.
    cost: [f64; ARITY],
    /// The size that goes with each cost.
    lines: [u32; ARITY],
}

impl Planned {
    /// A leaf of the first `count` items: one to eight, of one kind.
    #[inline]
    pub fn leaf(items: &[Item], count: usize, bounds: Bounds) -> Self {
        let mut ids = [0; LEAF_SIZE];
        for (id, item) in ids.iter_mut().zip(items) {
            *id = item.id();
        }
        let kind = items[0].kind();
        let lines = kind.map_or(Node::LINES, |kind| Leaf::lines(kind, count)) as u32;
        let subtree =
            Subtree { bounds, content: Content::Leaf { kind, count: count as u8, ids }, lines };
        Self { subtree, cost: [0.0; ARITY], lines: [lines; ARITY] }
    }
}

/// Whether the items can share a leaf.
#[inline]
pub(super) fn fits_leaf(items: &[Item]) -> bool {
    items.len() <= LEAF_SIZE && items.iter().all(|item| item.0[7] == items[0].0[7])
}
