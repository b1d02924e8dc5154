//! Pairs and culling.

use crate::convert::{Flat, In, Real, column, copied, flat, raise, rows, run};
use crate::options::Options;
use crate::poses::split;
use crate::world::{World, own_ids};
use lanecast::world::{self, Search};
use lanecast::{Containment, DepthRange, Error};
use lanecast_core::memory;
use lanecast_dispatch::interrupt::Every;
use numpy::IntoPyArray;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

#[pyfunction]
pub fn overlapping_pairs<'py>(
    py: Python<'py>,
    first: Real<'_>,
    second: Option<Real<'_>>,
    limit: usize,
    threads: usize,
) -> PyResult<Flat<'py, u32>> {
    let (first, second) = (first.rows()?, second.as_ref().map(Real::rows).transpose()?);
    Ok(flat(py, run(py, || Search::new().limit(limit).threads(threads).pairs(first, second))?))
}

#[pyclass(frozen, module = "lanecast._native")]
pub struct Frustum(lanecast::Frustum);

#[pymethods]
impl Frustum {
    #[new]
    fn new(planes: [[f64; 4]; 6]) -> PyResult<Self> {
        lanecast::Frustum::from_planes_f64(planes).map(Self).map_err(raise)
    }

    #[staticmethod]
    fn perspective(
        row: [f64; 7],
        fov_degrees: f32,
        aspect: f32,
        near: f32,
        far: f32,
    ) -> PyResult<Self> {
        let (turn, position) = split(row).map_err(raise)?;
        let at_zero = lanecast::Frustum::perspective(turn, fov_degrees, aspect, near, far);
        at_zero.and_then(|frustum| frustum.moved(position)).map(Self).map_err(raise)
    }

    #[staticmethod]
    fn orthographic(row: [f64; 7], size: [f32; 2], near: f32, far: f32) -> PyResult<Self> {
        let (turn, position) = split(row).map_err(raise)?;
        let at_zero = lanecast::Frustum::orthographic(turn, size, near, far);
        at_zero.and_then(|frustum| frustum.moved(position)).map(Self).map_err(raise)
    }

    #[staticmethod]
    fn from_matrix(columns: [[f64; 4]; 4], depth: &str) -> PyResult<Self> {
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
        lanecast::Frustum::from_matrix_f64(columns, depth).map(Self).map_err(raise)
    }

    fn exact(&self) -> Self {
        Self(self.0.clone().exact())
    }
}

fn unwrapped(frusta: &[PyRef<'_, Frustum>]) -> Vec<lanecast::Frustum> {
    frusta.iter().map(|frustum| frustum.0.clone()).collect()
}

type Lists<'py> = Vec<Bound<'py, PyAny>>;

fn of_indices(py: Python<'_>, lists: Vec<Vec<u32>>) -> Lists<'_> {
    lists.into_iter().map(|list| list.into_pyarray(py).into_any()).collect()
}

fn of_classes(py: Python<'_>, lists: Vec<Vec<Containment>>) -> PyResult<Lists<'_>> {
    lists
        .into_iter()
        .map(|list| Ok(column(py, &list, |&class| [class as u8])?.into_any()))
        .collect()
}

/// For each frustum, the visible indices, or each volume's class.
#[pyfunction]
pub fn cull<'py>(
    py: Python<'py>,
    frusta: Vec<PyRef<'_, Frustum>>,
    volumes: Real<'_>,
    classify: bool,
    threads: usize,
) -> PyResult<Lists<'py>> {
    let (frusta, volumes, search) =
        (unwrapped(&frusta), volumes.rows()?, Search::new().threads(threads));
    match classify {
        true => of_classes(py, run(py, || search.classify(&frusta, volumes))?),
        false => Ok(of_indices(py, run(py, || search.cull(&frusta, volumes))?)),
    }
}

#[pyfunction]
pub fn cull_scene<'py>(
    py: Python<'py>,
    world: &World,
    frusta: Vec<PyRef<'_, Frustum>>,
    options: &Options,
) -> PyResult<Vec<Flat<'py, u32>>> {
    let borrowed = options.borrowed(py)?;
    let (frusta, options) = (unwrapped(&frusta), borrowed.get()?);
    let (mut offsets, mut ids) = (Vec::new(), Vec::new());
    world.query(
        py,
        |world| world.cull(&frusta),
        |query| query.options(options).visible(&mut offsets, &mut ids),
    )?;
    offsets.windows(2).map(|ends| copied(py, &ids[ends[0]..ends[1]])).collect()
}

#[pyclass(module = "lanecast._native")]
pub struct BroadPhase {
    world: world::BroadPhase,
    /// What began and ended in steps that were made, but whose calls raised.
    unreported: [Vec<[u32; 2]>; 2],
}

#[pymethods]
impl BroadPhase {
    #[new]
    fn new(limit: usize, threads: usize) -> Self {
        let world = world::BroadPhase::new(Search::new().limit(limit).threads(threads));
        Self { world, unreported: Default::default() }
    }

    fn set(
        &mut self,
        py: Python<'_>,
        ids: In<'_, u32>,
        volumes: Real<'_>,
        are_new: bool,
    ) -> PyResult<()> {
        let (ids, volumes) = (own_ids(&ids)?, volumes.rows()?);
        run(py, || {
            if are_new {
                self.world.insert(&ids, volumes)
            } else {
                self.world.update(&ids, volumes)
            }
        })
    }

    /// The ids must differ.
    fn remove(&mut self, py: Python<'_>, ids: In<'_, u32>) -> PyResult<()> {
        self.check(py, ids.as_slice()?)?;
        ids.as_slice()?.iter().try_for_each(|&id| self.world.remove(id)).map_err(raise)
    }

    fn set_filters(
        &mut self,
        py: Python<'_>,
        ids: In<'_, u32>,
        filters: In<'_, u32>,
    ) -> PyResult<()> {
        self.check(py, ids.as_slice()?)?;
        let mut each = ids.as_slice()?.iter().zip(rows::<_, [u32; 2]>(&filters)?);
        each.try_for_each(|(&id, &[group, mask])| self.world.set_filter(id, group, mask))
            .map_err(raise)
    }

    /// The pairs, those that began, and those that ended.
    fn step<'py>(&mut self, py: Python<'py>) -> PyResult<[Flat<'py, u32>; 3]> {
        let step = run(py, || self.world.step())?;
        let [began, ended] = &self.unreported;
        self.unreported = [
            net_changes([began, step.ended], [step.began, ended]).map_err(raise)?,
            net_changes([ended, step.began], [step.ended, began]).map_err(raise)?,
        ];
        let pairs = copied(py, step.pairs.as_flattened())?;
        // A signal that came since the last poll would otherwise raise as this call returns.
        py.check_signals()?;
        let changes = std::mem::take(&mut self.unreported);
        let [began, ended] = changes.map(|pairs| pairs.into_flattened().into_pyarray(py));
        Ok([pairs, began, ended])
    }

    fn query<'py>(
        &mut self,
        py: Python<'py>,
        volumes: Real<'_>,
        mask: Option<u32>,
    ) -> PyResult<Flat<'py, u32>> {
        let volumes = volumes.rows()?;
        Ok(flat(py, run(py, || self.world.query(volumes, mask))?))
    }

    fn cull<'py>(
        &mut self,
        py: Python<'py>,
        frusta: Vec<PyRef<'_, Frustum>>,
        classify: bool,
    ) -> PyResult<Lists<'py>> {
        let frusta = unwrapped(&frusta);
        match classify {
            true => of_classes(py, run(py, || self.world.classify(&frusta))?),
            false => Ok(of_indices(py, run(py, || self.world.cull(&frusta))?)),
        }
    }

    fn ids<'py>(&self, py: Python<'py>) -> PyResult<Flat<'py, u32>> {
        copied(py, self.world.ids())
    }

    fn __len__(&self) -> usize {
        self.world.len()
    }
}

impl BroadPhase {
    /// Looks at every id first, so that a refused call changes nothing.
    fn check(&self, py: Python<'_>, ids: &[u32]) -> PyResult<()> {
        let unknown = run(py, || {
            let mut steps = Every::<4096>::default();
            Ok(ids.iter().find(|&&id| steps.is_interrupted() || !self.world.contains(id)))
        })?;
        unknown
            .map_or(Ok(()), |id| Err(PyValueError::new_err(format!("no object has the id {id}"))))
    }
}

/// The changes of one kind over two steps. Each comes with the other step's opposite ones, which
/// cancel them. All are sorted.
fn net_changes(earlier: [&[[u32; 2]]; 2], later: [&[[u32; 2]]; 2]) -> Result<Vec<[u32; 2]>, Error> {
    let mut net = memory::with_capacity(earlier[0].len() + later[0].len())?;
    for [changes, opposite] in [earlier, later] {
        net.extend(changes.iter().filter(|pair| opposite.binary_search(pair).is_err()));
    }
    if !earlier[0].is_empty() {
        net.sort_unstable();
    }
    Ok(net)
}
