//! Bringing a tree up to date with objects that have new vertices or are gone, in its old shape.

use super::labels::IdRun;
use super::layout::{Tree, TreeRef};
use super::leaf::Leaf;
use super::link::{ARITY, LEAF_SIZE, Line, Link};
use super::node::Node;
use super::objects::Objects;
use crate::boxes::{EMPTY, finite, intersection, unclamped, union};
use crate::collections::huge_pages::HugePages;
use lanecast_core::{Aabb, Error};
use lanecast_dispatch::interrupt::Every;
use lanecast_scalar::{Kind, Primitive, with_kind};
use lanecast_simd::{Floats, Isa, Mask, Portable, Simd, triangle};
use std::sync::Arc;

impl Tree {
    /// The tree of `old`, for `new`. Each object in it is the same, empty, or a mesh of the same
    /// faces. Only leaves that hold a changed one are written.
    ///
    /// If a primitive that was split has moved, each of its leaves would grow to hold all of it. The tree
    /// is then built again with no such splits, so this happens once.
    pub(crate) fn refit(&self, old: &Objects, new: &Objects) -> Result<Self, Error> {
        let mut lines = HugePages::zeroed(self.lines.len())?;
        lines.copy_from_slice(&self.lines);
        let nodes = Every::default();
        let mut refit = Refit {
            old: self.view(),
            old_objects: old,
            objects: new,
            last: Owner { ids: IdRun::EMPTY, has_changed: false, is_gone: false },
            lines: &mut lines,
            nodes,
            has_moved_piece: false,
        };
        let all = refit.node(Link::ROOT)?;
        if refit.has_moved_piece {
            drop(lines);
            return Self::build_unsplit(Isa::best(), new);
        }
        let bounds = (all.min[0] <= all.max[0]).then(|| finite(all.min, all.max));
        Self { lines, bounds }.checked(new)
    }
}

struct Refit<'a> {
    old: TreeRef<'a>,
    old_objects: &'a Objects,
    objects: &'a Objects,
    /// That of the last primitive.
    last: Owner,
    lines: &'a mut [Line],
    nodes: Every<1024>,
    has_moved_piece: bool,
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
                child => self.leaf(child, &node.bounds(lane)).unwrap_or((child, node.bounds(lane))),
            };
            node.set(lane, child, &bounds);
            all = union(&all, &bounds);
        }
        self.lines[link.line()..][..Node::LINES].copy_from_slice(bytemuck::cast_slice(&[node]));
        Ok(all)
    }

    /// The leaf's new link and bounds, if it has changed.
    fn leaf(&mut self, link: Link, old_bounds: &Aabb) -> Option<(Link, Aabb)> {
        let old = self.old.leaf(link);
        let (mut ids, mut lanes, mut count) = ([0; LEAF_SIZE], [0; LEAF_SIZE], 0);
        let mut has_changed = false;
        for lane in 0..link.count() {
            let id = old.id(lane);
            // Most leaves are of one object, as are their neighbours.
            if !self.last.ids.contains(id) {
                self.last = self.owner_of(id);
            }
            has_changed |= self.last.has_changed;
            (ids[count], lanes[count]) = (id, lane);
            count += usize::from(!self.last.is_gone);
        }
        if !has_changed {
            return None;
        } else if count == 0 {
            return Some((Link::END, EMPTY));
        }
        let (kind, new_link) = (old.kind(), Link::leaf(link.line(), old.kind(), count));
        let lines = &mut self.lines[link.line()..][..Leaf::lines(kind, count)];
        self.objects.write_leaf(kind, &ids[..count], lines);
        let new = TreeRef::new(self.lines).leaf(new_link);
        let is_whole = |bounds: &Aabb| union(old_bounds, bounds) == *old_bounds;
        if kind == Kind::Triangles && is_whole(&triangle_bounds(&old)) {
            return Some((new_link, triangle_bounds(&new)));
        }
        let mut all = EMPTY;
        with_kind!(kind, |Shape| for (lane, &old_lane) in lanes[..count].iter().enumerate() {
            let [old, new]: [Shape; 2] = [old.shape(old_lane), new.shape(lane)];
            let mut bounds = unclamped(&new.bounds());
            if !is_whole(&old.bounds()) {
                bounds = intersection(&bounds, old_bounds);
                self.has_moved_piece |= bytemuck::bytes_of(&new) != bytemuck::bytes_of(&old);
            }
            all = union(&all, &bounds);
        });
        Some((new_link, all))
    }

    fn owner_of(&self, id: u32) -> Owner {
        let (object, _) = self.old_objects.locate(id);
        let (first, count) = self.old_objects.ids(object);
        Owner {
            ids: IdRun { first, count },
            has_changed: !Arc::ptr_eq(self.old_objects.shared(object), self.objects.shared(object)),
            is_gone: self.objects.primitives(object).count() == 0,
        }
    }
}

/// What has become of the object that some ids belong to.
struct Owner {
    ids: IdRun,
    has_changed: bool,
    is_gone: bool,
}

/// The box around a leaf of triangles.
#[inline(always)]
fn triangle_bounds(leaf: &Leaf<'_>) -> Aabb {
    let s = Portable;
    let ([low, high], used) = (triangle::bounds(s, leaf), s.mask(leaf.used()));
    let far = s.splat(f32::INFINITY);
    let min = low.to_array().map(|lanes| used.select(lanes, far).least());
    unclamped(&Aabb::new(min, high.to_array().map(|lanes| used.select(lanes, -far).greatest())))
}

#[cfg(test)]
mod tests {
    use super::*;
    use lanecast_core::Quality;
    use lanecast_scalar::Primitives;

    const SMALL: usize = 4096;
    const LONG: usize = 256;

    fn mesh(corners: impl Iterator<Item = [[f32; 3]; 3]>) -> Arc<Primitives> {
        let vertices: Vec<_> = corners.flatten().collect();
        let faces = (0..vertices.len() as u32).step_by(3).map(|i| [i, i + 1, i + 2]).collect();
        Arc::new(Primitives::Triangles { vertices, faces })
    }

    /// Small triangles on a lattice of 16 a side.
    fn small(shift: f32) -> Arc<Primitives> {
        mesh((0..SMALL).map(|i| {
            let [x, y, z] = [i % 16, i / 16 % 16, i / 256].map(|x| x as f32 + shift);
            [[x, y, z], [x + 0.1, y, z], [x, y + 0.1, z]]
        }))
    }

    /// Slivers along that lattice's diagonal.
    fn long(shift: f32) -> Arc<Primitives> {
        mesh((0..LONG).map(|i| {
            let [y, z] = [i % 16, i / 16].map(|x| x as f32 * 0.1 + shift);
            [[0.0, y, z], [15.0, y + 14.0, z + 14.0], [15.0, y + 14.01, z + 14.0]]
        }))
    }

    /// How many primitives the leaves under a node hold, and the sum of their boxes' sides.
    fn leaves(tree: &Tree, link: Link) -> (usize, f32) {
        let node = tree.view().node(link);
        let child = |lane| match (node.link(lane), node.bounds(lane)) {
            (Link::END, _) => (0, 0.0),
            (link, _) if link.is_node() => leaves(tree, link),
            (link, Aabb { min, max }) => (link.count(), (0..3).map(|i| max[i] - min[i]).sum()),
        };
        (0..ARITY).map(child).fold((0, 0.0), |all, one| (all.0 + one.0, all.1 + one.1))
    }

    fn built(primitives: Vec<Arc<Primitives>>) -> (Objects, Tree) {
        let objects = Objects::new(primitives).unwrap();
        let tree = Tree::build(Isa::best(), &objects, Quality::Balanced).unwrap();
        (objects, tree)
    }

    #[test]
    fn the_default_build_splits_only_long_triangles() {
        assert_eq!(leaves(&built(vec![small(0.0)]).1, Link::ROOT).0, SMALL);
        assert!(leaves(&built(vec![small(0.0), long(0.0)]).1, Link::ROOT).0 >= SMALL + 2 * LONG);
    }

    #[test]
    fn pieces_stay_small_when_other_primitives_move() {
        let (objects, tree) = built(vec![small(0.0), long(0.0)]);
        let refitted = tree.refit(&objects, &objects.replaced(vec![(0, &small(0.01))])).unwrap();
        let (before, after) = (leaves(&tree, Link::ROOT), leaves(&refitted, Link::ROOT));
        assert_eq!(after.0, before.0);
        assert!(after.1 < 1.05 * before.1, "the leaves grew from {before:?} to {after:?}");
    }

    #[test]
    fn split_triangles_that_move_become_whole() {
        let (objects, tree) = built(vec![small(0.0), long(0.0)]);
        let refitted = tree.refit(&objects, &objects.replaced(vec![(1, &long(0.5))])).unwrap();
        assert_eq!(leaves(&refitted, Link::ROOT).0, SMALL + LONG);
    }
}
