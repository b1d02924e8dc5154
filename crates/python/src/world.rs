//! The world behind a `Scene`, which Python's threads share.

use crate::convert::{Flat, In, Real, collected, positions, raise, rows, run};
use crate::files::raise_for_file;
use crate::geometry::Geometry;
use crate::gil;
use lanecast::world::{Kind, Query};
use lanecast::{Error, INVALID_ID, Origin};
use lanecast_core::memory;
use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{PoisonError, RwLock};

/// A change to more objects or rows than this lets other threads run meanwhile.
const BRIEF: usize = 1 << 12;

/// Nothing waits for its lock while it holds the GIL, which the lock's holder may be waiting for.
#[pyclass(frozen, module = "lanecast._native")]
pub struct World {
    world: RwLock<lanecast::World>,
    /// Whether it has had an inside test since it last changed.
    is_ready_for_inside: AtomicBool,
}

impl From<lanecast::World> for World {
    fn from(world: lanecast::World) -> Self {
        Self { world: RwLock::new(world), is_ready_for_inside: AtomicBool::new(false) }
    }
}

impl World {
    fn lend<R>(&self, work: impl FnOnce(&lanecast::World) -> R) -> R {
        work(&self.world.read().unwrap_or_else(PoisonError::into_inner))
    }

    /// Looks at it without the GIL.
    fn read<R: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&lanecast::World) -> Result<R, Error> + Send,
    ) -> PyResult<R> {
        run(py, || self.lend(work))
    }

    /// Runs a query without the GIL. The world is free again once the query has started. It also returns
    /// whether `f32` holds the positions in the results.
    pub fn query<'a, Q, R: Send>(
        &self,
        py: Python<'_>,
        start: impl FnOnce(&lanecast::World) -> Query<'a, Q> + Send,
        finish: impl FnOnce(Query<'a, Q>) -> Result<R, Error> + Send,
    ) -> PyResult<(R, bool)> {
        run(py, || {
            let query = self.lend(start);
            let is_f32 = query.has_f32_results();
            Ok((finish(query)?, is_f32))
        })
    }

    /// Makes a change of about `size` objects or rows.
    fn write<R: Send>(
        &self,
        py: Python<'_>,
        size: usize,
        work: impl FnOnce(&mut lanecast::World) -> Result<R, Error> + Send,
    ) -> PyResult<R> {
        self.is_ready_for_inside.store(false, Ordering::Relaxed);
        if size <= BRIEF
            && let Ok(mut world) = self.world.try_write()
        {
            return work(&mut world).map_err(raise);
        }
        run(py, || work(&mut self.world.write().unwrap_or_else(PoisonError::into_inner)))
    }

    /// The first inside test finds the meshes' borders, and cannot be cut short. In a large scene it
    /// is made here, where Ctrl-C need not wait for it.
    pub fn prepare_inside(&self, py: Python<'_>) -> PyResult<()> {
        /// Some 100,000 triangles, whose borders take far longer than starting a thread.
        const LARGE_BYTES: usize = 5 << 20;
        if self.is_ready_for_inside.load(Ordering::Relaxed) {
            return Ok(());
        }
        let scene = self.read(py, lanecast::World::scene)?;
        if let Some(bounds) = scene.bounds().filter(|_| scene.tree_bytes() > LARGE_BYTES) {
            let test = move || scene.inside(&[bounds.min]).threads(1).collect(&mut Vec::new());
            gil::on_own_thread(py, test)?.map_err(raise)?;
        }
        self.is_ready_for_inside.store(true, Ordering::Relaxed);
        Ok(())
    }
}

#[pymethods]
impl World {
    #[new]
    fn new(
        quality: &str,
        backend: &str,
        threads: usize,
        origin: Option<[f64; 3]>,
    ) -> PyResult<Self> {
        let make = || {
            let world = lanecast::World::new()
                .quality(quality.parse()?)
                .backend(backend.parse()?)
                .threads(threads);
            Ok(match origin {
                Some(origin) => world.with_origin(Origin::new(origin)?),
                None => world,
            })
        };
        make().map(Self::from).map_err(raise)
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, bytes: &[u8], threads: usize) -> PyResult<Self> {
        run(py, || Ok(lanecast::World::from_bytes(bytes)?.threads(threads).into()))
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let bytes = self.read(py, lanecast::World::to_bytes)?;
        PyBytes::new_with(py, bytes.len(), |copy| {
            copy.copy_from_slice(&bytes);
            Ok(())
        })
    }

    /// A new one, with this one's settings and a file's objects too. Reading cannot be cut short, so it
    /// is done where Ctrl-C need not wait for it.
    fn with_file(&self, py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        let mut world = self.read(py, |world| Ok(world.clone()))?;
        let load = move || lanecast_io::load_into(&mut world, path).map(|_| world.into());
        gil::on_own_thread(py, load)?.map_err(raise_for_file)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        gil::released(py, || self.lend(|world| lanecast_io::save(world, path)))?
            .map_err(raise_for_file)
    }

    fn add(
        &self,
        py: Python<'_>,
        kind: &str,
        numbers: Real<'_>,
        faces: In<'_, u32>,
    ) -> PyResult<u32> {
        let (kind, numbers, faces) = (kind.parse().map_err(raise)?, numbers.rows()?, rows(&faces)?);
        self.write(py, numbers.len() + faces.len(), |world| match kind {
            Kind::Triangles => world.add_triangles(numbers, faces),
            _ => world.add_shapes(kind, numbers),
        })
    }

    /// Returns the first id.
    fn add_instances(
        &self,
        py: Python<'_>,
        geometry: &Geometry,
        transforms: Real<'_>,
    ) -> PyResult<u32> {
        let transforms = transforms.rows()?;
        self.write(py, transforms.len(), |world| {
            Ok(world.add_instances(&geometry.0, transforms)?.start)
        })
    }

    fn add_instances_of(&self, py: Python<'_>, id: u32, transforms: Real<'_>) -> PyResult<u32> {
        let transforms = transforms.rows()?;
        self.write(py, transforms.len(), |world| Ok(world.add_instances_of(id, transforms)?.start))
    }

    fn set_transforms(
        &self,
        py: Python<'_>,
        ids: In<'_, u32>,
        transforms: Real<'_>,
    ) -> PyResult<()> {
        let (ids, transforms) = (own_ids(&ids)?, transforms.rows()?);
        self.write(py, ids.len(), |world| world.set_transforms(&ids, transforms))
    }

    fn set_mask(&self, py: Python<'_>, id: u32, mask: u32) -> PyResult<()> {
        self.write(py, 1, |world| world.set_mask(id, mask))
    }

    fn set_groups(&self, py: Python<'_>, ids: In<'_, u32>, groups: In<'_, u32>) -> PyResult<()> {
        let (ids, groups) = (own_ids(&ids)?, groups.as_slice()?);
        self.write(py, ids.len(), |world| world.set_groups(&ids, groups))
    }

    fn set_vertices(&self, py: Python<'_>, id: u32, vertices: Real<'_>) -> PyResult<()> {
        let vertices = vertices.rows()?;
        self.write(py, vertices.len(), |world| world.set_vertices(id, vertices))
    }

    fn remove(&self, py: Python<'_>, id: u32) -> PyResult<()> {
        self.write(py, 1, |world| world.remove(id))
    }

    fn ids(&self, py: Python<'_>) -> PyResult<Vec<u32>> {
        self.read(py, |world| memory::gather(world.ids()))
    }

    fn geometry(&self, py: Python<'_>, id: u32) -> PyResult<Option<Geometry>> {
        self.read(py, |world| Ok(world.geometry(id).cloned().map(Geometry)))
    }

    /// The number of primitives of each object, or -1 where no object has the id.
    fn primitive_counts<'py>(&self, py: Python<'py>, ids: In<'_, u32>) -> PyResult<Flat<'py, i64>> {
        let ids = ids.as_slice()?;
        let counts = self.read(py, |world| {
            memory::collect(
                ids.iter().map(|&id| world.geometry(id).map_or(-1, |own| own.len() as i64)),
            )
        })?;
        Ok(counts.into_pyarray(py))
    }

    /// Distinct names, and an index into them for each primitive. The first name is empty.
    fn part_names<'py>(
        &self,
        py: Python<'py>,
        ids: In<'_, u32>,
        primitives: In<'_, u32>,
    ) -> PyResult<(Vec<String>, Flat<'py, usize>)> {
        let each = ids.as_slice()?.iter().zip(primitives.as_slice()?);
        let (names, indices) = self.read(py, |world| {
            let mut names = vec![String::new()];
            let mut by_address = HashMap::new();
            let indices = memory::collect(each.map(|(&id, &primitive)| {
                let name = world.part_name(id, primitive).filter(|_| id != INVALID_ID);
                name.map_or(0, |name| {
                    *by_address.entry(name.as_ptr()).or_insert_with(|| {
                        names.push(name.to_owned());
                        names.len() - 1
                    })
                })
            }))?;
            Ok((names, indices))
        })?;
        Ok((names, indices.into_pyarray(py)))
    }

    fn origin(&self, py: Python<'_>) -> PyResult<[f64; 3]> {
        self.read(py, |world| Ok(world.origin()?.position()))
    }

    fn has_f32_results(&self, py: Python<'_>, inputs_are_f32: bool) -> PyResult<bool> {
        self.read(py, |world| world.has_f32_results(inputs_are_f32))
    }

    /// Six numbers, or none.
    fn bounds<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let (bounds, is_f32) =
            self.read(py, |world| Ok((world.bounds()?, world.has_f32_bounds()?)))?;
        positions(py, bounds.into_iter().flatten().collect(), is_f32)
    }

    /// Six numbers for each id, which are NaN if it has no bounds.
    fn object_bounds<'py>(&self, py: Python<'py>, ids: In<'_, u32>) -> PyResult<Bound<'py, PyAny>> {
        let ids = own_ids(&ids)?;
        let (all, is_f32) =
            self.read(py, |world| Ok((world.object_bounds(&ids)?, world.has_f32_bounds()?)))?;
        let corners =
            collected(all.into_iter().map(|bounds| bounds.unwrap_or([[f64::NAN; 3]; 2])))?;
        positions(py, corners.into_flattened(), is_f32)
    }

    /// Builds it, and returns the name of its back end.
    fn build(&self, py: Python<'_>) -> PyResult<String> {
        self.read(py, |world| Ok(world.scene()?.backend().to_string()))
    }
}

/// A copy, so that no other thread can change an id between its check and its use.
pub fn own_ids(ids: &In<'_, u32>) -> PyResult<Vec<u32>> {
    memory::copy(ids.as_slice()?).map_err(raise)
}
