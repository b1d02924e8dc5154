//! Mesh files and point clouds. Each is read on a thread of its own, which Ctrl-C need not wait for.

use crate::convert::{Flat, raise};
use crate::gil;
use lanecast::{Error, Origin};
use lanecast_core::memory;
use lanecast_io::{ErrorKind, Model};
use numpy::IntoPyArray;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use std::path::PathBuf;

#[derive(IntoPyObject)]
pub struct Mesh<'py> {
    vertices: Bound<'py, PyAny>,
    faces: Flat<'py, u32>,
    polygon_ids: Flat<'py, u32>,
}

/// A mesh's arrays. Its vertices are `precise` if it has those.
struct Arrays {
    rounded: Vec<[f32; 3]>,
    precise: Option<Vec<[f64; 3]>>,
    faces: Vec<[u32; 3]>,
    polygons: Vec<u32>,
}

impl Arrays {
    fn new(mesh: lanecast_io::Mesh) -> Result<Self, Error> {
        let is_far = Origin::for_points(mesh.bounds().into_iter().flatten()) != Origin::ZERO;
        let arrays = mesh.into_arrays();
        let numbers = 0..arrays.triangles.len() as u32;
        Ok(Self {
            rounded: arrays.vertices,
            precise: arrays.precise_vertices.filter(|_| is_far),
            faces: arrays.triangles,
            polygons: arrays.polygons.map_or_else(|| memory::collect(numbers), Ok)?,
        })
    }
}

pub fn raise_for_file(error: lanecast_io::Error) -> PyErr {
    match error.kind() {
        ErrorKind::Io(kind) => std::io::Error::new(kind, error.to_string()).into(),
        _ => PyValueError::new_err(error.to_string()),
    }
}

#[pyfunction]
pub fn read_points(py: Python<'_>, path: PathBuf) -> PyResult<Flat<'_, f64>> {
    let points = gil::on_own_thread(py, || lanecast_io::read_points(path))?;
    Ok(points.map_err(raise_for_file)?.into_flattened().into_pyarray(py))
}

/// The meshes, and then for each placement, its mesh's index and the columns of its matrix.
#[pyfunction]
pub fn read_meshes(
    py: Python<'_>,
    path: PathBuf,
) -> PyResult<(Vec<Mesh<'_>>, Flat<'_, usize>, Flat<'_, f64>)> {
    let take_apart = |model: Model| {
        let indices = memory::collect(model.placements().iter().map(|placement| placement.mesh()))?;
        let matrices =
            memory::collect(model.placements().iter().map(|placement| placement.matrix()))?;
        let meshes: Vec<_> =
            model.into_meshes().into_iter().map(Arrays::new).collect::<Result<_, _>>()?;
        Ok((meshes, indices, matrices))
    };
    let parts = gil::on_own_thread(py, move || Model::load(path).map(take_apart))?;
    let (meshes, indices, matrices) = parts.map_err(raise_for_file)?.map_err(raise)?;
    let arrays = meshes.into_iter().map(|Arrays { rounded, precise, faces, polygons }| Mesh {
        vertices: match precise {
            None => rounded.into_flattened().into_pyarray(py).into_any(),
            Some(precise) => precise.into_flattened().into_pyarray(py).into_any(),
        },
        faces: faces.into_flattened().into_pyarray(py),
        polygon_ids: polygons.into_pyarray(py),
    });
    let columns = matrices.into_flattened().into_flattened().into_pyarray(py);
    Ok((arrays.collect(), indices.into_pyarray(py), columns))
}
