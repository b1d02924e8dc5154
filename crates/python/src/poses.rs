//! The rigid poses of a body, from the caller's `f64` frame to a scene's.

use crate::convert::{Flat, In, raise, rows};
use crate::transforms::{Flaw, Matrix, of_pose};
use lanecast_core::{Vec3, memory};
use lanecast_dispatch::float_mode;
use numpy::IntoPyArray;
use pyo3::prelude::*;

/// Typing a rotation to five decimals moves the products of its rows by up to 0.000035.
const ROUNDING: f64 = 1e-4;

/// A pose in the caller's frame.
struct Rigid {
    matrix: Matrix,
    /// Of any length.
    quaternion: [f64; 4],
}

/// Checks poses of 16, 7 or 3 numbers, which are for each of a body's parts in turn, and stops short
/// of the first bad one.
///
/// It returns a position and a quaternion for each, which take a part from its own origin to the
/// scene's. The scene's is one for all, or one for each configuration. Unless the parts' are all zero,
/// it also returns each of those as its pose turns it.
#[pyfunction]
pub fn body_poses<'py>(
    py: Python<'py>,
    numbers: In<'_, f64>,
    width: usize,
    part_origins: In<'_, f64>,
    scene_origins: In<'_, f64>,
) -> PyResult<(Flat<'py>, Flat<'py, f64>, Option<Flaw>)> {
    let (parts, scenes) = (rows(&part_origins)?, rows(&scene_origins)?);
    let Converted { poses, turned_origins, flaw } = float_mode::in_default(|| match width {
        3 => convert::<3>(rows(&numbers)?, parts, scenes),
        7 => convert::<7>(rows(&numbers)?, parts, scenes),
        _ => convert::<16>(rows(&numbers)?, parts, scenes),
    })?;
    let (poses, turned_origins) = (poses.into_flattened(), turned_origins.into_flattened());
    Ok((poses.into_pyarray(py), turned_origins.into_pyarray(py), flaw))
}

struct Converted {
    poses: Vec<[f32; 7]>,
    turned_origins: Vec<[f64; 3]>,
    flaw: Option<Flaw>,
}

/// A loop for each width, as this is a large share of the time of a query that finds nothing near.
fn convert<const N: usize>(
    given: &[[f64; N]],
    part_origins: &[[f64; 3]],
    scene_origins: &[[f64; 3]],
) -> PyResult<Converted> {
    let has_origin = part_origins.iter().any(|&origin| origin != [0.0; 3]);
    let mut poses = memory::with_capacity(given.len()).map_err(raise)?;
    let mut turned_origins =
        memory::with_capacity(if has_origin { given.len() } else { 0 }).map_err(raise)?;
    let mut add = |row: &[f64; N], own: [f64; 3], scene_origin: &[f64; 3]| {
        let Rigid { matrix, quaternion } = checked(row)?;
        let mut turned = [0.0; 3];
        if has_origin {
            turned = [0, 1, 2].map(|i| rotation_row(&matrix, i).dot(vector(own)));
            turned_origins.push(turned);
        }
        let [x, y, z] = [0, 1, 2].map(|i| (matrix[i][3] + (turned[i] - scene_origin[i])) as f32);
        if ![x, y, z].iter().all(|x| x.is_finite()) {
            return Err("the position is too large for f32".to_string());
        }
        let [i, j, k, w] = quaternion.map(|x| x as f32);
        poses.push([x, y, z, i, j, k, w]);
        Ok(())
    };
    let configurations = given.chunks_exact(part_origins.len().max(1));
    let outcome = configurations.zip(scene_origins.iter().cycle()).try_for_each(|(rows, scene)| {
        rows.iter().zip(part_origins).try_for_each(|(row, &own)| add(row, own, scene))
    });
    let flaw = outcome.err().map(|flaw| (poses.len(), flaw));
    Ok(Converted { poses, turned_origins, flaw })
}

#[inline(always)]
fn checked(numbers: &[f64]) -> Result<Rigid, String> {
    if let Some(x) = numbers.iter().find(|x| !x.is_finite()) {
        return Err(format!("the pose holds {x}; every number must be finite"));
    }
    let (position, quaternion) = match *numbers {
        [x, y, z] => ([x, y, z], [0.0, 0.0, 0.0, 1.0]),
        [x, y, z, i, j, k, w] => ([x, y, z], [i, j, k, w]),
        _ => {
            let matrix: Matrix = *bytemuck::try_from_bytes(bytemuck::cast_slice(numbers))
                .map_err(|_| "the pose does not have 3, 7 or 16 numbers")?;
            return check_rigid(&matrix).map(|()| Rigid { matrix, quaternion: rotation(&matrix) });
        }
    };
    Ok(Rigid { matrix: of_pose(position, quaternion)?, quaternion })
}

#[inline(always)]
fn check_rigid(matrix: &Matrix) -> Result<(), String> {
    let [a, b, c] = [0, 1, 2].map(|i| rotation_row(matrix, i));
    let [x, y, z, w] = matrix[3];
    let are_zero = |errors: &[f64]| errors.iter().all(|error| error.abs() <= ROUNDING);
    let flaw = if !are_zero(&[x, y, z, w - 1.0]) {
        &format!("its bottom row is {:?}, not 0, 0, 0, 1; is it transposed?", matrix[3])
    } else if !are_zero(&[a.dot(a) - 1.0, b.dot(b) - 1.0, c.dot(c) - 1.0])
        || !are_zero(&[a.dot(b), b.dot(c), c.dot(a)])
    {
        "it scales or shears; do that to the body's geometry, or give the rotation more decimals"
    } else if a.cross(b).dot(c) < 0.0 {
        "it mirrors; do that to the body's geometry"
    } else {
        return Ok(());
    };
    Err(format!("the pose is not rigid: {flaw}"))
}

/// A rotation's quaternion, by Shepperd's method. Each row here is the quaternion times one of its
/// components, and the row of the largest has no cancellation.
fn rotation(m: &Matrix) -> [f64; 4] {
    let (xy, yz, zx) = (m[0][1] + m[1][0], m[1][2] + m[2][1], m[2][0] + m[0][2]);
    let (xw, yw, zw) = (m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1]);
    let (x, y, z) = (m[0][0], m[1][1], m[2][2]);
    let rows = [
        [1.0 + x - y - z, xy, zx, xw],
        [xy, 1.0 - x + y - z, yz, yw],
        [zx, yz, 1.0 - x - y + z, zw],
        [xw, yw, zw, 1.0 + x + y + z],
    ];
    rows[(1..4).fold(0, |best, i| if rows[i][i] > rows[best][best] { i } else { best })]
}

fn rotation_row(matrix: &Matrix, i: usize) -> Vec3<f64> {
    Vec3::new(matrix[i][0], matrix[i][1], matrix[i][2])
}

fn vector([x, y, z]: [f64; 3]) -> Vec3<f64> {
    Vec3::new(x, y, z)
}
