//! Bodies that are placed against a scene, and assemblies against themselves.

use crate::convert::{Flat, In, Real, flat, positions, rows, run, splits};
use crate::geometry::{Assembly, Geometry};
use crate::options::Options;
use crate::world::World;
use lanecast::Error;
use lanecast::world::{self, BodyHits, BodyQuery, Clearances, Contacts, Query, Slides};
use numpy::IntoPyArray;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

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
    world: Option<Bound<'py, World>>,
    body: Body<'py>,
    poses: Real<'py>,
    options: Bound<'py, Options>,
}

impl Bodies<'_> {
    /// Asks a question, in which closed meshes may have an inside. It returns the results, and whether
    /// `f32` holds their positions.
    fn ask<R: Default + Send>(
        &self,
        solid: bool,
        question: impl for<'a> FnOnce(Query<'a, BodyQuery<'a>>, &mut R) -> Result<(), Error> + Send,
    ) -> PyResult<(R, bool)> {
        let py = self.options.py();
        let borrowed = self.options.get().borrowed(py)?;
        let (poses, options) = (self.poses.rows()?, borrowed.get()?);
        let mut results = R::default();
        let body: world::Body<'_> = match &self.body {
            Body::Geometry(body) => (&body.get().0).into(),
            Body::Assembly(body) => (&body.get().0).into(),
        };
        let finish = |query| {
            let query = Query::<BodyQuery<'_>>::options(query, options);
            question(if solid { query.solid() } else { query }, &mut results)
        };
        let is_f32 = match (&self.world, body) {
            (Some(world), _) => {
                if solid {
                    world.get().prepare_inside(py)?;
                }
                world.get().query(py, |world| world.place(body, poses), finish)?.1
            }
            (None, world::Body::Assembly(assembly)) => run(py, || {
                let query = assembly.place(poses);
                let is_f32 = query.has_f32_results();
                finish(query).map(|()| is_f32)
            })?,
            _ => return Err(PyTypeError::new_err("a geometry needs a scene to be placed against")),
        };
        Ok((results, is_f32))
    }
}

#[pyfunction]
pub fn body_collisions<'py>(
    py: Python<'py>,
    bodies: Bodies<'_>,
    margin: f32,
    solid: bool,
) -> PyResult<Flat<'py, bool>> {
    Ok(bodies.ask(solid, |query, flags| query.margin(margin).collisions(flags))?.0.into_pyarray(py))
}

#[derive(IntoPyObject)]
pub struct ClearanceColumns<'py> {
    distances: Flat<'py>,
    points: Bound<'py, PyAny>,
    body_points: Bound<'py, PyAny>,
    geometry_ids: Flat<'py, u32>,
    primitive_ids: Flat<'py, u32>,
    body_primitive_ids: Flat<'py, u32>,
    body_part_ids: Flat<'py, u32>,
}

#[pyfunction]
pub fn body_clearances<'py>(
    py: Python<'py>,
    bodies: Bodies<'_>,
    within: f32,
) -> PyResult<ClearanceColumns<'py>> {
    let (found, is_f32): (Clearances, _) =
        bodies.ask(false, |query, found| query.within(within).clearances(found))?;
    Ok(ClearanceColumns {
        distances: found.distance.into_pyarray(py),
        points: positions(py, found.point, is_f32)?,
        body_points: positions(py, found.body_point, is_f32)?,
        geometry_ids: found.object.into_pyarray(py),
        primitive_ids: found.primitive.into_pyarray(py),
        body_primitive_ids: found.body_primitive.into_pyarray(py),
        body_part_ids: found.body_part.into_pyarray(py),
    })
}

#[derive(IntoPyObject)]
pub struct ContactColumns<'py> {
    depths: Flat<'py>,
    points: Bound<'py, PyAny>,
    normals: Flat<'py>,
    geometry_ids: Flat<'py, u32>,
    primitive_ids: Flat<'py, u32>,
    body_primitive_ids: Flat<'py, u32>,
    body_part_ids: Flat<'py, u32>,
}

/// Returns where each pose's start, and then all of them.
#[pyfunction]
pub fn body_contacts<'py>(
    py: Python<'py>,
    bodies: Bodies<'_>,
    margin: f32,
    solid: bool,
    limit: usize,
) -> PyResult<(Flat<'py, i64>, ContactColumns<'py>)> {
    let mut offsets = Vec::new();
    let (found, is_f32): (Contacts, _) = bodies.ask(solid, |query, found| {
        query.margin(margin).limit(limit).contacts(&mut offsets, found)
    })?;
    let columns = ContactColumns {
        depths: found.depth.into_pyarray(py),
        points: positions(py, found.point, is_f32)?,
        normals: flat(py, found.normal),
        geometry_ids: found.object.into_pyarray(py),
        primitive_ids: found.primitive.into_pyarray(py),
        body_primitive_ids: found.body_primitive.into_pyarray(py),
        body_part_ids: found.body_part.into_pyarray(py),
    };
    Ok((splits(py, offsets)?, columns))
}

/// Returns where each pose's objects start, and then the ids of all of them.
#[pyfunction]
pub fn body_overlaps<'py>(
    py: Python<'py>,
    bodies: Bodies<'_>,
    margin: f32,
    solid: bool,
    limit: usize,
) -> PyResult<(Flat<'py, i64>, Flat<'py, u32>)> {
    let mut offsets = Vec::new();
    let (objects, _) = bodies.ask(solid, |query, objects| {
        query.margin(margin).limit(limit).overlaps(&mut offsets, objects)
    })?;
    Ok((splits(py, offsets)?, objects.into_pyarray(py)))
}

#[derive(IntoPyObject)]
pub struct CastColumns<'py> {
    t: Flat<'py>,
    points: Bound<'py, PyAny>,
    normals: Flat<'py>,
    geometry_ids: Flat<'py, u32>,
    primitive_ids: Flat<'py, u32>,
    body_primitive_ids: Flat<'py, u32>,
    body_part_ids: Flat<'py, u32>,
}

#[pyfunction]
pub fn body_casts<'py>(
    py: Python<'py>,
    bodies: Bodies<'_>,
    motions: In<'_>,
    margin: f32,
) -> PyResult<CastColumns<'py>> {
    let motions = rows(&motions)?;
    let (found, is_f32): (BodyHits, _) =
        bodies.ask(false, |query, found| query.margin(margin).casts(motions, found))?;
    Ok(CastColumns {
        t: found.t.into_pyarray(py),
        points: positions(py, found.point, is_f32)?,
        normals: flat(py, found.normal),
        geometry_ids: found.object.into_pyarray(py),
        primitive_ids: found.primitive.into_pyarray(py),
        body_primitive_ids: found.body_primitive.into_pyarray(py),
        body_part_ids: found.body_part.into_pyarray(py),
    })
}

#[derive(IntoPyObject)]
pub struct SlideColumns<'py> {
    positions: Bound<'py, PyAny>,
    normals: Flat<'py>,
    stuck: Flat<'py, bool>,
}

#[pyfunction]
pub fn body_slides<'py>(
    py: Python<'py>,
    bodies: Bodies<'_>,
    motions: In<'_>,
    margin: f32,
) -> PyResult<SlideColumns<'py>> {
    let motions = rows(&motions)?;
    let (found, is_f32): (Slides, _) =
        bodies.ask(false, |query, found| query.margin(margin).slides(motions, found))?;
    Ok(SlideColumns {
        positions: positions(py, found.position, is_f32)?,
        normals: flat(py, found.normals.into_flattened()),
        stuck: found.is_stuck.into_pyarray(py),
    })
}
