//! Reading transforms and rigid poses from positions, quaternions and matrices.

use super::rows::{Rows, refuse};
use crate::{Error, Origin, Pose, Transform};
use lanecast_core::Vec3;

/// Four columns, of which the last is the translation.
pub(crate) type Matrix = [[f64; 4]; 4];

pub(crate) const IDENTITY: Matrix =
    [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]];

/// The numbers in a position, in a position with a quaternion, and in a matrix.
pub(super) const POSE_WIDTHS: [usize; 3] = [3, 7, 16];

/// Typing a rotation to four decimals moves the products of its axes by up to 0.00035.
const ROUNDING: f64 = 1e-3;

/// A checked pose.
#[derive(Clone, Copy)]
pub(super) struct Rigid {
    pub matrix: Matrix,
    /// Of any length.
    quaternion: [f64; 4],
}

impl Rigid {
    /// Where it takes a body's own origin.
    #[inline(always)]
    pub fn place(&self, body: Origin) -> [f64; 3] {
        let [x, y, z, _] = self.matrix[3];
        if body == Origin::ZERO { [x, y, z] } else { apply(&self.matrix, body.position()) }
    }

    /// The pose that takes a body from its own origin to a scene's.
    #[inline(always)]
    pub fn about(&self, body: Origin, scene: Origin) -> Result<Pose, Error> {
        Pose::new(scene.to_scene(self.place(body)), self.quaternion.map(|x| x as f32))
    }
}

impl Rows<'_> {
    /// Reads one row as a transform, and returns the columns of its matrix.
    ///
    /// A row is a position; a position and then a quaternion `x, y, z, w`; or a matrix.
    ///
    /// # Errors
    /// No such row, a number that is not finite, a quaternion whose length is over 1% from 1, or a
    /// matrix that is not affine and invertible.
    #[inline]
    pub fn transform(&self, index: usize) -> Result<[[f64; 4]; 4], Error> {
        self.check_pose(index)?;
        let mut matrix = match self.width() {
            16 => self.matrix(index),
            _ => self.unchecked_pose(index)?.matrix,
        };
        // Adding zero turns -0.0 into 0.0, so that equal matrices give equal bits.
        matrix.as_flattened_mut().iter_mut().for_each(|x| *x += 0.0);
        // A pose is never singular, so unless its position is at fault it is spared the costly check.
        if self.width() == 16 || !matrix[3].iter().all(|&x| (x as f32).is_finite()) {
            lanecast_dispatch::float_mode::in_default_briefly(|| Transform::rounded(&matrix))?;
        }
        for (column, identity) in matrix.iter_mut().zip(IDENTITY) {
            column[3] = identity[3];
        }
        Ok(matrix)
    }

    /// Reads one row as a rigid pose, and returns its position and then a quaternion `x, y, z, w`,
    /// which may have any length.
    ///
    /// # Errors
    /// Those of [`transform`](Self::transform), or a matrix that scales, shears or mirrors.
    pub fn pose(&self, index: usize) -> Result<([f64; 3], [f64; 4]), Error> {
        self.check_pose(index)?;
        self.rigid(index).map(|pose| (pose.place(Origin::ZERO), pose.quaternion))
    }

    /// The row must exist, and be of one of the [`POSE_WIDTHS`].
    #[inline(always)]
    pub(super) fn rigid(&self, index: usize) -> Result<Rigid, Error> {
        let pose = match self.width() {
            16 => {
                let matrix = self.matrix(index);
                check_finite(matrix.as_flattened())?;
                check_rigid(&matrix)?;
                Rigid { matrix, quaternion: rotation(&matrix) }
            }
            _ => self.unchecked_pose(index)?,
        };
        check_finite(&pose.matrix[3]).map(|()| pose)
    }

    /// Just the position, unchecked.
    #[inline(always)]
    pub(super) fn position(&self, index: usize) -> [f64; 3] {
        if self.width() != 16 {
            return self.get(index);
        }
        let [x, y, z, _] = self.matrix(index)[3];
        [x, y, z]
    }

    #[inline]
    fn check_pose(&self, index: usize) -> Result<(), Error> {
        if POSE_WIDTHS.contains(&self.width()) && index < self.len() {
            return Ok(());
        }
        self.check_width("poses", &POSE_WIDTHS)?;
        refuse(format!("there are only {} poses", self.len()))
    }

    #[inline(always)]
    fn matrix(&self, index: usize) -> Matrix {
        let given: Matrix = bytemuck::cast(self.get::<16>(index));
        if self.is_row_major { [0, 1, 2, 3].map(|i| given.map(|row| row[i])) } else { given }
    }

    /// From a row of 3 or 7. Its position may not be finite.
    #[inline(always)]
    fn unchecked_pose(&self, index: usize) -> Result<Rigid, Error> {
        let [px, py, pz] = self.get(index);
        let mut matrix = IDENTITY;
        matrix[3] = [px, py, pz, 1.0];
        if self.width() == 3 {
            return Ok(Rigid { matrix, quaternion: [0.0, 0.0, 0.0, 1.0] });
        }
        let [_, _, _, quaternion @ ..] = self.get::<7>(index);
        let [x, y, z, w] = quaternion;
        let square = x * x + y * y + z * z + w * w;
        // An array does not say what its numbers are, and three angles and a gripper also make four.
        let allowed =
            if self.has_any_quaternions { 1e-60..=1e60 } else { 0.99 * 0.99..=1.01 * 1.01 };
        if !allowed.contains(&square) {
            check_finite(&quaternion)?;
            return refuse(format!(
                "the quaternion {quaternion:?} has the length {:.3}; it must be within 1% of 1",
                square.sqrt()
            ));
        }
        let s = 2.0 / square;
        matrix[0] = [1.0 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w), 0.0];
        matrix[1] = [s * (x * y - z * w), 1.0 - s * (x * x + z * z), s * (y * z + x * w), 0.0];
        matrix[2] = [s * (x * z + y * w), s * (y * z - x * w), 1.0 - s * (x * x + y * y), 0.0];
        Ok(Rigid { matrix, quaternion })
    }
}

#[inline(always)]
fn check_finite(numbers: &[f64]) -> Result<(), Error> {
    match numbers.iter().find(|&&x| !(x as f32).is_finite()) {
        Some(x) if x.is_finite() => {
            refuse(format!("the pose holds {x:e}, which is too large for f32"))
        }
        Some(x) => refuse(format!("the pose holds {x}; every number must be finite")),
        None => Ok(()),
    }
}

#[inline(always)]
fn check_rigid(matrix: &Matrix) -> Result<(), Error> {
    let [a, b, c] = axes(matrix);
    let bottom @ [x, y, z, w] = matrix.map(|column| column[3]);
    let are_zero = |errors: &[f64]| errors.iter().all(|error| error.abs() <= ROUNDING);
    let flaw = if ![x, y, z, w - 1.0].iter().all(|error| error.abs() <= ROUNDING / 10.0) {
        &format!("its bottom row is {bottom:?}, not 0, 0, 0, 1; is it transposed?")
    } else if !are_zero(&[a.dot(a) - 1.0, b.dot(b) - 1.0, c.dot(c) - 1.0])
        || !are_zero(&[a.dot(b), b.dot(c), c.dot(a)])
    {
        "it scales or shears; do that to the geometry, or give the rotation more decimals"
    } else if a.cross(b).dot(c) < 0.0 {
        "it mirrors; do that to the geometry"
    } else {
        return Ok(());
    };
    refuse(format!("the pose is not rigid: {flaw}"))
}

/// A rotation's quaternion, by Shepperd's method. Each row here is the quaternion times one of its
/// components, and the row of the largest has no cancellation.
fn rotation(m: &Matrix) -> [f64; 4] {
    let [xy, yz, zx] = [m[0][1] + m[1][0], m[1][2] + m[2][1], m[2][0] + m[0][2]];
    let [xw, yw, zw] = [m[1][2] - m[2][1], m[2][0] - m[0][2], m[0][1] - m[1][0]];
    let [x, y, z] = [m[0][0], m[1][1], m[2][2]];
    let rows = [
        [1.0 + x - y - z, xy, zx, xw],
        [xy, 1.0 - x + y - z, yz, yw],
        [zx, yz, 1.0 - x - y + z, zw],
        [xw, yw, zw, 1.0 + x + y + z],
    ];
    rows[(1..4).fold(0, |best, i| if rows[i][i] > rows[best][best] { i } else { best })]
}

#[inline(always)]
fn axes(matrix: &Matrix) -> [Vec3<f64>; 3] {
    [0, 1, 2].map(|i| Vec3::new(matrix[i][0], matrix[i][1], matrix[i][2]))
}

#[inline(always)]
pub(crate) fn apply([x, y, z, translation]: &Matrix, point: [f64; 3]) -> [f64; 3] {
    [0, 1, 2].map(|i| x[i] * point[0] + y[i] * point[1] + z[i] * point[2] + translation[i])
}

/// The point that an invertible matrix takes to this one.
pub(super) fn undo(matrix: &Matrix, point: [f64; 3]) -> [f64; 3] {
    let [a, b, c] = axes(matrix);
    let [x, y, z] = [0, 1, 2].map(|i| point[i] - matrix[3][i]);
    let volume = a.dot(b.cross(c));
    [b.cross(c), c.cross(a), a.cross(b)].map(|row| row.dot(Vec3::new(x, y, z)) / volume)
}
