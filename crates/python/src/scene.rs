//! Geometries, and the assemblies and scenes that are built from them.

use crate::convert::{Flat, In, collected, column, copied, raise, rows, run};
use crate::gil;
use lanecast_core::memory;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use std::sync::atomic::{AtomicBool, Ordering};

#[pyclass(frozen, module = "lanecast._native")]
pub struct Geometry(pub lanecast::Geometry);

#[pymethods]
impl Geometry {
    #[new]
    fn new(py: Python<'_>, kind: &str, numbers: In<'_>, faces: In<'_, u32>) -> PyResult<Self> {
        let geometry = match kind {
            "triangles" => {
                let (vertices, faces) = (rows::<_, [f32; 3]>(&numbers)?, rows(&faces)?);
                gil::released(py, || lanecast::Geometry::triangles(vertices, faces))?
            }
            "spheres" => lanecast::Geometry::spheres(rows::<_, [f32; 4]>(&numbers)?),
            "boxes" => lanecast::Geometry::boxes(rows::<_, [f32; 6]>(&numbers)?),
            "capsules" => lanecast::Geometry::capsules(rows::<_, [f32; 7]>(&numbers)?),
            "cylinders" => lanecast::Geometry::cylinders(rows::<_, [f32; 7]>(&numbers)?),
            "hull" => return hull(py, rows(&numbers)?).map(Self),
            "planes" => lanecast::Geometry::planes(rows::<_, [f32; 4]>(&numbers)?),
            _ => {
                return Err(PyValueError::new_err(format!(
                    "no kind of geometry is named {kind:?}"
                )));
            }
        };
        geometry.map(Self).map_err(raise)
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn build_tree(&self, py: Python<'_>, quality: &str, threads: usize) -> PyResult<()> {
        let quality = quality.parse().map_err(raise)?;
        // Rayon's global pool would not survive a fork.
        run(py, || lanecast_dispatch::install(threads, || self.0.build_tree(quality))?)
    }

    /// A copy of the numbers and faces that it was made from. For a hull, those are its corners.
    fn arrays<'py>(&self, py: Python<'py>) -> PyResult<(Flat<'py>, Flat<'py, u32>)> {
        let (vertices, faces) = self.0.as_triangles().unwrap_or_default();
        let faces = if self.0.is_hull() { &[] } else { faces };
        let numbers = (self.0.as_spheres().map(bytemuck::cast_slice))
            .or(self.0.as_boxes().map(bytemuck::cast_slice))
            .or(self.0.as_capsules().map(bytemuck::cast_slice))
            .or(self.0.as_cylinders().map(bytemuck::cast_slice))
            .or(self.0.as_planes().map(bytemuck::cast_slice));
        Ok((
            copied(py, numbers.unwrap_or(vertices.as_flattened()))?,
            copied(py, faces.as_flattened())?,
        ))
    }
}

/// Making a hull cannot be cut short, so a large one is made where Ctrl-C need not wait for it.
fn hull(py: Python<'_>, points: &[[f32; 3]]) -> PyResult<lanecast::Geometry> {
    /// These take far longer than starting a thread.
    const MANY_POINTS: usize = 10_000;
    if points.len() < MANY_POINTS {
        return run(py, || lanecast::Geometry::hull(points));
    }
    let points = memory::copy(points).map_err(raise)?;
    gil::on_own_thread(py, move || lanecast::Geometry::hull(&points))?.map_err(raise)
}

#[pyclass(frozen, module = "lanecast._native")]
pub struct Assembly(pub lanecast::Assembly);

#[pymethods]
impl Assembly {
    #[new]
    fn new(parts: Vec<Bound<'_, Geometry>>, pairs: In<'_, u32>) -> PyResult<Self> {
        let parts = collected(parts.iter().map(|part| part.get().0.clone()))?;
        lanecast::Assembly::new(&parts, rows(&pairs)?).map(Self).map_err(raise)
    }

    fn pairs<'py>(&self, py: Python<'py>) -> PyResult<Flat<'py, u32>> {
        copied(py, self.0.pairs().as_flattened())
    }
}

#[pyclass(frozen, module = "lanecast._native")]
pub struct Scene(
    pub lanecast::Scene,
    /// Whether it has had an inside test.
    AtomicBool,
);

impl Scene {
    pub fn new(scene: lanecast::Scene) -> Self {
        Self(scene, AtomicBool::new(false))
    }

    /// The first inside test finds the meshes' borders, and cannot be cut short. In a large scene it
    /// is made here, where Ctrl-C need not wait for it.
    pub fn prepare_inside(&self, py: Python<'_>) -> PyResult<()> {
        /// Some 100,000 triangles, whose borders take far longer than starting a thread.
        const LARGE_BYTES: usize = 5 << 20;
        if !self.1.load(Ordering::Relaxed)
            && let Some(bounds) = self.0.bounds().filter(|_| self.0.tree_bytes() > LARGE_BYTES)
        {
            let scene = self.0.clone();
            let test = move || scene.inside(&[bounds.min]).threads(1).collect(&mut Vec::new());
            gil::on_own_thread(py, test)?.map_err(raise)?;
        }
        self.1.store(true, Ordering::Relaxed);
        Ok(())
    }
}

#[pymethods]
impl Scene {
    fn bounds(&self) -> Option<[[f32; 3]; 2]> {
        self.0.bounds().map(|bounds| [bounds.min, bounds.max])
    }

    /// Six numbers for each id, which are NaN if it has no bounds.
    fn object_bounds<'py>(&self, py: Python<'py>, ids: In<'_, u32>) -> PyResult<Flat<'py>> {
        column(py, ids.as_slice()?, |&id| {
            self.0.object_bounds(id).map_or([f32::NAN; 6], |b| bytemuck::cast([b.min, b.max]))
        })
    }

    fn backend(&self) -> String {
        self.0.backend().to_string()
    }
}
