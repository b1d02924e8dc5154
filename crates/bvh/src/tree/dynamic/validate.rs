//! Checking a dynamic tree against itself.

use super::{DynamicTree, index_of};
use crate::boxes::unclamped;
use crate::tree::link::MAX_DEPTH;
use lanecast_core::Aabb;

impl DynamicTree {
    /// Checks links, heights and boxes. `bounds` gives the box that a slot should have.
    pub fn validate(&self, bounds: impl Fn(u32) -> Option<Aabb>) -> Result<(), String> {
        let (mut waiting, mut items) = (vec![0], 0);
        while let Some(index) = waiting.pop() {
            let height = self.record(index).height;
            for (child, child_bounds) in self.children(index) {
                let is_sound = if child.is_node() {
                    let below = index_of(child);
                    waiting.push(below);
                    self.record(below).parent == index
                        && self.children(below).count() > 1
                        && self.node(below).whole() == child_bounds
                } else {
                    let slot = child.item_id() as u32;
                    items += 1;
                    self.home(slot) == Some(index)
                        && bounds(slot).as_ref().map(unclamped) == Some(child_bounds)
                };
                if !is_sound || self.height(child) >= height || height as usize > MAX_DEPTH {
                    return Err(format!("{child:?} of node {index} is unsound"));
                }
            }
        }
        let homes = self.homes.iter().filter(|&&home| home != 0).count();
        let is_whole = items == self.len && homes == items;
        is_whole.then_some(()).ok_or(format!("{items} of {} boxes can be reached", self.len))
    }
}
