//! Pairs among volumes in `f64`, and culling them.

use super::cull::about;
use super::rows::Rows;
use super::volumes::{Precise, Rounded, check_volumes, origin_of};
use crate::setters::run_setters;
use crate::{Classes, Containment, Cull, DEFAULT_PAIR_LIMIT, Error, ErrorKind, Frustum};
use crate::{Origin, PairQuery, Pairs, Visible};
use lanecast_bvh::options::QueryOptions;
use lanecast_core::{error, memory};
use lanecast_dispatch::{float_mode::in_default, interrupt};

/// The options of a search for pairs, or of culling.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Search {
    pub(super) options: QueryOptions<'static>,
    pub(super) limit: usize,
}

impl Default for Search {
    fn default() -> Self {
        Self { options: QueryOptions::default(), limit: DEFAULT_PAIR_LIMIT }
    }
}

impl Search {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    run_setters!(options);

    /// Sets the most pairs that may be found.
    pub fn limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    /// The sorted pairs of volumes that overlap or touch: within one set, or between two.
    ///
    /// A volume is a box, as its lowest and its highest corner, or a sphere, as its centre and its radius.
    ///
    /// # Errors
    /// Those of [`check_volumes`], or more pairs than the limit.
    ///
    /// ```
    /// let spheres = [[0.0, 0.0, 0.0, 0.1], [0.0, 4e6, 0.0, 0.1], [0.0, 4e6 + 0.23, 0.0, 0.1], [0.0, 4e6 - 0.19, 0.0, 0.1]];
    /// assert_eq!(lanecast::world::Search::new().pairs(&spheres, None)?, [[1, 3]]);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn pairs<'a>(
        self,
        first: impl Into<Rows<'a>>,
        second: Option<Rows<'a>>,
    ) -> Result<Vec<[u32; 2]>, Error> {
        let sets = Vec::from_iter([first.into()].into_iter().chain(second));
        with_users_errors(&sets, |origin| {
            let first = Rounded::new(sets[0], origin)?;
            let other = second.map(|rows| Rounded::new(rows, origin)).transpose()?;
            let query = match &other {
                Some(other) => crate::overlapping_pairs_between(first.volumes(), other.volumes()),
                None => crate::overlapping_pairs(first.volumes()),
            };
            let other = other.as_ref().unwrap_or(&first);
            let is_true = |[a, b]: [u32; 2]| {
                !first.is_stray(a) && !other.is_stray(b)
                    || first.precise(a).overlaps(&other.precise(b))
            };
            self.confirmed(query, (first.has_strays() || other.has_strays()).then_some(&is_true))
        })
    }

    /// The sorted indices of the volumes that each frustum sees.
    ///
    /// # Errors
    /// Those of [`check_volumes`].
    pub fn cull<'a>(
        self,
        frusta: &[Frustum],
        volumes: impl Into<Rows<'a>>,
    ) -> Result<Vec<Vec<u32>>, Error> {
        self.with_view(frusta, volumes.into(), |view, query, stray| view.visible(query, stray))
    }

    /// The class of each volume, for each frustum.
    ///
    /// # Errors
    /// Those of [`check_volumes`].
    pub fn classify<'a>(
        self,
        frusta: &[Frustum],
        volumes: impl Into<Rows<'a>>,
    ) -> Result<Vec<Vec<Containment>>, Error> {
        self.with_view(frusta, volumes.into(), |view, query, stray| view.classes(query, stray))
    }

    fn with_view<R>(
        self,
        frusta: &[Frustum],
        volumes: Rows<'_>,
        work: impl Fn(&View<'_>, Cull<'_>, Strays<'_>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        with_users_errors(&[volumes], |origin| {
            let rounded = Rounded::new(volumes, origin)?;
            let view = View::new(frusta, origin)?;
            let query = crate::cull(&view.local, rounded.volumes()).with_options(self.options);
            let stray = |row| rounded.is_stray(row).then(|| rounded.precise(row));
            work(&view, query, rounded.has_strays().then_some(&stray))
        })
    }

    /// Runs a search, and sorts the pairs that pass a test, if there is one.
    pub(super) fn confirmed(
        self,
        query: PairQuery<'_>,
        is_true: Option<&dyn Fn([u32; 2]) -> bool>,
    ) -> Result<Vec<[u32; 2]>, Error> {
        let query = query.with_options(self.options);
        let Some(is_true) = is_true else {
            let mut pairs = Pairs::new();
            query.limit(self.limit).collect(&mut pairs)?;
            pairs.sort();
            return Ok(pairs.into_vec());
        };
        let mut pairs = Pairs::new();
        query
            .limit(self.candidate_limit())
            .collect(&mut pairs)
            .map_err(|error| self.explain(error))?;
        pairs.sort();
        let mut pairs = pairs.into_vec();
        pairs.retain(|&pair| is_true(pair));
        self.check_count(pairs.len()).map(|()| pairs)
    }

    /// Strays are rounded outwards, so they have more candidates than pairs.
    pub(super) fn candidate_limit(self) -> usize {
        self.limit.max(DEFAULT_PAIR_LIMIT)
    }

    pub(super) fn explain(self, cause: Error) -> Error {
        if cause.kind() != ErrorKind::LimitExceeded {
            return cause;
        }
        let message = format!(
            "there are more than {} pairs to check, among volumes too far apart for the precision of one \
             origin; raise the limit, or search distant parts apart",
            self.candidate_limit()
        );
        error(ErrorKind::LimitExceeded, message)
    }

    pub(super) fn check_count(self, pairs: usize) -> Result<(), Error> {
        let message = || {
            format!("there are more than {} pairs; raise the limit to keep them all", self.limit)
        };
        if pairs <= self.limit { Ok(()) } else { Err(error(ErrorKind::LimitExceeded, message())) }
    }
}

/// Runs `work` about the volumes' origin. An error about a volume has the caller's own numbers.
fn with_users_errors<R>(
    sets: &[Rows<'_>],
    work: impl FnOnce(Origin) -> Result<R, Error>,
) -> Result<R, Error> {
    in_default(|| {
        let origin = origin_of(sets)?;
        work(origin).map_err(|cause| {
            let is_moved = cause.kind() == ErrorKind::InvalidGeometry && origin != Origin::ZERO;
            let mut each = sets.iter().filter(|_| is_moved);
            each.find_map(|&rows| check_volumes(rows).err()).unwrap_or(cause)
        })
    })
}

/// If there are strays, the caller's numbers for a result that is one.
pub(super) type Strays<'a> = Option<&'a dyn Fn(u32) -> Option<Precise>>;

/// Frusta in the caller's frame, and about an origin.
pub(super) struct View<'a> {
    frusta: &'a [Frustum],
    pub local: Vec<Frustum>,
    origin: Origin,
}

impl<'a> View<'a> {
    pub fn new(frusta: &'a [Frustum], origin: Origin) -> Result<Self, Error> {
        Ok(Self {
            frusta,
            local: memory::collect(frusta.iter().map(|own| about(own, origin)))?,
            origin,
        })
    }

    pub fn visible(&self, query: Cull<'_>, strays: Strays<'_>) -> Result<Vec<Vec<u32>>, Error> {
        let mut visible = Visible::new();
        query.visible(&mut visible)?;
        let list = |frustum| {
            interrupt::check()?;
            let mut list = memory::copy(visible.get(frustum))?;
            if let Some(stray) = strays {
                list.retain(|&key| {
                    stray(key).is_none_or(|own| self.class(frustum, &own) != Containment::Outside)
                });
            }
            Ok(list)
        };
        (0..self.frusta.len()).map(list).collect()
    }

    /// `strays` takes a volume's place among the classes.
    pub fn classes(
        &self,
        query: Cull<'_>,
        strays: Strays<'_>,
    ) -> Result<Vec<Vec<Containment>>, Error> {
        let mut classes = Classes::new();
        query.classify(&mut classes)?;
        let list = |frustum| {
            interrupt::check()?;
            let mut list = memory::copy(classes.get(frustum))?;
            let doubtful =
                (0..).zip(&mut list).filter(|(_, class)| **class == Containment::Intersecting);
            if let Some(stray) = strays {
                for (place, class) in doubtful {
                    *class = stray(place).map_or(*class, |own| self.class(frustum, &own));
                }
            }
            Ok(list)
        };
        (0..self.frusta.len()).map(list).collect()
    }

    fn class(&self, frustum: usize, stray: &Precise) -> Containment {
        let class = stray.classify(&self.frusta[frustum], &self.local[frustum], self.origin);
        class.unwrap_or(Containment::Intersecting)
    }
}
