//! Bringing a tree up to date with objects that have new vertices or are gone, in its old shape.

use super::layout::{Tree, TreeRef};
use super::leaf::Leaf;
use super::link::{ARITY, LEAF_SIZE, Line, Link};
use super::node::Node;
use super::objects::Objects;
use crate::boxes::{EMPTY, unclamped, union};
use crate::collections::huge_pages::HugePages;
use lanecast_core::{Aabb, Error};
use lanecast_dispatch::interrupt::Every;
use lanecast_scalar::{Primitive, with_primitive};
use std::sync::Arc;

impl Tree {
    /// The tree of `old`, for `new`. Each object in it is the same, empty, or a mesh of the same
    /// faces. Only leaves that hold a changed one are written.
    pub(crate) fn refit(&self, old: &Objects, new: &Objects) -> Result<Self, Error> {
        let mut lines = HugePages::zeroed(self.lines.len())?;
        lines.copy_from_slice(&self.lines);
        let is_same = |object| Arc::ptr_eq(old.shared(object), new.shared(object));
        let changed: Vec<bool> = (0..old.count() as u32).map(|object| !is_same(object)).collect();
        let nodes = Every::default();
        let all =
            Refit { old: self.view(), objects: new, changed: &changed, lines: &mut lines, nodes }
                .node(Link::ROOT)?;
        let finite = |corner: [f32; 3]| corner.map(|x| x.clamp(f32::MIN, f32::MAX));
        let bounds =
            (all.min[0] <= all.max[0]).then(|| Aabb::new(finite(all.min), finite(all.max)));
        Self { lines, bounds }.checked(new)
    }
}

struct Refit<'a> {
    old: TreeRef<'a>,
    objects: &'a Objects,
    changed: &'a [bool],
    lines: &'a mut [Line],
    nodes: Every<1024>,
}

impl Refit<'_> {
    /// Returns the node's bounds.
    fn node(&mut self, link: Link) -> Result<Aabb, Error> {
        self.nodes.check()?;
        let (mut node, mut all) = (*self.old.node(link), EMPTY);
        for lane in 0..ARITY {
            let (child, bounds) = match node.link(lane) {
                Link::END => continue,
                child if child.is_node() => (child, self.node(child)?),
                child => self.leaf(child).unwrap_or((child, node.bounds(lane))),
            };
            node.set(lane, child, &bounds);
            all = union(&all, &bounds);
        }
        self.lines[link.line()..][..Node::LINES].copy_from_slice(bytemuck::cast_slice(&[node]));
        Ok(all)
    }

    /// The leaf's new link and bounds, if it has changed.
    fn leaf(&mut self, link: Link) -> Option<(Link, Aabb)> {
        let leaf = self.old.leaf(link);
        let ids = (0..link.count()).map(|lane| (leaf.id(lane), self.objects.locate(leaf.id(lane))));
        ids.clone().find(|(_, (object, _))| self.changed[*object as usize])?;
        let (mut kept, mut count, mut all) = ([0; LEAF_SIZE], 0, EMPTY);
        for (id, (object, index)) in ids {
            let primitives = self.objects.primitives(object);
            if primitives.count() == 0 {
                continue;
            }
            let bounds = with_primitive!(primitives, index as usize, |shape| shape.bounds());
            all = union(&all, &unclamped(&bounds));
            (kept[count], count) = (id, count + 1);
        }
        if count == 0 {
            return Some((Link::END, all));
        }
        self.objects.write_leaf(
            leaf.kind(),
            &kept[..count],
            &mut self.lines[link.line()..][..Leaf::lines(leaf.kind(), count)],
        );
        Some((Link::leaf(link.line(), leaf.kind(), count), all))
    }
}
