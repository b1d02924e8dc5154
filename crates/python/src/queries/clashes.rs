//! What touches within one scene, or within one mesh.

use crate::convert::{Flat, flat, positions, run};
use crate::geometry::Geometry;
use crate::options::Options;
use crate::world::World;
use lanecast::world::Clashes;
use numpy::IntoPyArray;
use pyo3::prelude::*;

#[derive(IntoPyObject)]
pub struct Columns<'py> {
    pairs: Flat<'py, u32>,
    distances: Flat<'py>,
    points: Bound<'py, PyAny>,
    nested: Flat<'py, bool>,
}

#[pyfunction]
pub fn clashes<'py>(
    py: Python<'py>,
    world: &World,
    options: &Options,
    margin: f32,
    limit: usize,
) -> PyResult<Columns<'py>> {
    world.prepare_inside(py)?;
    let borrowed = options.borrowed(py)?;
    let options = borrowed.get()?;
    let mut found = Clashes::new();
    let ((), is_f32) = world.query(
        py,
        |world| world.clashes(margin),
        |query| query.options(options).limit(limit).collect(&mut found),
    )?;
    Ok(Columns {
        pairs: flat(py, found.objects),
        distances: found.distance.into_pyarray(py),
        points: positions(py, found.points.into_flattened(), is_f32)?,
        nested: found.is_nested.into_pyarray(py),
    })
}

#[pyfunction]
pub fn self_intersections<'py>(
    py: Python<'py>,
    mesh: &Geometry,
    limit: usize,
    threads: usize,
) -> PyResult<Flat<'py, u32>> {
    let mut pairs = Vec::new();
    run(py, || {
        mesh.0.rounded()?.0.self_intersections().limit(limit).threads(threads).collect(&mut pairs)
    })?;
    Ok(flat(py, pairs))
}
