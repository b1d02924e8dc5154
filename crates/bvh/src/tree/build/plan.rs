//! A tree without its primitives, for storing, and the tree that is made from that again.
//!
//! The leaves are written from the objects, and the links follow from the order of the nodes. So no plan,
//! however it was damaged, gives a tree that a query cannot walk.

use crate::boxes::{EMPTY, finite};
use crate::collections::huge_pages::HugePages;
use crate::parallel::PARALLEL_ITEMS;
use crate::tree::layout::{SPARE_LINES, Tree, TreeRef};
use crate::tree::leaf::Leaf;
use crate::tree::link::{ARITY, HIDDEN, ID_BIAS, LEAF_SIZE, Line, Link, MAX_DEPTH};
use crate::tree::mesh_leaf;
use crate::tree::node::Node;
use crate::tree::objects::Objects;
use lanecast_core::{Error, ErrorKind, error, memory};
use lanecast_dispatch::{Workers, interrupt, take};
use lanecast_scalar::{Kind, Primitives};
use lanecast_simd::{Isa, Lanes, Mask, Simd, Simd8, vectorize};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// So many ids ahead, a face starts to load, and half as many ahead its vertices do.
const AHEAD: usize = 32;

/// The shape of a tree.
#[derive(Default)]
pub struct TreePlan {
    /// Depth first. In place of a line, a link to a node has zero, and one to a leaf has its kind.
    pub nodes: Vec<Node>,
    /// Those of the first node's leaves, lane by lane, and so on. The top bit marks a hidden triangle.
    pub ids: Vec<u32>,
    /// Whether a primitive may stick out of its leaf's box.
    pub may_have_splits: bool,
}

/// Some nodes in a row, which one thread writes.
struct Run<'a> {
    nodes: &'a [Node],
    ids: &'a [u32],
    lines: &'a mut [Line],
    /// The number of the first of those.
    line: usize,
}

impl TreePlan {
    /// None for a height field's tree, which is as quick to build.
    pub fn of(tree: &Tree) -> Result<Option<Self>, Error> {
        if tree.patches.is_some() {
            return Ok(None);
        }
        let mut plan = Self { may_have_splits: tree.may_have_splits, ..Self::default() };
        plan.add(tree.view(), Link::ROOT).map(|()| Some(plan))
    }

    fn add(&mut self, tree: TreeRef<'_>, link: Link) -> Result<(), Error> {
        let node = tree.stored_node(link);
        let mut copy = *tree.stored_node(link);
        for (lane, link) in children(node) {
            let mut tag = Link::ROOT;
            if link.is_leaf() {
                let leaf = tree.stored_leaf(link);
                memory::extend(
                    &mut self.ids,
                    (0..leaf.count())
                        .map(|lane| leaf.id(lane) | leaf.biased_ids()[lane].to_bits() & HIDDEN),
                )?;
                tag = Link::leaf(leaf.kind() as usize, leaf.kind(), leaf.count());
            }
            copy.links[lane] = f32::from_bits(tag.0);
        }
        memory::push(&mut self.nodes, copy)?;
        children(node)
            .filter(|child| child.1.is_node())
            .try_for_each(|child| self.add(tree, child.1))
    }

    /// The tree of the objects that the plan was made for. Each node is followed by its leaves.
    pub(crate) fn into_tree(mut self, isa: Isa, objects: &Objects) -> Result<Tree, Error> {
        let damaged = || error(ErrorKind::InvalidArgument, "a tree does not fit its geometry");
        if objects.iter().any(|(_, primitives)| primitives.height_field().is_some()) {
            return Err(damaged());
        }
        let mut next = 0;
        let mut size = 0;
        self.link_nodes(&mut next, &mut size, 1)
            .filter(|()| next == self.nodes.len())
            .ok_or_else(damaged)?;
        let mut lines = HugePages::zeroed(size + SPARE_LINES)?;
        let mut rest = &mut *lines;
        let mut ids = &self.ids[..];
        let mut runs = Vec::new();
        for nodes in self.nodes.chunks(PARALLEL_ITEMS / ARITY) {
            let count = nodes.iter().flat_map(leaves).map(|leaf| leaf.2).sum();
            let ids = ids.split_off(..count).ok_or_else(damaged)?;
            let line = size + SPARE_LINES - rest.len();
            let lines = take(&mut rest, nodes.iter().map(size_of_node).sum());
            memory::push(&mut runs, Run { nodes, ids, lines, line })?;
        }
        let fits = AtomicBool::new(ids.is_empty());
        let write = |run: Run<'_>| {
            if interrupt::check().is_ok() && vectorize!(isa => |s| run.write(s, objects)).is_none()
            {
                fits.store(false, Relaxed);
            }
        };
        match (runs.len() > 1).then(Workers::current).flatten() {
            Some(workers) => workers.for_each(runs.into_iter(), write),
            None => runs.into_iter().for_each(write),
        }
        interrupt::check()?;
        fits.into_inner().then_some(()).ok_or_else(damaged)?;
        let whole = self.nodes[0].whole();
        let bounds = (whole.min[0] <= whole.max[0]).then(|| finite(whole.min, whole.max));
        let Self { may_have_splits, .. } = self;
        let mut tree = Tree { lines, bounds, may_have_splits, spares: None, patches: None };

        tree.note_flats(!objects.has_flat_solid());
        Ok(tree)
    }

    /// Gives the links to nodes their lines, in the next node and all under it. None if they make no tree.
    fn link_nodes(&mut self, next: &mut usize, line: &mut usize, depth: usize) -> Option<()> {
        let index = std::mem::replace(next, *next + 1);
        let node = self.nodes.get(index).filter(|_| depth <= MAX_DEPTH)?;
        let links: [Link; ARITY] = bytemuck::cast(node.links);
        let is_tag = |link: &Link| match Kind::ALL.get(link.line()) {
            Some(&kind) if link.is_leaf() => *link == Link::leaf(link.line(), kind, link.count()),
            _ => [Link::ROOT, Link::END].contains(link),
        };
        links.iter().all(is_tag).then_some(())?;
        *line = Some(*line + size_of_node(node)).filter(|&end| end <= Link::MAX_LINES)?;
        for lane in (0..ARITY).filter(|&lane| links[lane].is_node()) {
            self.nodes[index].links[lane] = f32::from_bits(Link::node(*line).0);
            self.link_nodes(next, line, depth + 1)?;
        }
        Some(())
    }
}

impl Run<'_> {
    /// None if a node is not sound, or an id is not that of a primitive of its leaf's kind.
    #[inline(always)]
    fn write<S: Simd8>(self, s: S, objects: &Objects) -> Option<()> {
        let Self { nodes, mut ids, mut lines, mut line } = self;
        // The ids of the last object, and its primitives.
        let mut owner: (std::ops::Range<u32>, Option<&Primitives>) = (0..0, None);
        for node in nodes {
            is_sound(s, node).then_some(())?;
            let header: &mut Node = &mut bytemuck::cast_slice_mut(take(&mut lines, Node::LINES))[0];
            (*header, line) = (*node, line + Node::LINES);
            for (lane, kind, count) in leaves(node) {
                header.links[lane] = f32::from_bits(Link::leaf(line, kind, count).0);
                line += Leaf::lines(kind, count);
                let leaf_ids = ids.split_off(..count)?;
                let leaf = take(&mut lines, Leaf::lines(kind, count));
                let mut leaf_ids: [u32; LEAF_SIZE] =
                    std::array::from_fn(|lane| leaf_ids[lane.min(count - 1)]);
                if let (held, Some(Primitives::Triangles { vertices, faces })) = &owner
                    && kind == Kind::Triangles
                {
                    prefetch(s, (ids, held.start), vertices, faces, count);
                    // The id of a hidden triangle is out of range, so its leaf is searched for twins again.
                    let index = |lane: usize| leaf_ids[lane].wrapping_sub(held.start);
                    if let Some(rows) =
                        mesh_leaf::gather(s, (vertices.as_flattened(), faces), LEAF_SIZE, index)
                    {
                        leaf_ids.iter_mut().for_each(|id| *id |= ID_BIAS);
                        mesh_leaf::write(leaf, count, &bytemuck::cast(leaf_ids), rows);
                        continue;
                    }
                }
                leaf_ids.iter_mut().for_each(|id| *id &= !HIDDEN);
                for &id in &leaf_ids[..count] {
                    if !owner.0.contains(&id) {
                        let object = objects.holder(id)?;
                        let (first, count) = objects.ids(object);
                        owner = (first..first + count, Some(objects.primitives(object)));
                    }
                    (owner.1?.kind() == Some(kind)).then_some(())?;
                }
                objects.write_leaf(kind, &leaf_ids[..count], leaf);
            }
        }
        Some(())
    }
}

/// Starts to load `count` later triangles, guessing that they are of one mesh.
#[inline(always)]
fn prefetch<S: Simd>(
    s: S,
    (ids, first_id): (&[u32], u32),
    vertices: &[[f32; 3]],
    faces: &[[u32; 3]],
    count: usize,
) {
    let later = |skip: usize| {
        ids.iter().skip(skip).take(count).map(|id| id.wrapping_sub(first_id) as usize)
    };
    later(AHEAD).for_each(|face| s.prefetch(faces.as_ptr().wrapping_add(face)));
    for &vertex in later(AHEAD / 2).filter_map(|face| faces.get(face)).flatten() {
        s.prefetch(vertices.as_ptr().wrapping_add(vertex as usize));
    }
}

/// Whether its orders are whole, and each box is either empty or that of a child.
#[inline(always)]
fn is_sound<S: Simd8>(s: S, node: &Node) -> bool {
    let mut boxes = children(node).fold(0, |bits, child| bits | 1 << child.0);
    let mut empty = S::ALL;
    for [low, high] in &node.faces {
        let low = s.load(low);
        let high = s.load(high);
        boxes &= low.le(high).bits();
        empty &= (low.eq(s.splat(EMPTY.min[0])) & high.eq(s.splat(EMPTY.max[0]))).bits();
    }
    boxes | empty == S::ALL && node.has_whole_orders()
}

fn children(node: &Node) -> impl Iterator<Item = (usize, Link)> {
    (0..ARITY).map(|lane| (lane, node.link(lane))).filter(|child| child.1 != Link::END)
}

/// The lane, the kind and the count of each leaf of a plan's node.
fn leaves(node: &Node) -> impl Iterator<Item = (usize, Kind, usize)> {
    let leaves = children(node).filter(|child| child.1.is_leaf());
    leaves.map(|(lane, link)| (lane, Kind::ALL[link.line()], link.count()))
}

/// The lines that a plan's node and its leaves take.
fn size_of_node(node: &Node) -> usize {
    Node::LINES + leaves(node).map(|(_, kind, count)| Leaf::lines(kind, count)).sum::<usize>()
}
