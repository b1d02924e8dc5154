//! Bodies that are placed against a scene, and assemblies against themselves.

use crate::convert::{Flat, In, collected, column, pose, raise, rows, run};
use crate::filters::Filters;
use crate::scene::{Assembly, Geometry, Scene};
use lanecast::{Contacts, Error, INVALID_ID, PlacedBodies};
use lanecast_core::memory;
use numpy::IntoPyArray;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

/// The normals that a slide keeps.
const MOST_NORMALS: usize = 4;

#[derive(FromPyObject)]
enum Body<'py> {
    Geometry(Bound<'py, Geometry>),
    Assembly(Bound<'py, Assembly>),
}

/// What every query takes.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Bodies<'py> {
    /// None for an assembly against itself.
    scene: Option<Bound<'py, Scene>>,
    body: Body<'py>,
    /// Rows of a position and a quaternion.
    poses: In<'py>,
    filters: Bound<'py, Filters>,
    threads: usize,
}

impl Bodies<'_> {
    /// Asks a question without the GIL, and returns the buffer that it filled.
    fn ask<R: Default + Send>(
        &self,
        question: impl FnOnce(PlacedBodies<'_>, &mut R) -> Result<(), Error> + Send,
    ) -> PyResult<R> {
        let (py, given) = (self.filters.py(), rows(&self.poses)?);
        let mut poses = memory::with_capacity(given.len()).map_err(raise)?;
        for &row in given {
            poses.push(pose(row)?);
        }
        let view = self.scene.as_ref().map(|scene| self.filters.get().view(py, scene.get()));
        let view = view.transpose()?;
        let mut placed = match (&view, &self.body) {
            (Some(view), Body::Geometry(body)) => view.scene.place(&body.get().0, &poses),
            (Some(view), Body::Assembly(body)) => view.scene.place(&body.get().0, &poses),
            (None, Body::Assembly(body)) => body.get().0.place(&poses),
            (None, Body::Geometry(_)) => {
                return Err(PyTypeError::new_err("a geometry needs a scene to be placed against"));
            }
        };
        if let Some(view) = &view {
            placed = view.apply(placed, PlacedBodies::masks, PlacedBodies::ignore_each)?;
        }
        let (placed, mut results) = (placed.threads(self.threads), R::default());
        run(py, || question(placed, &mut results))?;
        Ok(results)
    }

    /// The same for a question in which closed meshes may have an inside.
    fn ask_solid<R: Default + Send>(
        &self,
        solid: bool,
        question: impl FnOnce(PlacedBodies<'_>, &mut R) -> Result<(), Error> + Send,
    ) -> PyResult<R> {
        if solid && let Some(scene) = &self.scene {
            scene.get().prepare_inside(scene.py())?;
        }
        self.ask(|placed, results| question(if solid { placed.solid() } else { placed }, results))
    }
}

/// The columns of results that each name a pair of primitives.
#[derive(IntoPyObject)]
pub struct PairColumns<'py> {
    /// A distance, depth or time.
    values: Flat<'py>,
    points: Flat<'py>,
    /// The body's points, or normals.
    vectors: Flat<'py>,
    geometry_ids: Flat<'py, u32>,
    primitive_ids: Flat<'py, u32>,
    body_primitive_ids: Flat<'py, u32>,
    body_part_ids: Flat<'py, u32>,
}

struct PairRow {
    value: f32,
    point: [f32; 3],
    vector: [f32; 3],
    ids: [u32; 4],
}

impl PairRow {
    fn miss(point: f32, vector: f32) -> Self {
        Self { value: f32::INFINITY, point: [point; 3], vector: [vector; 3], ids: [INVALID_ID; 4] }
    }
}

fn pair_columns<'py, R>(
    py: Python<'py>,
    results: &[R],
    row: impl Fn(&R) -> PairRow,
) -> PyResult<PairColumns<'py>> {
    Ok(PairColumns {
        values: column(py, results, |own| [row(own).value])?,
        points: column(py, results, |own| row(own).point)?,
        vectors: column(py, results, |own| row(own).vector)?,
        geometry_ids: column(py, results, |own| [row(own).ids[0]])?,
        primitive_ids: column(py, results, |own| [row(own).ids[1]])?,
        body_primitive_ids: column(py, results, |own| [row(own).ids[2]])?,
        body_part_ids: column(py, results, |own| [row(own).ids[3]])?,
    })
}

#[pyfunction]
pub fn body_collisions<'py>(
    py: Python<'py>,
    bodies: Bodies<'_>,
    margin: f32,
    solid: bool,
) -> PyResult<Flat<'py, bool>> {
    let flags = bodies.ask_solid(solid, |placed, flags| placed.margin(margin).collisions(flags))?;
    Ok(flags.into_pyarray(py))
}

#[pyfunction]
pub fn body_clearances<'py>(
    py: Python<'py>,
    bodies: Bodies<'_>,
    within: f32,
) -> PyResult<PairColumns<'py>> {
    let found = bodies.ask(|placed, found| placed.within(within).clearances(found))?;
    pair_columns(py, &found, |found| {
        found.map_or(PairRow::miss(f32::INFINITY, f32::INFINITY), |own| PairRow {
            value: own.distance(),
            point: own.point(),
            vector: own.body_point(),
            ids: [own.object(), own.primitive(), own.body_primitive(), own.body_part()],
        })
    })
}

/// Returns how many each pose has, and then all of them.
#[pyfunction]
pub fn body_contacts<'py>(
    py: Python<'py>,
    bodies: Bodies<'_>,
    margin: f32,
    solid: bool,
    limit: usize,
) -> PyResult<(Flat<'py, i64>, PairColumns<'py>)> {
    let found: Contacts = bodies
        .ask_solid(solid, |placed, found| placed.margin(margin).limit(limit).contacts(found))?;
    let counts = collected(found.offsets().windows(2).map(|ends| (ends[1] - ends[0]) as i64))?;
    let columns = pair_columns(py, found.as_slice(), |own| PairRow {
        value: own.depth(),
        point: own.point(),
        vector: own.normal(),
        ids: [own.object(), own.primitive(), own.body_primitive(), own.body_part()],
    })?;
    Ok((counts.into_pyarray(py), columns))
}

#[pyfunction]
pub fn body_casts<'py>(
    py: Python<'py>,
    bodies: Bodies<'_>,
    motions: In<'_>,
    margin: f32,
) -> PyResult<PairColumns<'py>> {
    let motions = rows(&motions)?;
    let found = bodies.ask(|placed, found| placed.margin(margin).casts(motions, found))?;
    pair_columns(py, &found, |found| {
        found.map_or(PairRow::miss(f32::NAN, 0.0), |own| PairRow {
            value: own.t(),
            point: own.point(),
            vector: own.normal(),
            ids: [own.object(), own.primitive(), own.body_primitive(), 0],
        })
    })
}

#[derive(IntoPyObject)]
pub struct Slides<'py> {
    positions: Flat<'py>,
    /// Four for each pose, padded with zeros.
    normals: Flat<'py>,
    stuck: Flat<'py, bool>,
}

#[pyfunction]
pub fn body_slides<'py>(
    py: Python<'py>,
    bodies: Bodies<'_>,
    motions: In<'_>,
    margin: f32,
) -> PyResult<Slides<'py>> {
    let motions = rows(&motions)?;
    let found = bodies.ask(|placed, found| placed.margin(margin).slides(motions, found))?;
    let normals = column::<_, _, { 3 * MOST_NORMALS }>(py, &found, |own| {
        std::array::from_fn(|i| own.normals().as_flattened().get(i).copied().unwrap_or(0.0))
    })?;
    let positions = column(py, &found, |own| own.position())?;
    Ok(Slides { positions, normals, stuck: column(py, &found, |own| [own.is_stuck()])? })
}
