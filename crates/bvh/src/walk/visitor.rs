//! The traversal loop, which owns the order of visits and the stack.

use super::octant::Octant;
use super::stack::{Child, Children, StackMemory};
use crate::tree::{ARITY, Link, Node, TreeRef};
use lanecast_simd::slab::BoxTest;
use lanecast_simd::{Floats, Lanes, Mask, Simd8, lanes_in};

/// The half of a query that looks at nodes.
pub trait NodeTest<S: Simd8> {
    /// The children of a node that may hold something at or before `bound`.
    fn test(&self, s: S, node: &Node, bound: f32) -> BoxTest<S>;

    /// The query's direction, if it has one. Children are then taken in the order stored for it.
    fn octant(&self) -> Option<&'static Octant>;

    /// Whether the query wants nothing under a node, wherever that lies.
    #[inline(always)]
    fn skips_node(&self, _: Link) -> bool {
        false
    }
}

/// Calls `visit` with each leaf that passes the test, roughly nearest first. That returns the
/// bound past which nothing more is wanted. It may start other walks.
#[inline(always)]
pub fn walk<S: Simd8>(
    s: S,
    tree: TreeRef<'_>,
    test: &impl NodeTest<S>,
    bound: f32,
    visit: impl FnMut(Child) -> f32,
) {
    walk_from(s, (tree, Link::ROOT), test, bound, visit);
}

/// As [`walk`], but starts at any node or leaf.
#[inline(always)]
pub fn walk_from<S: Simd8>(
    s: S,
    (tree, link): (TreeRef<'_>, Link),
    test: &impl NodeTest<S>,
    mut bound: f32,
    mut visit: impl FnMut(Child) -> f32,
) {
    let mut memory = StackMemory::new();
    let (mut stack, mut next) = (memory.stack(), Some(Child { link, entry: bound }));
    while let Some(child @ Child { link, .. }) = next {
        if !link.is_node() {
            bound = visit(child).min(bound);
        } else if !tree.skips_node(link) && !test.skips_node(link) {
            let room = &mut None;
            let node = tree.node(link, room);
            let met = test.test(s, node, bound);
            if let Some(octant) = test.octant() {
                stack.push_all(octant.sorted(s, node, met));
            } else if met.meets.bits() != 0 {
                // The nearest child is next, and the others wait in any order.
                let least = met.entries.least();
                let tied = (met.entries.eq(s.splat(least)) & met.meets).bits();
                // The least entry may be that of a lane that was missed, or that holds no child.
                let choices = if tied != 0 { tied } else { met.meets.bits() };
                let nearest = choices.trailing_zeros() as usize % ARITY;
                let others = met.meets.bits() & !(1 << nearest);
                stack.push_all(Children {
                    links: s.compress(s.load(&node.links), others),
                    entries: s.compress(met.entries, others),
                    count: others.count_ones() as usize,
                });
                next = Some(Child { link: node.link(nearest), entry: least });
                continue;
            }
        }
        next = stack.pop(bound);
    }
}

/// Calls `visit` with each leaf that passes the test, until that returns false. With no order to keep, it
/// goes level by level, so that its trips to memory overlap. `ahead` is told of each link well before.
#[inline(always)]
pub fn walk_in_any_order<S: Simd8>(
    s: S,
    (tree, link): (TreeRef<'_>, Link),
    test: &impl NodeTest<S>,
    bound: f32,
    ahead: impl Fn(Link),
    mut visit: impl FnMut(Link) -> bool,
) {
    let mut memory = StackMemory::new();
    let (mut stack, mut oldest, mut next) = (memory.stack(), 0, Some(link));
    while let Some(link) = next {
        if !link.is_node() {
            if !visit(link) {
                return;
            }
        } else if !tree.skips_node(link) && !test.skips_node(link) {
            let room = &mut None;
            let node = tree.node(link, room);
            let met = test.test(s, node, bound).meets.bits();
            let links = s.compress(s.load(&node.links), met);
            stack.push_all(Children { links, entries: links, count: met.count_ones() as usize });
            lanes_in(met).for_each(|lane| ahead(node.link(lane)));
        }
        next = stack.take(&mut oldest);
    }
}
