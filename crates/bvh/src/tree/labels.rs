//! The masks and groups of the objects in a tree, arranged so that a filter is quick to apply.

use super::link::Link;
use super::node::Node;
use crate::collections::runs::Runs;
use crate::filter::{Condition, Filter, FilterStack, Label};
use lanecast_core::INVALID_ID;

/// Consecutive ids of primitives.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct IdRun {
    pub(super) first: u32,
    pub(super) count: u32,
}

impl IdRun {
    /// A run with no ids.
    pub const EMPTY: Self = Self { first: 0, count: 0 };

    /// Whether an id is in the run.
    #[inline(always)]
    pub fn contains(self, id: u32) -> bool {
        id.wrapping_sub(self.first) < self.count
    }
}

/// The primitives of a tree that pass a filter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing<'a> {
    /// No primitive passes.
    Nothing,
    /// Every primitive passes, except one run of ids.
    AllBut(IdRun),
    /// Each primitive's label must be looked up and tested against this filter.
    ByLabel(Filter<'a>),
}

/// The labels of a tree's objects.
pub struct Labels {
    /// In the order of their ids.
    pub(super) objects: Vec<(IdRun, Label)>,
    /// Where each of those starts.
    pub(super) runs: Runs,
    /// Each group in order, with its primitives if those are consecutive.
    pub(super) groups: Vec<(u32, Option<IdRun>)>,
    /// The bits that some mask has.
    pub(super) some_have: u32,
    /// The bits that every mask has.
    pub(super) all_have: u32,
    /// The different masks, if there are few. Otherwise their bits one by one, and zero if a mask is that.
    /// A mask that shares a bit with each of these shares one with every object's.
    pub(super) kinds: Vec<u32>,
    /// Whether some mask is zero.
    pub(super) has_hidden: bool,
    /// By [`node_index`], the bits that some mask under a node has. Empty if all masks are equal.
    pub(super) node_masks: Vec<u32>,
}

impl Labels {
    /// Whether a query with no filter sees something, and all of it.
    #[inline(always)]
    pub fn shows_all(&self) -> bool {
        !self.has_hidden & (self.some_have != 0)
    }

    /// Whether some object's mask shares a bit with this one.
    #[inline(always)]
    pub fn some_share(&self, mask: u32) -> bool {
        mask & self.some_have != 0
    }

    /// Whether all the objects have one mask.
    #[inline]
    pub fn have_one_mask(&self) -> bool {
        self.node_masks.is_empty()
    }

    /// The cheapest way to tell what passes a filter.
    #[inline(always)]
    pub fn passing<'a>(&self, mut filter: Filter<'a>) -> Passing<'a> {
        if !self.some_share(filter.condition.mask) {
            return Passing::Nothing;
        }
        let group = self.group(filter.condition.ignored);
        if group.is_none() {
            // Queries that differ only in a group that is not here then compare equal.
            filter.condition.ignored = INVALID_ID;
        }
        let is_simple = self.all_share(filter.condition.mask)
            && filter.stack.is_none_or(|stack| self.all_pass(stack));
        match group.unwrap_or(Some(IdRun::EMPTY)) {
            Some(run) if is_simple => Passing::AllBut(run),
            _ => Passing::ByLabel(filter),
        }
    }

    /// Whether every object's mask is known to share a bit with this one.
    #[inline(always)]
    fn all_share(&self, mask: u32) -> bool {
        mask & self.all_have != 0 || self.kinds.iter().all(|kind| kind & mask != 0)
    }

    #[inline(never)]
    fn all_pass(&self, stack: &FilterStack) -> bool {
        stack.conditions().all(|Condition { mask, ignored }| {
            self.all_share(mask) && self.group(ignored).is_none()
        })
    }

    /// None if no object here is in a group. Otherwise its primitives, if those are consecutive.
    #[inline]
    fn group(&self, group: u32) -> Option<Option<IdRun>> {
        if group == INVALID_ID {
            return None;
        }
        // Where no object is in a group or an instance, each id is its own index.
        if let Some(&(_, run)) = self.groups.get(group as usize).filter(|entry| entry.0 == group) {
            return Some(run);
        }
        let index = self.groups.binary_search_by_key(&group, |(group, _)| *group).ok()?;
        Some(self.groups[index].1)
    }

    /// Calls `visit` with the index and the label of each primitive.
    #[inline(always)]
    pub fn for_each_label(
        &self,
        ids: impl Iterator<Item = u32>,
        mut visit: impl FnMut(usize, Label),
    ) {
        let mut known = (IdRun::EMPTY, Label { mask: 0, group: INVALID_ID });
        for (index, id) in ids.enumerate() {
            // Most leaves are of one object, and so need one search.
            if !known.0.contains(id) {
                known = self.objects[self.runs.find(id)];
            }
            visit(index, known.1);
        }
    }

    /// False if no mask under a node passes a filter.
    #[inline]
    pub fn may_pass_under(&self, node: Link, filter: Filter<'_>) -> bool {
        let passes = |&mask: &u32| filter.passes(Label { mask, group: INVALID_ID });
        self.node_masks.get(node_index(node)).is_none_or(passes)
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.objects)
            + self.runs.bytes()
            + size_of_val(&*self.groups)
            + size_of_val(&*self.node_masks)
    }
}

/// Nodes do not overlap, so no two have the same.
#[inline(always)]
pub(super) fn node_index(node: Link) -> usize {
    node.line() / Node::LINES
}
