//! Meshes that move between small queries.

mod member;
mod search;

pub use member::{Member, Witness};
pub use search::ManagerQuery;

use super::rows::refuse;
use crate::Error;
use lanecast_core::memory;
use member::Pair;
use search::Sides;

/// The engine of Python's `CollisionManager`: meshes and hulls that are tested in pairs.
///
/// It has no tree over its members, so a move costs next to nothing. It remembers which pairs touch,
/// and tests only those that have moved. Its queries run on the caller's thread.
///
/// ```
/// use lanecast::world::{CollisionManager, Geometry, Kind, Member};
///
/// let corner = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
/// let corner = Geometry::shapes(Kind::Hull, &corner)?;
/// let at = |x| [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [x, 0.0, 0.0, 1.0]];
/// let mut manager = CollisionManager::new();
/// manager.set(0, Member::new(&corner, at(0.0))?)?;
/// manager.set(1, Member::new(&corner, at(3.0))?)?;
/// assert_eq!(manager.nearest()?.unwrap().distance, 2.0);
/// manager.set(1, Member::new(&corner, at(0.5))?)?;
/// assert_eq!(manager.touching()?, [[0, 1]]);
/// # Ok::<(), lanecast::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct CollisionManager {
    slots: Vec<Slot>,
    /// Each pair that touches, of those that have not changed since. It may have others that have.
    touching: Vec<[u32; 2]>,
    /// Each id that has changed, once.
    changed: Vec<u32>,
    /// The pair that ended the last search for any. It often ends the next.
    last_found: Option<[u32; 2]>,
    /// How many changes there have been.
    changes: u64,
    /// The nearest pair, after so many changes.
    last_nearest: Option<(Witness, u64)>,
}

#[derive(Clone, Debug, Default)]
struct Slot {
    member: Option<Member>,
    has_changed: bool,
    /// The manager's count at its last change.
    changes: u64,
}

impl CollisionManager {
    /// An empty one.
    pub fn new() -> Self {
        Self::default()
    }

    /// The member with an id, if there is one.
    pub fn get(&self, id: u32) -> Option<&Member> {
        self.slots.get(id as usize)?.member.as_ref()
    }

    /// Replaces or, with `None`, removes a member. The id is one that was set before, or the next.
    ///
    /// # Errors
    /// A higher id, or too little memory.
    pub fn set(&mut self, id: u32, member: impl Into<Option<Member>>) -> Result<(), Error> {
        memory::reserve(&mut self.changed, 1)?;
        if id as usize == self.slots.len() {
            memory::push(&mut self.slots, Slot::default())?;
        }
        let Some(slot) = self.slots.get_mut(id as usize) else {
            return refuse(format!("the next id is {}, not {id}", self.slots.len()));
        };
        self.changes += 1;
        (slot.member, slot.changes) = (member.into(), self.changes);
        if !std::mem::replace(&mut slot.has_changed, true) {
            self.changed.push(id);
        }
        Ok(())
    }

    /// Whether any two members touch.
    ///
    /// # Errors
    /// Those of [`ManagerQuery::any`].
    pub fn collides(&mut self) -> Result<bool, Error> {
        self.forget_changed();
        if !self.touching.is_empty() || self.changed.is_empty() {
            return Ok(!self.touching.is_empty());
        }
        let pair =
            |ids @ [a, b]: [u32; 2]| Some(Pair { ids, members: [self.get(a)?, self.get(b)?] });
        let again = self.last_found.and_then(pair);
        let test = || again.map_or(Ok(false), |pair| pair.collides());
        if lanecast_dispatch::float_mode::in_default(test)? {
            return Ok(true);
        }
        self.last_found = self.among(&self.changed)?.any()?;
        if self.last_found.is_none() {
            self.settle();
        }
        Ok(self.last_found.is_some())
    }

    /// The pairs of members that touch, in no order, each with its lower id first.
    ///
    /// # Errors
    /// Those of [`ManagerQuery::pairs`].
    pub fn touching(&mut self) -> Result<&[[u32; 2]], Error> {
        self.forget_changed();
        if !self.changed.is_empty() {
            let found = self.among(&self.changed)?.pairs()?.into_iter();
            memory::extend(&mut self.touching, found.map(|[a, b]| [a.min(b), a.max(b)]))?;
            self.settle();
        }
        Ok(&self.touching)
    }

    /// The deepest contact between two members or, if there is none, the nearest pair.
    ///
    /// # Errors
    /// Those of [`ManagerQuery::nearest`].
    pub fn nearest(&mut self) -> Result<Option<Witness>, Error> {
        let is_newer = |id: u32, changes: u64| self.slots[id as usize].changes > changes;
        let nearest = match self.last_nearest {
            Some((last, changes)) if !last.ids.iter().any(|&id| is_newer(id, changes)) => {
                let ids = (0..self.slots.len() as u32).filter(|&id| is_newer(id, changes));
                self.among(&memory::gather(ids)?)?.nearer_than(Some(last))?
            }
            _ => self.within()?.nearest()?,
        };
        self.last_nearest = nearest.map(|nearest| (nearest, self.changes));
        Ok(nearest)
    }

    /// Starts a query of its members against each other.
    ///
    /// # Errors
    /// Too little memory.
    pub fn within(&self) -> Result<ManagerQuery<'_>, Error> {
        self.query(self.members()?, Sides::Same)
    }

    /// Starts a query of the pairs that have one of some members, whose ids are in order.
    ///
    /// # Errors
    /// Too little memory.
    pub fn among<'a>(&'a self, ids: &'a [u32]) -> Result<ManagerQuery<'a>, Error> {
        let chosen = ids.iter().filter_map(|&id| Some((id, self.get(id)?)));
        let sides = if ids.len() == self.slots.len() { Sides::Same } else { Sides::Among(ids) };
        self.query(memory::gather(chosen.filter(has_bounds))?, sides)
    }

    /// Starts a query against something that it does not hold, whose id is 0.
    ///
    /// # Errors
    /// Too little memory.
    pub fn against<'a>(&'a self, other: &'a Member) -> Result<ManagerQuery<'a>, Error> {
        self.query(memory::gather([(0, other)].into_iter().filter(has_bounds))?, Sides::Apart)
    }

    /// Starts a query against the members of another.
    ///
    /// # Errors
    /// Too little memory.
    pub fn between<'a>(&'a self, other: &'a Self) -> Result<ManagerQuery<'a>, Error> {
        self.query(other.members()?, Sides::Apart)
    }

    fn query<'a>(
        &'a self,
        seconds: Vec<(u32, &'a Member)>,
        sides: Sides<'a>,
    ) -> Result<ManagerQuery<'a>, Error> {
        Ok(ManagerQuery { firsts: self.members()?, seconds, sides })
    }

    fn members(&self) -> Result<Vec<(u32, &Member)>, Error> {
        let mut members = memory::with_capacity(self.slots.len())?;
        let all = (0..).zip(&self.slots).filter_map(|(id, slot)| Some((id, slot.member.as_ref()?)));
        members.extend(all.filter(has_bounds));
        Ok(members)
    }

    fn forget_changed(&mut self) {
        if !self.changed.is_empty() {
            self.changed.sort_unstable();
            self.touching
                .retain(|pair| pair.iter().all(|&id| !self.slots[id as usize].has_changed));
        }
    }

    fn settle(&mut self) {
        self.changed.drain(..).for_each(|id| self.slots[id as usize].has_changed = false);
    }
}

/// A mesh with no faces has none, and meets nothing.
fn has_bounds((_, member): &(u32, &Member)) -> bool {
    member.bounds[0] <= member.bounds[3]
}
