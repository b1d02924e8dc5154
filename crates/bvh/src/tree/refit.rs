//! Bringing a tree up to date with objects that have new vertices or are gone, in its old shape.

use super::labels::IdRun;
use super::layout::{Tree, TreeRef};
use super::leaf::Leaf;
use super::link::{ARITY, ID_MASK, LEAF_SIZE, Line, Link};
use super::mesh_leaf;
use super::node::Node;
use super::objects::Objects;
use crate::boxes::{EMPTY, finite, intersection, unclamped, union};
use crate::collections::huge_pages::HugePages;
use lanecast_core::{Aabb, Error, Quality, Vec3};
use lanecast_dispatch::{Workers, interrupt, take};
use lanecast_scalar::{Primitive, Primitives, with_kind};
use lanecast_simd::{Fields, Floats, Isa, Lanes, Mask, Rows, Simd8};
use lanecast_simd::{first_lanes, triangle, vectorize};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A subtree of more lines than this is shared between threads.
const PARALLEL_LINES: usize = 1 << 14;
/// So many lines on, memory starts to load.
const AHEAD: usize = 64;

/// The lowest corner and a spare number, then the negated highest and another. The least of two is
/// their union.
type Corners = [f32; 8];

impl Tree {
    /// The tree of `old`, for `new`. Each object in it is the same, empty, or a mesh of the same faces.
    ///
    /// If a primitive that was split has moved, each of its leaves would grow to hold all of it. The tree
    /// is then built again with no such splits, so this happens once.
    pub(crate) fn refit(&self, isa: Isa, old: &Objects, new: &Objects) -> Result<Self, Error> {
        if self.patches.is_some() {
            return Self::build(isa, new, Quality::Fast);
        }
        let spares = self.spares.clone().unwrap_or_default();
        let mut lines = spares.take().map_or_else(|| HugePages::zeroed(self.lines.len()), Ok)?;
        let task = Task {
            old: self.view(),
            old_objects: old,
            objects: new,
            had_splits: self.may_have_splits,
            may_have_splits: AtomicBool::new(false),
            has_moved_piece: AtomicBool::new(false),
        };
        let [x, y, z, _, a, b, c, _] =
            vectorize!(isa => |s| Refit::new(&task).node(s, Link::ROOT, &mut lines));
        interrupt::check()?;
        let may_have_splits = task.may_have_splits.into_inner();
        if task.has_moved_piece.into_inner() {
            drop(lines);
            return Self::build_unsplit(isa, new);
        }
        let bounds = (x <= -a).then(|| finite([x, y, z], [-a, -b, -c]));
        let mut tree = Self { lines, bounds, may_have_splits, spares: Some(spares), patches: None };
        tree.note_flats(self.view().flats_are_triangles());
        tree.checked(new)
    }
}

struct Task<'a> {
    old: TreeRef<'a>,
    old_objects: &'a Objects,
    objects: &'a Objects,
    had_splits: bool,
    may_have_splits: AtomicBool,
    has_moved_piece: AtomicBool,
}

/// One thread's part in a [`Task`].
struct Refit<'a> {
    task: &'a Task<'a>,
    /// That of the last primitive.
    last: Owner<'a>,
}

impl<'a> Refit<'a> {
    fn new(task: &'a Task<'a>) -> Self {
        Self { task, last: Owner::default() }
    }

    /// Writes a node and all under it to `lines`, and returns its bounds. A subtree's lines follow each
    /// other, so memory is read and written from front to back.
    #[inline(never)]
    fn node<S: Simd8>(&mut self, s: S, link: Link, lines: &mut [Line]) -> Corners {
        let is_large = lines.len() > PARALLEL_LINES;
        vectorize!(s, {
            let old = self.task.old.stored_node(link);
            let (header, rest) = lines.split_at_mut(Node::LINES);
            let (mut links, mut boxes) = (old.links, [s.splat(f32::INFINITY); ARITY]);
            let children = Children::of(old, link, rest);
            if is_large && interrupt::check().is_err() {
            } else if is_large && let Some(workers) = Workers::current() {
                let mut all = [(Link::END, [f32::INFINITY; 8]); ARITY];
                self.task.share(s, &workers, old, children, &mut all);
                for (lane, (link, corners)) in all.iter().enumerate() {
                    (links[lane], boxes[lane]) = (f32::from_bits(link.0), s.load(corners));
                }
            } else {
                self.prefetch_faces(s, old);
                for (lane, lines) in children {
                    let (link, corners) = self.child(s, old, lane, lines);
                    (links[lane], boxes[lane]) = (f32::from_bits(link.0), corners);
                }
            }
            let [x, y, z, _, a, b, c, _] = S::F::transpose(boxes);
            let new: &mut Node = &mut bytemuck::cast_slice_mut(header)[0];
            new.faces = [
                [x.to_array(), (-a).to_array()],
                [y.to_array(), (-b).to_array()],
                [z.to_array(), (-c).to_array()],
            ];
            (new.links, new.order) = (links, old.order);
            let mut all = boxes[0];
            for corners in boxes {
                all = all.min(corners);
            }
            all.to_array()
        })
    }

    /// Starts to load the faces of a node's leaves, if they are of the last mesh.
    #[inline(always)]
    fn prefetch_faces<S: Simd8>(&self, s: S, node: &Node) {
        let Owner { ids, faces, .. } = &self.last;
        for link in (0..ARITY).map(|lane| node.link(lane)) {
            if link.is_leaf_of_triangles() && !faces.is_empty() {
                for id in
                    self.task.old.stored_leaf(link).biased_ids().into_iter().take(link.count())
                {
                    let index = (id.to_bits() & ID_MASK).wrapping_sub(ids.first);
                    s.prefetch(faces.as_ptr().wrapping_add(index as usize));
                }
            }
        }
    }

    /// Writes a node's child, and gives its new link and its [`Corners`].
    #[inline(always)]
    fn child<S: Simd8>(
        &mut self,
        s: S,
        parent: &Node,
        lane: usize,
        lines: &mut [Line],
    ) -> (Link, S::F) {
        let link = parent.link(lane);
        if link.is_node() {
            return (link, s.load(&self.node(s, link, lines)));
        }
        self.task.old.prefetch(s, Link::node(link.line() + AHEAD));
        for line in AHEAD..AHEAD + Leaf::MAX_LINES {
            s.prefetch(lines.as_ptr().wrapping_add(line));
        }
        if let Some(corners) = self.moved_triangles(s, parent, lane, lines) {
            return (link, corners);
        }
        let (link, Aabb { min, max }) = self.leaf(link, &parent.bounds(lane), lines);
        (link, s.load(&[min[0], min[1], min[2], 0.0, -max[0], -max[1], -max[2], 0.0]))
    }

    /// The usual case, in lanes: a leaf of whole triangles of one mesh that has moved. Gives its
    /// [`Corners`]. Faces that have only now become copies or lost their area are not hidden.
    #[inline(always)]
    fn moved_triangles<S: Simd8>(
        &mut self,
        s: S,
        parent: &Node,
        lane: usize,
        lines: &mut [Line],
    ) -> Option<S::F> {
        let link = Some(parent.link(lane)).filter(|link| link.is_leaf_of_triangles())?;
        let (old, count) = (self.task.old.stored_leaf(link), link.count());
        let &Owner { ids, numbers, faces, .. } = self.owner(old.id(0));
        let rows = mesh_leaf::gather(s, (numbers, faces), count, |lane| {
            old.id(lane).wrapping_sub(ids.first)
        })?;
        let used = first_lanes(count);
        let hidden = used & !old.visible(s);
        let (a, b, c) = (rows.vector(s, 0), rows.vector(s, 3), rows.vector(s, 6));
        if hidden != 0 && hidden & !(same(a, b) | same(b, c) | same(c, a)).bits() != 0 {
            return None;
        } else if self.task.had_splits {
            let (Aabb { min, max }, [low, high]) = (parent.bounds(lane), triangle::bounds(s, &old));
            let is_whole = at_most(s.splat3(min), low) & at_most(high, s.splat3(max));
            if used & !is_whole.bits() != 0 {
                return None;
            }
        }

        mesh_leaf::write(
            &mut lines[..Leaf::lines(old.kind(), count)],
            count,
            &old.biased_ids(),
            rows,
        );
        let [low, high] = triangle::bounds(s, &rows);
        let corners =
            s.least_of_each([low.x, low.y, low.z, low.z, -high.x, -high.y, -high.z, low.z]);
        Some(corners.eq(s.splat(f32::MIN)).select(s.splat(f32::NEG_INFINITY), corners))
    }

    /// Writes any leaf, and gives its new link and bounds.
    #[inline(never)]
    fn leaf(&mut self, link: Link, old_bounds: &Aabb, lines: &mut [Line]) -> (Link, Aabb) {
        let old = self.task.old.stored_leaf(link);
        let (mut ids, mut lanes, mut count) = ([0; LEAF_SIZE], [0; LEAF_SIZE], 0);
        let mut has_changed = false;
        for lane in 0..link.count() {
            let owner = self.owner(old.id(lane));
            has_changed |= owner.has_changed;
            (ids[count], lanes[count]) = (old.id(lane), lane);
            count += usize::from(!owner.is_gone);
        }
        if count == 0 {
            return (Link::END, EMPTY);
        }
        let (kind, new_link) = (old.kind(), Link::leaf(link.line(), old.kind(), count));
        let lines = &mut lines[..Leaf::lines(kind, count)];
        if !has_changed {
            let words = lines.as_flattened_mut();
            words.copy_from_slice(&old.words[..words.len()]);
            raise(&self.task.may_have_splits, self.task.had_splits);
            return (link, *old_bounds);
        }
        self.task.objects.write_leaf(kind, &ids[..count], lines);
        let (new, mut all) = (Rows { words: &lines.as_flattened()[count..], count }, EMPTY);
        with_kind!(kind, |Shape| for (lane, &old_lane) in lanes[..count].iter().enumerate() {
            let new: Shape = new.shape(lane);
            let mut bounds = unclamped(&new.bounds());
            if self.task.had_splits
                && let old = old.shape::<Shape>(old_lane)
                && union(old_bounds, &old.bounds()) != *old_bounds
            {
                bounds = intersection(&bounds, old_bounds);
                raise(&self.task.may_have_splits, true);
                let has_moved = bytemuck::bytes_of(&new) != bytemuck::bytes_of(&old);
                raise(&self.task.has_moved_piece, has_moved);
            }
            all = union(&all, &bounds);
        });
        (new_link, all)
    }

    /// Most leaves are of one object, as are their neighbours.
    #[inline(always)]
    fn owner(&mut self, id: u32) -> &Owner<'a> {
        if !self.last.ids.contains(id) {
            self.last = self.find_owner(id);
        }
        &self.last
    }

    #[inline(never)]
    fn find_owner(&self, id: u32) -> Owner<'a> {
        let (object, _) = self.task.old_objects.locate(id);
        let (first, count) = self.task.old_objects.ids(object);
        let new = self.task.objects.shared(object);
        let has_changed = !Arc::ptr_eq(self.task.old_objects.shared(object), new);
        let (numbers, faces) = match &**new {
            Primitives::Triangles { vertices, faces } if has_changed => {
                (vertices.as_flattened(), &faces[..])
            }
            _ => Default::default(),
        };
        Owner {
            ids: IdRun { first, count },
            has_changed,
            is_gone: new.count() == 0,
            numbers,
            faces,
        }
    }
}

impl Task<'_> {
    /// [`Refit::child`] for each, on any threads.
    #[inline(never)]
    fn share<S: Simd8>(
        &self,
        s: S,
        workers: &Workers,
        parent: &Node,
        children: Children<'_>,
        results: &mut [(Link, Corners); ARITY],
    ) {
        let mut results = results.each_mut().map(Some);
        let jobs: Vec<_> = children
            .filter_map(|(lane, lines)| Some((lane, lines, results[lane].take()?)))
            .collect();
        workers.for_each(jobs.into_iter(), |(lane, lines, result)| {
            *result = vectorize!(s, {
                let (link, corners) = Refit::new(self).child(s, parent, lane, lines);
                (link, corners.to_array())
            });
        });
    }
}

/// A node's lanes in the order of their children in memory, each with its subtree's lines.
struct Children<'a> {
    /// From the top: the first line, counted from the end of the node, and three bits of lane.
    keys: [u32; ARITY + 1],
    next: usize,
    /// The lines not yet given out, and how many have been.
    rest: (&'a mut [Line], usize),
}

impl<'a> Children<'a> {
    #[inline(always)]
    fn of(node: &Node, link: Link, lines: &'a mut [Line]) -> Self {
        let mut unsorted = [u32::MAX; ARITY];
        for (lane, key) in unsorted.iter_mut().enumerate() {
            let line = node.link(lane).line().wrapping_sub(link.line() + Node::LINES);
            *key = if node.link(lane) == Link::END { u32::MAX } else { (line << 3 | lane) as u32 };
        }
        let mut keys = [u32::MAX; ARITY + 1];
        for key in unsorted {
            keys[unsorted.iter().filter(|&&other| other < key).count()] = key;
        }
        Self { keys, next: 0, rest: (lines, 0) }
    }
}

impl<'a> Iterator for Children<'a> {
    type Item = (usize, &'a mut [Line]);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let key = Some(self.keys[self.next]).filter(|&key| key != u32::MAX)? as usize;
        self.next += 1;
        let (rest, given) = &mut self.rest;
        let end = self.keys[self.next] as usize >> 3;
        // A leaf that is gone leaves a gap.
        let lines = &mut take(rest, end - *given)[(key >> 3) - *given..];
        *given = end;
        Some((key % ARITY, lines))
    }
}

/// Sets a flag, with no write if it is set, which would take its cache line from the other threads.
fn raise(flag: &AtomicBool, condition: bool) {
    if condition && !flag.load(Relaxed) {
        flag.store(true, Relaxed);
    }
}

/// What has become of the object that some ids belong to.
#[derive(Default)]
struct Owner<'a> {
    ids: IdRun,
    has_changed: bool,
    is_gone: bool,
    /// The coordinates of the vertices, and the faces, if it is a mesh that has moved.
    numbers: &'a [f32],
    faces: &'a [[u32; 3]],
}

#[inline(always)]
fn same<F: Lanes>(a: Vec3<F>, b: Vec3<F>) -> F::Mask {
    a.x.eq(b.x) & a.y.eq(b.y) & a.z.eq(b.z)
}

#[inline(always)]
fn at_most<F: Lanes>(a: Vec3<F>, b: Vec3<F>) -> F::Mask {
    a.x.le(b.x) & a.y.le(b.y) & a.z.le(b.z)
}

#[cfg(test)]
mod tests {
    use super::*;
    use lanecast_core::Quality;

    const SMALL: usize = 4096;
    const LONG: usize = 256;

    fn mesh(corners: impl Iterator<Item = [[f32; 3]; 3]>) -> Arc<Primitives> {
        let vertices: Vec<_> = corners.flatten().collect();
        let faces = (0..vertices.len() as u32)
            .step_by(3)
            .map(|i| [i, i + 1, i + 2])
            .collect::<Vec<_>>()
            .into();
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
        let node = tree.view().stored_node(link);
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
        let refitted =
            tree.refit(Isa::best(), &objects, &objects.replaced(vec![(0, &small(0.01))])).unwrap();
        let (before, after) = (leaves(&tree, Link::ROOT), leaves(&refitted, Link::ROOT));
        assert_eq!(after.0, before.0);
        assert!(after.1 < 1.05 * before.1, "the leaves grew from {before:?} to {after:?}");
    }

    #[test]
    fn split_triangles_that_move_become_whole() {
        let (objects, tree) = built(vec![small(0.0), long(0.0)]);
        let refitted =
            tree.refit(Isa::best(), &objects, &objects.replaced(vec![(1, &long(0.5))])).unwrap();
        assert_eq!(leaves(&refitted, Link::ROOT).0, SMALL + LONG);
    }
}
