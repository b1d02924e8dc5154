//! The invariants of a tree. With the `testing` feature, every build and refit checks them.

use super::layout::{SPARE_LINES, Tree};
use super::leaf::Leaf;
use super::link::{ARITY, Link, MAX_DEPTH};
use super::node::Node;
use super::objects::Objects;
use crate::boxes::{EMPTY, unclamped, union};
use lanecast_core::{Aabb, Error, Triangle, memory};
use lanecast_scalar::{Primitive, with_kind, with_primitive};
use lanecast_simd::{Portable, lanes_in};

impl Tree {
    /// Checks that links and depth are in range, that boxes contain what is below them, and that
    /// the tree holds every primitive of its objects and no other. The inner error names the first
    /// flaw, and the outer one is a lack of memory.
    pub fn validate(&self, objects: &Objects) -> Result<Result<(), String>, Error> {
        let ids =
            objects.iter().map(|(first, all)| first as usize + all.count()).max().unwrap_or(0);
        let covered = memory::collect(std::iter::repeat_n(EMPTY, ids))?;
        let is_used = memory::zeroed(
            self.lines.len() - if self.patches.is_some() { 0 } else { SPARE_LINES },
        )?;
        Ok(self.find_flaw(Check { tree: self, objects, covered, is_used }))
    }

    fn find_flaw(&self, mut check: Check<'_>) -> Result<(), String> {
        check.node(Link::ROOT, &self.bounds.as_ref().map_or(EMPTY, unclamped), 1)?;
        for (first, all) in check.objects.iter().filter(|(_, all)| all.kind().is_some()) {
            for index in all.indices() {
                let id = first as usize + index;
                let covered = &check.covered[id];
                require(*covered != EMPTY, || format!("primitive {id} cannot be reached"))?;
                // A spatial split shares a primitive among several leaves.
                let bounds = with_primitive!(all, index, |shape| unclamped(&shape.bounds()));
                require(contains(covered, &bounds), || {
                    format!("primitive {id} sticks out of its leaves")
                })?;
            }
        }
        Ok(())
    }

    /// Returns the tree. With the `testing` feature, it first panics if the tree is not valid.
    pub(super) fn checked(self, objects: &Objects) -> Result<Self, Error> {
        if cfg!(feature = "testing") {
            assert_eq!(self.validate(objects)?, Ok(()));
        }
        Ok(self)
    }
}

struct Check<'a> {
    tree: &'a Tree,
    objects: &'a Objects,
    /// For each id, the union of the boxes that it was found in.
    covered: Vec<Aabb>,
    /// For each line, whether some node or leaf has it.
    is_used: Vec<bool>,
}

impl Check<'_> {
    fn node(&mut self, link: Link, bounds: &Aabb, depth: usize) -> Result<(), String> {
        self.claim(link, Node::LINES)?;
        let room = &mut None;
        let (node, line) = (self.tree.view().node(link, room), link.line());
        require(depth <= MAX_DEPTH, || format!("node {line} is too deep"))?;
        require(node.has_whole_orders(), || format!("node {line} leaves a child out of an order"))?;
        for lane in 0..ARITY {
            let (child, child_bounds) = (node.link(lane), node.bounds(lane));
            require(contains(bounds, &child_bounds), || {
                format!("a child of node {line} sticks out of it")
            })?;
            match child {
                Link::END => require(child_bounds == EMPTY, || {
                    format!("node {line} has a box with no child")
                })?,
                _ if child.is_node() => self.node(child, &child_bounds, depth + 1)?,
                _ if child.is_leaf() => self.leaf(child, &child_bounds)?,
                _ => _ = self.cover(child.item_id() as u32, &child_bounds)?,
            }
        }
        Ok(())
    }

    fn leaf(&mut self, link: Link, bounds: &Aabb) -> Result<(), String> {
        require(link.line() < self.is_used.len(), || {
            format!("line {} is past the end", link.line())
        })?;
        let room = &mut None;
        let leaf = self.tree.view().leaf(link, room);
        self.claim(link, Leaf::lines(leaf.kind(), leaf.count()))?;
        for lane in 0..leaf.count() {
            let id = leaf.id(lane);
            let (object, index) = self.cover(id, bounds)?;
            let all = self.objects.primitives(object);
            let is_same =
                with_kind!(leaf.kind(), |Shape| with_primitive!(all, index as usize, |shape| {
                    bytemuck::bytes_of(shape) == bytemuck::bytes_of(&leaf.shape::<Shape>(lane))
                }));
            require(
                is_same && !all.is_hole(index as usize) && all.kind() == Some(leaf.kind()),
                || format!("a leaf has a stale primitive {id}"),
            )?;
        }
        let visible = leaf.visible(Portable);
        for lane in lanes_in(leaf.used() & !visible) {
            let triangle @ Triangle { a, b, c } = leaf.shape(lane);
            let stands_in = |other| {
                let is_same = leaf.shape::<Triangle>(other) == triangle;
                other == lane || (is_same && leaf.id(other) < leaf.id(lane))
            };
            let is_covered = lanes_in(leaf.with_twins(visible)).any(stands_in);
            require(is_covered || a == b || b == c || c == a, || {
                format!("triangle {} is hidden by nothing", leaf.id(lane))
            })?;
        }
        Ok(())
    }

    /// Notes that a primitive is in a box, and gives its object and index.
    fn cover(&mut self, id: u32, bounds: &Aabb) -> Result<(u32, u32), String> {
        let place = self.objects.holder(id).map(|_| self.objects.locate(id));
        let place = place.ok_or_else(|| format!("no primitive has the id {id}"))?;
        self.covered[id as usize] = union(&self.covered[id as usize], bounds);
        Ok(place)
    }

    fn claim(&mut self, link: Link, lines: usize) -> Result<(), String> {
        let line = link.line();
        if self.tree.patches.as_ref().is_some_and(|patches| line >= patches.first_line) {
            return Ok(());
        }
        let flags = self.is_used.get_mut(line..line + lines);
        let flags = flags.ok_or_else(|| format!("line {line} is past the end"))?;
        require(!flags.contains(&true), || format!("line {line} is linked twice"))?;
        flags.fill(true);
        Ok(())
    }
}

fn contains(outer: &Aabb, inner: &Aabb) -> bool {
    (0..3).all(|i| outer.min[i] <= inner.min[i] && inner.max[i] <= outer.max[i])
}

fn require(holds: bool, flaw: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(flaw()) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use lanecast_core::{Quality, Sphere};
    use lanecast_scalar::Primitives;

    /// The flaw that is found once the root of a tree over a row of spheres has been changed.
    fn flaw(change: impl Fn(&mut Node)) -> String {
        let spheres = (0..40).map(|x| Sphere::new([x as f32, 0.0, 0.0], 0.25)).collect();
        let objects = Objects::new(vec![Primitives::Spheres(spheres).into()]).unwrap();
        let mut tree =
            Tree::build(lanecast_simd::Isa::best(), &objects, Quality::Balanced).unwrap();
        assert_eq!(tree.validate(&objects), Ok(Ok(())));
        change(&mut bytemuck::cast_slice_mut(&mut tree.lines[..Node::LINES])[0]);
        tree.validate(&objects).unwrap().unwrap_err()
    }

    #[test]
    fn each_broken_invariant_is_named() {
        let has = |flaw: String, words: &str| assert!(flaw.contains(words), "{flaw}");
        has(flaw(|root| root.set(0, Link::END, &EMPTY)), "cannot be reached");
        has(flaw(|root| root.faces[1][1][0] = 0.2), "sticks out of its leaves");
        has(flaw(|root| root.faces[1][1][0] = 0.3), "sticks out of it");
        has(flaw(|root| root.links[0] = f32::from_bits(Link::node(9999).0)), "past the end");
        has(flaw(|root| root.links[0] = f32::from_bits(Link::ROOT.0)), "linked twice");
        has(flaw(|root| root.links[0] = f32::from_bits(Link::item(40).0)), "no primitive");
        has(flaw(|root| root.links[0] = f32::from_bits(root.link(0).0 - 1)), "stale");
        has(flaw(|root| root.order[0] = root.order[1]), "order");
    }
}
