//! Queries at points.

use crate::convert::{Flat, In, Real, collected, flat, positions, raise, rows};
use crate::options::Options;
use crate::world::World;
use lanecast::Error;
use lanecast::world::{self, ClosestPoints, PointQuery, Query};
use numpy::IntoPyArray;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

#[pyclass(frozen, module = "lanecast._native")]
pub struct Grid(world::Grid);

#[pymethods]
impl Grid {
    #[new]
    fn new(low: [f64; 3], high: [f64; 3], shape: [usize; 3]) -> PyResult<Self> {
        world::Grid::new(low, high, shape).map(Self).map_err(raise)
    }

    /// The coordinates along one axis.
    fn axis<'py>(&self, py: Python<'py>, axis: usize) -> PyResult<Flat<'py, f64>> {
        let indices = 0..self.0.shape()[axis % 3];
        Ok(collected(indices.map(|index| self.0.point([index; 3])[axis % 3]))?.into_pyarray(py))
    }
}

#[derive(FromPyObject)]
enum Source<'py> {
    Rows(Real<'py>),
    Grid(Bound<'py, Grid>),
}

/// Points with their options.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Points<'py> {
    world: Bound<'py, World>,
    points: Source<'py>,
    options: Bound<'py, Options>,
    within: Option<f32>,
    skips_invalid: bool,
    by_parity: bool,
}

impl Points<'_> {
    /// Returns the results, and whether `f32` holds their positions.
    fn run<R: Default + Send>(
        &self,
        finish: impl for<'a> FnOnce(Query<'a, PointQuery<'a>>, &mut R) -> Result<(), Error> + Send,
    ) -> PyResult<(R, bool)> {
        let Self { within, skips_invalid, by_parity, .. } = *self;
        let borrowed = self.options.get().borrowed(self.world.py())?;
        let options = borrowed.get()?;
        let points = match &self.points {
            Source::Rows(rows) => Ok(rows.rows()?),
            Source::Grid(grid) => Err(&grid.get().0),
        };
        self.world.get().query(
            self.world.py(),
            |world| {
                points
                    .map_or_else(|grid| world.grid(grid), |rows| world.points(rows))
                    .options(options)
            },
            |mut query| {
                if let Some(distance) = within {
                    query = query.within(distance);
                }
                if skips_invalid {
                    query = query.skip_invalid();
                }
                let mut results = R::default();
                finish(if by_parity { query.by_parity() } else { query }, &mut results)
                    .map(|()| results)
            },
        )
    }
}

#[derive(IntoPyObject)]
pub struct Closest<'py> {
    points: Bound<'py, PyAny>,
    geometry_ids: Flat<'py, u32>,
    primitive_ids: Flat<'py, u32>,
    primitive_uvs: Flat<'py>,
    primitive_normals: Flat<'py>,
}

#[pyfunction]
pub fn closest_points<'py>(py: Python<'py>, points: Points<'_>) -> PyResult<Closest<'py>> {
    let (found, is_f32): (ClosestPoints, _) = points.run(|query, found| query.closest(found))?;
    Ok(Closest {
        points: positions(py, found.point, is_f32)?,
        geometry_ids: found.object.into_pyarray(py),
        primitive_ids: found.primitive.into_pyarray(py),
        primitive_uvs: flat(py, found.uv),
        primitive_normals: flat(py, found.normal),
    })
}

#[pyfunction]
pub fn distances<'py>(py: Python<'py>, points: Points<'_>, signed: bool) -> PyResult<Flat<'py>> {
    if signed {
        points.world.get().prepare_inside(py)?;
    }
    let (found, _) =
        points.run(
            |query, found| {
                if signed { query.signed_distances(found) } else { query.distances(found) }
            },
        )?;
    Ok(found.into_pyarray(py))
}

#[pyfunction]
pub fn occupancy<'py>(py: Python<'py>, points: Points<'_>) -> PyResult<Flat<'py>> {
    points.world.get().prepare_inside(py)?;
    Ok(points.run(|query, flags| query.occupancy(flags))?.0.into_pyarray(py))
}

/// The rest of a `visibility` query.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Views<'py> {
    directions: In<'py>,
    normals: Option<In<'py>>,
    weights: Option<In<'py>>,
    by_cosine: bool,
    t_max: f32,
    reduce: bool,
}

#[pyfunction]
pub fn visibility<'py>(
    py: Python<'py>,
    points: Points<'_>,
    views: Views<'_>,
) -> PyResult<Bound<'py, PyAny>> {
    let Views { by_cosine, t_max, reduce, .. } = views;
    let skips_invalid = points.skips_invalid;
    let borrowed = points.options.get().borrowed(py)?;
    let Source::Rows(starts) = &points.points else {
        return Err(PyTypeError::new_err("visibility takes an array of points"));
    };
    let (starts, directions, options) = (starts.rows()?, rows(&views.directions)?, borrowed.get()?);
    let normals = views.normals.as_ref().map(rows).transpose()?;
    let weights = views.weights.as_ref().map(rows).transpose()?;
    let (mut sums, mut flags) = (Vec::new(), Vec::new());
    points.world.get().query(
        py,
        |world| world.visibility(starts, directions).options(options),
        |mut query| {
            query = query.t_max(t_max);
            if let Some(normals) = normals {
                query = query.normals(normals);
            }
            if let Some(weights) = weights {
                query = query.weights(weights);
            }
            if by_cosine {
                query = query.by_cosine();
            }
            if skips_invalid {
                query = query.skip_invalid();
            }
            if reduce { query.collect(&mut sums) } else { query.flags(&mut flags) }
        },
    )?;
    Ok(if reduce { sums.into_pyarray(py).into_any() } else { flags.into_pyarray(py).into_any() })
}
