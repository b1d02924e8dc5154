//! A wide tree with a multipole for each child. Its items are a border's loops, or open instances.

use super::multipole::{Multipole, Multipoles};
use lanecast_core::{Aabb, Error, memory};
use lanecast_simd::winding::BLOCK;
use std::ops::Range;

/// The root is the first node. There is none without items.
#[derive(Default)]
pub(crate) struct MultipoleTree {
    pub nodes: Vec<Node>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Node {
    pub children: Multipoles,
    /// For each child, the index of a node or of a leaf.
    pub links: [u32; BLOCK],
    /// The bits of the lanes in use.
    pub used: u32,
    /// The bits of those that are leaves.
    pub leaves: u32,
}

pub(crate) struct Item {
    /// Its middle, and its size as a fourth axis, so that large items do not swell groups of small ones.
    place: [f32; 4],
    /// A leaf weighs at most [`BLOCK`].
    weight: u32,
    pub index: u32,
}

impl Item {
    pub fn new(index: usize, Aabb { min, max }: Aabb, weight: usize) -> Self {
        let [min, max] = [min, max].map(|v| v.map(|x| 0.25 * x.clamp(f32::MIN, f32::MAX)));
        let [x, y, z] = [0, 1, 2].map(|i| 0.5 * (min[i] + max[i]));
        let size = (0..3).map(|i| max[i] - min[i]).fold(0.0, f32::max);
        Self { place: [x, y, z, size], weight: weight as u32, index: index as u32 }
    }
}

/// Some items that lie together.
pub(crate) struct Group {
    pub range: Range<usize>,
    weight: usize,
}

impl Group {
    pub fn is_leaf(&self) -> bool {
        self.weight <= BLOCK || self.range.len() == 1
    }
}

impl MultipoleTree {
    /// The tree, and the multipole of it all. `leaf` stores a leaf, and gives its index and multipole.
    pub fn new(
        mut items: Vec<Item>,
        mut leaf: impl FnMut(&[Item]) -> Result<(u32, Multipole), Error>,
    ) -> Result<(Self, Multipole), Error> {
        let mut tree = Self::default();
        let all = if items.is_empty() {
            Multipole::default()
        } else {
            tree.grow(&mut items, &mut leaf)?.1
        };
        Ok((tree, all))
    }

    fn grow(
        &mut self,
        items: &mut [Item],
        leaf: &mut impl FnMut(&[Item]) -> Result<(u32, Multipole), Error>,
    ) -> Result<(u32, Multipole), Error> {
        let (place, mut node, mut all) = (self.nodes.len(), Node::default(), Multipole::default());
        memory::push(&mut self.nodes, node)?;
        for (lane, group) in children_of(items).iter().enumerate() {
            let members = &mut items[group.range.clone()];
            let (link, multipole) =
                if group.is_leaf() { leaf(members) } else { self.grow(members, leaf) }?;
            node.children.set(lane, &multipole);
            node.links[lane] = link;
            node.used |= 1 << lane;
            node.leaves |= u32::from(group.is_leaf()) << lane;
            all = all.merged(multipole);
        }
        self.nodes[place] = node;
        Ok((place as u32, all))
    }
}

/// Sorts some items into the children of one node.
pub(crate) fn children_of(items: &mut [Item]) -> Vec<Group> {
    let group = |items: &[Item], range: Range<usize>| Group {
        weight: items[range.clone()].iter().map(|item| item.weight as usize).sum(),
        range,
    };
    let mut groups = vec![group(items, 0..items.len())];
    while groups.len() < BLOCK
        && let Some(heaviest) =
            groups.iter_mut().filter(|group| !group.is_leaf()).max_by_key(|group| group.weight)
    {
        let Range { start, end } = heaviest.range;
        let at = start + split(&mut items[start..end]);
        *heaviest = group(items, start..at);
        groups.push(group(items, at..end));
    }

    groups
}

/// Parts two or more items at the middle of their widest axis, and gives the size of the first part.
fn split(items: &mut [Item]) -> usize {
    let (mut low, mut high) = ([f32::MAX; 4], [f32::MIN; 4]);
    for item in &*items {
        low = std::array::from_fn(|i| low[i].min(item.place[i]));
        high = std::array::from_fn(|i| high[i].max(item.place[i]));
    }
    let width = |axis: usize| high[axis] - low[axis];
    let axis = (0..4).max_by(|&a, &b| width(a).total_cmp(&width(b))).unwrap_or(0);
    let middle = low[axis] + 0.5 * width(axis);
    // A share on each side bounds the depth.
    let least = items.len().div_ceil(16);
    let at = items.iter().filter(|item| item.place[axis] < middle).count();
    let at = at.clamp(least, items.len() - least);
    items.select_nth_unstable_by(at, |a, b| a.place[axis].total_cmp(&b.place[axis]));
    at
}
