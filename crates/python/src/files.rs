//! Mesh files.

use crate::convert::Flat;
use lanecast_io::{ErrorKind, Model};
use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use std::path::PathBuf;

/// Vertices as `f32` and as they were read, triangles, and each triangle's face in the file.
type Mesh<'py> = (Flat<'py>, Flat<'py, f64>, Flat<'py, u32>, Flat<'py, u32>);
/// A mesh's index, and the columns of its matrix.
type Placement = (usize, [[f64; 4]; 4]);

#[pyfunction]
pub fn load(py: Python<'_>, path: PathBuf) -> PyResult<(Vec<Mesh<'_>>, Vec<Placement>)> {
    let model = py.detach(|| Model::load(path)).map_err(|error| match error.kind() {
        ErrorKind::Io(kind) => std::io::Error::new(kind, error.to_string()).into(),
        _ => PyValueError::new_err(error.to_string()),
    })?;
    let meshes = model.meshes().iter().map(|mesh| {
        let faces: Vec<u32> =
            (0..mesh.triangles().len() as u32).filter_map(|i| mesh.polygon_of(i)).collect();
        (
            PyArray1::from_slice(py, mesh.vertices().as_flattened()),
            mesh.precise_vertices().collect::<Vec<_>>().into_flattened().into_pyarray(py),
            PyArray1::from_slice(py, mesh.triangles().as_flattened()),
            faces.into_pyarray(py),
        )
    });
    Ok((
        meshes.collect(),
        model.placements().iter().map(|placement| (placement.mesh(), placement.matrix())).collect(),
    ))
}
