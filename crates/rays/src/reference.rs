//! The scalar twin of the traversal. It is the scalar back end, and it answers the rare rays that
//! the `f32` tests cannot take.

use lanecast_bvh::filter::Side;
use lanecast_bvh::tree::{ARITY, Link, TreeRef};
use lanecast_core::{Ray, TreeHit};
use lanecast_scalar::aabb::may_hold_hit;
use lanecast_scalar::{Primitive, crossings, with_kind};
use lanecast_simd::lanes_in;

#[inline(never)]
pub(crate) fn cast(tree: TreeRef<'_>, ray: &Ray, is_any: bool) -> TreeHit {
    let mut best = TreeHit::MISS;
    if ray.is_valid() {
        visit(tree, Link::ROOT, ray, is_any, &mut best);
    }
    best
}

fn visit(tree: TreeRef<'_>, link: Link, ray: &Ray, is_any: bool, best: &mut TreeHit) {
    if link.is_leaf() {
        return decide_out_of_line(tree, link, tree.leaf(link, &mut None).used(), ray, best);
    }
    let room = &mut None;
    let node = tree.node(link, room);
    let mut children = [(f32::INFINITY, Link::END); ARITY];
    for lane in (0..ARITY).filter(|&lane| node.link(lane) != Link::END) {
        if let Some(entry) = may_hold_hit(ray, &node.bounds(lane)) {
            children[lane] = (entry, node.link(lane));
        }
    }
    children.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    for (entry, child) in children {
        if child != Link::END && entry <= best.crossing.t && !(is_any && best.is_hit()) {
            visit(tree, child, ray, is_any, best);
        }
    }
}

/// [`decide`], which is large, for the callers that seldom need it.
#[inline(never)]
pub(crate) fn decide_out_of_line(
    tree: TreeRef<'_>,
    link: Link,
    lanes: u32,
    ray: &Ray,
    best: &mut TreeHit,
) {
    decide(tree, link, lanes, ray, best);
}

/// Tests the given lanes of a leaf with the scalar formula, and keeps the best hit.
#[inline(always)]
pub(crate) fn decide(tree: TreeRef<'_>, link: Link, lanes: u32, ray: &Ray, best: &mut TreeHit) {
    let room = &mut None;
    let leaf = tree.leaf(link, room);
    with_kind!(leaf.kind(), |Shape| {
        for lane in lanes_in(lanes) {
            let shape = leaf.shape::<Shape>(lane);
            let first = match tree.side() {
                Side::Both => shape.intersect(ray),
                side => crossings(&shape, ray).find(|crossing| side.takes(crossing.front)),
            };
            if let Some(crossing) = first {
                let found = TreeHit { crossing, id: leaf.id(lane) };
                if found.beats(best) {
                    *best = found;
                }
            }
        }
    })
}
