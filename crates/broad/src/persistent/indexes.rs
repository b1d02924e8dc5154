//! The two indexes over a store's objects.

use crate::index::Index;
use lanecast_core::{Aabb, Error, memory};

/// The entry of an object that is not in the main index.
pub(super) const LOOSE: u32 = u32::MAX;

/// Objects stay in the main index while they keep near their place. New and strayed ones go in a
/// second, which is rebuilt whenever it changes.
#[derive(Debug, Default)]
pub(super) struct Indexes {
    /// Each slot's entry in `main`; absent while there are no indexes.
    pub entries: Option<Vec<u32>>,
    pub main: Index,
    loose: Index,
    pub loose_is_stale: bool,
    /// Objects vacated or indexed as loose so far. Past the total, a new main index pays.
    waste: usize,
}

/// The rebuilt indexes that replace stale ones.
#[derive(Debug)]
pub(super) enum Refresh {
    Loose(Index),
    All(Indexes),
}

impl Indexes {
    /// Takes a slot out of the main index.
    #[inline]
    pub fn loosen(&mut self, slot: usize) {
        self.loose_is_stale = true;
        if let Some(entry) =
            self.entries.as_mut().map(|all| std::mem::replace(&mut all[slot], LOOSE))
            && entry != LOOSE
        {
            self.main.vacate(entry as usize);
            self.waste += 1;
        }
    }

    pub fn are_current(&self) -> bool {
        self.entries.is_some() && !self.loose_is_stale
    }

    pub fn refresh(&self, bounds: &[Aabb]) -> Result<Refresh, Error> {
        if let Some(entries) = self.entries.as_ref().filter(|_| self.waste < bounds.len()) {
            let mut slots = Vec::new();
            let mut loose = (0..).zip(entries).filter(|&(_, &entry)| entry == LOOSE);
            loose.try_for_each(|(slot, _)| memory::push(&mut slots, slot))?;
            return Ok(Refresh::Loose(Index::new(bounds, slots.into_iter())?));
        }
        let main = Index::new(bounds, 0..bounds.len() as u32)?;
        let mut entries = memory::zeroed(bounds.len())?;
        (0..).zip(main.slots()).for_each(|(entry, &slot)| entries[slot as usize] = entry);
        Ok(Refresh::All(Self { main, entries: Some(entries), ..Self::default() }))
    }

    /// The main index and the loose one, as they would be after a refresh.
    pub fn after<'a>(&'a self, refresh: Option<&'a Refresh>) -> [&'a Index; 2] {
        match refresh {
            None => [&self.main, &self.loose],
            Some(Refresh::Loose(loose)) => [&self.main, loose],
            Some(Refresh::All(all)) => [&all.main, &all.loose],
        }
    }

    #[cold]
    pub fn apply(&mut self, refresh: Refresh) {
        match refresh {
            Refresh::Loose(loose) => {
                self.waste += loose.slots().len();
                (self.loose, self.loose_is_stale) = (loose, false);
            }
            Refresh::All(all) => *self = all,
        }
    }
}
