//! Queries at points.

use crate::convert::{Flat, In, collect, column, rows, run};
use crate::scene::Scene;
use lanecast::{ClosestPoint, INVALID_ID};
use lanecast_core::memory;
use lanecast_dispatch::interrupt::Every;
use numpy::IntoPyArray;
use pyo3::prelude::*;

#[derive(IntoPyObject)]
pub struct Closest<'py> {
    points: Flat<'py>,
    geometry_ids: Flat<'py, u32>,
    primitive_ids: Flat<'py, u32>,
    primitive_uvs: Flat<'py>,
    primitive_normals: Flat<'py>,
}

#[pyfunction]
pub fn closest_points<'py>(
    py: Python<'py>,
    scene: &Scene,
    points: In<'_>,
    threads: usize,
) -> PyResult<Closest<'py>> {
    let found = collect(py, scene.0.closest_points(rows(&points)?), threads)?;
    let id = |field: fn(&ClosestPoint) -> u32| {
        column(py, &found, |c| [c.as_ref().map_or(INVALID_ID, field)])
    };
    Ok(Closest {
        points: column(py, &found, |c| c.map_or([f32::INFINITY; 3], |c| c.point()))?,
        geometry_ids: id(ClosestPoint::object)?,
        primitive_ids: id(ClosestPoint::primitive)?,
        primitive_uvs: column(py, &found, |c| c.map_or([0.0; 2], |c| c.uv()))?,
        primitive_normals: column(py, &found, |c| c.map_or([0.0; 3], |c| c.normal()))?,
    })
}

#[pyfunction]
pub fn distances<'py>(
    py: Python<'py>,
    scene: &Scene,
    points: In<'_>,
    signed: bool,
    threads: usize,
) -> PyResult<Flat<'py>> {
    let points = rows(&points)?;
    if signed {
        scene.prepare_inside(py)?;
    }
    let query = if signed { scene.0.signed_distances(points) } else { scene.0.distances(points) };
    Ok(collect(py, query, threads)?.into_pyarray(py))
}

#[pyfunction]
pub fn inside<'py>(
    py: Python<'py>,
    scene: &Scene,
    points: In<'_>,
    threads: usize,
) -> PyResult<Flat<'py, bool>> {
    scene.prepare_inside(py)?;
    Ok(collect(py, scene.0.inside(rows(&points)?), threads)?.into_pyarray(py))
}

/// The `t` at which each ray has left the surface that it starts on.
#[pyfunction]
pub fn spawn<'py>(py: Python<'py>, scene: &Scene, rays: In<'_>) -> PyResult<Flat<'py>> {
    let rays: &[[[f32; 3]; 2]] = rows(&rays)?;
    let starts = run(py, || {
        let (mut starts, mut steps) = (memory::with_capacity(rays.len())?, Every::<8>::default());
        for &[point, direction] in rays {
            steps.check()?;
            starts.push(scene.0.spawn(point, direction).t_min());
        }
        Ok(starts)
    })?;
    Ok(starts.into_pyarray(py))
}

/// What all the calls of one `visibility` query share.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct VisibilityOptions<'py> {
    directions: In<'py>,
    weights: Option<In<'py>>,
    by_cosine: bool,
    t_max: f32,
    mask: u32,
    threads: usize,
}

#[pyfunction]
pub fn visibility<'py>(
    py: Python<'py>,
    scene: &Scene,
    points: In<'_>,
    normals: Option<In<'_>>,
    options: VisibilityOptions<'_>,
) -> PyResult<Flat<'py>> {
    let VisibilityOptions { directions, weights, by_cosine, t_max, mask, threads } = options;
    let mut query = scene
        .0
        .visibility(rows(&points)?, rows(&directions)?)
        .t_max(t_max)
        .mask(mask)
        .threads(threads);
    if let Some(normals) = &normals {
        query = query.normals(rows(normals)?);
    }
    if let Some(weights) = &weights {
        query = query.weights(weights.as_slice()?);
    }
    let (query, mut sums) = (if by_cosine { query.by_cosine() } else { query }, Vec::new());
    run(py, || query.collect(&mut sums))?;
    Ok(sums.into_pyarray(py))
}
