//! What touches within one scene, or within one mesh.

use crate::convert::{Flat, column, run};
use crate::filters::Filters;
use crate::scene::{Geometry, Scene};
use lanecast::Clash;
use numpy::IntoPyArray;
use pyo3::prelude::*;

#[derive(IntoPyObject)]
pub struct Clashes<'py> {
    pairs: Flat<'py, u32>,
    distances: Flat<'py>,
    points: Flat<'py>,
    nested: Flat<'py, bool>,
}

#[pyfunction]
pub fn clashes<'py>(
    py: Python<'py>,
    scene: &Scene,
    filters: &Filters,
    margin: f32,
    limit: usize,
    threads: usize,
) -> PyResult<Clashes<'py>> {
    scene.prepare_inside(py)?;
    let (seen, mut found) = (filters.view(py, scene)?.scene, Vec::new());
    run(py, || seen.clashes().margin(margin).limit(limit).threads(threads).collect(&mut found))?;
    Ok(Clashes {
        pairs: column(py, &found, Clash::objects)?,
        distances: column(py, &found, |own| [own.distance()])?,
        points: column(py, &found, |own| bytemuck::cast::<_, [f32; 6]>(own.points()))?,
        nested: column(py, &found, |own| [own.is_nested()])?,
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
    run(py, || mesh.0.self_intersections().limit(limit).threads(threads).collect(&mut pairs))?;
    Ok(pairs.into_flattened().into_pyarray(py))
}
