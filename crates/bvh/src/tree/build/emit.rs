//! Writing a planned binary tree out as the wide tree.

use super::binary::{Content, Forks, Subtree};
use super::bounds;
use crate::boxes::unclamped;
use crate::collections::huge_pages::HugePages;
use crate::parallel::PARALLEL_ITEMS;
use crate::tree::layout::{SPARE_LINES, Tree};
use crate::tree::link::{ARITY, LEAF_SIZE, Line, Link};
use crate::tree::node::Node;
use crate::tree::objects::Objects;
use lanecast_core::{Aabb, Error, ErrorKind, error};
use lanecast_dispatch::{Workers, interrupt};
use lanecast_scalar::{Primitive, Primitives, with_primitive};
use lanecast_simd::{Floats, Lanes, Mask, Simd8, vectorize};
use std::hint::select_unpredictable;

pub(super) fn tree<S: Simd8>(
    s: S,
    objects: &Objects,
    forks: &Forks,
    root: Option<Subtree>,
) -> Result<Tree, Error> {
    // The root is always a node, even over one leaf or none.
    let is_fork = matches!(root, Some(Subtree { content: Content::Fork(_), .. }));
    let size = root.map_or(0, |root| root.lines as usize) + if is_fork { 0 } else { Node::LINES };
    if size > Link::MAX_LINES {
        let message =
            "the scene's tree would pass 8 GiB; use the balanced quality, or fewer primitives";
        return Err(error(ErrorKind::LimitExceeded, message));
    }
    let bounds =
        root.as_ref().map(|&Subtree { bounds: [x, y, z, _, neg_x, neg_y, neg_z, _], .. }| {
            Aabb::new([x, y, z], [-neg_x, -neg_y, -neg_z])
        });
    let mut lines = HugePages::zeroed(size + SPARE_LINES)?;
    write_node(s, objects, root.as_ref().map(|root| (root, forks)), &mut lines[..size], 0);
    interrupt::check()?;
    Ok(Tree { lines, bounds, may_have_splits: false, spares: None, patches: None })
}

/// A subtree, and the forks under it.
type Part<'a> = (&'a Subtree, &'a Forks);

/// The children of one wide node.
#[derive(Default)]
struct Children<'a> {
    subtrees: [Option<Part<'a>>; ARITY],
    /// For each child, a byte for each octant: its place in the order from the back.
    places: [u64; ARITY],
    count: usize,
}

impl<'a> Children<'a> {
    /// Spreads a subtree over at most `lanes` lanes, as planned.
    #[inline(always)]
    fn take(&mut self, part @ (subtree, forks): Part<'a>, lanes: usize) {
        match subtree.content {
            Content::Fork(index) if lanes > 1 && forks.get(index).0.first_lanes[lanes - 1] != 0 => {
                self.spread(forks, index, lanes)
            }
            _ => {
                self.subtrees[self.count] = Some(part);
                self.count += 1;
            }
        }
    }

    fn spread(&mut self, forks: &'a Forks, index: u32, lanes: usize) {
        let (fork, second_forks) = forks.get(index);
        let ([first, second], first_lanes) =
            (&fork.sides, usize::from(fork.first_lanes[lanes - 1]));

        // A ray takes first the side that is nearer along the axis that parts them most.
        const EVERY: u64 = 0x0101_0101_0101_0101;
        const DOWN: [u64; 3] =
            [0x0100_0100_0100_0100, 0x0101_0000_0101_0000, 0x0101_0101_0000_0000];
        let (a, b) = (bounds::Item(first.bounds), bounds::Item(second.bounds));
        let (mut widest, mut second_is_nearer) = (0.0, 0);
        for (axis, down) in DOWN.into_iter().enumerate() {
            let gap = b.center(axis) - a.center(axis);
            let octants = down ^ (EVERY * u64::from(gap < 0.0));
            second_is_nearer = select_unpredictable(gap.abs() > widest, octants, second_is_nearer);
            widest = gap.abs().max(widest);
        }
        let start = self.count;
        self.take((first, forks), first_lanes);
        let middle = self.count;
        self.take((second, second_forks), lanes - first_lanes);
        let behind_first = (second_is_nearer ^ EVERY) * (self.count - middle) as u64;
        let behind_second = second_is_nearer * (middle - start) as u64;
        for (i, places) in self.places.iter_mut().enumerate() {
            let behind = select_unpredictable(i < middle, behind_first, behind_second);
            *places += select_unpredictable(i >= start && i < self.count, behind, 0);
        }
    }

    /// Each child's lane. An any-hit query starts from the last lane, so that gets the child with
    /// the most area for its size: the likeliest to end the query soon.
    #[inline(always)]
    fn lanes<S: Simd8>(&self, s: S) -> [usize; ARITY] {
        let mut keys = [f32::INFINITY; ARITY];
        for (key, (child, _)) in keys.iter_mut().zip(self.subtrees.iter().flatten()) {
            *key = ((bounds::area(&child.bounds) / f64::from(child.lines)) as f32).min(f32::MAX);
        }
        let (all, mut lanes) = (s.load(&keys), [0; ARITY]);
        for (i, (lane, key)) in lanes.iter_mut().zip(keys).enumerate() {
            let earlier =
                all.lt(s.splat(key)).bits() | all.eq(s.splat(key)).bits() & ((1 << i) - 1);
            *lane = earlier.count_ones() as usize % ARITY;
        }
        lanes
    }
}

/// Writes a node and everything under it to `lines`, which begin at line `start` of the tree.
fn write_node<S: Simd8>(
    s: S,
    objects: &Objects,
    subtree: Option<Part<'_>>,
    lines: &mut [Line],
    start: usize,
) {
    let is_large = lines.len() > PARALLEL_ITEMS;
    let mut children = Children::default();
    subtree.into_iter().for_each(|subtree| children.take(subtree, ARITY));
    for (child, _) in children.subtrees.iter().flatten() {
        if let Content::Leaf { ids, .. } = &child.content {
            prefetch_faces(s, objects, ids);
        }
    }
    let (node, mut rest) = lines.split_at_mut(Node::LINES);
    let links = vectorize!(s, write_header(s, &children, node, start));

    let jobs = children.subtrees.iter().flatten().zip(links).map(|(&child, link)| {
        (child, lanecast_dispatch::take(&mut rest, child.0.lines as usize), link)
    });
    let write = |(child, lines, link): (Part<'_>, &mut [Line], Link)| match &child.0.content {
        Content::Leaf { kind, count, ids } => {
            let ids = &ids[..usize::from(*count)];
            match *kind {
                Some(kind) => objects.write_leaf(kind, ids, lines),
                None => write_items(objects, ids, lines),
            }
        }
        Content::Fork(_) => write_node(s, objects, Some(child), lines, link.line()),
    };
    if is_large && interrupt::check().is_err() {
    } else if is_large && let Some(workers) = Workers::current() {
        workers.for_each(jobs.collect::<Vec<_>>().into_iter(), write)
    } else {
        for (i, job) in jobs.enumerate() {
            if let Some(Some((Subtree { content: Content::Fork(next), .. }, forks))) =
                children.subtrees.get(i + 1)
            {
                forks.prefetch(s, *next);
            }
            write(job);
        }
    }
}

/// Returns each child's link.
#[inline(always)]
fn write_header<S: Simd8>(
    s: S,
    children: &Children<'_>,
    lines: &mut [Line],
    start: usize,
) -> [Link; ARITY] {
    let (mut boxes, mut links) = ([bounds::empty(s); ARITY], [Link::END; ARITY]);
    let (mut line, lanes) = (start + Node::LINES, children.lanes(s));
    for (((child, _), link), lane) in children.subtrees.iter().flatten().zip(&mut links).zip(lanes)
    {
        let bounds = s.load(&child.bounds);
        // A box that stops at the largest f32 may hold a sphere that does not.
        boxes[lane] = bounds.eq(s.splat(f32::MIN)).select(s.splat(f32::NEG_INFINITY), bounds);
        *link = match child.content {
            Content::Leaf { kind: Some(kind), count, .. } => Link::leaf(line, kind, count.into()),
            _ => Link::node(line),
        };
        line += child.lines as usize;
    }
    let mut node: Node = bytemuck::Zeroable::zeroed();
    let order: &mut [u32; ARITY] = bytemuck::cast_mut(&mut node.order);
    for (i, lane) in lanes.into_iter().enumerate() {
        node.links[lane] = f32::from_bits(links[i].0);
        // The unused lanes come last in every order.
        let places =
            if i < children.count { children.places[i].to_le_bytes() } else { [i as u8; 8] };
        for (octant, place) in places.into_iter().enumerate() {
            order[usize::from(place) % ARITY] |= (lane as u32) << (4 * octant);
        }
    }
    let [x, y, z, _, neg_x, neg_y, neg_z, _] = S::F::transpose(boxes);
    for (faces, (low, high)) in node.faces.iter_mut().zip([(x, -neg_x), (y, -neg_y), (z, -neg_z)]) {
        *faces = [low.to_array(), high.to_array()];
    }
    lines.copy_from_slice(bytemuck::cast_slice(std::slice::from_ref(&node)));
    links
}

/// Starts to load a leaf's faces, guessing that all are of one object.
fn prefetch_faces<S: Simd8>(s: S, objects: &Objects, ids: &[u32; LEAF_SIZE]) {
    let (object, index) = objects.locate(ids[0]);
    if let Primitives::Triangles { faces, .. } = objects.primitives(object) {
        ids.iter().for_each(|id| {
            s.prefetch(faces.as_ptr().wrapping_add(id.saturating_sub(ids[0] - index) as usize))
        });
    }
}

/// Writes a node whose children are single items, in the same order for every octant.
fn write_items(objects: &Objects, ids: &[u32], lines: &mut [Line]) {
    let mut node = Node::EMPTY;
    for (lane, &id) in ids.iter().enumerate() {
        let (object, index) = objects.locate(id);
        let bounds =
            with_primitive!(objects.primitives(object), index as usize, |shape| shape.bounds());
        node.set(lane, Link::item(id), &unclamped(&bounds));
    }
    lines.copy_from_slice(bytemuck::cast_slice(std::slice::from_ref(&node)));
}
