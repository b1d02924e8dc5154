//! Moving spheres.

use crate::convert::{Flat, Real, flat, positions, run};
use crate::options::Options;
use crate::world::World;
use lanecast::world::{self, Impacts};
use numpy::IntoPyArray;
use pyo3::prelude::*;

#[derive(IntoPyObject)]
pub struct Columns<'py> {
    t: Flat<'py>,
    point: Bound<'py, PyAny>,
    normal: Flat<'py>,
    end: Bound<'py, PyAny>,
    velocity: Flat<'py>,
    geometry_ids: Flat<'py, u32>,
    primitive_ids: Flat<'py, u32>,
}

fn columns(py: Python<'_>, found: Impacts, is_f32: bool) -> PyResult<Columns<'_>> {
    Ok(Columns {
        t: found.t.into_pyarray(py),
        point: positions(py, found.point, is_f32)?,
        normal: flat(py, found.normal),
        end: positions(py, found.end, is_f32)?,
        velocity: flat(py, found.velocity),
        geometry_ids: found.object.into_pyarray(py),
        primitive_ids: found.primitive.into_pyarray(py),
    })
}

/// A row is a start, an end, a radius and a restitution.
#[pyfunction]
pub fn sweep_scene<'py>(
    py: Python<'py>,
    world: &World,
    rows: Real<'_>,
    options: &Options,
) -> PyResult<Columns<'py>> {
    let borrowed = options.borrowed(py)?;
    let (rows, options) = (rows.rows()?, borrowed.get()?);
    let mut found = Impacts::new();
    let ((), is_f32) = world.query(
        py,
        |world| world.sweeps(rows),
        |query| query.options(options).collect(&mut found),
    )?;
    columns(py, found, is_f32)
}

#[pyfunction]
pub fn sweep_plane<'py>(
    py: Python<'py>,
    plane: [f64; 4],
    rows: Real<'_>,
    options: &Options,
) -> PyResult<Columns<'py>> {
    let borrowed = options.borrowed(py)?;
    let (rows, options) = (rows.rows()?, borrowed.get()?);
    let mut found = Impacts::new();
    let is_f32 = run(py, || {
        let query = world::sweep_plane(rows, plane).options(options);
        let is_f32 = query.has_f32_results();
        query.collect(&mut found).map(|()| is_f32)
    })?;
    columns(py, found, is_f32)
}
