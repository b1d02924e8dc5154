//! A broad phase's objects, packed into slots, and the indexes over them.

use super::ids::IdMap;
use super::indexes::{Indexes, LOOSE, Refresh};
use crate::index::Index;
use crate::sink::keep;
use crate::volumes::{MAX_VOLUMES, VolumeSlice};
use lanecast_core::{Aabb, Error, ErrorKind, error, memory};
use lanecast_dispatch::install;
use lanecast_dispatch::interrupt::Every;
use lanecast_scalar::Rounded;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// Once more than one object in this many changes, starting afresh is quicker than keeping up.
pub(super) const MANY: usize = 8;
/// Building an index takes about as long as this many flat passes of culling.
const PASSES_PER_INDEX: usize = 16;
const NO_FILTER: Filter = Filter { group: u32::MAX, mask: u32::MAX };

#[derive(Clone, Copy, Debug, PartialEq)]
struct Filter {
    group: u32,
    mask: u32,
}

/// The objects, each in a slot.
#[derive(Debug, Default)]
pub struct Store {
    slots: IdMap,
    /// By slot.
    pub ids: Vec<u32>,
    /// Whether any id may differ from its slot. Many callers number their objects from 0 in order,
    /// and so need no look-up for each result.
    pub(crate) is_renumbered: bool,
    pub(crate) bounds: Vec<Aabb>,
    /// Absent until there is a sphere.
    rounded: Option<Vec<Rounded>>,
    /// Groups and masks; absent until one is set.
    filters: Option<Vec<Filter>>,
    /// Which objects have changed since the last step.
    pub(super) changed: Vec<bool>,
    /// The ids that were in the last step and have been removed since, and perhaps others.
    pub(super) removed: Vec<u32>,
    indexes: Indexes,
    /// The indexes that a query rebuilt. The next change adopts them.
    refresh: OnceLock<Refresh>,
    /// Changes since the last search, and passes of culling since there were many.
    churn: AtomicUsize,
    flat_passes: AtomicUsize,
    buffer: Vec<u32>,
}

impl Store {
    /// The slot of an id, if it is in use.
    pub fn find(&self, id: u32) -> Option<usize> {
        self.slots.get(&id).map(|&slot| slot as usize)
    }

    /// The slot of an id, or an error if it is not in use.
    pub fn slot(&self, id: u32) -> Result<usize, Error> {
        self.find(id)
            .ok_or_else(|| error(ErrorKind::InvalidArgument, format!("no object has the id {id}")))
    }

    pub(crate) fn rounded(&self) -> Option<&[Rounded]> {
        self.rounded.as_deref()
    }

    /// Whether its indexes are current.
    #[inline]
    pub(crate) fn is_indexed(&self) -> bool {
        self.refresh.get().is_some() || self.indexes.are_current()
    }

    /// Current after [`Store::index`].
    pub(crate) fn indexes(&self) -> [&Index; 2] {
        self.indexes.after(self.refresh.get())
    }

    #[inline]
    fn take_refresh(&mut self) {
        if let Some(refresh) = self.refresh.take() {
            self.indexes.apply(refresh);
        }
    }

    /// Adds an object.
    pub fn insert(&mut self, id: u32, shape: Rounded) -> Result<(), Error> {
        self.reserve(1, shape.radius > 0.0)?;
        self.claim(id, self.ids.len())?;
        self.push(id, shape);
        Ok(())
    }

    /// Adds an object for each id, or none.
    pub fn insert_many(&mut self, ids: &[u32], volumes: VolumeSlice<'_>) -> Result<(), Error> {
        self.reserve(ids.len(), has_radius(volumes))?;
        let mut claims = Every::<4096>::default();
        for (i, &id) in ids.iter().enumerate() {
            if let Err(refusal) = claims.check().and_then(|()| self.claim(id, self.ids.len() + i)) {
                ids[..i].iter().for_each(|id| _ = self.slots.remove(id));
                return Err(refusal);
            }
        }
        ids.iter().enumerate().for_each(|(i, &id)| self.push(id, volumes.get(i)));
        Ok(())
    }

    /// Makes all the room that `more` objects need, so that adding them cannot fail halfway.
    fn reserve(&mut self, more: usize, has_radius: bool) -> Result<(), Error> {
        self.take_refresh();
        self.allow_radius(has_radius)?;
        let total = self.ids.len() + more;
        self.slots.try_reserve(more).map_err(|_| memory::refused::<[u32; 2]>(total))?;
        memory::reserve(&mut self.ids, more)?;
        memory::reserve(&mut self.bounds, more)?;
        memory::reserve(&mut self.changed, more)?;
        self.rounded.iter_mut().try_for_each(|all| memory::reserve(all, more))?;
        self.filters.iter_mut().try_for_each(|all| memory::reserve(all, more))?;
        self.indexes.entries.iter_mut().try_for_each(|all| memory::reserve(all, more))
    }

    fn claim(&mut self, id: u32, slot: usize) -> Result<(), Error> {
        if slot >= MAX_VOLUMES {
            return Err(error(
                ErrorKind::LimitExceeded,
                format!("a broad phase holds at most {MAX_VOLUMES} objects"),
            ));
        } else if *self.slots.entry(id).or_insert(slot as u32) != slot as u32 {
            return Err(error(
                ErrorKind::InvalidArgument,
                format!("an object already has the id {id}"),
            ));
        }
        Ok(())
    }

    fn push(&mut self, id: u32, shape: Rounded) {
        self.is_renumbered |= id as usize != self.ids.len();
        self.ids.push(id);
        self.bounds.push(shape.bounds());
        self.changed.push(true);
        self.rounded.iter_mut().for_each(|all| all.push(shape));
        self.filters.iter_mut().for_each(|all| all.push(NO_FILTER));
        self.indexes.entries.iter_mut().for_each(|all| all.push(LOOSE));
        self.indexes.loose_is_stale = true;
        self.count_changes(1);
    }

    #[inline]
    fn allow_radius(&mut self, has_radius: bool) -> Result<(), Error> {
        if has_radius && self.rounded.is_none() {
            self.rounded = Some(memory::collect(self.bounds.iter().map(|&aabb| aabb.into()))?);
        }
        Ok(())
    }

    /// The volume in a slot.
    #[inline]
    pub fn shape(&self, slot: usize) -> Rounded {
        self.rounded.as_ref().map_or_else(|| self.bounds[slot].into(), |all| all[slot])
    }

    /// Gives the object in a slot a new shape.
    #[inline]
    pub fn update(&mut self, slot: usize, shape: Rounded) -> Result<(), Error> {
        self.take_refresh();
        self.allow_radius(shape.radius > 0.0).map(|()| self.set_shape(slot, shape))
    }

    #[inline]
    fn set_shape(&mut self, slot: usize, shape: Rounded) {
        if self.shape(slot) == shape {
            return;
        }
        self.rounded.iter_mut().for_each(|all| all[slot] = shape);
        self.bounds[slot] = if shape.radius > 0.0 { shape.bounds() } else { shape.core };
        self.changed[slot] = true;
        let entry = self.indexes.entries.as_ref().map_or(LOOSE, |entries| entries[slot]);
        if entry == LOOSE || !self.indexes.main.try_move(entry as usize, &self.bounds[slot]) {
            self.indexes.loosen(slot);
        }
        self.count_changes(1);
    }

    /// Updates every id's shape, or none on an error.
    pub fn update_many(&mut self, ids: &[u32], volumes: VolumeSlice<'_>) -> Result<(), Error> {
        self.take_refresh();
        self.allow_radius(self.rounded.is_none() && has_radius(volumes))?;
        if ids == self.ids {
            match volumes {
                VolumeSlice::Boxes(boxes)
                    if self.indexes.entries.is_none() && self.rounded.is_none() =>
                {
                    self.replace(boxes)
                }
                _ => (0..ids.len()).for_each(|slot| self.set_shape(slot, volumes.get(slot))),
            }
            return Ok(());
        }
        let (mut slots, mut next) = (std::mem::take(&mut self.buffer), 0);
        slots.clear();
        memory::reserve(&mut slots, ids.len())?;
        let mut look_ups = Every::<4096>::default();
        for &id in ids {
            look_ups.check()?;
            // Ids often come in runs, which need no look-up.
            let slot = if self.ids.get(next) == Some(&id) { next } else { self.slot(id)? };
            slots.push(slot as u32);
            next = slot + 1;
        }
        slots
            .iter()
            .enumerate()
            .for_each(|(i, &slot)| self.set_shape(slot as usize, volumes.get(i)));
        self.buffer = slots;
        Ok(())
    }

    /// `update` for every slot, where there is nothing but boxes to keep up.
    fn replace(&mut self, boxes: &[Aabb]) {
        let mut changes = 0;
        for ((old, changed), new) in self.bounds.iter_mut().zip(&mut self.changed).zip(boxes) {
            let differs = old != new;
            (*old, *changed, changes) = (*new, *changed | differs, changes + usize::from(differs));
        }
        self.count_changes(changes);
    }

    /// Sets an object's group and mask.
    pub fn set_filter(&mut self, slot: usize, group: u32, mask: u32) -> Result<(), Error> {
        let filters = match &mut self.filters {
            Some(filters) => filters,
            none => none.insert(memory::collect(std::iter::repeat_n(NO_FILTER, self.ids.len()))?),
        };
        let filter = Filter { group, mask };
        self.changed[slot] |= std::mem::replace(&mut filters[slot], filter) != filter;
        Ok(())
    }

    /// Removes the object in a slot. The last takes its place.
    pub fn remove(&mut self, slot: usize) -> Result<(), Error> {
        // With no step to clear it, the list would grow for ever.
        if self.removed.len() == self.removed.capacity() {
            self.removed.sort_unstable();
            self.removed.dedup();
            let more = self.removed.len() + 1;
            memory::reserve(&mut self.removed, more)?;
        }
        self.take_refresh();
        self.indexes.loosen(slot);
        let id = self.ids.swap_remove(slot);
        self.slots.remove(&id);
        self.removed.push(id);
        self.bounds.swap_remove(slot);
        self.changed.swap_remove(slot);
        self.rounded.iter_mut().for_each(|all| _ = all.swap_remove(slot));
        self.filters.iter_mut().for_each(|all| _ = all.swap_remove(slot));
        self.indexes.entries.iter_mut().for_each(|all| _ = all.swap_remove(slot));
        if let Some(&last) = self.ids.get(slot) {
            self.is_renumbered = true;
            self.slots.get_mut(&last).into_iter().for_each(|entry| *entry = slot as u32);
            if let Some(entry) =
                self.indexes.entries.as_ref().map(|all| all[slot]).filter(|&e| e != LOOSE)
            {
                self.indexes.main.rename(entry as usize, slot as u32);
            }
        }
        self.count_changes(1);
        Ok(())
    }

    #[inline]
    fn count_changes(&mut self, changes: usize) {
        *self.churn.get_mut() += changes;
        if *self.churn.get_mut() * MANY > self.ids.len() {
            *self.flat_passes.get_mut() = 0;
            if self.indexes.entries.is_some() {
                self.indexes = Indexes::default();
            }
        }
    }

    /// Notes that the changes so far have been dealt with.
    #[inline]
    pub(super) fn settle(&self) {
        // Threads that only query then share the cache line.
        if self.churn.load(Relaxed) != 0 {
            self.churn.store(0, Relaxed);
        }
    }

    /// Builds or updates the indexes, if culling will repay that.
    pub fn prepare_to_cull(&self, threads: usize) {
        let pays = || {
            self.indexes.entries.is_some()
                || self.flat_passes.fetch_add(1, Relaxed) >= PASSES_PER_INDEX
        };
        if !self.is_indexed() && pays() && self.index(threads).is_err() {
            // Culling needs none.
            self.flat_passes.store(0, Relaxed);
        }
        self.settle();
    }

    /// Brings the indexes up to date. Threads that get here together each do the work: one that waited
    /// for another could be holding up the tasks of its build.
    pub fn index(&self, threads: usize) -> Result<(), Error> {
        self.settle();
        if !self.is_indexed() {
            let build = || self.indexes.refresh(&self.bounds);
            // The search that follows reports threads that cannot be had.
            _ = self.refresh.set(install(threads, build).or_else(|_| install(0, build))??);
        }
        Ok(())
    }

    /// Whether the objects in two slots, whose boxes overlap, are a pair; and its ids.
    #[inline(always)]
    pub(super) fn pair(&self, a: u32, b: u32) -> (bool, [u32; 2]) {
        let (a, b) = (a as usize, b as usize);
        let wanted = self.filters.as_ref().is_none_or(|all| {
            (all[a].group & all[b].mask != 0) & (all[b].group & all[a].mask != 0)
        });
        let overlap = self.rounded.as_ref().is_none_or(|all| all[a].overlaps(&all[b]));
        let (a, b) = (self.ids[a], self.ids[b]);
        (wanted & overlap, [a.min(b), a.max(b)])
    }

    /// Keeps the pairs among slots whose boxes overlap, as ids.
    pub(super) fn confirm_pairs(&self, pairs: &mut Vec<[u32; 2]>) {
        if self.filters.is_some() || self.rounded.is_some() {
            keep(pairs, |[a, b]| self.pair(a, b));
        } else if self.is_renumbered {
            for pair in pairs {
                let [a, b] = pair.map(|slot| self.ids[slot as usize]);
                *pair = [a.min(b), a.max(b)];
            }
        }
    }

    /// Turns queries and the slots whose boxes they overlap into queries and ids.
    pub(crate) fn confirm_queries(
        &self,
        pairs: &mut Vec<[u32; 2]>,
        queries: VolumeSlice<'_>,
        mask: Option<u32>,
    ) {
        keep(pairs, |pair| self.confirm_query(pair, queries, mask));
    }

    /// Whether one such query and slot are a pair; and the query and the id.
    #[inline(always)]
    pub(crate) fn confirm_query(
        &self,
        [query, slot]: [u32; 2],
        queries: VolumeSlice<'_>,
        mask: Option<u32>,
    ) -> (bool, [u32; 2]) {
        let id = if self.is_renumbered { self.ids[slot as usize] } else { slot };
        let (slot, all_boxes) = (slot as usize, !queries.is_round() && self.rounded.is_none());
        let group = || self.filters.as_ref().map_or(NO_FILTER, |all| all[slot]).group;
        let overlap = all_boxes || queries.get(query as usize).overlaps(&self.shape(slot));
        (overlap & mask.is_none_or(|mask| mask & group() != 0), [query, id])
    }
}

fn has_radius(volumes: VolumeSlice<'_>) -> bool {
    volumes.is_round() && (0..volumes.count()).any(|i| volumes.get(i).radius > 0.0)
}
