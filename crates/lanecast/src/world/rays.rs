//! Ray queries.

use super::poses::POSE_WIDTHS;
use super::query::{Block, Query, table};
use super::ray_source::{Rays, Sensor, Source};
use super::routes::Positions;
use super::rows::{Row, Rows, Selection, check_count};
use super::state::World;
use crate::{AnyHits, Batch, Columns, Error, Hit, HitCounts, Hits, HitsMut};
use crate::{ErrorKind, INVALID_ID, Origin};
use lanecast_core::{error, memory};
use lanecast_dispatch::interrupt::Every;
use lanecast_rays::HitColumns;
use std::borrow::Cow;

/// Rays that are converted at a time. They keep many cores busy.
const BLOCK: usize = 1 << 18;
/// Rays whose hits are all listed at a time. Each may have hundreds.
const LISTED_BLOCK: usize = 1 << 14;

/// The part of a [`Query`] that is about rays.
#[derive(Clone, Copy, Debug)]
pub struct RayQuery<'a> {
    source: Source<'a>,
    range: Option<[f32; 2]>,
    is_leaving: bool,
    columns: Columns,
}

table! {
    /// Columns with a row for each hit.
    HitRows from |hit: Hit, _origin| {
        /// In units of the ray's direction.
        t: f32 = hit.t(), or f32::INFINITY;
        /// The object's id.
        object: u32 = hit.object(), or INVALID_ID;
        /// The primitive's index.
        primitive: u32 = hit.primitive(), or INVALID_ID;
        /// See [`Hit::uv`].
        uv: [f32; 2] = hit.uv(), or [0.0; 2];
        /// See [`Hit::normal`]. It is zero unless [`Columns::NORMAL`] was asked for.
        normal: [f32; 3] = hit.normal(), or [0.0; 3];
    }
}

impl World {
    /// Starts a query of rays. Each of its calls returns how many of them were invalid, and so missed.
    pub fn batch<'a>(&self, rays: impl Into<Rays<'a>>) -> Query<'a, RayQuery<'a>> {
        let source = rays.into().0;
        let starts = |rows: Rows<'_>, widths: &[usize], name| {
            rows.check_width(name, widths)?;
            let get = |index| rows.get(index);
            self.route(Positions { count: rows.len(), are_f32: rows.is_f32(), get })
        };
        let (routes, count) = match source {
            Source::Rows(rows) => (starts(rows, &[6, 8], "rays"), rows.len()),
            Source::Columns { origins, directions } => {
                let count = directions.len();
                let wanted = if origins.len() == 1 { 1 } else { count };
                let routes = (directions.check_width("directions", &[3]))
                    .and_then(|()| check_count(origins.len(), "origins", wanted, "directions"))
                    .and_then(|()| starts(origins, &[3], "origins"));
                (routes, count)
            }
            Source::Sensor(_, poses) => (self.route_poses(poses, &[Origin::ZERO]), poses.len()),
        };
        Query::new(
            routes,
            count,
            RayQuery { source, range: None, is_leaving: false, columns: Columns::ALL },
        )
    }

    /// [`batch`](Self::batch) for a sensor in one pose.
    pub fn scan<'a>(
        &self,
        sensor: impl Into<Sensor<'a>>,
        pose: &'a impl Row,
    ) -> Query<'a, RayQuery<'a>> {
        self.batch(Rays::from_sensor(sensor, std::slice::from_ref(pose)))
    }

    /// Routes configurations, each of which has a pose for every part. The first part decides.
    pub(super) fn route_poses(
        &self,
        poses: Rows<'_>,
        parts: &[Origin],
    ) -> Result<super::routes::Routes, Error> {
        poses.check_width("poses", &POSE_WIDTHS)?;
        let get = |index: usize| match parts[0] {
            Origin::ZERO => poses.position(index * parts.len()),
            part => poses.rigid(index * parts.len()).map_or([f64::NAN; 3], |pose| pose.place(part)),
        };
        let are_f32 = poses.is_f32() && parts.iter().all(|&origin| origin == Origin::ZERO);
        self.route(Positions { count: poses.len() / parts.len(), are_f32, get })
    }
}

/// A block's rays, in its scene's frame.
struct Cast<'b> {
    block: &'b Block<'b>,
    rays: crate::Rays<'b>,
    batch: Batch<'b>,
}

impl<'a> Query<'a, RayQuery<'a>> {
    /// Gives every ray this range, in place of its own.
    pub fn range(mut self, t_min: f32, t_max: f32) -> Self {
        self.question.range = Some([t_min, t_max]);
        self
    }

    /// See [`Batch::leaving`].
    pub fn leaving(mut self) -> Self {
        self.question.is_leaving = true;
        self
    }

    /// Chooses the columns that [`closest`](Self::closest) and [`all`](Self::all) fill.
    pub fn columns(mut self, columns: Columns) -> Self {
        self.question.columns = columns;
        self
    }

    /// Finds each ray's closest hit.
    ///
    /// # Errors
    /// Those of [`World::scene`] and [`Batch::closest`], a bad pose, or rays that need too many origins.
    pub fn closest(self, hits: &mut Hits) -> Result<usize, Error> {
        self.closest_with_points(hits, None)
    }

    /// The same, and if there is a list of `points`, each hit's [position](crate::Scene::hit_point).
    /// That of a miss is NaN.
    ///
    /// # Errors
    /// Those of [`closest`](Self::closest).
    pub fn closest_with_points(
        self,
        hits: &mut Hits,
        mut points: Option<&mut Vec<[f64; 3]>>,
    ) -> Result<usize, Error> {
        self.routes.as_ref().map_err(Error::clone)?;
        hits.resize(self.ray_count(), self.question.columns)?;
        points.iter_mut().try_for_each(|points| crate::bulk::resize(points, self.ray_count()))?;
        let Hits { t, object, primitive, uv, normal, front, invalid_rays } = hits;
        let columns = HitsMut { t, object, primitive, uv, normal, front };
        *invalid_rays = self.closest_into(columns, points.map(|points| &mut points[..]))?;
        Ok(*invalid_rays)
    }

    /// The same, into the caller's own columns.
    ///
    /// # Errors
    /// Those of [`closest`](Self::closest), or a column of the wrong length.
    pub fn closest_into(
        self,
        hits: HitsMut<'_>,
        points: Option<&mut [[f64; 3]]>,
    ) -> Result<usize, Error> {
        self.write_closest(hits, points, |point| point, |_| None)
    }

    /// The same with points in `f32`, which is quicker.
    ///
    /// # Errors
    /// Those of [`closest_into`](Self::closest_into), or a query whose points `f32` would blur: see
    /// [`has_f32_results`](Self::has_f32_results).
    pub fn closest_into_f32(
        self,
        hits: HitsMut<'_>,
        points: &mut [[f32; 3]],
    ) -> Result<usize, Error> {
        self.routes.as_ref().map_err(Error::clone)?;
        if !self.has_f32_results() {
            let message = "f32 would blur the points of these rays; use closest_into";
            return Err(error(ErrorKind::InvalidArgument, message));
        }
        self.write_closest(
            hits,
            Some(points),
            |point| point.map(|x| x as f32),
            |points| Some(points),
        )
    }

    /// `in_scene` gives the points as a scene's own, if they need no conversion.
    fn write_closest<P: Copy>(
        self,
        mut hits: HitsMut<'_>,
        mut points: Option<&mut [P]>,
        convert: impl Fn([f64; 3]) -> P,
        in_scene: fn(&mut [P]) -> Option<&mut [[f32; 3]]>,
    ) -> Result<usize, Error> {
        self.routes.as_ref().map_err(Error::clone)?;
        let (count, size) = (self.ray_count(), self.rays_per_input());
        hits.check(count)?;
        points.iter().try_for_each(|points| check_count(points.len(), "points", count, "rays"))?;
        let wanted =
            |column: Columns, length: usize| if length > 0 { column } else { Columns::IDS };
        let normals = hits.normal.len() + hits.front.len();
        let columns =
            Columns::IDS | wanted(Columns::UV, hits.uv.len()) | wanted(Columns::NORMAL, normals);
        let length = if points.is_none() && self.converts_nothing() { usize::MAX } else { BLOCK };
        let (mut found, mut positions, mut invalid) = (Hits::new(), Vec::new(), 0);
        self.for_each_cast(length, |Cast { block, rays, batch }| {
            let targets = block.rows.iter().flat_map(|input| input * size..(input + 1) * size);
            let found = match &block.rows {
                // The caller's own columns take the hits, unless they lack the ids that points need.
                Selection::Range(rows) if points.is_none() || !hits.object.is_empty() => {
                    let rows = rows.start * size..rows.end * size;
                    invalid += batch.closest_into(hits.rows(rows.clone()))?;
                    let HitsMut { t, object, primitive, .. } = hits.rows(rows);
                    HitColumns { first: 0, t, objects: object, primitives: primitive }
                }
                _ => {
                    batch.columns(columns).closest(&mut found)?;
                    invalid += found.invalid_rays();
                    hits.scatter(&found, targets.clone());
                    let (objects, primitives) = (found.object(), found.primitive());
                    HitColumns { first: 0, t: found.t(), objects, primitives }
                }
            };
            if let Some(points) = &mut points {
                let query = block.scene.points_of(rays, found).with_options(block.common);
                if let (Selection::Range(rows), Some(all)) = (&block.rows, in_scene(points)) {
                    return query.write(&mut all[rows.start * size..rows.end * size]);
                }
                query.collect(&mut positions)?;
                let mut positions =
                    positions.iter().map(|&point| convert(block.origin.to_user(point)));
                targets.for_each(|i| points[i] = positions.next().unwrap_or(points[i]));
            }
            Ok(())
        })?;
        Ok(invalid)
    }

    /// Finds whether each ray hits anything.
    ///
    /// # Errors
    /// Those of [`closest`](Self::closest).
    pub fn any(self, flags: &mut Vec<bool>) -> Result<usize, Error> {
        let mut found = AnyHits::new();
        self.one_for_each(flags, |Cast { batch, .. }, flags| {
            batch.any(&mut found)?;
            memory::append(flags, found.hit()).map(|()| found.invalid_rays())
        })
    }

    /// Counts each ray's hits.
    ///
    /// # Errors
    /// Those of [`closest`](Self::closest).
    pub fn count(self, counts: &mut Vec<u32>) -> Result<usize, Error> {
        let mut found = HitCounts::new();
        self.one_for_each(counts, |Cast { batch, .. }, counts| {
            batch.count(&mut found)?;
            memory::append(counts, found.counts()).map(|()| found.invalid_rays())
        })
    }

    /// Finds the `t_min` at which each ray has [left the surface](crate::Scene::spawn) that it starts on.
    ///
    /// # Errors
    /// Those of [`closest`](Self::closest).
    pub fn spawn(self, starts: &mut Vec<f32>) -> Result<usize, Error> {
        self.one_for_each(starts, |Cast { block, rays, .. }, starts| {
            let mut steps = Every::<8>::default();
            let mut invalid = 0;
            for ray in rays.iter() {
                steps.check()?;
                invalid += usize::from(!ray.is_valid());
                memory::push(starts, block.scene.spawn(ray.origin(), ray.direction()).t_min())?;
            }
            Ok(invalid)
        })
    }

    /// Finds every hit, by ray and then by `t`. Ray i has the rows from `offsets[i]` up to `offsets[i + 1]`.
    ///
    /// # Errors
    /// Those of [`closest`](Self::closest).
    pub fn all(self, offsets: &mut Vec<usize>, hits: &mut HitRows) -> Result<usize, Error> {
        let (mut all, mut rows, mut invalid) = (crate::AllHits::new(), Vec::new(), 0);
        let size = self.rays_per_input();
        self.fill_lists(
            LISTED_BLOCK.div_ceil(size),
            size,
            offsets,
            hits,
            |block, counts, hits| {
                self.cast(block, |Cast { block, batch, .. }| {
                    batch.columns(self.question.columns).all(&mut all)?;
                    invalid += all.invalid_rays();
                    memory::extend(counts, all.offsets().windows(2).map(|ends| ends[1] - ends[0]))?;
                    rows.clear();
                    memory::extend(
                        &mut rows,
                        (0..all.hits().len()).map(|row| all.hits().get(row)),
                    )?;
                    hits.append(rows.iter().map(Option::as_ref), block.origin)
                })
            },
        )?;
        Ok(invalid)
    }

    fn rays_per_input(&self) -> usize {
        if let Source::Sensor(sensor, _) = self.question.source { sensor.ray_count() } else { 1 }
    }

    fn ray_count(&self) -> usize {
        self.count.saturating_mul(self.rays_per_input())
    }

    /// Such rays are cast as one block, in which whole images are found.
    fn converts_nothing(&self) -> bool {
        self.has_f32_results()
            && match self.question.source {
                Source::Rows(rows) => rows.is_f32(),
                Source::Columns { origins, directions } => {
                    directions.is_f32() && (origins.is_f32() || origins.len() == 1)
                }
                Source::Sensor(..) => false,
            }
    }

    fn one_for_each<T: Copy>(
        &self,
        results: &mut Vec<T>,
        mut work: impl FnMut(Cast<'_>, &mut Vec<T>) -> Result<usize, Error>,
    ) -> Result<usize, Error> {
        let mut invalid = 0;
        let size = self.rays_per_input();
        self.fill(BLOCK.div_ceil(size), size, results, |block, results| {
            self.cast(block, |cast| work(cast, results).map(|more| invalid += more))
        })?;
        Ok(invalid)
    }

    fn for_each_cast(
        &self,
        rays: usize,
        mut work: impl FnMut(Cast<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.for_each_block(rays.div_ceil(self.rays_per_input()), |block| {
            self.cast(block, &mut work)
        })
    }

    fn cast(
        &self,
        mut block: Block<'_>,
        work: impl FnOnce(Cast<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let RayQuery { source, range, is_leaving, .. } = self.question;
        let (numbers, starts, frames);
        let rays: crate::Rays<'_> = match source {
            Source::Rows(rows) => {
                numbers = rows.about(&block.rows, block.origin, 1)?;
                if rows.width() == 6 {
                    numbers.as_chunks::<6>().0.into()
                } else {
                    numbers.as_chunks::<8>().0.into()
                }
            }
            Source::Columns { origins, directions } => {
                numbers = directions.rounded(&block.rows)?;
                if origins.len() == 1 {
                    crate::Rays::from_origin(
                        block.origin.to_scene(origins.get(0)),
                        numbers.as_chunks().0,
                    )
                } else {
                    starts = origins.about(&block.rows, block.origin, 1)?;
                    crate::Rays::new(starts.as_chunks().0, numbers.as_chunks().0)
                }
            }
            Source::Sensor(sensor, poses) => {
                frames = sensor.frames(&poses, &block.rows, block.origin)?;
                for values in [&mut block.masks, &mut block.ignored].into_iter().flatten() {
                    let mut for_rays = memory::with_capacity(values.len() * sensor.ray_count())?;
                    values.iter().for_each(|&value| {
                        for_rays.extend(std::iter::repeat_n(value, sensor.ray_count()))
                    });
                    *values = Cow::Owned(for_rays);
                }
                (&frames).into()
            }
        };
        let mut batch = block.scene.batch(rays).with_options(block.options());
        if let Some([t_min, t_max]) = range {
            batch = batch.range(t_min, t_max);
        }
        work(Cast { block: &block, rays, batch: if is_leaving { batch.leaving() } else { batch } })
    }
}
