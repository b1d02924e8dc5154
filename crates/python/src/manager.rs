//! The engine behind a `CollisionManager`, whose objects have numbers in place of names.

use crate::convert::{Flat, collected, raise, run};
use crate::geometry::Geometry;
use lanecast::Error;
use lanecast::world::{CollisionManager, ManagerQuery, Member, Witness};
use numpy::{IntoPyArray, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Nothing waits for its lock while it holds the GIL, which the lock's holder may be waiting for.
#[pyclass(frozen, module = "lanecast._native")]
#[derive(Default)]
pub struct Manager(Mutex<CollisionManager>);

/// The columns of a transform, from its first three rows.
pub struct Matrix([[f64; 4]; 4]);

impl<'py> FromPyObject<'_, 'py> for Matrix {
    type Error = PyErr;

    fn extract(given: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let given: PyReadonlyArray2<'py, f64> = given.extract()?;
        let rows = given.as_array();
        let bottom = [0.0, 0.0, 0.0, 1.0];
        let entry =
            |i: usize, j: usize| if i < 3 { rows.get((i, j)).copied() } else { Some(bottom[j]) };
        Ok(Self([0, 1, 2, 3].map(|j| [0, 1, 2, 3].map(|i| entry(i, j).unwrap_or(f64::NAN)))))
    }
}

/// What the objects are tested against: each other if there is none.
#[derive(FromPyObject)]
pub enum Against<'py> {
    Outside(Bound<'py, Geometry>, Matrix),
    Manager(Bound<'py, Manager>),
    Own(u32),
}

/// Each row has two ids and two faces, which are -1 for a hull; and two points, a normal and a distance.
type Witnesses<'py> = (Vec<[i64; 4]>, Flat<'py, f64>);

impl Manager {
    fn lock(&self) -> MutexGuard<'_, CollisionManager> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn ask<R: Send>(
        &self,
        py: Python<'_>,
        against: Option<Against<'_>>,
        question: impl FnOnce(ManagerQuery<'_>) -> Result<R, Error> + Send,
    ) -> PyResult<R> {
        match against {
            None => run(py, || question(self.lock().within()?)),
            Some(Against::Own(id)) => run(py, || question(self.lock().among(&[id])?)),
            Some(Against::Outside(geometry, Matrix(matrix))) => {
                let geometry = &geometry.get().0;
                run(py, || question(self.lock().against(&Member::new(geometry, matrix)?)?))
            }
            Some(Against::Manager(other)) => {
                let other = other.get();
                run(py, || {
                    // With a copy, no thread holds two locks.
                    let other = other.lock().clone();
                    question(self.lock().between(&other)?)
                })
            }
        }
    }
}

#[pymethods]
impl Manager {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn set(&self, py: Python<'_>, id: u32, geometry: &Geometry, matrix: Matrix) -> PyResult<()> {
        let member = Member::new(&geometry.0, matrix.0).map_err(raise)?;
        // Releasing the GIL would take longer than the change.
        match self.0.try_lock() {
            Ok(mut manager) => manager.set(id, member).map_err(raise),
            Err(_) => run(py, || self.lock().set(id, member)),
        }
    }

    fn remove(&self, py: Python<'_>, id: u32) -> PyResult<()> {
        run(py, || self.lock().set(id, None))
    }

    /// An object's geometry, unless that is `known`, and the columns of its transform.
    fn get(
        &self,
        py: Python<'_>,
        id: u32,
        known: &Geometry,
    ) -> PyResult<(Option<Geometry>, [[f64; 4]; 4])> {
        let member = run(py, || Ok(self.lock().get(id).cloned()))?;
        let member =
            member.ok_or_else(|| PyValueError::new_err(format!("no object has the id {id}")))?;
        let is_known = std::ptr::eq(
            member.geometry().rounded().map_err(raise)?.0,
            known.0.rounded().map_err(raise)?.0,
        );
        Ok(((!is_known).then(|| Geometry(member.geometry().clone())), member.transform()))
    }

    fn collides(&self, py: Python<'_>, against: Option<Against<'_>>) -> PyResult<bool> {
        match against {
            None => run(py, || self.lock().collides()),
            _ => self.ask(py, against, |query| Ok(query.any()?.is_some())),
        }
    }

    fn pairs(&self, py: Python<'_>, against: Option<Against<'_>>) -> PyResult<Vec<[u32; 2]>> {
        match against {
            None => run(py, || lanecast_core::memory::copy(self.lock().touching()?)),
            _ => self.ask(py, against, |query| query.pairs()),
        }
    }

    fn contacts<'py>(
        &self,
        py: Python<'py>,
        against: Option<Against<'_>>,
        limit: usize,
    ) -> PyResult<Witnesses<'py>> {
        witnesses(py, &self.ask(py, against, |query| query.contacts(limit))?)
    }

    fn nearest<'py>(
        &self,
        py: Python<'py>,
        against: Option<Against<'_>>,
    ) -> PyResult<Witnesses<'py>> {
        let nearest = match against {
            None => run(py, || self.lock().nearest()),
            _ => self.ask(py, against, |query| query.nearest()),
        };
        witnesses(py, nearest?.as_slice())
    }
}

fn witnesses<'py>(py: Python<'py>, all: &[Witness]) -> PyResult<Witnesses<'py>> {
    let ids = collected(all.iter().map(|&Witness { ids: [a, b], faces, .. }| {
        let [first, second] = faces.map(|face| face.map_or(-1, i64::from));
        [a.into(), b.into(), first, second]
    }))?;
    let numbers = collected(all.iter().map(|found| {
        let ([[a, b, c], [d, e, f]], [x, y, z]) = (found.points, found.normal);
        [a, b, c, d, e, f, x, y, z, found.distance]
    }))?;
    Ok((ids, numbers.into_flattened().into_pyarray(py)))
}
