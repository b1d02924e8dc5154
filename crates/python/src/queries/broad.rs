//! Pairs and culling.

use crate::convert::{Flat, In, column, copied, pose, raise, rows, run};
use crate::filters::Filters;
use crate::gil;
use crate::scene::Scene;
use lanecast::{Classes, Cull, DepthRange, Error, PairQuery, Pairs, Visible, Volumes};
use lanecast_core::memory;
use numpy::{IntoPyArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

fn volumes<'a>(array: &'a In<'_>) -> PyResult<Volumes<'a>> {
    Ok(volumes_in(rows(array)?, array.shape()))
}

/// Rows of four are spheres, and rows of six are boxes.
fn volumes_in<'a>(numbers: &'a [f32], shape: &[usize]) -> Volumes<'a> {
    if shape.last() == Some(&4) {
        numbers.as_chunks::<4>().0.into()
    } else {
        numbers.as_chunks::<6>().0.into()
    }
}

fn sorted(query: PairQuery<'_>) -> Result<Vec<u32>, Error> {
    let mut pairs = Pairs::new();
    query.collect(&mut pairs)?;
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
    Ok(run(py, || sorted(query.limit(limit).threads(threads)))?.into_pyarray(py))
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

/// For each frustum, the visible indices, or each volume's class.
fn finish<'py>(
    py: Python<'py>,
    query: Cull<'_>,
    frusta: usize,
    classify: bool,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let (mut visible, mut classes) = (Visible::new(), Classes::new());
    run(py, || if classify { query.classify(&mut classes) } else { query.visible(&mut visible) })?;
    let array = |i| {
        py.check_signals()?;
        Ok(match classify {
            true => column(py, classes.get(i), |&class| [class as u8])?.into_any(),
            false => copied(py, visible.get(i))?.into_any(),
        })
    };
    (0..frusta).map(array).collect()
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

#[pyfunction]
pub fn cull_scene<'py>(
    py: Python<'py>,
    frusta: Vec<PyRef<'_, Frustum>>,
    scene: &Scene,
    filters: &Filters,
    threads: usize,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let (view, frusta) = (filters.view(py, scene)?, unwrapped(&frusta));
    finish(py, view.scene.cull(&frusta).threads(threads), frusta.len(), false)
}

#[pyclass(module = "lanecast._native")]
pub struct BroadPhase {
    world: lanecast::BroadPhase,
    /// The arguments of `set`. Another thread could change the caller's between check and use.
    ids: Vec<u32>,
    numbers: Vec<f32>,
    /// What began and ended in steps that were made, but whose calls raised.
    unreported: [Vec<[u32; 2]>; 2],
}

#[pymethods]
impl BroadPhase {
    #[new]
    fn new(limit: usize, threads: usize) -> Self {
        let mut world = lanecast::BroadPhase::new();
        world.set_limit(limit);
        world.set_threads(threads);
        Self { world, ids: Vec::new(), numbers: Vec::new(), unreported: Default::default() }
    }

    fn set(
        &mut self,
        py: Python<'_>,
        ids: In<'_, u32>,
        array: In<'_>,
        are_new: bool,
    ) -> PyResult<()> {
        self.ids.clear();
        self.numbers.clear();
        memory::append(&mut self.ids, ids.as_slice()?).map_err(raise)?;
        memory::append(&mut self.numbers, rows(&array)?).map_err(raise)?;
        let volumes = volumes_in(&self.numbers, array.shape());
        run(py, || {
            if are_new {
                self.world.insert_many(&self.ids, volumes)
            } else {
                self.world.update_many(&self.ids, volumes)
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
            net_changes([began, step.ended()], [step.began(), ended]).map_err(raise)?,
            net_changes([ended, step.began()], [step.ended(), began]).map_err(raise)?,
        ];
        let pairs = copied(py, step.pairs().as_flattened())?;
        // A signal that came since the last poll would otherwise raise as this call returns.
        py.check_signals()?;
        let changes = std::mem::take(&mut self.unreported);
        let [began, ended] = changes.map(|pairs| pairs.into_flattened().into_pyarray(py));
        Ok([pairs, began, ended])
    }

    fn query<'py>(
        &mut self,
        py: Python<'py>,
        array: In<'_>,
        mask: Option<u32>,
    ) -> PyResult<Flat<'py, u32>> {
        let volumes = volumes(&array)?;
        let pairs = run(py, || {
            sorted(match mask {
                Some(mask) => self.world.query(volumes).mask(mask),
                None => self.world.query(volumes),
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
        finish(py, gil::released(py, || self.world.cull(&frusta))?, frusta.len(), classify)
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
        for ids in ids.chunks(1 << 16) {
            py.check_signals()?;
            if let Some(id) = ids.iter().find(|&&id| !self.world.contains(id)) {
                return Err(PyValueError::new_err(format!("no object has the id {id}")));
            }
        }
        Ok(())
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
