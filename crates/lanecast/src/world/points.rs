//! Closest points, the inside test and visibility.

use super::grid::Grid;
use super::query::{Block, Query, table};
use super::routes::{Positions, Routes};
use super::rows::{Rows, check_count, refuse};
use super::state::World;
use crate::{Bulk, ClosestPoint, Error, INVALID_ID, Scene};
use lanecast_core::memory;

/// Points that are converted at a time. They keep many cores busy.
const BLOCK: usize = 1 << 16;
/// The same for the queries whose points share work.
const LONG_BLOCK: usize = 4 * crate::bulk::LONGEST_PART;

#[derive(Clone, Copy, Debug)]
enum Points<'a> {
    Rows(Rows<'a>),
    Grid(Grid),
}

/// The part of a [`Query`] that is about points.
#[derive(Clone, Copy, Debug)]
pub struct PointQuery<'a> {
    points: Points<'a>,
    within: Option<f32>,
    skips_invalid: bool,
    by_parity: bool,
}

table! {
    /// Columns with a row for each point. A miss has infinities, [`INVALID_ID`] and zeros.
    ClosestPoints from |found: ClosestPoint, origin| {
        /// From the query's point.
        distance: f32 = found.distance(), or f32::INFINITY;
        /// On the surface.
        point: [f64; 3] = origin.to_user(found.point()), or [f64::INFINITY; 3];
        /// The object's id.
        object: u32 = found.object(), or INVALID_ID;
        /// The primitive's index.
        primitive: u32 = found.primitive(), or INVALID_ID;
        /// See [`ClosestPoint::uv`].
        uv: [f32; 2] = found.uv(), or [0.0; 2];
        /// See [`ClosestPoint::normal`].
        normal: [f32; 3] = found.normal(), or [0.0; 3];
    }
}

impl World {
    /// Starts a query at points.
    pub fn points<'a>(&self, points: impl Into<Rows<'a>>) -> Query<'a, PointQuery<'a>> {
        let points = points.into();
        Query::new(
            self.route_rows(points, "points", 3),
            points.len(),
            PointQuery::new(Points::Rows(points)),
        )
    }

    /// Starts a query at the points of a grid. It takes little more memory than its results.
    pub fn grid<'a>(&self, grid: &Grid) -> Query<'a, PointQuery<'a>> {
        let route = |count, get: &dyn Fn(usize) -> [f64; 3]| {
            self.route(Positions { count, are_f32: false, get })
        };
        // The main site holds all that lies between corners that it holds.
        let routes = match route(8, &|bits| grid.corner(bits)) {
            Ok(Routes::One(scene)) if Ok(scene.origin()) == self.origin() => Ok(Routes::One(scene)),
            _ => route(grid.count(), &|index| grid.nth(index)),
        };
        Query::new(routes, grid.count(), PointQuery::new(Points::Grid(*grid)))
    }

    /// Starts a query of which `directions` are unblocked from each point, as [`Scene::visibility`] does.
    pub fn visibility<'a>(
        &self,
        points: impl Into<Rows<'a>>,
        directions: &'a [[f32; 3]],
    ) -> Query<'a, VisibilityQuery<'a>> {
        let points = points.into();
        let question = VisibilityQuery {
            points,
            directions,
            normals: None,
            weights: None,
            by_cosine: false,
            t_max: f32::INFINITY,
            skips_invalid: false,
        };
        Query::new(self.route_rows(points, "points", 3), points.len(), question)
    }

    /// Routes rows that start with their position.
    pub(super) fn route_rows(
        &self,
        rows: Rows<'_>,
        name: &str,
        width: usize,
    ) -> Result<Routes, Error> {
        rows.check_width(name, &[width])?;
        self.route(Positions {
            count: rows.len(),
            are_f32: rows.is_f32(),
            get: |index| rows.get(index),
        })
    }
}

impl<'a> PointQuery<'a> {
    fn new(points: Points<'a>) -> Self {
        Self { points, within: None, skips_invalid: false, by_parity: false }
    }
}

type Start<T> = for<'s> fn(&'s Scene, &'s [[f32; 3]]) -> Bulk<'s, T>;

impl<'a> Query<'a, PointQuery<'a>> {
    /// See [`Bulk::within`].
    pub fn within(mut self, distance: f32) -> Self {
        self.question.within = Some(distance);
        self
    }

    /// See [`Bulk::skip_invalid`].
    pub fn skip_invalid(mut self) -> Self {
        self.question.skips_invalid = true;
        self
    }

    /// See [`Bulk::by_parity`].
    pub fn by_parity(mut self) -> Self {
        self.question.by_parity = true;
        self
    }

    /// Finds the nearest point of any surface to each point.
    ///
    /// # Errors
    /// Those of [`World::scene`] and [`Bulk::collect`], or points that need too many origins.
    pub fn closest(self, results: &mut ClosestPoints) -> Result<(), Error> {
        let (mut made, mut found) = Default::default();
        self.check()?;
        self.fill(LONG_BLOCK / 2, 1, results, |block, results| {
            self.run(&block, Scene::closest_points, &mut made, &mut found)?;
            results.append(found.iter().map(Option::as_ref), block.origin)
        })
    }

    /// Finds just the distances.
    ///
    /// # Errors
    /// Those of [`closest`](Self::closest).
    pub fn distances(self, results: &mut Vec<f32>) -> Result<(), Error> {
        self.plain(Scene::distances, results)
    }

    /// Finds the distances, which are negative inside.
    ///
    /// # Errors
    /// Those of [`closest`](Self::closest).
    pub fn signed_distances(self, results: &mut Vec<f32>) -> Result<(), Error> {
        self.plain(Scene::signed_distances, results)
    }

    /// Finds whether each point is inside an object.
    ///
    /// # Errors
    /// Those of [`closest`](Self::closest).
    pub fn inside(self, results: &mut Vec<bool>) -> Result<(), Error> {
        self.plain(Scene::inside, results)
    }

    /// The same as 1 or 0.
    ///
    /// # Errors
    /// Those of [`closest`](Self::closest).
    pub fn occupancy(self, results: &mut Vec<f32>) -> Result<(), Error> {
        self.plain(Scene::inside, results)
    }

    fn plain<T: Copy + Default + Send, R: Copy + From<T>>(
        &self,
        start: Start<T>,
        results: &mut Vec<R>,
    ) -> Result<(), Error> {
        let (mut made, mut found) = Default::default();
        self.check()?;
        self.fill(LONG_BLOCK, 1, results, |block, results| {
            self.run(&block, start, &mut made, &mut found)?;
            memory::extend(results, found.iter().map(|&value| value.into()))
        })
    }

    fn check(&self) -> Result<(), Error> {
        self.routes.as_ref().map_err(Error::clone)?;
        match self.question.points {
            Points::Rows(points) if !self.question.skips_invalid => points.check_finite("point"),
            _ => Ok(()),
        }
    }

    /// `made` is room for a grid's points.
    fn run<T: Clone + Default + Send>(
        &self,
        block: &Block<'_>,
        start: Start<T>,
        made: &mut Vec<[f32; 3]>,
        found: &mut Vec<T>,
    ) -> Result<(), Error> {
        let PointQuery { points, within, skips_invalid, by_parity } = self.question;
        let points = match points {
            Points::Rows(rows) => rows.about(&block.rows, block.origin, 1)?,
            Points::Grid(grid) => {
                grid.about(&block.rows, block.origin, made)?;
                made.as_flattened().into()
            }
        };
        let mut query = start(block.scene, points.as_chunks().0).with_options(block.options());

        if let Some(distance) = within {
            query = query.within(distance);
        }
        if skips_invalid {
            query = query.skip_invalid();
        }
        if by_parity { query.by_parity() } else { query }.collect(found)
    }
}

/// The part of a [`Query`] that is about visibility.
#[derive(Clone, Copy, Debug)]
pub struct VisibilityQuery<'a> {
    points: Rows<'a>,
    directions: &'a [[f32; 3]],
    normals: Option<&'a [[f32; 3]]>,
    weights: Option<&'a [f32]>,
    by_cosine: bool,
    t_max: f32,
    skips_invalid: bool,
}

impl<'a> Query<'a, VisibilityQuery<'a>> {
    /// See [`Visibility::normals`](crate::Visibility::normals).
    pub fn normals(mut self, normals: &'a [[f32; 3]]) -> Self {
        self.question.normals = Some(normals);
        self
    }

    /// See [`Visibility::weights`](crate::Visibility::weights).
    pub fn weights(mut self, weights: &'a [f32]) -> Self {
        self.question.weights = Some(weights);
        self
    }

    /// See [`Visibility::by_cosine`](crate::Visibility::by_cosine).
    pub fn by_cosine(mut self) -> Self {
        self.question.by_cosine = true;
        self
    }

    /// See [`Visibility::t_max`](crate::Visibility::t_max).
    pub fn t_max(mut self, t_max: f32) -> Self {
        self.question.t_max = t_max;
        self
    }

    /// See [`Visibility::skip_invalid`](crate::Visibility::skip_invalid).
    pub fn skip_invalid(mut self) -> Self {
        self.question.skips_invalid = true;
        self
    }

    /// Sums the unblocked directions of each point.
    ///
    /// # Errors
    /// Those of [`World::scene`] and [`Visibility::collect`](crate::Visibility::collect), or points
    /// that need too many origins.
    pub fn collect(self, sums: &mut Vec<f32>) -> Result<(), Error> {
        self.run(1, sums, |query, found| query.collect(found))
    }

    /// Gives a flag for each point and direction, by point.
    ///
    /// # Errors
    /// Those of [`collect`](Self::collect).
    pub fn flags(self, flags: &mut Vec<bool>) -> Result<(), Error> {
        self.run(self.question.directions.len(), flags, |query, found| query.flags(found))
    }

    /// Names a bad point or normal by its place in the whole batch.
    fn check(&self) -> Result<(), Error> {
        let VisibilityQuery { points, normals, skips_invalid, .. } = self.question;
        self.routes.as_ref().map_err(Error::clone)?;
        if !skips_invalid {
            points.check_finite("point")?;
        }
        let Some(normals) = normals else { return Ok(()) };
        check_count(normals.len(), "normals", points.len(), "points")?;
        let is_bad = |&(index, &normal): &(usize, &[f32; 3])| {
            !crate::Ray::new([0.0; 3], normal).is_valid()
                && points.get::<3>(index).iter().all(|&x| (x as f32).is_finite())
        };
        normals.iter().enumerate().find(is_bad).map_or(Ok(()), |(index, normal)| {
            refuse(format!("normal {index}: {normal:?} must be finite and not zero"))
        })
    }

    fn run<T: Copy>(
        &self,
        size: usize,
        results: &mut Vec<T>,
        finish: fn(crate::Visibility<'_>, &mut Vec<T>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let question = self.question;
        let mut found = Vec::new();
        self.check()?;
        self.fill(BLOCK, size, results, |block, results| {
            let points = question.points.about(&block.rows, block.origin, 1)?;
            let normals = question.normals.map(|all| block.rows.of(all)).transpose()?;
            let query = block.scene.visibility(points.as_chunks().0, question.directions);
            let mut query = query.t_max(question.t_max).with_options(block.options());
            if let Some(normals) = &normals {
                query = query.normals(normals);
            }
            if let Some(weights) = question.weights {
                query = query.weights(weights);
            }
            if question.by_cosine {
                query = query.by_cosine();
            }
            finish(if question.skips_invalid { query.skip_invalid() } else { query }, &mut found)?;
            memory::append(results, &found)
        })
    }
}
