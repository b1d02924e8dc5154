//! Building the whole tree, or a few of its nodes, with the builder of static trees.

use super::{Aligned, DynamicTree, NONE, Record, SLACK, index_of, link_to, size};
use crate::boxes::clamped;
use crate::tree::layout::Tree;
use crate::tree::link::{ARITY, Link, MAX_DEPTH};
use crate::tree::node::Node;
use crate::tree::objects::Objects;
use lanecast_core::{Aabb, Error, memory};
use lanecast_scalar::Primitives;
use lanecast_simd::Isa;
use std::collections::BinaryHeap;
use std::sync::Arc;

/// How many subtrees and boxes are sorted anew when a tree is too tall.
const TREELET: usize = 512;
/// How many more levels than a new tree would have count as too tall.
const SPARE_LEVELS: u32 = 5;

impl DynamicTree {
    /// A tree over the finite boxes of some slots, which are in order. One that is to be edited has
    /// each slot once. It is built on the current rayon pool.
    pub fn new(isa: Isa, slots: &[u32], boxes: Vec<Aabb>) -> Result<Self, Error> {
        let mut nodes = build(isa, boxes)?;
        let count = nodes.len();
        let mut homes: Vec<u32> =
            memory::zeroed(slots.last().map_or(0, |&last| last as usize + 1))?;
        let mut records = memory::collect(nodes.iter().map(|node| Record {
            parent: NONE,
            height: 1,
            room: room(&node.0),
        }))?;
        for (index, node) in (0..).zip(&mut nodes) {
            relink(&mut node.0, |link| {
                if link.is_node() {
                    records[index_of(link) as usize].parent = index;
                    return link;
                }
                homes[slots[link.item_id()] as usize] = index + 1;
                Link::item(slots[link.item_id()])
            });
        }
        // A node comes after its parent.
        for index in (1..count).rev() {
            let Record { parent, height, .. } = records[index];
            records[parent as usize].height = records[parent as usize].height.max(height + 1);
        }
        let built_height = records[0].height;
        let (nodes, records, homes) = (nodes.into(), records.into(), homes.into());
        Ok(Self { nodes, records, homes, free: None, len: slots.len(), built_height })
    }

    /// Builds the tallest parts again, if it has grown too tall.
    pub(super) fn balance(&mut self, isa: Isa) -> Result<(), Error> {
        let usual = self.built_height.max((self.len + 1).ilog2() / 2);
        if self.record(0).height > (usual + SPARE_LEVELS).min(MAX_DEPTH as u32) {
            self.rebuild_top(isa)?;
            self.built_height = self.record(0).height;
        }
        // Only boxes that are nested like an onion's skins get here.
        if self.record(0).height as usize > MAX_DEPTH { self.rebuild_all(isa) } else { Ok(()) }
    }

    /// After an error it is as it was.
    pub(super) fn rebuild_all(&mut self, isa: Isa) -> Result<(), Error> {
        let item = |slot| {
            let index = self.home(slot)?;
            Some((slot, clamped(&self.node(index).bounds(self.lane_of(index, Link::item(slot))?))))
        };
        let (slots, boxes): (Vec<_>, _) = (0..self.homes.len() as u32).filter_map(item).unzip();
        Self::new(isa, &slots, boxes).map(|new| *self = new)
    }

    /// After an error it is as it was.
    fn rebuild_top(&mut self, isa: Isa) -> Result<(), Error> {
        // Each child's height, then the node and lane that hold it.
        let (mut tallest, mut opened, mut index) = (BinaryHeap::new(), Vec::new(), 0);
        loop {
            let links = (0..ARITY).map(|lane| (lane, self.node(index).link(lane)));
            let used = links.filter(|entry| entry.1 != Link::END);
            tallest.extend(used.map(|(lane, link)| (self.height(link), index, lane)));
            match tallest.peek() {
                Some(&(1.., parent, lane)) if tallest.len() < TREELET => {
                    index = index_of(self.node(parent).link(lane));
                    tallest.pop();
                    opened.push(index);
                }
                _ => break,
            }
        }
        let part = |(_, index, lane)| (self.node(index).link(lane), self.node(index).bounds(lane));
        let parts: Vec<_> = tallest.into_iter().map(part).collect();
        let built = build(isa, parts.iter().map(|part| clamped(&part.1)).collect())?;
        opened.into_iter().for_each(|index| self.release(index));
        let others = (1..built.len()).map(|_| self.allot());
        let indices: Vec<u32> = std::iter::once(0).chain(others).collect();
        for (Aligned(mut node), &index) in built.into_iter().zip(&indices).rev() {
            let mut height = 1;
            relink(&mut node, |link| {
                let child = match link.is_node() {
                    true => link_to(indices[index_of(link) as usize]),
                    false => parts[link.item_id()].0,
                };
                self.adopt(index, child);
                height = height.max(self.height(child) + 1);
                child
            });
            *self.node_mut(index) = node;
            let record = self.records.get_mut(index);
            (record.height, record.room) = (height, room(&node));
        }
        Ok(())
    }
}

fn room(node: &Node) -> f32 {
    SLACK * size(&node.whole())
}

/// The nodes of a static tree, less those that have one child. Edits rely on there being none but the root.
fn build(isa: Isa, boxes: Vec<Aabb>) -> Result<Vec<Aligned>, Error> {
    let tree =
        Tree::build_over_items(isa, &Objects::new(vec![Arc::new(Primitives::Boxes(boxes))])?)?;
    let mut nodes: Vec<Aligned> = memory::with_capacity(tree.node_count())?;
    // What stands for each node, counted from the last, as a child comes after its parent.
    let mut links: Vec<Link> = memory::zeroed(tree.node_count())?;
    for index in (0..tree.node_count()).rev() {
        let mut node = *tree.view().stored_node(link_to(index as u32));
        let (mut count, mut last) = (0, Link::END);
        relink(&mut node, |link| {
            (count, last) =
                (count + 1, if link.is_node() { links[index_of(link) as usize] } else { link });
            last
        });
        links[index] = last;
        if count != 1 || index == 0 && !last.is_node() {
            links[index] = link_to(nodes.len() as u32);
            nodes.push(Aligned(node));
        }
    }
    nodes.reverse();
    let last = nodes.len() as u32 - 1;
    for node in &mut nodes {
        relink(
            &mut node.0,
            |link| if link.is_node() { link_to(last - index_of(link)) } else { link },
        );
    }
    Ok(nodes)
}

#[inline]
fn relink(node: &mut Node, mut change: impl FnMut(Link) -> Link) {
    for lane in 0..ARITY {
        if node.link(lane) != Link::END {
            node.links[lane] = f32::from_bits(change(node.link(lane)).0);
        }
    }
}
