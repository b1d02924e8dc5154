//! Affine matrices, by column.

use std::array::from_fn;

use super::model::{IDENTITY, Matrix};
use crate::error::{Result, refuse};

pub(super) fn affine(numbers: &[f64; 16]) -> Result<Matrix> {
    /// A matrix that was inverted in `f32` has rounding errors in its bottom row.
    const SLACK: f64 = 1e-5;
    let bottom: [f64; 4] = from_fn(|column| numbers[4 * column + 3]);
    if !(0..4).all(|column| (bottom[column] - IDENTITY[column][3]).abs() <= SLACK) {
        refuse!("a matrix has the bottom row {bottom:?}, not 0, 0, 0, 1");
    }
    Ok(from_fn(|c| [numbers[4 * c], numbers[4 * c + 1], numbers[4 * c + 2], IDENTITY[c][3]]))
}

pub(super) fn compose(
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
) -> Result<Matrix> {
    let [x, y, z, w] = rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]);
    // Stored quaternions are only roughly of unit length.
    let s = 2.0 / (x * x + y * y + z * z + w * w);
    if !s.is_normal() {
        refuse!("the rotation {:?} is not a unit quaternion", [x, y, z, w]);
    }
    let axes = [
        [1.0 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w), 0.0],
        [s * (x * y - z * w), 1.0 - s * (x * x + z * z), s * (y * z + x * w), 0.0],
        [s * (x * z + y * w), s * (y * z - x * w), 1.0 - s * (x * x + y * y), 0.0],
    ];
    let scale = scale.unwrap_or([1.0; 3]);
    let [a, b, c] = from_fn(|axis| axes[axis].map(|entry| entry * scale[axis]));
    let [x, y, z] = translation.unwrap_or_default();
    Ok([a, b, c, [x, y, z, 1.0]])
}

pub(super) fn multiply(left: &Matrix, right: &Matrix) -> Matrix {
    right.map(|column| apply(left, column))
}

pub(super) fn apply(matrix: &Matrix, vector: [f64; 4]) -> [f64; 4] {
    from_fn(|row| (0..4).map(|k| matrix[k][row] * vector[k]).sum())
}

/// Whether a matrix turns a mesh inside out.
pub(super) fn mirrors([a, b, c, _]: &Matrix) -> bool {
    let cofactor = |i: usize| b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3];
    (0..3).map(|i| a[i] * cofactor(i)).sum::<f64>() < 0.0
}
