//! The objects that a search for overlaps has found, and the parts of trees that hold no others.

use lanecast_bvh::scene::PlacedTree;
use lanecast_bvh::tree::{GeometryTree, Leaf, Link, SoleObjects};
use lanecast_core::{Error, memory};
use lanecast_simd::lanes_in;
use std::cell::RefCell;

/// Some objects' ids, in memory that is used again.
#[derive(Default)]
pub struct ObjectSet {
    /// An instance may come more than once, but never twice in a row.
    ids: Vec<u32>,
    /// A bit for each id of the shared tree, whose objects are found in no order.
    marks: Vec<u64>,
}

impl ObjectSet {
    /// Empties it, in a time that depends only on how many it holds.
    pub fn clear(&mut self) {
        for id in self.ids.drain(..) {
            self.marks.get_mut(id as usize / 64).into_iter().for_each(|word| *word = 0);
        }
    }

    /// Each id once, in order.
    pub fn sorted(&mut self) -> &[u32] {
        self.ids.sort_unstable();
        self.ids.dedup();
        &self.ids
    }

    #[inline]
    fn has(&self, id: u32) -> bool {
        let is_marked = |word: &u64| word >> (id % 64) & 1 != 0;
        self.ids.last() == Some(&id) || self.marks.get(id as usize / 64).is_some_and(is_marked)
    }

    fn insert(&mut self, id: u32) -> Result<(), Error> {
        if self.has(id) {
            return Ok(());
        }
        // A body of many shapes may meet each instance as often.
        if self.ids.len() == self.ids.capacity() {
            let count = self.sorted().len();
            memory::reserve(&mut self.ids, count + 1)?;
        }
        self.ids.push(id);
        self.marks.get_mut(id as usize / 64).into_iter().for_each(|word| *word |= 1 << (id % 64));
        Ok(())
    }
}

/// An [`ObjectSet`] that a search reads while its visitor adds to it.
pub(super) struct Touched<'a> {
    set: &'a RefCell<ObjectSet>,
    sole_objects: &'a SoleObjects,
}

impl<'a> Touched<'a> {
    pub fn new(shared: &'a GeometryTree, set: &'a RefCell<ObjectSet>) -> Result<Self, Error> {
        let marks = &mut set.borrow_mut().marks;
        let words = shared.objects.count().div_ceil(64).saturating_sub(marks.len());
        memory::extend(marks, std::iter::repeat_n(0, words))?;
        Ok(Self { set, sole_objects: shared.sole_objects()? })
    }

    pub fn insert(&self, object: u32) -> Result<(), Error> {
        self.set.borrow_mut().insert(object)
    }

    /// Whether an object is known to be in the set. An instance that was found earlier may not be.
    #[inline]
    pub fn has(&self, object: u32) -> bool {
        self.set.borrow().has(object)
    }

    /// Whether all that is under a node of a scene's tree belongs to one such object.
    #[inline]
    pub fn has_node(&self, tree: &PlacedTree<'_>, node: Link) -> bool {
        tree.object.or_else(|| self.sole_objects.under(node)).is_some_and(|object| self.has(object))
    }

    /// Those of some lanes in a leaf of a scene's tree whose objects are still to be found.
    #[inline(never)]
    pub fn other_lanes(&self, tree: &PlacedTree<'_>, leaf: &Leaf<'_>, lanes: u32) -> u32 {
        let is_wanted = |&lane: &usize| !self.has(tree.locate(leaf.id(lane)).0);
        match self.set.borrow().ids.is_empty() {
            true => lanes,
            false => lanes_in(lanes).filter(is_wanted).fold(0, |bits, lane| bits | 1 << lane),
        }
    }
}
