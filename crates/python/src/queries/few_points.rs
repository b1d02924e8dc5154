//! A short cut for the closest points to a few, as `few_rays` is for rays.

use super::few::{Any, Rows, column, integer};
use crate::world::World;
use lanecast::MAX_THREADS;
use lanecast::world::ClosestPoints;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// So few are answered on one thread anyway.
const MOST_POINTS: usize = 256;

/// The result of `compute_closest_points`, or none if the general path must answer.
#[pyfunction]
pub fn closest_to_few<'py>(
    py: Python<'py>,
    world: &World,
    points: Any<'_>,
    threads: Any<'_>,
) -> PyResult<Option<Bound<'py, PyDict>>> {
    let is_plain = |rows: &Rows| {
        rows.width == 3
            && rows.each().len() <= MOST_POINTS
            && rows.each().flatten().all(|&x| (x as f32).is_finite())
    };
    let has_threads =
        integer(&threads).is_some_and(|count| (0..=MAX_THREADS as i64).contains(&count));
    let Some(rows) = Rows::read(&points).filter(|rows| has_threads && is_plain(rows)) else {
        return Ok(None);
    };
    let wide = Vec::from_iter(rows.each().map(|row| [row[0], row[1], row[2]]));
    let narrow =
        rows.is_f32.then(|| Vec::from_iter(wide.iter().map(|point| point.map(|x| x as f32))));
    let mut found = ClosestPoints::new();
    let ((), is_f32) = world.query(
        py,
        |world| narrow.as_ref().map_or_else(|| world.points(&wide), |narrow| world.points(narrow)),
        |query| query.threads(1).closest(&mut found),
    )?;
    let (shape, positions) = (&rows.leading[..], found.point.as_flattened());
    let positions = match is_f32 {
        true => column(py, &Vec::from_iter(positions.iter().map(|&x| x as f32)), shape, &[3]),
        false => column(py, positions, shape, &[3]),
    };
    let result = PyDict::new(py);
    result.set_item(intern!(py, "points"), positions)?;
    result.set_item(intern!(py, "geometry_ids"), column(py, &found.object, shape, &[]))?;
    result.set_item(intern!(py, "primitive_ids"), column(py, &found.primitive, shape, &[]))?;
    result
        .set_item(intern!(py, "primitive_uvs"), column(py, found.uv.as_flattened(), shape, &[2]))?;
    result.set_item(
        intern!(py, "primitive_normals"),
        column(py, found.normal.as_flattened(), shape, &[3]),
    )?;
    Ok(Some(result))
}
