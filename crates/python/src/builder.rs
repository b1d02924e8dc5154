//! The changes that make the next scene.

use crate::convert::{In, raise, rows, run};
use crate::scene::{Geometry, Scene};
use crate::transforms::{Matrix, rounded};
use lanecast::{Origin, Plane, SceneBuilder};
use pyo3::prelude::*;

/// A builder holds each change until it is built, so it is built after this many unused ids.
const MOST_SKIPPED: usize = 1 << 18;

#[pyclass(module = "lanecast._native")]
pub struct Builder {
    changes: SceneBuilder,
    next_id: u32,
}

#[pymethods]
impl Builder {
    #[new]
    fn new(quality: &str, backend: &str) -> PyResult<Self> {
        let changes = SceneBuilder::default().quality(quality.parse().map_err(raise)?);
        Ok(Self { changes: changes.backend(backend.parse().map_err(raise)?), next_id: 0 })
    }

    /// Adds objects under rising ids. The ids between them stay unused.
    fn add(
        &mut self,
        py: Python<'_>,
        ids: In<'_, u32>,
        geometries: Vec<Py<Geometry>>,
        matrices: In<'_, f64>,
        threads: usize,
    ) -> PyResult<()> {
        let nothing = lanecast::Geometry::planes(&[] as &[Plane]).map_err(raise)?;
        let (matrices, mut skipped) = (rows::<_, Matrix>(&matrices)?, 0);
        for ((&id, geometry), matrix) in ids.as_slice()?.iter().zip(geometries).zip(matrices) {
            while self.next_id < id {
                let unused = self.changes.add(&nothing);
                self.changes.remove(unused).map_err(raise)?;
                (self.next_id, skipped) = (unused + 1, skipped + 1);
                if skipped % MOST_SKIPPED == 0 {
                    self.build(py, [0.0; 3], threads)?;
                }
            }
            let transform = rounded(matrix).map_err(raise)?;
            self.next_id =
                self.changes.add_instance(&geometry.get().0, transform).saturating_add(1);
        }
        Ok(())
    }

    fn set_transforms(&mut self, ids: In<'_, u32>, matrices: In<'_, f64>) -> PyResult<()> {
        let mut each = ids.as_slice()?.iter().zip(rows::<_, Matrix>(&matrices)?);
        each.try_for_each(|(&id, matrix)| self.changes.set_transform(id, rounded(matrix)?))
            .map_err(raise)
    }

    fn set_filters(
        &mut self,
        ids: In<'_, u32>,
        masks: In<'_, u32>,
        groups: In<'_, u32>,
    ) -> PyResult<()> {
        for ((&id, &mask), &group) in
            ids.as_slice()?.iter().zip(masks.as_slice()?).zip(groups.as_slice()?)
        {
            self.changes.set_mask(id, mask).map_err(raise)?;
            self.changes.set_group(id, group).map_err(raise)?;
        }
        Ok(())
    }

    /// Returns the object's new geometry.
    fn set_vertices(&mut self, id: u32, vertices: In<'_>) -> PyResult<Option<Geometry>> {
        self.changes.set_vertices(id, rows::<_, [f32; 3]>(&vertices)?).map_err(raise)?;
        Ok(self.changes.geometry(id).cloned().map(Geometry))
    }

    fn remove(&mut self, id: u32) -> PyResult<()> {
        self.changes.remove(id).map_err(raise)
    }

    /// Builds the scene. Later changes are edits of it, so that they reuse its trees.
    fn build(&mut self, py: Python<'_>, origin: [f64; 3], threads: usize) -> PyResult<Scene> {
        let origin = Origin::new(origin).map_err(raise)?;
        self.changes = std::mem::take(&mut self.changes).origin(origin).threads(threads);
        let scene = run(py, || self.changes.build())?;
        self.changes = scene.edit();
        Ok(Scene::new(scene))
    }
}
