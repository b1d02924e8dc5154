//! Queries at points.

use crate::convert::{Flat, In, collect, column, rows, run};
use crate::filters::{Filters, View};
use crate::scene::Scene;
use lanecast::{Bulk, ClosestPoint, INVALID_ID, Visibility};
use lanecast_core::memory;
use lanecast_dispatch::interrupt::Every;
use numpy::IntoPyArray;
use pyo3::prelude::*;

/// Points with their options.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Points<'py> {
    points: In<'py>,
    filters: PyRef<'py, Filters>,
    within: Option<f32>,
    skips_invalid: bool,
    by_parity: bool,
    threads: usize,
}

impl Points<'_> {
    fn collect<T: Clone + Default + Send>(
        &self,
        scene: &Scene,
        start: impl for<'a> FnOnce(&'a lanecast::Scene, &'a [[f32; 3]]) -> Bulk<'a, T>,
    ) -> PyResult<Vec<T>> {
        let view = self.view(scene)?;
        let mut query = view.bulk(start(&view.scene, rows(&self.points)?))?;
        if let Some(distance) = self.within {
            query = query.within(distance);
        }
        if self.skips_invalid {
            query = query.skip_invalid();
        }
        if self.by_parity {
            query = query.by_parity();
        }
        collect(self.points.py(), query, self.threads)
    }

    fn view(&self, scene: &Scene) -> PyResult<View<'_>> {
        self.filters.view(self.points.py(), scene)
    }
}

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
    points: Points<'_>,
) -> PyResult<Closest<'py>> {
    let found = points.collect(scene, lanecast::Scene::closest_points)?;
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
    points: Points<'_>,
    signed: bool,
) -> PyResult<Flat<'py>> {
    if signed {
        scene.prepare_inside(py)?;
    }
    let query = if signed { lanecast::Scene::signed_distances } else { lanecast::Scene::distances };
    Ok(points.collect(scene, query)?.into_pyarray(py))
}

#[pyfunction]
pub fn inside<'py>(
    py: Python<'py>,
    scene: &Scene,
    points: Points<'_>,
) -> PyResult<Flat<'py, bool>> {
    scene.prepare_inside(py)?;
    Ok(points.collect(scene, lanecast::Scene::inside)?.into_pyarray(py))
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
    reduce: bool,
}

#[pyfunction]
pub fn visibility<'py>(
    py: Python<'py>,
    scene: &Scene,
    points: Points<'_>,
    normals: Option<In<'_>>,
    options: VisibilityOptions<'_>,
) -> PyResult<Bound<'py, PyAny>> {
    let VisibilityOptions { directions, weights, by_cosine, t_max, reduce } = options;
    let view = points.view(scene)?;
    let query = view.scene.visibility(rows(&points.points)?, rows(&directions)?);
    let query = query.t_max(t_max).threads(points.threads);
    let mut query = view.apply(query, Visibility::masks, Visibility::ignore_each)?;
    if let Some(normals) = &normals {
        query = query.normals(rows(normals)?);
    }
    if let Some(weights) = &weights {
        query = query.weights(weights.as_slice()?);
    }
    if !reduce {
        let mut flags = Vec::new();
        run(py, || query.flags(&mut flags))?;
        return Ok(flags.into_pyarray(py).into_any());
    }
    let (query, mut sums) = (if by_cosine { query.by_cosine() } else { query }, Vec::new());
    run(py, || query.collect(&mut sums))?;
    Ok(sums.into_pyarray(py).into_any())
}
