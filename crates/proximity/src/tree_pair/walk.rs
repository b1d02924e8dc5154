//! The walk down two trees at once, each in its own frame.
//!
//! It opens the larger of two boxes, and tests the other against the eight children on the six axes of
//! their faces. The greater of the distances in the two frames is the lower bound.

use super::frame::TreeFrame;
use super::separating_axis::are_apart;
use super::subtree::{Subtree, between_boxes};
use lanecast_bvh::tree::{ARITY, Link, MAX_DEPTH, TreeRef};
use lanecast_bvh::walk::Frames;
use lanecast_core::Aabb;
use lanecast_simd::{Floats, Lanes, Mask, Simd8};

/// Subtrees whose sizes add up to less than this many gaps are first tested by their vertices.
const SMALL: f32 = 5.0;

/// The lane, of some, that comes first in an order.
#[inline(always)]
pub(crate) fn first_lane<S: Simd8>(s: S, order: S::F, lanes: u32) -> usize {
    if lanes & (lanes - 1) == 0 {
        return lanes.trailing_zeros() as usize % ARITY;
    }
    let order = s.mask(lanes).select(order.min(s.splat(f32::MAX)), s.splat(f32::INFINITY));
    order.eq(s.splat(order.least())).bits().trailing_zeros() as usize % ARITY
}

/// A node whose children have been tested against a subtree of the other tree.
#[derive(Clone, Copy)]
struct Opened {
    entries: [f32; ARITY],
    order: [f32; ARITY],
    other: Subtree,
    link: Link,
    /// The children that are still to visit.
    lanes: u8,
    /// Which tree it is in.
    side: u8,
}

/// Calls `visit` with the side of a leaf, that leaf, and a smaller subtree of the other side that may be
/// within the bound of it. That returns the new bound.
#[inline(always)]
pub(crate) fn walk_pair<S: Simd8>(
    s: S,
    (trees, frames): (&[TreeRef<'_>; 2], &[TreeFrame; 2]),
    [first, second]: [Aabb; 2],
    mut bound: f32,
    mut visit: impl FnMut(usize, &Subtree, &Subtree) -> f32,
) {
    let mut stack = Frames::<Opened, { 2 * MAX_DEPTH }>::new();
    let (mut subtree, mut other, mut side) = (
        Subtree { link: Link::ROOT, bounds: first },
        Subtree { link: Link::ROOT, bounds: second },
        0,
    );
    loop {
        let sizes = (subtree.size(&frames[side]), other.size(&frames[side ^ 1]));
        if sizes.0 * subtree.bias() < sizes.1 * other.bias() {
            (subtree, other, side) = (other, subtree, side ^ 1);
        }
        let (to, from) = (&frames[side], &frames[side ^ 1]);
        if !subtree.link.is_node() {
            bound = visit(side, &subtree, &other);
        } else if trees[side].skips_node(subtree.link) {
            // The filter passes nothing under it.
        } else if !(sizes.0 + sizes.1 < SMALL * bound.sqrt()
            && are_apart(s, (trees[side], to, &subtree), (trees[side ^ 1], from, &other), bound))
        {
            let boxes @ [min, max] = trees[side].node(subtree.link, &mut None).boxes(s);
            let (entries, order) = between_boxes(s, (from, &other), (to, boxes));
            let lanes = (entries.le(s.splat(bound)) & min.x.le(max.x)).bits() as u8;
            if lanes != 0 {
                let (entries, order) = (entries.to_array(), order.to_array());
                stack.push(Opened {
                    entries,
                    order,
                    other,
                    link: subtree.link,
                    lanes,
                    side: side as u8,
                });
            }
        }
        loop {
            let Some(top) = stack.top() else { return };
            let lanes = u32::from(top.lanes) & s.load(&top.entries).le(s.splat(bound)).bits();
            if lanes == 0 {
                stack.pop();
                continue;
            }
            let lane = first_lane(s, s.load(&top.order), lanes);
            (top.lanes, other, side) =
                ((lanes & !(1 << lane)) as u8, top.other, usize::from(top.side & 1));
            let room = &mut None;
            let node = trees[side].node(top.link, room);
            subtree = Subtree { link: node.link(lane), bounds: node.bounds(lane) };
            if top.lanes == 0 {
                stack.pop();
            }
            break;
        }
    }
}
