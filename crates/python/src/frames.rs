//! Origins and camera poses, in the caller's `f64` frame.

use crate::convert::raise;
use lanecast::{Origin, Pose};
use pyo3::prelude::*;

/// The origin for the points between two corners.
#[pyfunction]
pub fn pick_origin(low: [f64; 3], high: [f64; 3]) -> [f64; 3] {
    Origin::for_points([low, high]).position()
}

/// The columns of a camera's pose.
#[pyfunction]
pub fn look_at(eye: [f64; 3], target: [f64; 3], up: Option<[f64; 3]>) -> PyResult<[[f64; 4]; 4]> {
    let up = up.unwrap_or(Pose::default_up(eye, target).map(f64::from));
    Pose::look_at_matrix(eye, target, up).map_err(raise)
}
