//! Moving boxes. Neither way can fail: a part that cannot be built again is only slower.

use super::{DynamicTree, index_of, link_to};
use crate::boxes::unclamped;
use crate::tree::link::{ARITY, Link, MAX_DEPTH};
use lanecast_core::Aabb;
use lanecast_dispatch::install;
use lanecast_simd::{Floats, Isa, Simd8, lanes_in, vectorize};

impl DynamicTree {
    /// Gives a slot that has a box another. It stays in its node unless that, or one above, outgrows
    /// its room.
    #[inline(always)]
    pub fn move_one<S: Simd8>(&mut self, s: S, isa: Isa, slot: u32, bounds: &Aabb) {
        let Some(home) = self.home(slot) else { return };
        let (mut index, mut child, mut new) = (home, Link::item(slot), unclamped(bounds));
        let mut fits = true;
        while let Some(lane) = self.node(index).lane_of(s, child)
            && self.node(index).bounds(lane) != new
        {
            // Read before the lane is written, which the loads would wait for.
            let whole = self.node(index).whole_with(s, lane, &new);
            self.node_mut(index).set(lane, child, &new);
            if index == 0 {
                break;
            }
            let record = self.record(index);
            fits &= super::size(&whole) <= record.room;
            (index, child, new) = (record.parent, link_to(index), whole);
        }
        // Putting a box in makes the tree at most one level taller.
        if !fits && (self.record(0).height as usize) < MAX_DEPTH {
            self.remove(home, slot);
            _ = self.add(isa, slot, bounds);
        }
    }

    /// Gives a slot that has a box another, and leaves the nodes above to [`refit_all`](Self::refit_all).
    #[inline(always)]
    pub fn move_among_many<S: Simd8>(&mut self, s: S, slot: u32, bounds: &Aabb) {
        if let Some(index) = self.home(slot)
            && let Some(lane) = self.node(index).lane_of(s, Link::item(slot))
        {
            self.node_mut(index).set(lane, Link::item(slot), &unclamped(bounds));
        }
    }

    /// Makes each node fit its children, and builds the tree again if its nodes have outgrown their room.
    pub fn refit_all(&mut self, isa: Isa, threads: usize) {
        let mut wear = Wear::default();
        vectorize!(isa => |s| self.refit_under(s, 0, &mut wear));
        if wear.areas > f64::from(wear.nodes) {
            _ = install(threads, || self.rebuild_all(isa));
        }
    }

    /// Returns the node's box.
    #[inline(never)]
    fn refit_under<S: Simd8>(&mut self, s: S, index: u32, wear: &mut Wear) -> Aabb {
        vectorize!(s, {
            let mut whole = self.node(index).whole_with(s, ARITY, &crate::boxes::EMPTY);
            let (nodes, _) = self.node(index).nodes_and_items(s);
            if nodes != 0 {
                let links =
                    s.load(&self.node(index).links).to_array().map(|link| Link(link.to_bits()));
                lanes_in(nodes).for_each(|lane| self.view().prefetch(s, links[lane]));
                for lane in lanes_in(nodes) {
                    let bounds = self.refit_under(s, index_of(links[lane]), wear);
                    self.node_mut(index).set(lane, links[lane], &bounds);
                }
                whole = self.node(index).whole_with(s, ARITY, &crate::boxes::EMPTY);
            }
            if index != 0 {
                let share = f64::from(super::size(&whole)) / f64::from(self.record(index).room);
                wear.areas += share * share;
                wear.nodes += 1;
            }
            whole
        })
    }
}

/// How much the nodes have grown. A plain sum of areas would see only the largest.
#[derive(Default)]
struct Wear {
    /// The sum of each node's area over that of its room.
    areas: f64,
    nodes: u32,
}
