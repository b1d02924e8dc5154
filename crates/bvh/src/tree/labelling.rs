//! Collects the labels of a tree's objects.

use super::geometry_tree::GeometryTree;
use super::labels::{IdRun, Labels, node_index};
use super::layout::TreeRef;
use super::link::{ARITY, Link};
use super::node::Node;
use crate::collections::runs::Runs;
use crate::filter::{EVERY_BIT, Label};
use lanecast_core::{Error, memory};

impl Labels {
    /// `label_of` is asked about each object that the tree holds.
    pub fn new(tree: &GeometryTree, label_of: impl Fn(u32) -> Label) -> Result<Self, Error> {
        let held = (0..tree.objects.count() as u32).filter(|&object| tree.holds(object));
        let objects = memory::gather(held.map(|object| {
            let (first, count) = tree.objects.ids(object);
            (IdRun { first, count }, label_of(object))
        }))?;
        let masks = || objects.iter().map(|(_, label)| label.mask);
        let mut labels = Self {
            runs: Runs::new(memory::collect(objects.iter().map(|(run, _)| run.first))?)?,
            kinds: kinds(masks()),
            groups: groups(&objects)?,
            some_have: masks().fold(0, |bits, mask| bits | mask),
            all_have: masks().fold(EVERY_BIT, |bits, mask| bits & mask),
            has_hidden: masks().any(|mask| mask == 0),
            node_masks: Vec::new(),
            objects,
        };
        if labels.some_have & !labels.all_have != 0 {
            let count = tree.tree.lines.len().div_ceil(Node::LINES);
            let mut node_masks = memory::collect(std::iter::repeat_n(0, count))?;
            labels.find_node_masks(tree.tree.view(), Link::ROOT, &mut node_masks);
            labels.node_masks = node_masks;
        }
        Ok(labels)
    }

    /// Returns the bits that some mask under a node or in a leaf has.
    fn find_node_masks(&self, tree: TreeRef<'_>, link: Link, node_masks: &mut [u32]) -> u32 {
        let mut bits = 0;
        if link.is_leaf() {
            let leaf = tree.stored_leaf(link);
            let ids = (0..link.count()).map(|lane| leaf.id(lane));
            self.for_each_label(ids, |_, label| bits |= label.mask);
        } else if link.is_node() {
            for lane in 0..ARITY {
                bits |= self.find_node_masks(tree, tree.stored_node(link).link(lane), node_masks);
            }
            node_masks[node_index(link)] = bits;
        }
        bits
    }
}

/// See [`Labels::kinds`].
fn kinds(masks: impl Iterator<Item = u32> + Clone) -> Vec<u32> {
    let mut kinds = Vec::new();
    for mask in masks.clone() {
        if kinds.len() > u32::BITS as usize {
            let bits = masks.clone().fold(0, |bits, mask| bits | mask);
            let each = (0..u32::BITS).map(|bit| 1 << bit).filter(|bit| bits & bit != 0);
            return each.chain(masks.filter(|&mask| mask == 0).take(1)).collect();
        } else if !kinds.contains(&mask) {
            kinds.push(mask);
        }
    }
    kinds
}

pub(super) fn groups(objects: &[(IdRun, Label)]) -> Result<Vec<(u32, Option<IdRun>)>, Error> {
    let mut members = memory::collect(objects.iter().map(|(run, label)| (label.group, *run)))?;
    members.sort_unstable_by_key(|(group, run)| (*group, run.first));
    memory::gather(members.chunk_by(|a, b| a.0 == b.0).map(|members| {
        let (group, IdRun { first, .. }) = members[0];
        let joined = members.iter().try_fold(IdRun { first, count: 0 }, |all, (_, run)| {
            (run.first == first + all.count)
                .then_some(IdRun { first, count: all.count + run.count })
        });
        (group, joined)
    }))
}
