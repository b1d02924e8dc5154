//! A scene's objects, each in a slot that is used again once its object is gone.

use super::object::Object;
use crate::collections::change_log::ChangeLog;
use crate::collections::paged::PagedArray;
use lanecast_core::{Error, memory};
use lanecast_simd::Simd;

#[derive(Default)]
pub(crate) struct ObjectTable {
    slots: ChangeLog<Slot>,
    /// For each id, one more than its slot, or zero.
    places: PagedArray<u32, 64>,
    free: Option<u32>,
}

enum Slot {
    /// With the next free one.
    Free(Option<u32>),
    /// With the object's id.
    Used(u32, Object),
}

impl Clone for Slot {
    fn clone(&self) -> Self {
        match self {
            Self::Free(next) => Self::Free(*next),
            Self::Used(id, object) => Self::Used(*id, object.clone()),
        }
    }

    #[inline]
    fn clone_from(&mut self, other: &Self) {
        match (self, other) {
            (Self::Used(id, object), Self::Used(other_id, other)) => {
                *id = *other_id;
                object.clone_from(other);
            }
            (slot, _) => *slot = other.clone(),
        }
    }
}

impl Default for Slot {
    fn default() -> Self {
        Self::Free(None)
    }
}

impl ObjectTable {
    /// Takes at most `count` objects, in the order of their ids, in place of its own.
    pub fn refilled<'a>(
        self,
        count: usize,
        all: impl Iterator<Item = (u32, &'a Object)>,
    ) -> Result<Self, Error> {
        let (mut slots, mut places) = (self.slots.into_values(), PagedArray::default());
        slots.clear();
        slots.shrink_to(2 * count);
        memory::reserve(&mut slots, count)?;
        places.extend(all.map(|(id, object)| {
            slots.push(Slot::Used(id, object.clone()));
            (id, slots.len() as u32)
        }));
        Ok(Self { slots: slots.into(), places, free: None })
    }

    /// The object that has an id.
    #[inline(always)]
    pub fn get(&self, id: u32) -> Option<&Object> {
        Some(self.find(id)?.1)
    }

    /// The same, with its slot.
    #[inline(always)]
    fn find(&self, id: u32) -> Option<(u32, &Object)> {
        // Until an object is removed, each id is its own slot.
        match self.at(id) {
            Some((stored_id, object)) if stored_id == id => Some((id, object)),
            _ => self.slot(id).and_then(|slot| Some((slot, self.at(slot)?.1))),
        }
    }

    /// The same, to be changed.
    #[inline(always)]
    pub fn get_mut(&mut self, id: u32) -> Option<(u32, &mut Object)> {
        let (slot, _) = self.find(id)?;
        match self.slots.get_mut(slot) {
            Slot::Used(_, object) => Some((slot, object)),
            Slot::Free(_) => None,
        }
    }

    /// Starts to load a slot.
    #[inline(always)]
    pub fn prefetch(&self, s: impl Simd, slot: u32) {
        let first = self.slots.as_ptr().wrapping_add(slot as usize);
        (0..=size_of::<Slot>() / 64)
            .for_each(|line| s.prefetch(first.wrapping_byte_add(64 * line)));
    }

    /// The object in a slot, and its id.
    #[inline(always)]
    pub fn at(&self, slot: u32) -> Option<(u32, &Object)> {
        match self.slots.get(slot as usize)? {
            Slot::Used(id, object) => Some((*id, object)),
            Slot::Free(_) => None,
        }
    }

    /// The slot of an id.
    #[inline]
    pub fn slot(&self, id: u32) -> Option<u32> {
        self.places.get(id)?.checked_sub(1)
    }

    /// How many slots there are, the free ones included.
    pub fn capacity(&self) -> usize {
        self.slots.len()
    }

    /// In the order of their ids.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (u32, &Object)> {
        self.places.iter().filter_map(|(_, place)| self.at(place.checked_sub(1)?))
    }

    /// Adds, replaces or removes an object. Returns the slot that it has, or had.
    pub fn set(&mut self, id: u32, object: Option<&Object>) -> Option<u32> {
        let Some(object) = object else {
            let slot = self.slot(id)?;
            *self.slots.get_mut(slot) = Slot::Free(self.free.replace(slot));
            self.places.remove(id, |&place| place == 0);
            return Some(slot);
        };
        let slot = self.slot(id).or(self.free).unwrap_or(self.slots.len() as u32);
        let used = Slot::Used(id, object.clone());
        if let Slot::Free(next) = std::mem::replace(self.slots.get_mut(slot), used) {
            (self.free, *self.places.get_mut(id)) = (next, slot + 1);
        }
        Some(slot)
    }

    /// See [`ChangeLog::catch_up`].
    pub fn catch_up(&mut self, other: &Self) -> Result<(), Error> {
        (self.places, self.free) = (other.places.clone(), other.free);
        self.slots.catch_up(&other.slots)
    }

    /// See [`ChangeLog::seal`].
    pub fn seal(&mut self) {
        self.slots.seal();
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.slots) + self.places.bytes()
    }
}
