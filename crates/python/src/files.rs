//! Mesh files and point clouds. All that takes long runs on a thread of its own, which Ctrl-C need
//! not wait for.

use crate::convert::{Flat, raise};
use crate::gil;
use crate::scene::Geometry;
use lanecast::{Error, Origin, PlacedMesh, place_meshes};
use lanecast_core::memory;
use lanecast_io::ErrorKind;
use numpy::IntoPyArray;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

type Matrix = [[f64; 4]; 4];

const IDENTITY: Matrix =
    [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]];

#[derive(IntoPyObject)]
struct Mesh<'py> {
    vertices: Bound<'py, PyAny>,
    faces: Flat<'py, u32>,
    polygon_ids: Flat<'py, u32>,
}

#[derive(IntoPyObject)]
struct Placements<'py> {
    /// Into the meshes, or into a `Placed`'s geometries.
    indices: Flat<'py, usize>,
    columns: Flat<'py, f64>,
}

impl<'py> Placements<'py> {
    fn new(py: Python<'py>, indices: Vec<usize>, matrices: Vec<Matrix>) -> Self {
        let columns = matrices.into_flattened().into_flattened().into_pyarray(py);
        Self { indices: indices.into_pyarray(py), columns }
    }
}

/// A model that is ready for a scene.
#[derive(IntoPyObject)]
struct Placed<'py> {
    geometries: Vec<Described>,
    placements: Placements<'py>,
}

/// A geometry, with what Python would otherwise have to copy it to learn.
#[derive(IntoPyObject)]
struct Described {
    native: Geometry,
    origin: [f64; 3],
    /// Two corners around the triangles, about the origin. None if there are no triangles.
    bounds: Vec<[f32; 3]>,
    /// A byte for each vertex that says whether a face uses it. None if all are used.
    used: Option<Vec<u8>>,
}

impl Described {
    fn new(mesh: &PlacedMesh) -> Result<Self, Error> {
        let (vertices, faces) = mesh.geometry().as_triangles().unwrap_or_default();
        let mut used = memory::zeroed::<u8>(vertices.len())?;
        faces.as_flattened().iter().for_each(|&index| used[index as usize] = 1);
        let points = vertices.iter().zip(&used).filter(|&(_, &used)| used == 1);
        let bounds = points.map(|(&point, _)| [point; 2]).reduce(|[min, max], [point, _]| {
            [[0, 1, 2].map(|i| min[i].min(point[i])), [0, 1, 2].map(|i| max[i].max(point[i]))]
        });
        Ok(Self {
            native: Geometry(mesh.geometry().clone()),
            origin: mesh.geometry_origin().position(),
            bounds: bounds.into_iter().flatten().collect(),
            used: used.contains(&0).then_some(used),
        })
    }
}

/// A mesh that is placed with no transform.
#[derive(IntoPyObject)]
struct Unmoved {
    bounds: [[f64; 3]; 2],
    needs_f64: bool,
}

/// Whether a mesh lies far from zero, and has more digits than `f32` holds.
fn needs_f64(mesh: &lanecast_io::Mesh) -> bool {
    Origin::for_points(mesh.bounds().into_iter().flatten()) != Origin::ZERO
        && !mesh.precise_vertices().eq(mesh.vertices().iter().map(|v| v.map(f64::from)))
}

fn raise_for_file(error: lanecast_io::Error) -> PyErr {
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

/// A placement's named runs of triangles, each with its first and its end.
type Parts = Vec<(String, u32, u32)>;

#[pyclass(frozen, module = "lanecast._native")]
pub struct Model(Arc<lanecast_io::Model>);

impl Model {
    fn run<R: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&lanecast_io::Model) -> Result<R, Error> + Send + 'static,
    ) -> PyResult<R> {
        let model = self.0.clone();
        gil::on_own_thread(py, move || work(&model))?.map_err(raise)
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        let model = gil::on_own_thread(py, || lanecast_io::Model::load(path))?;
        model.map(|model| Self(model.into())).map_err(raise_for_file)
    }

    fn meshes<'py>(&self, py: Python<'py>) -> PyResult<Vec<Mesh<'py>>> {
        let copies = self.run(py, |model| {
            let copy = |mesh: &lanecast_io::Mesh| {
                let (mut rounded, mut precise) = (Vec::new(), Vec::new());
                match needs_f64(mesh) {
                    true => precise = memory::collect(mesh.precise_vertices())?,
                    false => rounded = memory::copy(mesh.vertices())?,
                }
                let triangles = 0..mesh.triangles().len() as u32;
                let polygons = memory::collect(triangles.map(|i| mesh.polygon_of(i).unwrap_or(i)))?;
                Ok((rounded, precise, memory::copy(mesh.triangles())?, polygons))
            };
            model.meshes().iter().map(copy).collect::<Result<Vec<_>, _>>()
        })?;
        let arrays = copies.into_iter().map(|(rounded, precise, faces, polygons)| Mesh {
            vertices: match precise.is_empty() {
                true => rounded.into_flattened().into_pyarray(py).into_any(),
                false => precise.into_flattened().into_pyarray(py).into_any(),
            },
            faces: faces.into_flattened().into_pyarray(py),
            polygon_ids: polygons.into_pyarray(py),
        });
        Ok(arrays.collect())
    }

    fn placements<'py>(&self, py: Python<'py>) -> PyResult<Placements<'py>> {
        let (indices, matrices) = self.run(py, |model| {
            let all = || model.placements().iter();
            Ok((
                memory::collect(all().map(|p| p.mesh()))?,
                memory::collect(all().map(|p| p.matrix()))?,
            ))
        })?;
        Ok(Placements::new(py, indices, matrices))
    }

    /// Lists of parts, and an index into them for each placement.
    fn parts<'py>(&self, py: Python<'py>) -> PyResult<(Vec<Parts>, Flat<'py, usize>)> {
        let (lists, indices) = self.run(py, |model| {
            let count = model.placements().len();
            let (mut lists, mut indices) = (Vec::new(), memory::with_capacity(count)?);
            for index in 0..count {
                // The instances of one node, which may be millions, share a list.
                if index == 0 || !model.parts(index).eq(model.parts(index - 1)) {
                    let mut parts = Parts::new();
                    for (name, run) in model.parts(index) {
                        memory::push(&mut parts, (name.into(), run.start, run.end))?;
                    }
                    memory::push(&mut lists, parts)?;
                }
                indices.push(lists.len() - 1);
            }
            Ok((lists, indices))
        })?;
        Ok((lists, indices.into_pyarray(py)))
    }

    fn unmoved(&self, py: Python<'_>) -> PyResult<Vec<Unmoved>> {
        self.run(py, |model| {
            let mut is_unmoved = memory::zeroed(model.meshes().len())?;
            for placement in model.placements().iter().filter(|p| p.matrix() == IDENTITY) {
                is_unmoved[placement.mesh()] = true;
            }
            let meshes = model.meshes().iter().zip(is_unmoved).filter(|&(_, unmoved)| unmoved);
            let describe = |(mesh, _): (&lanecast_io::Mesh, _)| {
                Some(Unmoved { bounds: mesh.bounds()?, needs_f64: needs_f64(mesh) })
            };
            Ok(meshes.filter_map(describe).collect())
        })
    }

    fn place<'py>(&self, py: Python<'py>, origin: [f64; 3]) -> PyResult<Placed<'py>> {
        let (geometries, indices, matrices) = self.run(py, move |model| {
            let meshes =
                model.meshes().iter().map(|mesh| (mesh.precise_vertices(), mesh.triangles()));
            let placements = model.placements().iter().map(|p| (p.mesh(), p.matrix()));
            let all = place_meshes(meshes, placements, Origin::new(origin)?)?;
            let (mut geometries, mut known) = (Vec::new(), HashMap::new());
            let mut indices = memory::with_capacity(all.len())?;
            for mesh in &all {
                // Clones of a geometry have their vertices at one address.
                let address = mesh.geometry().as_triangles().map(|(vertices, _)| vertices.as_ptr());
                let index = *known.entry(address).or_insert(geometries.len());
                if index == geometries.len() {
                    memory::push(&mut geometries, Described::new(mesh)?)?;
                }
                indices.push(index);
            }
            Ok((geometries, indices, memory::collect(all.iter().map(|p| p.matrix()))?))
        })?;
        Ok(Placed { geometries, placements: Placements::new(py, indices, matrices) })
    }
}
