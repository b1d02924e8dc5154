//! Adding and removing one box.

use super::place::Place;
use super::{DynamicTree, SLACK, link_to, size};
use crate::boxes::{EMPTY, unclamped, union};
use crate::tree::link::Link;
use lanecast_core::{Aabb, Error};
use lanecast_simd::{Isa, Portable, vectorize};

impl DynamicTree {
    /// Gives a slot a box, or takes its box away.
    pub fn set(&mut self, isa: Isa, slot: u32, bounds: Option<Aabb>) -> Result<(), Error> {
        match (self.home(slot), bounds) {
            (Some(_), Some(bounds)) => self.move_one(Portable, isa, slot, &bounds),
            (Some(index), None) => self.remove(index, slot),
            (None, Some(bounds)) => self.add(isa, slot, &bounds)?,
            (None, None) => {}
        }
        Ok(())
    }

    /// Gives a box to a slot that has none. After an error the tree is sound, but may be a level too tall.
    #[inline(never)]
    pub(super) fn add(&mut self, isa: Isa, slot: u32, bounds: &Aabb) -> Result<(), Error> {
        let bounds = unclamped(bounds);
        self.insert(vectorize!(isa => |s| self.best_place(s, &bounds)), Link::item(slot), bounds);
        self.balance(isa)
    }

    /// Gives a node's child a new box, and so on upwards. Each node gets the room that it needs, and keeps
    /// no more than a new one would.
    fn refit(&mut self, mut index: u32, mut child: Link, mut bounds: Aabb) {
        while let Some(lane) = self.lane_of(index, child)
            && self.node(index).bounds(lane) != bounds
        {
            // Read before the lane is written, which the loads would wait for.
            let whole = self.node(index).whole_with(Portable, lane, &bounds);
            self.node_mut(index).set(lane, child, &bounds);
            if index == 0 {
                break;
            }
            let record = self.records.get_mut(index);
            record.room = record.room.clamp(size(&whole), SLACK * size(&whole));
            (index, child, bounds) = (record.parent, link_to(index), whole);
        }
    }

    /// Puts another child in a lane.
    fn replace(&mut self, index: u32, lane: usize, child: Link, bounds: Aabb) {
        self.node_mut(index).links[lane] = f32::from_bits(child.0);
        self.adopt(index, child);
        self.refit(index, child, bounds);
    }

    #[inline(never)]
    pub(super) fn remove(&mut self, index: u32, slot: u32) {
        let Some(lane) = self.lane_of(index, Link::item(slot)) else { return };
        let (rest, parent) = (self.node(index).without(lane), self.record(index).parent);
        self.node_mut(index).set(lane, Link::END, &EMPTY);
        (*self.homes.get_mut(slot), self.len) = (0, self.len - 1);
        if index == 0 {
            return;
        } else if self.children(index).nth(1).is_some() {
            return self.refit(parent, link_to(index), rest);
        }
        // The last child takes the node's place.
        let last = self.children(index).next();
        if let Some(((child, _), lane)) = last.zip(self.lane_of(parent, link_to(index))) {
            self.release(index);
            self.replace(parent, lane, child, rest);
            self.measure(parent);
        }
    }

    fn insert(&mut self, Place { index, lane, .. }: Place, item: Link, bounds: Aabb) {
        let (partner, other) = (self.node(index).link(lane), self.node(index).bounds(lane));
        self.len += 1;
        if partner == Link::END {
            self.records.get_mut(index).room = f32::INFINITY;
            return self.replace(index, lane, item, bounds);
        }
        let pair = self.allot();
        for (lane, (child, bounds)) in [(partner, other), (item, bounds)].into_iter().enumerate() {
            self.node_mut(pair).set(lane, child, &bounds);
            self.adopt(pair, child);
        }
        let whole = union(&other, &bounds);
        self.records.get_mut(pair).room = SLACK * size(&whole);
        self.replace(index, lane, link_to(pair), whole);
        self.measure(pair);
    }
}
