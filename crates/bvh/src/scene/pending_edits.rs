//! The objects of a scene that is yet to be built, as changes to an earlier one.

use super::moves::Move;
use super::object::{Object, map};
use super::tree::{GroupSizes, SceneTree};
use lanecast_core::INVALID_ID;
use lanecast_dispatch::float_mode::in_default_briefly;
use std::collections::HashMap;
use std::sync::Arc;

const MANY: usize = 2048;

/// An id, and its object unless that was removed.
pub(super) type Change = (u32, Option<Object>);

/// The objects of a scene that is yet to be built.
#[derive(Clone, Default)]
pub struct PendingEdits {
    /// The scene that is being edited.
    pub(super) base: Option<Arc<SceneTree>>,
    /// A change for each id whose object may differ from the base scene's.
    pub(super) changes: Vec<Change>,
    /// The places of the changes from the first that came out of order. Earlier ones are searched for.
    strays: HashMap<u32, usize>,
    /// The moves of objects that have transforms in the base scene. They come after the changes.
    pub(super) moves: Vec<Move>,
    /// How many ids were asked for.
    pub(super) added: u64,
    count: usize,
    pub(super) group_sizes: GroupSizes,
}

impl From<&Arc<SceneTree>> for PendingEdits {
    fn from(scene: &Arc<SceneTree>) -> Self {
        Self {
            base: Some(scene.clone()),
            added: scene.added,
            count: scene.count,
            group_sizes: scene.group_sizes.clone(),
            ..Self::default()
        }
    }
}

impl PendingEdits {
    /// Adds an object, and returns its id. Once those have run out, the build fails.
    pub fn add(&mut self, object: Object) -> u32 {
        let id = self.added.min(INVALID_ID.into()) as u32;
        (self.added, self.count) = (self.added + 1, self.count + 1);
        if id != INVALID_ID {
            self.push(id, Object { group: self.ungrouped_label(id), has_group: false, ..object });
        }
        id
    }

    /// Leaves the ids below this one unused.
    pub fn skip_to(&mut self, id: u32) {
        self.added = self.added.max(id.into());
    }

    /// How many objects it has.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The object that has an id. Its transform may be an earlier one.
    #[inline]
    pub fn get(&self, id: u32) -> Option<&Object> {
        match self.place(id) {
            Some(place) => self.changes[place].1.as_ref(),
            None => self.base.as_ref()?.get(id),
        }
    }

    /// Gives an object the transform that has these columns, and returns whether there is one.
    #[inline]
    pub fn set_transform(&mut self, id: u32, columns: [[f32; 3]; 4]) -> bool {
        let is_placed = |object: &Object| object.map.is_some() && !object.is_planes();
        if !self.base.as_ref().and_then(|base| base.get(id)).is_some_and(is_placed) {
            let object = self.get_mut(id);
            return object.map(|object| object.map = in_default_briefly(|| map(columns))).is_some();
        } else if !self.changes.is_empty() && self.get(id).is_none() {
            return false;
        }
        if self.moves.len() == self.moves.capacity() {
            self.make_room_for_moves();
        }
        self.moves.push((id, columns));
        true
    }

    #[cold]
    fn make_room_for_moves(&mut self) {
        // Only the last move of an object counts, and the others must not pile up.
        if self.moves.len() > 2 * self.count {
            self.moves.reverse();
            self.moves.sort_by_key(|step| step.0);
            self.moves.dedup_by_key(|step| step.0);
        }
        let more = if self.moves.len() < MANY { self.moves.len().max(64) } else { self.count };
        _ = self.moves.try_reserve(more);
    }

    /// The object that has an id, to be changed in all but its transform.
    pub fn get_mut(&mut self, id: u32) -> Option<&mut Object> {
        self.entry(id)?.as_mut()
    }

    /// Removes an object, and returns whether there was one.
    pub fn remove(&mut self, id: u32) -> bool {
        self.leave_group(id);
        let was_there = self.entry(id).and_then(Option::take).is_some();
        self.count -= usize::from(was_there);
        was_there
    }

    /// Puts an object in a group, or in none for [`INVALID_ID`]. Returns whether there is one.
    pub fn set_group(&mut self, id: u32, group: u32) -> bool {
        self.leave_group(id);
        let Some(object) = self.get_mut(id) else { return false };
        if group != INVALID_ID {
            object.group = group;
            object.has_group = true;
            let size = self.group_sizes.get_mut(group);
            *size += 1;
            if *size == 1 {
                self.relabel_if_ungrouped(group);
            }
        }
        true
    }

    fn leave_group(&mut self, id: u32) {
        let Some(object) = self.get_mut(id).filter(|object| object.has_group) else { return };
        object.has_group = false;
        let group = object.group;
        let size = self.group_sizes.get_mut(group);
        *size -= 1;
        if *size == 0 {
            self.group_sizes.remove(group, |&size| size == 0);
            self.relabel_if_ungrouped(group);
        }
        self.relabel_if_ungrouped(id);
    }

    /// The number that ignores an object with no group: its id, unless a group has that number.
    /// Settling this here leaves a query one comparison to make.
    fn ungrouped_label(&self, id: u32) -> u32 {
        if self.group_sizes.get(id).is_some_and(|&size| size > 0) { INVALID_ID } else { id }
    }

    fn relabel_if_ungrouped(&mut self, id: u32) {
        let group = self.ungrouped_label(id);
        if let Some(object) = self.get_mut(id).filter(|object| !object.has_group) {
            object.group = group;
        }
    }

    fn entry(&mut self, id: u32) -> Option<&mut Option<Object>> {
        let place = match self.place(id) {
            Some(place) => place,
            None => self.push(id, self.base.as_ref()?.get(id)?.clone()),
        };
        Some(&mut self.changes[place].1)
    }

    #[inline]
    fn place(&self, id: u32) -> Option<usize> {
        let sorted = &self.changes[..self.changes.len() - self.strays.len()];
        let found = sorted.last().filter(|last| id <= last.0);
        let found = found.and_then(|_| sorted.binary_search_by_key(&id, |change| change.0).ok());
        found.or_else(|| self.strays.get(&id).copied())
    }

    fn push(&mut self, id: u32, object: Object) -> usize {
        if !self.strays.is_empty() || self.changes.last().is_some_and(|last| id < last.0) {
            self.strays.insert(id, self.changes.len());
        }
        if self.changes.len() == MANY {
            // Such an edit tends to change everything. Growing step by step would copy it all twice.
            _ = self.changes.try_reserve(self.count.min(64 * MANY));
        }
        self.changes.push((id, Some(object)));
        self.changes.len() - 1
    }
}
