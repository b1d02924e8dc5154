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

/// A mesh's arrays. One of the two lists of vertices is empty.
struct Copied {
    rounded: Vec<[f32; 3]>,
    precise: Vec<[f64; 3]>,
    faces: Vec<[u32; 3]>,
    polygons: Vec<u32>,
}

impl Copied {
    fn new(mesh: &lanecast_io::Mesh) -> Result<Self, Error> {
        let is_far = Origin::for_points(mesh.bounds().into_iter().flatten()) != Origin::ZERO;
        let needs_f64 = is_far && !mesh.rows().is_f32();
        let triangles = 0..mesh.triangles().len() as u32;
        Ok(Self {
            rounded: memory::copy(if needs_f64 { &[] } else { mesh.vertices() })?,
            precise: if needs_f64 { memory::collect(mesh.precise_vertices())? } else { Vec::new() },
            faces: memory::copy(mesh.triangles())?,
            polygons: memory::collect(triangles.map(|i| mesh.polygon_of(i).unwrap_or(i)))?,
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
    let copy = |model: Model| {
        let meshes: Vec<_> = model.meshes().iter().map(Copied::new).collect::<Result<_, _>>()?;
        let indices = memory::collect(model.placements().iter().map(|placement| placement.mesh()))?;
        Ok((
            meshes,
            indices,
            memory::collect(model.placements().iter().map(|placement| placement.matrix()))?,
        ))
    };
    let copies = gil::on_own_thread(py, move || Model::load(path).map(copy))?;
    let (meshes, indices, matrices) = copies.map_err(raise_for_file)?.map_err(raise)?;
    let arrays = meshes.into_iter().map(|Copied { rounded, precise, faces, polygons }| Mesh {
        vertices: match precise.is_empty() {
            true => rounded.into_flattened().into_pyarray(py).into_any(),
            false => precise.into_flattened().into_pyarray(py).into_any(),
        },
        faces: faces.into_flattened().into_pyarray(py),
        polygon_ids: polygons.into_pyarray(py),
    });
    let columns = matrices.into_flattened().into_flattened().into_pyarray(py);
    Ok((arrays.collect(), indices.into_pyarray(py), columns))
}
