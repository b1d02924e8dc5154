//! The masks and groups of the objects in a tree, arranged so that a filter is quick to apply.

use super::filter::{Condition, EVERY_BIT, Filter, FilterStack, Label};
use super::geometry_tree::GeometryTree;
use super::layout::{ARITY, Link, Node, TreeRef};
use lanecast_core::{Error, INVALID_ID, memory};

/// Consecutive ids of primitives.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct IdRun {
    first: u32,
    count: u32,
}

impl IdRun {
    pub const EMPTY: Self = Self { first: 0, count: 0 };

    #[inline(always)]
    pub fn contains(self, id: u32) -> bool {
        id.wrapping_sub(self.first) < self.count
    }
}

/// The primitives of a tree that pass a filter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Passing<'a> {
    Nothing,
    AllBut(IdRun),
    /// Each one's label must be looked up, and put to this filter.
    ByLabel(Filter<'a>),
}

/// The labels of a tree's objects.
pub(crate) struct Labels {
    /// In the order of their ids.
    objects: Vec<(IdRun, Label)>,
    /// Each group in order, with its primitives if those are consecutive.
    groups: Vec<(u32, Option<IdRun>)>,
    /// The bits that some mask has.
    some_have: u32,
    /// The bits that every mask has.
    all_have: u32,
    /// Whether some mask is zero.
    has_hidden: bool,
    /// By [`node_index`], the bits that some mask under a node has. Empty if all masks are equal.
    node_masks: Vec<u32>,
}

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
            let leaf = tree.leaf(link);
            let ids = (0..link.count()).map(|lane| leaf.id(lane));
            self.for_each_label(ids, |_, label| bits |= label.mask);
        } else if link.is_node() {
            for lane in 0..ARITY {
                bits |= self.find_node_masks(tree, tree.node(link).link(lane), node_masks);
            }
            node_masks[node_index(link)] = bits;
        }
        bits
    }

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
        mask & self.all_have != 0 || (mask == EVERY_BIT && !self.has_hidden)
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
                known = self.objects[self.objects.partition_point(|(run, _)| run.first <= id) - 1];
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
        size_of_val(&*self.objects) + size_of_val(&*self.groups) + size_of_val(&*self.node_masks)
    }
}

/// Nodes do not overlap, so no two have the same.
#[inline(always)]
fn node_index(node: Link) -> usize {
    node.line() / Node::LINES
}

fn groups(objects: &[(IdRun, Label)]) -> Result<Vec<(u32, Option<IdRun>)>, Error> {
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
