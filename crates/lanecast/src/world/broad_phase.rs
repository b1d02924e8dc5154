//! A broad phase in `f64`.

use super::broad::{Search, View};
use super::extent::Extent;
use super::rows::Rows;
use super::sites::Site;
use super::volumes::{Precise, Rounded, origin_of};
use crate::{Containment, Error, Frustum, Origin};
use lanecast_core::memory;
use lanecast_dispatch::float_mode::in_default;
use std::borrow::Cow;
use std::collections::HashMap;

/// [`crate::BroadPhase`] for `f32` or `f64` rows: boxes of 6 numbers, or spheres of 4.
///
/// Its origin follows most of the objects, and those far from it are decided in `f64`.
#[derive(Debug)]
pub struct BroadPhase {
    rounded: crate::BroadPhase,
    search: Search,
    origin: Origin,
    /// The objects that the origin would blur.
    strays: HashMap<u32, Precise>,
    /// How many the last choice of an origin left.
    strays_when_chosen: usize,
    /// The pairs of the last step that succeeded, unless those are the engine's own.
    reported: Option<Vec<[u32; 2]>>,
    began: Vec<[u32; 2]>,
    ended: Vec<[u32; 2]>,
    /// The pairs of the last step, when it is the last to differ from the engine's.
    pairs: Vec<[u32; 2]>,
}

/// What [`BroadPhase::step`] finds. Each list is sorted.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Step<'a> {
    /// The ids of the objects that overlap now, the lower first.
    pub pairs: &'a [[u32; 2]],
    /// Those that did not at the last step.
    pub began: &'a [[u32; 2]],
    /// Those that did then, and do not now.
    pub ended: &'a [[u32; 2]],
}

impl Default for BroadPhase {
    fn default() -> Self {
        Self::new(Search::new())
    }
}

impl BroadPhase {
    /// An empty one, with the options of its searches.
    pub fn new(search: Search) -> Self {
        let rounded = crate::BroadPhase::with_options(search.options);
        let (strays, began, ended, pairs) = Default::default();
        let origin = Origin::ZERO;
        Self {
            rounded,
            search,
            origin,
            strays,
            strays_when_chosen: 0,
            reported: None,
            began,
            ended,
            pairs,
        }
    }

    /// Adds volumes under new ids.
    ///
    /// # Errors
    /// Those of [`crate::BroadPhase::insert_many`].
    pub fn insert<'a>(&mut self, ids: &[u32], volumes: impl Into<Rows<'a>>) -> Result<(), Error> {
        let volumes = volumes.into();
        if self.is_empty() {
            self.origin = in_default(|| origin_of(&[volumes]))?;
            self.strays_when_chosen = 0;
        }
        self.store(ids, volumes, true)
    }

    /// Gives objects new volumes.
    ///
    /// # Errors
    /// Those of [`crate::BroadPhase::update_many`].
    pub fn update<'a>(&mut self, ids: &[u32], volumes: impl Into<Rows<'a>>) -> Result<(), Error> {
        self.store(ids, volumes.into(), false)
    }

    fn store(&mut self, ids: &[u32], volumes: Rows<'_>, are_new: bool) -> Result<(), Error> {
        in_default(|| {
            let mut rounded = Rounded::new(volumes, self.origin)?;
            if let Cow::Borrowed(numbers) = rounded.numbers {
                // Another thread may be writing to a Python array, between the check and the use.
                rounded.numbers = Cow::Owned(memory::copy(numbers)?);
            }
            if rounded.has_strays() {
                let more = (0..).zip(ids).filter(|&(row, _)| rounded.is_stray(row)).count();
                self.strays.try_reserve(more).map_err(|_| memory::refused::<Precise>(more))?;
            }
            match are_new {
                true => self.rounded.insert_many(ids, rounded.volumes()),
                false => self.rounded.update_many(ids, rounded.volumes()),
            }?;
            if rounded.has_strays() || !self.strays.is_empty() {
                for (row, &id) in (0..).zip(ids) {
                    match rounded.is_stray(row) {
                        true => self.strays.insert(id, rounded.precise(row)),
                        false => self.strays.remove(&id),
                    };
                }
                // The answers are right about any origin, so without memory this one stays.
                _ = self.follow_the_crowd();
            }
            Ok(())
        })
    }

    /// Moves the origin once most of the objects are strays.
    fn follow_the_crowd(&mut self) -> Result<(), Error> {
        let strays = self.strays.len();
        if 2 * strays <= self.len() || strays <= 2 * self.strays_when_chosen {
            return Ok(());
        }
        let all = memory::collect(self.ids().iter().map(|&id| (id, self.precise(id))))?;
        let origin = Site::for_most(all.iter().map(|(_, volume)| volume.extent()))?.origin;
        self.strays
            .try_reserve(all.len() - strays)
            .map_err(|_| memory::refused::<Precise>(all.len()))?;
        if all.iter().all(|(_, volume)| volume.extent().reach(origin) < f64::from(f32::MAX / 2.0)) {
            self.origin = origin;
            self.strays.clear();
            for (id, volume) in all {
                let padded = volume.as_stray(origin);
                self.strays.extend(padded.map(|_| (id, volume)));
                self.rounded.update(id, padded.unwrap_or_else(|| volume.rounded(origin)))?;
            }
        }
        self.strays_when_chosen = self.strays.len();
        Ok(())
    }

    fn precise(&self, id: u32) -> Precise {
        let of_engine = |lanecast_scalar::Rounded { core, radius }| Precise {
            core: Extent { min: self.origin.to_user(core.min), max: self.origin.to_user(core.max) },
            radius: radius.into(),
        };
        let nothing = Precise { core: Extent::EMPTY, radius: 0.0 };
        self.strays
            .get(&id)
            .copied()
            .or_else(|| self.rounded.shape(id).map(of_engine))
            .unwrap_or(nothing)
    }

    /// Removes an object. Its pairs end at the next step.
    ///
    /// # Errors
    /// No object has the id.
    pub fn remove(&mut self, id: u32) -> Result<(), Error> {
        self.rounded.remove(id)?;
        self.strays.remove(&id);
        Ok(())
    }

    /// See [`crate::BroadPhase::set_filter`].
    ///
    /// # Errors
    /// No object has the id.
    pub fn set_filter(&mut self, id: u32, group: u32, mask: u32) -> Result<(), Error> {
        self.rounded.set_filter(id, group, mask)
    }

    /// Finds the pairs, and how they have changed.
    ///
    /// # Errors
    /// Those of [`crate::BroadPhase::step`].
    pub fn step(&mut self) -> Result<Step<'_>, Error> {
        if self.strays.is_empty() && self.reported.is_none() {
            self.rounded.set_limit(self.search.limit);
            let step = self.rounded.step()?;
            return Ok(Step { pairs: step.pairs(), began: step.began(), ended: step.ended() });
        }
        self.rounded.set_limit(self.search.candidate_limit());
        let step = self.rounded.step().map_err(|error| self.search.explain(error))?;
        if self.reported.is_none() {
            let mut earlier = without(step.pairs(), step.began())?;
            memory::append(&mut earlier, step.ended())?;
            earlier.sort_unstable();
            self.reported = Some(earlier);
        }
        let mut pairs = memory::copy(step.pairs())?;
        let is_stray = |id: &u32| self.strays.contains_key(id);
        in_default(|| {
            pairs.retain(|&[a, b]| {
                !is_stray(&a) && !is_stray(&b) || self.precise(a).overlaps(&self.precise(b))
            });
        });
        self.search.check_count(pairs.len())?;
        let earlier = self.reported.as_deref().unwrap_or_default();
        self.began = without(&pairs, earlier)?;
        self.ended = without(earlier, &pairs)?;
        let pairs = if self.strays.is_empty() {
            self.reported = None;
            self.pairs = pairs;
            &self.pairs
        } else {
            self.reported.insert(pairs)
        };
        Ok(Step { pairs, began: &self.began, ended: &self.ended })
    }

    /// The sorted pairs of a volume's index and an id that it overlaps. With a `mask`, only the objects
    /// whose group shares a bit with it count.
    ///
    /// # Errors
    /// Those of [`Search::pairs`].
    pub fn query<'a>(
        &self,
        volumes: impl Into<Rows<'a>>,
        mask: Option<u32>,
    ) -> Result<Vec<[u32; 2]>, Error> {
        let volumes = volumes.into();
        in_default(|| {
            let given = Rounded::new(volumes, self.origin)?;
            let query = match mask {
                Some(mask) => self.rounded.query(given.volumes()).mask(mask),
                None => self.rounded.query(given.volumes()),
            };
            let is_true = |[row, id]: [u32; 2]| {
                !given.is_stray(row) && !self.strays.contains_key(&id)
                    || given.precise(row).overlaps(&self.precise(id))
            };
            self.search.confirmed(
                query,
                (given.has_strays() || !self.strays.is_empty()).then_some(&is_true),
            )
        })
    }

    /// The ids that each frustum sees, in the order of [`ids`](Self::ids).
    ///
    /// # Errors
    /// Those of [`Cull::visible`](crate::Cull::visible).
    pub fn cull(&self, frusta: &[Frustum]) -> Result<Vec<Vec<u32>>, Error> {
        let view = View::new(frusta, self.origin)?;
        let stray = |id| self.strays.get(&id).copied();
        in_default(|| {
            view.visible(
                self.rounded.cull(&view.local),
                (!self.strays.is_empty()).then_some(&stray),
            )
        })
    }

    /// The class of each of [`ids`](Self::ids), for each frustum.
    ///
    /// # Errors
    /// Those of [`Cull::classify`](crate::Cull::classify).
    pub fn classify(&self, frusta: &[Frustum]) -> Result<Vec<Vec<Containment>>, Error> {
        let view = View::new(frusta, self.origin)?;
        let stray = |place: u32| self.strays.get(&self.ids()[place as usize]).copied();
        in_default(|| {
            view.classes(
                self.rounded.cull(&view.local),
                (!self.strays.is_empty()).then_some(&stray),
            )
        })
    }

    /// The ids in use.
    pub fn ids(&self) -> &[u32] {
        self.rounded.ids()
    }

    /// Whether an id is in use.
    pub fn contains(&self, id: u32) -> bool {
        self.rounded.contains(id)
    }

    /// The number of objects.
    pub fn len(&self) -> usize {
        self.rounded.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// The pairs of one sorted list that are not in another.
fn without(all: &[[u32; 2]], others: &[[u32; 2]]) -> Result<Vec<[u32; 2]>, Error> {
    let mut others = others.iter().peekable();
    memory::gather(all.iter().copied().filter(|pair| {
        while others.next_if(|&other| other < pair).is_some() {}
        others.peek() != Some(&pair)
    }))
}
