//! Geometries and assemblies.

use crate::convert::{Flat, In, Real, collected, copied, raise, rows, run};
use crate::gil;
use lanecast::world::{self, Kind, Rows};
use lanecast_core::memory;
use numpy::IntoPyArray;
use pyo3::prelude::*;

#[pyclass(frozen, module = "lanecast._native")]
pub struct Geometry(pub world::Geometry);

#[pymethods]
impl Geometry {
    #[new]
    fn new(py: Python<'_>, kind: &str, numbers: Real<'_>, faces: In<'_, u32>) -> PyResult<Self> {
        /// The hull of these takes far longer than starting a thread.
        const MANY_POINTS: usize = 10_000;
        let (kind, given) = (kind.parse().map_err(raise)?, numbers.rows()?);
        match (kind, &numbers) {
            (Kind::Triangles, _) => {
                let faces = rows(&faces)?;
                run(py, || world::Geometry::triangles(given, faces))
            }
            (Kind::Hull, Real::F32(points)) if given.len() >= MANY_POINTS => {
                large_hull(py, rows::<_, f32>(points)?)
            }
            (Kind::Hull, Real::F64(points)) if given.len() >= MANY_POINTS => {
                large_hull(py, rows::<_, f64>(points)?)
            }
            _ => run(py, || world::Geometry::shapes(kind, given)),
        }
        .map(Self)
    }

    #[staticmethod]
    fn height_field(py: Python<'_>, heights: Real<'_>, spacing: [f64; 2]) -> PyResult<Self> {
        let heights = heights.rows()?;
        run(py, || world::Geometry::height_field(heights, spacing)).map(Self)
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn kind(&self) -> &'static str {
        self.0.kind().name()
    }

    fn build_tree(&self, py: Python<'_>, quality: &str, threads: usize) -> PyResult<()> {
        let quality = quality.parse().map_err(raise)?;
        run(py, || lanecast_dispatch::install(threads, || self.0.build_tree(quality))?)
    }

    /// A copy of its numbers and faces.
    fn arrays<'py>(&self, py: Python<'py>) -> PyResult<(Flat<'py, f64>, Flat<'py, u32>)> {
        Ok((
            self.0.to_rows().map_err(raise)?.into_pyarray(py),
            copied(py, self.0.faces().as_flattened())?,
        ))
    }
}

/// Making a hull cannot be cut short, so it is made where Ctrl-C need not wait for it.
fn large_hull<T: world::Number + Send>(py: Python<'_>, points: &[T]) -> PyResult<world::Geometry> {
    let points = memory::copy(points).map_err(raise)?;
    gil::on_own_thread(py, move || world::Geometry::shapes(Kind::Hull, Rows::flat(&points, 3)))?
        .map_err(raise)
}

#[pyclass(frozen, module = "lanecast._native")]
pub struct Assembly(pub world::Assembly);

#[pymethods]
impl Assembly {
    #[new]
    fn new(parts: Vec<Bound<'_, Geometry>>, pairs: In<'_, u32>) -> PyResult<Self> {
        let parts = collected(parts.iter().map(|part| part.get().0.clone()))?;
        world::Assembly::new(&parts, rows(&pairs)?).map(Self).map_err(raise)
    }

    fn pairs<'py>(&self, py: Python<'py>) -> PyResult<Flat<'py, u32>> {
        copied(py, self.0.pairs().as_flattened())
    }
}
