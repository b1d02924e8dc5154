//! The binary tree that every builder makes, and the plan for collapsing it.
//!
//! A visit to a wide node costs the same however full it is, so the best collapse has the least
//! total area of nodes. It is found bottom-up, as in Ylitie, Karras and Laine, "Efficient
//! Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs" (2017).

use super::bounds::{self, Bounds, Item};
use crate::bvh::layout::{ARITY, LEAF_SIZE, Leaf, Node};
use lanecast_scalar::Kind;

pub(super) struct Subtree {
    pub bounds: Bounds,
    pub content: Content,
}

pub(super) enum Content {
    /// With no kind, it becomes a node whose children are the items themselves.
    Leaf {
        kind: Option<Kind>,
        count: u8,
        ids: [u32; LEAF_SIZE],
    },
    Fork(Box<Fork>),
}

pub(super) struct Fork {
    pub sides: [Subtree; 2],
    /// Given `i + 1` lanes of a wide node, how many of them the first side gets. Zero means that
    /// the fork takes one lane and becomes a wide node itself.
    pub first_lanes: [u8; ARITY],
    /// The size of this subtree, if the fork becomes a wide node.
    pub lines: usize,
}

impl Subtree {
    /// The size of this subtree as the child of a wide node.
    #[inline]
    pub fn lines(&self) -> usize {
        match &self.content {
            &Content::Leaf { kind, count, .. } => {
                kind.map_or(Node::LINES, |kind| Leaf::lines(kind, count.into()))
            }
            Content::Fork(fork) => fork.lines,
        }
    }
}

/// A subtree, with what its parent needs to plan.
pub(super) struct Planned {
    pub subtree: Subtree,
    /// Given `i + 1` lanes, the least total area of its wide nodes.
    cost: [f64; ARITY - 1],
    /// The size that goes with each cost.
    lines: [usize; ARITY - 1],
}

impl Planned {
    /// A leaf of the first `count` items: one to eight, of one kind.
    #[inline]
    pub fn leaf(items: &[Item], count: usize, bounds: Bounds) -> Self {
        let mut ids = [0; LEAF_SIZE];
        for (id, item) in ids.iter_mut().zip(items) {
            *id = item.id();
        }
        let content = Content::Leaf { kind: items[0].kind(), count: count as u8, ids };
        let subtree = Subtree { bounds, content };
        Self { lines: [subtree.lines(); ARITY - 1], cost: [0.0; ARITY - 1], subtree }
    }

    pub fn fork(first: Self, second: Self) -> Self {
        let (a, b) = (&first.subtree.bounds, &second.subtree.bounds);
        let bounds = std::array::from_fn(|i| if a[i] < b[i] { a[i] } else { b[i] });

        let (mut cost, mut lines, mut first_lanes) = ([0.0; ARITY], [0; ARITY], [0; ARITY]);
        for i in 1..ARITY {
            let (mut least, mut best) = (f64::INFINITY, 0);
            for k in 0..i {
                let shared = first.cost[k] + second.cost[i - 1 - k];
                best = std::hint::select_unpredictable(shared < least, k, best);
                least = if shared < least { shared } else { least };
            }
            cost[i] = least;
            lines[i] = first.lines[best] + second.lines[i - 1 - best];
            first_lanes[i] = best as u8 + 1;
        }
        cost[0] = bounds::area(&bounds) + cost[ARITY - 1];
        lines[0] = Node::LINES + lines[ARITY - 1];
        for i in 1..ARITY - 1 {
            if cost[0] < cost[i] {
                (cost[i], lines[i], first_lanes[i]) = (cost[0], lines[0], 0);
            }
        }

        let fork = Fork { sides: [first.subtree, second.subtree], first_lanes, lines: lines[0] };
        Self {
            subtree: Subtree { bounds, content: Content::Fork(Box::new(fork)) },
            cost: std::array::from_fn(|i| cost[i]),
            lines: std::array::from_fn(|i| lines[i]),
        }
    }
}

/// Whether the items can share a leaf.
#[inline]
pub(super) fn fits_leaf(items: &[Item]) -> bool {
    items.len() <= LEAF_SIZE && items.iter().all(|item| item.0[7] == items[0].0[7])
}
