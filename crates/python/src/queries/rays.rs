//! Ray queries.

use super::sensors::Sensor;
use crate::convert::{Flat, Out, Real, flat, rows_mut, splits};
use crate::options::Options;
use crate::world::World;
use lanecast::world::{self, HitRows, Query, RayQuery};
use lanecast::{Columns, Error, HitsMut};
use lanecast_core::memory;
use numpy::IntoPyArray;
use pyo3::prelude::*;

/// Rays with their options. The rows are whole rays, or directions if there are origins, or poses if
/// there is a sensor.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Rays<'py> {
    world: Bound<'py, World>,
    rows: Real<'py>,
    origins: Option<Real<'py>>,
    sensor: Option<Bound<'py, Sensor>>,
    range: Option<[f32; 2]>,
    options: Bound<'py, Options>,
    is_leaving: bool,
}

impl Rays<'_> {
    /// Runs a query on them. It returns how many were invalid, and whether `f32` holds their hits' points.
    fn run(
        &self,
        finish: impl for<'a> FnOnce(Query<'a, RayQuery<'a>>) -> Result<usize, Error> + Send,
    ) -> PyResult<(usize, bool)> {
        let py = self.world.py();
        let rows = self.rows.rows()?;
        let rays = match (&self.sensor, &self.origins) {
            (Some(sensor), _) => world::Rays::from_sensor(sensor.get().get(), rows),
            (_, Some(origins)) => world::Rays::new(origins.rows()?, rows),
            _ => rows.into(),
        };
        let borrowed = self.options.get().borrowed(py)?;
        let (options, range, is_leaving) = (borrowed.get()?, self.range, self.is_leaving);
        self.world.get().query(
            py,
            |world| world.batch(rays).options(options),
            |mut query| {
                if let Some([t_min, t_max]) = range {
                    query = query.range(t_min, t_max);
                }
                finish(if is_leaving { query.leaving() } else { query })
            },
        )
    }
}

/// Writes the columns that are given. It returns how many rays were invalid, and the hits' points if
/// they are wanted.
#[pyfunction]
pub fn cast_closest<'py>(
    rays: Rays<'py>,
    wants_points: bool,
    mut t: Option<Out<'_>>,
    mut object: Option<Out<'_, u32>>,
    mut primitive: Option<Out<'_, u32>>,
    mut uv: Option<Out<'_>>,
    mut normal: Option<Out<'_>>,
) -> PyResult<(usize, Bound<'py, PyAny>)> {
    let t = rows_mut(&mut t)?;
    let count = if wants_points { t.len() } else { 0 };
    let (mut wide, mut narrow) = (Vec::new(), Vec::new());
    let hits = HitsMut::new(t).ids(rows_mut(&mut object)?, rows_mut(&mut primitive)?);
    let hits = hits.uv(rows_mut(&mut uv)?).normal(rows_mut(&mut normal)?);
    let (invalid, is_f32) = rays.run(|query| {
        if wants_points && query.has_f32_results() {
            narrow = memory::zeroed(count)?;
            return query.closest_into_f32(hits, &mut narrow);
        }
        wide = memory::zeroed(count)?;
        query.closest_into(hits, wants_points.then_some(&mut wide))
    })?;
    let py = rays.world.py();
    Ok((invalid, if is_f32 { flat(py, narrow).into_any() } else { flat(py, wide).into_any() }))
}

#[pyfunction]
pub fn cast_any(rays: Rays<'_>) -> PyResult<(usize, Flat<'_, bool>)> {
    let mut flags = Vec::new();
    let (invalid, _) = rays.run(|query| query.any(&mut flags))?;
    Ok((invalid, flags.into_pyarray(rays.world.py())))
}

#[pyfunction]
pub fn count_hits(rays: Rays<'_>) -> PyResult<(usize, Flat<'_, u32>)> {
    let mut counts = Vec::new();
    let (invalid, _) = rays.run(|query| query.count(&mut counts))?;
    Ok((invalid, counts.into_pyarray(rays.world.py())))
}

/// The `t` at which each ray has left the surface that it starts on.
#[pyfunction]
pub fn spawn(rays: Rays<'_>) -> PyResult<Flat<'_>> {
    let mut starts = Vec::new();
    rays.run(|query| query.spawn(&mut starts))?;
    Ok(starts.into_pyarray(rays.world.py()))
}

#[derive(IntoPyObject)]
pub struct Listed<'py> {
    ray_splits: Flat<'py, i64>,
    t_hit: Flat<'py>,
    geometry_ids: Flat<'py, u32>,
    primitive_ids: Flat<'py, u32>,
    primitive_uvs: Flat<'py>,
}

/// Returns how many rays were invalid, and the hits.
#[pyfunction]
pub fn cast_all(rays: Rays<'_>) -> PyResult<(usize, Listed<'_>)> {
    let py = rays.world.py();
    let mut offsets = Vec::new();
    let mut hits = HitRows::new();
    let (invalid, _) =
        rays.run(|query| query.columns(Columns::IDS | Columns::UV).all(&mut offsets, &mut hits))?;
    let listed = Listed {
        ray_splits: splits(py, offsets)?,
        t_hit: hits.t.into_pyarray(py),
        geometry_ids: hits.object.into_pyarray(py),
        primitive_ids: hits.primitive.into_pyarray(py),
        primitive_uvs: flat(py, hits.uv),
    };
    Ok((invalid, listed))
}
