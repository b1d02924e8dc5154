//! Poses and transforms.

use crate::convert::{Flat, Real, raise, run};
use lanecast::Pose;
use lanecast_core::memory;
use numpy::IntoPyArray;
use pyo3::prelude::*;

/// The index of the first bad pose, or transform if they need not be rigid, and what is wrong with it.
#[pyfunction]
pub fn pose_flaw(
    py: Python<'_>,
    poses: Real<'_>,
    is_rigid: bool,
) -> PyResult<Option<(usize, String)>> {
    let poses = poses.rows()?;
    let flaw =
        |index| if is_rigid { poses.pose(index).err() } else { poses.transform(index).err() };
    run(py, || Ok((0..poses.len()).find_map(|index| Some((index, flaw(index)?.to_string())))))
}

/// A position and a quaternion for each pose.
#[pyfunction]
pub fn pose_rows<'py>(py: Python<'py>, poses: Real<'_>) -> PyResult<Flat<'py, f64>> {
    let poses = poses.rows()?;
    let mut rows = memory::with_capacity(7 * poses.len()).map_err(raise)?;
    for index in 0..poses.len() {
        let (position, quaternion) = poses.pose(index).map_err(raise)?;
        rows.extend(position.into_iter().chain(quaternion));
    }
    Ok(rows.into_pyarray(py))
}

/// The rotation of a row that [`pose_rows`] gave, and its position.
pub fn split([x, y, z, rotation @ ..]: [f64; 7]) -> Result<(Pose, [f64; 3]), lanecast::Error> {
    Ok((Pose::new([0.0; 3], rotation.map(|x| x as f32))?, [x, y, z]))
}

/// The columns of a camera's pose.
#[pyfunction]
pub fn look_at(eye: [f64; 3], target: [f64; 3], up: Option<[f64; 3]>) -> PyResult<[[f64; 4]; 4]> {
    let up = up.unwrap_or(Pose::default_up(eye, target));
    Pose::look_at_matrix(eye, target, up).map_err(raise)
}
