//! Mesh files.

use crate::convert::{Flat, raise};
use crate::gil;
use crate::scene::Geometry;
use lanecast::{Origin, place_meshes};
use lanecast_io::ErrorKind;
use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use std::collections::HashMap;
use std::path::PathBuf;

#[derive(IntoPyObject)]
struct Mesh<'py> {
    rounded: Flat<'py>,
    precise: Flat<'py, f64>,
    faces: Flat<'py, u32>,
    polygon_ids: Flat<'py, u32>,
}

#[derive(IntoPyObject)]
struct Placement {
    /// An index into the meshes, or into a `Placed`'s geometries.
    index: usize,
    columns: [[f64; 4]; 4],
}

/// A model that is ready for a scene.
#[derive(Default, IntoPyObject)]
struct Placed {
    geometries: Vec<Geometry>,
    /// One for each geometry.
    origins: Vec<[f64; 3]>,
    placements: Vec<Placement>,
}

#[pyclass(frozen, module = "lanecast._native")]
pub struct Model(lanecast_io::Model);

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        let model = gil::on_own_thread(py, || lanecast_io::Model::load(path))?;
        model.map(Self).map_err(|error| match error.kind() {
            ErrorKind::Io(kind) => std::io::Error::new(kind, error.to_string()).into(),
            _ => PyValueError::new_err(error.to_string()),
        })
    }

    fn meshes<'py>(&self, py: Python<'py>) -> Vec<Mesh<'py>> {
        let arrays = |mesh: &lanecast_io::Mesh| {
            let polygons = (0..mesh.triangles().len() as u32).filter_map(|i| mesh.polygon_of(i));
            Mesh {
                rounded: PyArray1::from_slice(py, mesh.vertices().as_flattened()),
                precise: Vec::from_iter(mesh.precise_vertices()).into_flattened().into_pyarray(py),
                faces: PyArray1::from_slice(py, mesh.triangles().as_flattened()),
                polygon_ids: Vec::from_iter(polygons).into_pyarray(py),
            }
        };
        self.0.meshes().iter().map(arrays).collect()
    }

    fn placements(&self) -> Vec<Placement> {
        let placements = self.0.placements().iter();
        placements.map(|p| Placement { index: p.mesh(), columns: p.matrix() }).collect()
    }

    fn place(&self, py: Python<'_>, origin: [f64; 3]) -> PyResult<Placed> {
        let meshes = self.0.meshes().iter().map(|mesh| (mesh.precise_vertices(), mesh.triangles()));
        let placements = self.0.placements().iter().map(|p| (p.mesh(), p.matrix()));
        let all = py.detach(|| place_meshes(meshes, placements, Origin::new(origin)?));
        let (mut placed, mut indices) = (Placed::default(), HashMap::new());
        for mesh in &all.map_err(raise)? {
            // Clones of a geometry have their vertices at one address.
            let address = mesh.geometry().as_triangles().map(|(vertices, _)| vertices.as_ptr());
            let index = *indices.entry(address).or_insert_with(|| {
                placed.geometries.push(Geometry(mesh.geometry().clone()));
                placed.origins.push(mesh.geometry_origin().position());
                placed.geometries.len() - 1
            });
            placed.placements.push(Placement { index, columns: mesh.matrix() });
        }
        Ok(placed)
    }
}
