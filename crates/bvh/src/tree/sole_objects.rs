//! The nodes of a tree under which all primitives belong to one object.

use super::labels::node_index;
use super::layout::Tree;
use super::link::{ARITY, Link};
use super::node::Node;
use super::objects::Objects;
use lanecast_core::{Error, INVALID_ID, memory};

/// For each node, that object, or [`INVALID_ID`].
pub struct SoleObjects(Vec<u32>);

impl SoleObjects {
    pub(super) fn new(tree: &Tree, objects: &Objects) -> Result<Self, Error> {
        let count = tree.lines.len().div_ceil(Node::LINES);
        if tree.patches.is_some() {
            // A query that has found a height field wants no more of it, so the root says enough.
            return Ok(Self(vec![objects.locate(0).0]));
        }
        let mut all = Self(memory::collect(std::iter::repeat_n(INVALID_ID, count))?);
        all.find(tree, objects, Link::ROOT);
        Ok(all)
    }

    /// The object that all the primitives under a node belong to, if there is one.
    #[inline]
    pub fn under(&self, node: Link) -> Option<u32> {
        self.0.get(node_index(node)).copied().filter(|&object| object != INVALID_ID)
    }

    /// Returns the least and the greatest id under a link, unless there are none.
    fn find(&mut self, tree: &Tree, objects: &Objects, link: Link) -> Option<(u32, u32)> {
        let join = |a: (u32, u32), b: (u32, u32)| (a.0.min(b.0), a.1.max(b.1));
        if link.is_leaf() {
            let leaf = tree.view().stored_leaf(link);
            return (0..link.count()).map(|lane| (leaf.id(lane), leaf.id(lane))).reduce(join);
        }
        let node = link.is_node().then(|| tree.view().stored_node(link))?;
        let ranges = (0..ARITY).filter_map(|lane| self.find(tree, objects, node.link(lane)));
        let (least, greatest) = ranges.reduce(join)?;
        let (object, _) = objects.locate(least);
        if objects.locate(greatest).0 == object {
            self.0[node_index(link)] = object;
        }
        Some((least, greatest))
    }
}
