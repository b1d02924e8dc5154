//! Writing a planned binary tree out as the wide tree.

use super::binary::{Content, Subtree};
use super::{PARALLEL_ITEMS, bounds};
use crate::Objects;
use crate::pages::Pages;
use crate::tree::{Leaf, Line, Link, Node, Tree};
use lanecast_core::{Aabb, Error, ErrorKind, error};
use lanecast_scalar::with_primitive;
use lanecast_simd::{Floats, LANES, Lanes, Simd, vectorize};
use rayon::prelude::*;

pub(super) fn tree<S: Simd>(s: S, objects: &Objects, root: Option<Subtree>) -> Result<Tree, Error> {
    // The root is always a node, even over one leaf or none.
    let is_fork = matches!(root, Some(Subtree { content: Content::Fork(_), .. }));
    let size = root.as_ref().map_or(0, Subtree::lines) + if is_fork { 0 } else { Node::LINES };
    if size > Link::MAX_LINES {
        let message =
            "the scene's tree would pass 8 GiB; use the balanced quality, or fewer primitives";
        return Err(error(ErrorKind::LimitExceeded, message));
    }
    let bounds =
        root.as_ref().map(|&Subtree { bounds: [x, y, z, _, neg_x, neg_y, neg_z, _], .. }| {
            Aabb::new([x, y, z], [-neg_x, -neg_y, -neg_z])
        });
    let mut lines = Pages::zeroed(size + Leaf::MAX_LINES);
    write_node(s, objects, root, &mut lines[..size], 0);
    Ok(Tree { lines, bounds })
}

/// The children of one wide node.
struct Children {
    subtrees: [Option<Subtree>; LANES],
    count: usize,
}

/// Up to eight children's lanes in order from the back, four bits each, for every octant.
type Orders = [u32; 8];

impl Children {
    /// Spreads a subtree over at most `lanes` lanes, as planned.
    fn take(&mut self, subtree: Subtree, lanes: usize) -> Orders {
        let fork = match subtree.content {
            Content::Fork(fork) if fork.first_lanes[lanes - 1] != 0 => fork,
            _ => {
                self.subtrees[self.count] = Some(subtree);
                self.count += 1;
                return [self.count as u32 - 1; 8];
            }
        };
        let first_lanes = usize::from(fork.first_lanes[lanes - 1]);
        let [first, second] = fork.sides;

        // A ray takes first the side that is nearer along the axis that parts them most.
        let (a, b) = (bounds::Item(first.bounds), bounds::Item(second.bounds));
        let gaps = [0, 1, 2].map(|axis| b.center(axis) - a.center(axis));
        let axis =
            (1..3).fold(0, |best, i| if gaps[i].abs() > gaps[best].abs() { i } else { best });
        let start = self.count;
        let first = self.take(first, first_lanes);
        let middle = self.count;
        let second = self.take(second, lanes - first_lanes);
        let (first_bits, second_bits) = (4 * (middle - start), 4 * (self.count - middle));
        std::array::from_fn(|octant| {
            let first_is_nearer = (octant >> axis & 1 == 0) == (gaps[axis] >= 0.0);
            let (a, b) = (first[octant], second[octant]);
            std::hint::select_unpredictable(
                first_is_nearer,
                b | a << second_bits,
                a | b << first_bits,
            )
        })
    }
}

/// Writes a node and everything under it to `lines`, which begin at line `start` of the tree.
fn write_node<S: Simd>(
    s: S,
    objects: &Objects,
    subtree: Option<Subtree>,
    lines: &mut [Line],
    start: usize,
) {
    let is_large = lines.len() > PARALLEL_ITEMS;
    let mut children = Children { subtrees: Default::default(), count: 0 };
    let orders = subtree.map_or([0; 8], |subtree| children.take(subtree, LANES));
    let (node, mut rest) = lines.split_at_mut(Node::LINES);
    let links = vectorize!(s, write_header(s, &children, orders, node, start));

    let jobs = children.subtrees.into_iter().flatten().zip(links).map(|(child, link)| {
        let (own, later) = std::mem::take(&mut rest).split_at_mut(child.lines());
        rest = later;
        (child, own, link)
    });
    let write = |(child, lines, link): (Subtree, &mut [Line], Link)| match child.content {
        Content::Leaf { count, ids, .. } => write_leaf(objects, &ids[..count.into()], lines),
        Content::Fork(_) => write_node(s, objects, Some(child), lines, link.line()),
    };
    if is_large {
        jobs.collect::<Vec<_>>().into_par_iter().for_each(write)
    } else {
        jobs.for_each(write)
    }
}

#[inline(always)]
fn write_header<S: Simd>(
    s: S,
    children: &Children,
    orders: Orders,
    lines: &mut [Line],
    start: usize,
) -> [Link; LANES] {
    let (mut boxes, mut links) = ([bounds::empty(s); LANES], [Link::END; LANES]);
    let mut line = start + Node::LINES;
    for (lane, child) in children.subtrees.iter().flatten().enumerate() {
        let bounds = s.load(&child.bounds);
        // A box that stops at the largest f32 may hold a sphere that does not.
        boxes[lane] = bounds.eq(s.splat(f32::MIN)).select(s.splat(f32::NEG_INFINITY), bounds);
        links[lane] = match child.content {
            Content::Leaf { kind, count, .. } => Link::leaf(line, kind, count.into()),
            Content::Fork(_) => Link::node(line),
        };
        line += child.lines();
    }
    // The unused lanes come last in every order.
    let unused = 0x7654_3210 & (u64::from(u32::MAX) << (4 * children.count)) as u32;
    let mut order = [0u32; LANES];
    for (octant, lanes) in orders.into_iter().enumerate() {
        for (place, order) in order.iter_mut().enumerate() {
            *order |= ((lanes | unused) >> (4 * place) & 7) << (4 * octant);
        }
    }
    let [x, y, z, _, neg_x, neg_y, neg_z, _] = S::F::transpose(boxes);
    let mut node: Node = bytemuck::Zeroable::zeroed();
    for (faces, (low, high)) in node.faces.iter_mut().zip([(x, -neg_x), (y, -neg_y), (z, -neg_z)]) {
        *faces = [low.to_array(), high.to_array()];
    }
    (node.links, node.order) = (links.map(|link| f32::from_bits(link.0)), bytemuck::cast(order));
    lines.copy_from_slice(bytemuck::cast_slice(std::slice::from_ref(&node)));
    links
}

fn write_leaf(objects: &Objects, ids: &[u32], lines: &mut [Line]) {
    for (lane, &id) in ids.iter().enumerate() {
        let (object, index) = objects.locate(id);
        with_primitive!(objects.primitives(object), index as usize, |shape| {
            Leaf::write(lines.as_flattened_mut(), ids.len(), lane, id, shape)
        });
    }
}
