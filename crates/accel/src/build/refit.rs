//! Bringing a tree up to date with objects that have new vertices or are gone, in its old shape.

use super::bounds::Item;
use super::emit::write_leaf;
use crate::pages::Pages;
use crate::tree::{Kind, Leaf, Line, Link, Node, View};
use crate::{Objects, Tree};
use lanecast_core::Aabb;
use lanecast_scalar::Primitives;
use lanecast_simd::LANES;
use std::sync::Arc;

impl Tree {
    /// The tree of `old`, for `new`. Each object in it is the same, empty, or a mesh of the same
    /// faces. Only leaves that hold a changed one are written.
    pub fn refit(&self, old: &Objects, new: &Objects) -> Self {
        let mut lines = Pages::zeroed(self.lines.len());
        lines.copy_from_slice(&self.lines);
        let is_same = |object| Arc::ptr_eq(old.shared(object), new.shared(object));
        let changed: Vec<bool> = (0..old.count() as u32).map(|object| !is_same(object)).collect();
        let all = Refit { old: self.view(), objects: new, changed: &changed, lines: &mut lines }
            .node(Link::ROOT);
        let finite = |corner: [f32; 3]| corner.map(|x| x.clamp(f32::MIN, f32::MAX));
        Self {
            lines,
            bounds: (all.min[0] <= all.max[0]).then(|| Aabb::new(finite(all.min), finite(all.max))),
        }
    }
}

struct Refit<'a> {
    old: View<'a>,
    objects: &'a Objects,
    changed: &'a [bool],
    lines: &'a mut [Line],
}

impl Refit<'_> {
    /// Returns the node's bounds.
    fn node(&mut self, link: Link) -> Aabb {
        let (mut node, mut all) = (*self.old.node(link), crate::EMPTY);
        for lane in 0..LANES {
            let (child, bounds) = match node.link(lane) {
                Link::END => continue,
                child if child.is_node() => (child, self.node(child)),
                child => self.leaf(child).unwrap_or((child, node.bounds(lane))),
            };
            node.links[lane] = f32::from_bits(child.0);
            for (axis, [low, high]) in node.faces.iter_mut().enumerate() {
                (low[lane], high[lane]) = (bounds.min[axis], bounds.max[axis]);
            }
            all = crate::union(&all, &bounds);
        }
        self.lines[link.line()..][..Node::LINES].copy_from_slice(bytemuck::cast_slice(&[node]));
        all
    }

    /// The leaf's new link and bounds, if it has changed.
    fn leaf(&mut self, link: Link) -> Option<(Link, Aabb)> {
        let leaf = self.old.leaf(link);
        let ids = (0..link.count()).map(|lane| (leaf.id(lane), self.objects.locate(leaf.id(lane))));
        ids.clone().find(|(_, (object, _))| self.changed[*object as usize])?;
        let (mut kept, mut count, mut all) = ([0; LANES], 0, crate::EMPTY);
        for (id, (object, index)) in ids {
            let index = index as usize;
            let item = match self.objects.primitives(object) {
                Primitives::Triangles { vertices, faces } => {
                    Item::triangle(&Primitives::triangle(vertices, faces[index]), id)
                }
                Primitives::Spheres(spheres) => Item::sphere(&spheres[index], id),
                Primitives::Boxes(boxes) => Item::new(&boxes[index], id, Kind::Box),
                Primitives::Planes(_) => continue,
            };
            // As in a new tree, a box that stops at the largest f32 goes on for ever.
            let [x, y, z, _, i, j, k, _] =
                item.0.map(|x| if x == f32::MIN { f32::NEG_INFINITY } else { x });
            all = crate::union(&all, &Aabb::new([x, y, z], [-i, -j, -k]));
            (kept[count], count) = (id, count + 1);
        }
        if count == 0 {
            return Some((Link::END, all));
        }
        write_leaf(
            self.objects,
            &kept[..count],
            &mut self.lines[link.line()..][..Leaf::lines(link.kind(), count)],
        );
        Some((Link::leaf(link.line(), link.kind(), count), all))
    }
}
