//! Pairs and culling.

use crate::convert::{Flat, In, column, pose, raise, rows};
use lanecast::{Classes, Cull, DepthRange, PairQuery, Pairs, Visible, Volumes};
use numpy::{IntoPyArray, PyArray1, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// Rows of four are spheres, and rows of six are boxes.
fn volumes<'a>(array: &'a In<'_>) -> PyResult<Volumes<'a>> {
    Ok(if array.shape().last() == Some(&4) {
        rows::<_, [f32; 4]>(array)?.into()
    } else {
        rows::<_, [f32; 6]>(array)?.into()
    })
}

fn sorted(query: PairQuery<'_>) -> PyResult<Vec<u32>> {
    let mut pairs = Pairs::new();
    query.collect(&mut pairs).map_err(raise)?;
    pairs.sort();
    Ok(pairs.into_vec().into_flattened())
}

#[pyfunction]
pub fn overlapping_pairs<'py>(
    py: Python<'py>,
    first: In<'_>,
    second: Option<In<'_>>,
    limit: usize,
    threads: usize,
) -> PyResult<Flat<'py, u32>> {
    let query = match &second {
        Some(second) => lanecast::overlapping_pairs_between(volumes(&first)?, volumes(second)?),
        None => lanecast::overlapping_pairs(volumes(&first)?),
    };
    Ok(py.detach(|| sorted(query.limit(limit).threads(threads)))?.into_pyarray(py))
}

#[pyclass(frozen, module = "lanecast._native")]
pub struct Frustum(lanecast::Frustum);

#[pymethods]
impl Frustum {
    #[new]
    fn new(planes: [[f32; 4]; 6]) -> PyResult<Self> {
        lanecast::Frustum::from_planes(planes).map(Self).map_err(raise)
    }

    #[staticmethod]
    fn perspective(
        row: [f32; 7],
        fov_degrees: f32,
        aspect: f32,
        near: f32,
        far: f32,
    ) -> PyResult<Self> {
        lanecast::Frustum::perspective(pose(row)?, fov_degrees, aspect, near, far)
            .map(Self)
            .map_err(raise)
    }

    #[staticmethod]
    fn orthographic(row: [f32; 7], size: [f32; 2], near: f32, far: f32) -> PyResult<Self> {
        lanecast::Frustum::orthographic(pose(row)?, size, near, far).map(Self).map_err(raise)
    }

    #[staticmethod]
    fn from_matrix(columns: [[f32; 4]; 4], depth: &str) -> PyResult<Self> {
        let depth = match depth {
            "minus_one_to_one" => DepthRange::MinusOneToOne,
            "zero_to_one" => DepthRange::ZeroToOne,
            "one_to_zero" => DepthRange::OneToZero,
            _ => {
                return Err(PyValueError::new_err(format!(
                    "depth is {depth:?}; use minus_one_to_one, zero_to_one or one_to_zero"
                )));
            }
        };
        lanecast::Frustum::from_matrix(columns, depth).map(Self).map_err(raise)
    }

    fn exact(&self) -> Self {
        Self(self.0.clone().exact())
    }
}

fn unwrapped(frusta: &[PyRef<'_, Frustum>]) -> Vec<lanecast::Frustum> {
    frusta.iter().map(|frustum| frustum.0.clone()).collect()
}

/// For each frustum, the visible indices, or each volume's class.
fn finish<'py>(
    py: Python<'py>,
    query: Cull<'_>,
    frusta: usize,
    classify: bool,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let (mut visible, mut classes) = (Visible::new(), Classes::new());
    py.detach(|| if classify { query.classify(&mut classes) } else { query.visible(&mut visible) })
        .map_err(raise)?;
    let array = |i| match classify {
        true => column(py, classes.get(i), |&class| [class as u8]).into_any(),
        false => PyArray1::from_slice(py, visible.get(i)).into_any(),
    };
    Ok((0..frusta).map(array).collect())
}

#[pyfunction]
pub fn cull<'py>(
    py: Python<'py>,
    frusta: Vec<PyRef<'_, Frustum>>,
    array: In<'_>,
    classify: bool,
    threads: usize,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    finish(
        py,
        lanecast::cull(&unwrapped(&frusta), volumes(&array)?).threads(threads),
        frusta.len(),
        classify,
    )
}

#[pyclass(module = "lanecast._native")]
pub struct BroadPhase(lanecast::BroadPhase);

#[pymethods]
impl BroadPhase {
    #[new]
    fn new(limit: usize, threads: usize) -> Self {
        let mut world = lanecast::BroadPhase::new();
        world.set_limit(limit);
        world.set_threads(threads);
        Self(world)
    }

    fn set(
        &mut self,
        py: Python<'_>,
        ids: In<'_, u32>,
        array: In<'_>,
        are_new: bool,
    ) -> PyResult<()> {
        let (ids, volumes) = (ids.as_slice()?, volumes(&array)?);
        py.detach(|| {
            if are_new {
                self.0.insert_many(ids, volumes)
            } else {
                self.0.update_many(ids, volumes)
            }
        })
        .map_err(raise)
    }

    /// The ids must differ.
    fn remove(&mut self, ids: In<'_, u32>) -> PyResult<()> {
        self.check(ids.as_slice()?)?;
        ids.as_slice()?.iter().try_for_each(|&id| self.0.remove(id)).map_err(raise)
    }

    fn set_filters(&mut self, ids: In<'_, u32>, filters: In<'_, u32>) -> PyResult<()> {
        self.check(ids.as_slice()?)?;
        let mut each = ids.as_slice()?.iter().zip(rows::<_, [u32; 2]>(&filters)?);
        each.try_for_each(|(&id, &[group, mask])| self.0.set_filter(id, group, mask)).map_err(raise)
    }

    /// The pairs, those that began, and those that ended.
    fn step<'py>(&mut self, py: Python<'py>) -> PyResult<[Flat<'py, u32>; 3]> {
        let step = py.detach(|| self.0.step()).map_err(raise)?;
        Ok([step.pairs(), step.began(), step.ended()]
            .map(|pairs| PyArray1::from_slice(py, pairs.as_flattened())))
    }

    fn query<'py>(
        &mut self,
        py: Python<'py>,
        array: In<'_>,
        mask: Option<u32>,
    ) -> PyResult<Flat<'py, u32>> {
        let volumes = volumes(&array)?;
        let pairs = py.detach(|| {
            sorted(match mask {
                Some(mask) => self.0.query_masked(volumes, mask),
                None => self.0.query(volumes),
            })
        });
        Ok(pairs?.into_pyarray(py))
    }

    fn cull<'py>(
        &mut self,
        py: Python<'py>,
        frusta: Vec<PyRef<'_, Frustum>>,
        classify: bool,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let frusta = unwrapped(&frusta);
        finish(py, py.detach(|| self.0.cull(&frusta)), frusta.len(), classify)
    }

    fn ids<'py>(&self, py: Python<'py>) -> Flat<'py, u32> {
        PyArray1::from_slice(py, self.0.ids())
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }
}

impl BroadPhase {
    /// Looks at every id first, so that a refused call changes nothing.
    fn check(&self, ids: &[u32]) -> PyResult<()> {
        let unknown = ids.iter().find(|&&id| !self.0.contains(id));
        unknown
            .map_or(Ok(()), |id| Err(PyValueError::new_err(format!("no object has the id {id}"))))
    }
}
