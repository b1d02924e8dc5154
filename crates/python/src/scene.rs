//! Geometries, and the scenes that are built from them.

use crate::convert::{Flat, In, copied, raise, rows, run};
use crate::gil;
use lanecast::{SceneBuilder, Transform};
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
            "planes" => lanecast::Geometry::planes(rows::<_, [f32; 4]>(&numbers)?),
            _ => {
                return Err(PyValueError::new_err(format!(
                    "no kind of geometry is named {kind:?}"
                )));
            }
        };
        geometry.map(Self).map_err(raise)
    }

    /// A copy of the numbers and faces that it was made from.
    fn arrays<'py>(&self, py: Python<'py>) -> PyResult<(Flat<'py>, Flat<'py, u32>)> {
        let (vertices, faces) = self.0.as_triangles().unwrap_or_default();
        let numbers = (self.0.as_spheres().map(bytemuck::cast_slice))
            .or(self.0.as_boxes().map(bytemuck::cast_slice))
            .or(self.0.as_planes().map(bytemuck::cast_slice));
        Ok((
            copied(py, numbers.unwrap_or(vertices.as_flattened()))?,
            copied(py, faces.as_flattened())?,
        ))
    }
}

#[pyfunction]
pub fn check_transform(columns: [[f32; 4]; 4]) -> PyResult<()> {
    Transform::from_matrix(columns).map(drop).map_err(raise)
}

#[pyclass(module = "lanecast._native")]
pub struct Builder(SceneBuilder);

#[pymethods]
impl Builder {
    #[new]
    fn new(quality: &str, backend: &str) -> PyResult<Self> {
        let builder = SceneBuilder::default().quality(quality.parse().map_err(raise)?);
        Ok(Self(builder.backend(backend.parse().map_err(raise)?)))
    }

    fn add(&mut self, geometry: &Geometry) -> u32 {
        self.0.add(&geometry.0)
    }

    fn place(&mut self, id: u32, columns: [[f32; 4]; 4], mask: u32) -> PyResult<()> {
        let transform = Transform::from_matrix(columns).map_err(raise)?;
        self.0.set_transform(id, transform).and_then(|()| self.0.set_mask(id, mask)).map_err(raise)
    }

    /// Returns the object's new geometry.
    fn set_vertices(&mut self, id: u32, vertices: In<'_>) -> PyResult<Option<Geometry>> {
        self.0.set_vertices(id, rows::<_, [f32; 3]>(&vertices)?).map_err(raise)?;
        Ok(self.0.geometry(id).cloned().map(Geometry))
    }

    fn remove(&mut self, id: u32) -> PyResult<()> {
        self.0.remove(id).map_err(raise)
    }

    /// Builds the scene. Later changes are edits of it, so that they reuse its trees.
    fn build(&mut self, py: Python<'_>, threads: usize) -> PyResult<Scene> {
        self.0 = std::mem::take(&mut self.0).threads(threads);
        let scene = run(py, || self.0.build())?;
        self.0 = scene.edit();
        Ok(Scene(scene, AtomicBool::new(false)))
    }
}

#[pyclass(frozen, module = "lanecast._native")]
pub struct Scene(
    pub lanecast::Scene,
    /// Whether it has had an inside test.
    AtomicBool,
);

impl Scene {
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

    fn backend(&self) -> String {
        self.0.backend().to_string()
    }
}
