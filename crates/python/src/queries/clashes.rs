//! What touches within one scene, or within one mesh.

use crate::convert::{Flat, In, column, flat, positions, run};
use crate::geometry::Geometry;
use crate::options::Options;
use crate::world::{World, own_ids};
use lanecast::world::Clashes;
use numpy::IntoPyArray;
use pyo3::prelude::*;

#[derive(IntoPyObject)]
pub struct Columns<'py> {
    pairs: Flat<'py, u32>,
    distances: Flat<'py>,
    points: Bound<'py, PyAny>,
    nested: Flat<'py, bool>,
    /// Indices into `clash_kinds`.
    kinds: Flat<'py, u8>,
    depths: Flat<'py>,
    primitive_ids: Flat<'py, u32>,
}

#[pyfunction]
pub fn clash_kinds() -> Vec<&'static str> {
    lanecast::ClashKind::ALL.iter().map(|kind| kind.name()).collect()
}

#[pyfunction]
pub fn clashes<'py>(
    py: Python<'py>,
    world: &World,
    options: &Options,
    gaps: [f32; 2],
    between: Option<[In<'_, u32>; 2]>,
    limit: usize,
    wants_only_pairs: bool,
) -> PyResult<Columns<'py>> {
    let [margin, tolerance] = gaps;
    let between = between
        .map(|[first, second]| PyResult::Ok([own_ids(&first)?, own_ids(&second)?]))
        .transpose()?;
    world.prepare_inside(py)?;
    let borrowed = options.borrowed(py)?;
    let options = borrowed.get()?;
    let mut found = Clashes::new();
    let ((), is_f32) = world.query(
        py,
        |world| world.clashes(margin),
        |query| {
            let query = query.options(options).tolerance(tolerance).limit(limit);
            let query =
                between.iter().fold(query, |query, [first, second]| query.between(first, second));
            if wants_only_pairs {
                query.pairs(&mut found.objects)
            } else {
                query.collect(&mut found)
            }
        },
    )?;
    Ok(Columns {
        pairs: flat(py, found.objects),
        distances: found.distance.into_pyarray(py),
        points: positions(py, found.points.into_flattened(), is_f32)?,
        nested: found.is_nested.into_pyarray(py),
        kinds: column(py, &found.kind, |&kind| [kind as u8])?,
        depths: found.depth.into_pyarray(py),
        primitive_ids: flat(py, found.primitives),
    })
}

#[pyfunction]
pub fn self_intersections<'py>(
    py: Python<'py>,
    mesh: &Geometry,
    limit: usize,
    threads: usize,
) -> PyResult<Flat<'py, u32>> {
    let mut pairs = Vec::new();
    run(py, || {
        mesh.0.rounded()?.0.self_intersections().limit(limit).threads(threads).collect(&mut pairs)
    })?;
    Ok(flat(py, pairs))
}
