//! An 8-wide tree over boxes that come, go and move.
//!
//! Each node has room to grow a little. A box that takes one past that is taken out, and put in again
//! where it adds the least area. That keeps the tree nearly as good as a new one, and better than building
//! parts of it again does. So parts are built again only where it grows too tall, as when boxes are added
//! along a line. When many boxes move, the whole tree is refitted, or built again once it is worn.

mod edit;
mod graft;
mod motion;
mod place;
mod validate;

use super::layout::TreeRef;
use super::link::{ARITY, Link};
use super::node::Node;
use crate::boxes::clamped;
use crate::collections::change_log::ChangeLog;
use lanecast_core::{Aabb, Error};
use lanecast_simd::{Portable, Simd8};

/// The index of no node.
const NONE: u32 = u32::MAX;
/// A new node's room is this many times its size.
const SLACK: f32 = 1.15;

/// Boxes by slot. Each is a child of a node, as a [`Link::item`].
#[derive(Default)]
pub struct DynamicTree {
    /// The root is first.
    nodes: ChangeLog<Aligned>,
    /// For each node.
    records: ChangeLog<Record>,
    /// For each slot, one more than the node that holds it, or zero.
    homes: ChangeLog<u32>,
    /// A node that is not in use. Its record's parent is the next.
    free: Option<u32>,
    len: usize,
    /// The root's height when it was last built.
    built_height: u32,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Aligned(Node);

impl Default for Aligned {
    fn default() -> Self {
        Self(Node::EMPTY)
    }
}

#[derive(Clone, Copy, Default)]
struct Record {
    parent: u32,
    /// The most nodes on a path from it.
    height: u32,
    /// The [`size`] that moves may take it to. Growth with no such end would let drifting boxes ruin the tree.
    room: f32,
}

/// The sum of a box's sides, held to a range in which quotients are finite.
#[inline(always)]
fn size(&Aabb { min, max }: &Aabb) -> f32 {
    let sum = (max[0] - min[0]) + (max[1] - min[1]) + (max[2] - min[2]);
    if sum < 1e30 { if sum > 1e-30 { sum } else { 1e-30 } } else { 1e30 }
}

impl DynamicTree {
    #[inline(always)]
    pub fn view(&self) -> TreeRef<'_> {
        TreeRef::new(bytemuck::cast_slice(&self.nodes))
    }

    /// How many boxes it holds.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it holds a box for a slot.
    #[inline]
    pub fn contains(&self, slot: u32) -> bool {
        self.home(slot).is_some()
    }

    /// Starts to load the node that holds a slot.
    #[inline(always)]
    pub fn prefetch<S: Simd8>(&self, s: S, slot: u32) {
        self.view().prefetch(s, link_to(self.home(slot).unwrap_or(0)));
    }

    /// The finite box around them all.
    #[inline]
    pub fn bounds(&self) -> Option<Aabb> {
        (self.len > 0).then(|| clamped(&self.node(0).whole()))
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.nodes) + size_of_val(&*self.records) + size_of_val(&*self.homes)
    }

    /// See [`ChangeLog::catch_up`].
    pub fn catch_up(&mut self, other: &Self) -> Result<(), Error> {
        (self.free, self.len, self.built_height) = (other.free, other.len, other.built_height);
        self.nodes.catch_up(&other.nodes)?;
        self.records.catch_up(&other.records)?;
        self.homes.catch_up(&other.homes)
    }

    /// See [`ChangeLog::seal`].
    pub fn seal(&mut self) {
        self.nodes.seal();
        self.records.seal();
        self.homes.seal();
    }

    #[inline(always)]
    fn node(&self, index: u32) -> &Node {
        &self.nodes[index as usize].0
    }

    #[inline(always)]
    fn node_mut(&mut self, index: u32) -> &mut Node {
        &mut self.nodes.get_mut(index).0
    }

    #[inline(always)]
    fn record(&self, index: u32) -> Record {
        self.records[index as usize]
    }

    #[inline]
    fn home(&self, slot: u32) -> Option<u32> {
        self.homes.get(slot as usize)?.checked_sub(1)
    }

    fn children(&self, index: u32) -> impl Iterator<Item = (Link, Aabb)> {
        let node = self.node(index);
        (0..ARITY)
            .map(|lane| (node.link(lane), node.bounds(lane)))
            .filter(|child| child.0 != Link::END)
    }

    #[inline]
    fn lane_of(&self, index: u32, child: Link) -> Option<usize> {
        self.node(index).lane_of(Portable, child)
    }

    fn height(&self, child: Link) -> u32 {
        if child.is_node() { self.record(index_of(child)).height } else { 0 }
    }

    /// Notes that a child is now in a node.
    fn adopt(&mut self, index: u32, child: Link) {
        if child.is_node() {
            self.records.get_mut(index_of(child)).parent = index;
        } else {
            *self.homes.get_mut(child.item_id() as u32) = index + 1;
        }
    }

    /// Works out the height of a node whose children have changed, and those above it.
    fn measure(&mut self, mut index: u32) {
        loop {
            let links = self.node(index).links.map(|link| Link(link.to_bits()));
            let height = 1 + links.into_iter().fold(0, |most, link| self.height(link).max(most));
            if std::mem::replace(&mut self.records.get_mut(index).height, height) == height
                || index == 0
            {
                return;
            }
            index = self.record(index).parent;
        }
    }

    /// The index of an empty node.
    fn allot(&mut self) -> u32 {
        let index = self.free.unwrap_or(self.nodes.len() as u32);
        let next = std::mem::take(self.records.get_mut(index)).parent;
        self.free = self.free.and(Some(next)).filter(|&next| next != NONE);
        *self.node_mut(index) = Node::EMPTY;
        index
    }

    fn release(&mut self, index: u32) {
        self.records.get_mut(index).parent = self.free.replace(index).unwrap_or(NONE);
    }
}

#[inline(always)]
fn index_of(node: Link) -> u32 {
    (node.line() / Node::LINES) as u32
}

#[inline(always)]
fn link_to(index: u32) -> Link {
    Link::node(index as usize * Node::LINES)
}
