//! Origins and camera poses, in the caller's `f64` frame.

use crate::convert::{Flat, In, collected, raise, rows};
use lanecast::{Origin, Pose};
use numpy::IntoPyArray;
use pyo3::prelude::*;

/// The origin for the points between two corners.
#[pyfunction]
pub fn pick_origin(low: [f64; 3], high: [f64; 3]) -> [f64; 3] {
    Origin::for_points([low, high]).position()
}

/// An origin for each configuration of some parts, from rows of a position and a quaternion.
#[pyfunction]
pub fn pick_origins<'py>(py: Python<'py>, poses: In<'_>, parts: usize) -> PyResult<Flat<'py, f64>> {
    let position = |&[x, y, z, ..]: &[f32; 7]| [x, y, z].map(f64::from);
    let origin = |poses: &[[f32; 7]]| Origin::for_points(poses.iter().map(position)).position();
    let origins = collected(rows(&poses)?.chunks_exact(parts.max(1)).map(origin))?;
    Ok(origins.into_flattened().into_pyarray(py))
}

/// The columns of a camera's pose.
#[pyfunction]
pub fn look_at(eye: [f64; 3], target: [f64; 3], up: Option<[f64; 3]>) -> PyResult<[[f64; 4]; 4]> {
    let up = up.unwrap_or(Pose::default_up(eye, target));
    Pose::look_at_matrix(eye, target, up).map_err(raise)
}
