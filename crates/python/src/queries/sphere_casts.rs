//! Moving spheres.

use crate::convert::{Flat, In, collect, collected, column, rows};
use crate::filters::Filters;
use crate::scene::Scene;
use lanecast::{INVALID_ID, Impact, Plane, Sweep};
use numpy::IntoPyArray;
use pyo3::prelude::*;

#[derive(IntoPyObject)]
pub struct Impacts<'py> {
    /// For each sphere, its `t`, point, normal, end and velocity.
    numbers: Flat<'py>,
    /// For each sphere, its object and primitive.
    ids: Flat<'py, u32>,
}

/// A row is a start, an end, a radius and a restitution.
fn sweeps(numbers: &In<'_>) -> PyResult<Vec<Sweep>> {
    let sweep = |&[x, y, z, i, j, k, radius, restitution]: &[f32; 8]| {
        Sweep::new([x, y, z], [i, j, k], radius).with_restitution(restitution)
    };
    collected(rows(numbers)?.iter().map(sweep))
}

fn impacts<'py>(
    py: Python<'py>,
    sweeps: &[Sweep],
    found: &[Option<Impact>],
) -> PyResult<Impacts<'py>> {
    let numbers = sweeps.iter().zip(found).map(|(sweep, found)| {
        let step = [0, 1, 2].map(|i| sweep.end()[i] - sweep.start()[i]);
        let (t, vectors) = match found {
            Some(impact) => {
                (impact.t(), [impact.point(), impact.normal(), impact.end(), impact.velocity()])
            }
            None => (f32::INFINITY, [[f32::NAN; 3], [0.0; 3], sweep.end(), step]),
        };
        let mut row = [t; 13];
        row[1..].copy_from_slice(vectors.as_flattened());
        row
    });
    let ids = column(py, found, |found| {
        found.map_or([INVALID_ID; 2], |impact| [impact.object(), impact.primitive()])
    })?;
    Ok(Impacts { numbers: collected(numbers)?.into_flattened().into_pyarray(py), ids })
}

#[pyfunction]
pub fn sweep_plane<'py>(
    py: Python<'py>,
    numbers: In<'_>,
    plane: [f32; 4],
    threads: usize,
) -> PyResult<Impacts<'py>> {
    let sweeps = sweeps(&numbers)?;
    impacts(py, &sweeps, &collect(py, Sweep::each_against(&sweeps, &Plane::from(plane)), threads)?)
}

#[pyfunction]
pub fn sweep_scene<'py>(
    py: Python<'py>,
    numbers: In<'_>,
    scene: &Scene,
    filters: &Filters,
    threads: usize,
) -> PyResult<Impacts<'py>> {
    let sweeps = sweeps(&numbers)?;
    let view = filters.view(py, scene)?;
    impacts(py, &sweeps, &collect(py, view.bulk(view.scene.sweeps(&sweeps))?, threads)?)
}
