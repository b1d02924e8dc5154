//! Convex shapes.

use crate::convert::{Flat, In, collect, column, pose, raise, rows};
use crate::gil;
use lanecast_core::memory;
use numpy::IntoPyArray;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

#[pyclass(frozen, module = "lanecast._native")]
pub struct Convex(lanecast::Convex);

#[pymethods]
impl Convex {
    #[new]
    fn new(py: Python<'_>, vertices: In<'_>, faces: Vec<Vec<u32>>) -> PyResult<Self> {
        /// Each vertex is tested against each face. This many tests take about a millisecond.
        const MANY_TESTS: usize = 1 << 20;
        let vertices = memory::copy(rows::<_, [f32; 3]>(&vertices)?).map_err(raise)?;
        let is_slow = vertices.len().saturating_mul(faces.len()) > MANY_TESTS;
        let make = move || lanecast::Convex::new(&vertices, &faces);
        if is_slow { gil::on_own_thread(py, make)? } else { make() }.map(Self).map_err(raise)
    }

    #[staticmethod]
    fn cuboid(half_extents: [f32; 3]) -> PyResult<Self> {
        lanecast::Convex::cuboid(half_extents).map(Self).map_err(raise)
    }

    fn with_pose(&self, row: [f32; 7]) -> PyResult<Self> {
        Ok(Self(self.0.clone().with_pose(pose(row)?)))
    }

    fn bounds(&self) -> [f32; 6] {
        bytemuck::cast(self.0.bounds())
    }

    fn separation(&self, py: Python<'_>, other: &Self) -> (f32, [f32; 3]) {
        let separation = py.detach(|| self.0.separation(&other.0));
        (separation.depth(), separation.normal())
    }
}

/// The shapes, each in its row's pose.
fn posed(shapes: &[PyRef<'_, Convex>], poses: In<'_>) -> PyResult<Vec<lanecast::Convex>> {
    let shapes = shapes.iter().map(|shape| shape.0.clone());
    let poses = rows(&poses)?;
    if poses.len() != shapes.len() {
        return Err(PyValueError::new_err(format!(
            "there are {} poses but {} shapes",
            poses.len(),
            shapes.len()
        )));
    }
    let mut posed = memory::with_capacity(poses.len()).map_err(raise)?;
    for (shape, &row) in shapes.zip(poses) {
        posed.push(shape.with_pose(pose(row)?));
    }
    Ok(posed)
}

/// A copy, so that no other thread can change an index between its check and its use.
fn own_pairs(pairs: &In<'_, u32>) -> PyResult<Vec<[u32; 2]>> {
    memory::copy(rows(pairs)?).map_err(raise)
}

#[pyfunction]
pub fn convex_separations<'py>(
    py: Python<'py>,
    shapes: Vec<PyRef<'_, Convex>>,
    poses: In<'_>,
    pairs: In<'_, u32>,
    threads: usize,
) -> PyResult<(Flat<'py>, Flat<'py>)> {
    let found = collect(
        py,
        lanecast::Convex::separations(&posed(&shapes, poses)?, &own_pairs(&pairs)?),
        threads,
    )?;
    Ok((column(py, &found, |found| [found.depth()])?, column(py, &found, |found| found.normal())?))
}

#[pyfunction]
pub fn convex_overlaps<'py>(
    py: Python<'py>,
    shapes: Vec<PyRef<'_, Convex>>,
    poses: In<'_>,
    pairs: In<'_, u32>,
    threads: usize,
) -> PyResult<Flat<'py, bool>> {
    Ok(collect(
        py,
        lanecast::Convex::overlaps(&posed(&shapes, poses)?, &own_pairs(&pairs)?),
        threads,
    )?
    .into_pyarray(py))
}
