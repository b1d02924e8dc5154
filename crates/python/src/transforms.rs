//! Transforms in the caller's `f64` frame.

use crate::convert::{Flat, In, raise, rows};
use lanecast::{Error, Transform};
use lanecast_core::memory;
use lanecast_dispatch::float_mode;
use numpy::IntoPyArray;
use pyo3::prelude::*;

/// Four rows, as NumPy has them.
pub type Matrix = [[f64; 4]; 4];

/// A matrix, rounded for the engine.
pub fn rounded(matrix: &Matrix) -> Result<Transform, Error> {
    let [a, b, c, d] = matrix;
    let column = |i: usize| [a[i] as f32, b[i] as f32, c[i] as f32, d[i] as f32];
    Transform::from_matrix([column(0), column(1), column(2), column(3)])
}

/// The index of the first bad transform, and what is wrong with it.
pub type Flaw = (usize, String);

/// Checked matrices, from rows of 16, 7 or 3 numbers. They stop short of the first bad one.
#[pyfunction]
pub fn checked_matrices<'py>(
    py: Python<'py>,
    numbers: In<'_, f64>,
    width: usize,
) -> PyResult<(Flat<'py, f64>, Option<Flaw>)> {
    let given = rows::<_, f64>(&numbers)?.chunks_exact(width.max(1));
    let mut matrices = memory::with_capacity(given.len()).map_err(raise)?;
    let flaw = float_mode::in_default(|| {
        given.enumerate().find_map(|(index, row)| {
            checked(row).map(|matrix| matrices.push(matrix)).err().map(|flaw| (index, flaw))
        })
    });
    Ok((matrices.into_flattened().into_flattened().into_pyarray(py), flaw))
}

fn checked(numbers: &[f64]) -> Result<Matrix, String> {
    let mut matrix: Matrix = match *numbers {
        [x, y, z] => of_pose([x, y, z], [0.0, 0.0, 0.0, 1.0])?,
        [x, y, z, i, j, k, w] => of_pose([x, y, z], [i, j, k, w])?,
        _ => *bytemuck::try_from_bytes(bytemuck::cast_slice(numbers))
            .map_err(|_| "the transform does not have 3, 7 or 16 numbers")?,
    };
    // Adding zero turns -0.0 into 0.0, so that equal matrices give equal bits.
    matrix.as_flattened_mut().iter_mut().for_each(|x| *x += 0.0);
    // A pose is never singular, so unless its position is at fault it is spared the costly check.
    if numbers.len() == 16 || !numbers[..3].iter().all(|&x| (x as f32).is_finite()) {
        rounded(&matrix).map_err(|cause| cause.to_string())?;
    }
    matrix[3] = [0.0, 0.0, 0.0, 1.0];
    Ok(matrix)
}

/// The first bad quaternion among rows of a position and a quaternion.
#[pyfunction]
pub fn quaternion_flaw(poses: In<'_, f64>) -> PyResult<Option<Flaw>> {
    let flaw = |&[_, _, _, quaternion @ ..]: &[f64; 7]| square_length(quaternion).err();
    Ok(rows(&poses)?.iter().enumerate().find_map(|(index, pose)| Some((index, flaw(pose)?))))
}

/// An array does not say what its numbers are, and three angles and a gripper also make four.
#[inline(always)]
fn square_length(quaternion @ [x, y, z, w]: [f64; 4]) -> Result<f64, String> {
    let square = x * x + y * y + z * z + w * w;
    match (0.99 * 0.99..=1.01 * 1.01).contains(&square) {
        true => Ok(square),
        false => Err(format!(
            "the quaternion {quaternion:?} has the length {:.3}; it must be within 1% of 1",
            square.sqrt()
        )),
    }
}

/// The matrix of a position and a quaternion.
#[inline(always)]
pub fn of_pose(position: [f64; 3], quaternion: [f64; 4]) -> Result<Matrix, String> {
    let [x, y, z, w] = quaternion;
    let s = 2.0 / square_length(quaternion)?;
    Ok([
        [1.0 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), position[0]],
        [s * (x * y + z * w), 1.0 - s * (x * x + z * z), s * (y * z - x * w), position[1]],
        [s * (x * z - y * w), s * (y * z + x * w), 1.0 - s * (x * x + y * y), position[2]],
        [0.0, 0.0, 0.0, 1.0],
    ])
}
