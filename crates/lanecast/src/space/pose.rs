use crate::{Error, ErrorKind};
use lanecast_core::{Vec3, error};
use lanecast_dispatch::float_mode;
use std::fmt::Debug;

/// A position and a rotation. A camera in this pose looks along its own -z, with +y up and +x to
/// the right. A lidar spins about its own +z, starting from +x.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub(crate) position: [f32; 3],
    /// Its own x, y and z, in the scene's frame.
    pub(crate) axes: [[f32; 3]; 3],
}

impl Pose {
    /// At the origin, and not turned.
    pub const IDENTITY: Self =
        Self { position: [0.0; 3], axes: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]] };

    /// A position, and a rotation as a quaternion `[x, y, z, w]` of any length.
    ///
    /// # Errors
    /// A number that is not finite, or a zero quaternion.
    ///
    /// ```
    /// let quarter_turn = lanecast::Pose::new([0.0; 3], [0.0, 0.0, 1.0, 1.0])?;
    /// assert_eq!(quarter_turn.axes()[0], [0.0, 1.0, 0.0]);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn new(
        position: impl Into<[f32; 3]>,
        rotation: impl Into<[f32; 4]>,
    ) -> Result<Self, Error> {
        float_mode::in_default_briefly(|| {
            let (position, rotation): ([f32; 3], [f32; 4]) = (position.into(), rotation.into());
            if !position.iter().chain(&rotation).all(|x| x.is_finite()) || rotation == [0.0; 4] {
                let message = format!(
                    "the position {position:?} and rotation {rotation:?} must be finite, and the rotation not zero"
                );
                return Err(error(ErrorKind::InvalidArgument, message));
            }
            let (v, w) =
                (Vec3::from([rotation[0], rotation[1], rotation[2]]), f64::from(rotation[3]));
            let scale = 2.0 / (v.dot(v) + w * w);
            let turned = |axis: Vec3<f64>| axis + v.cross(v.cross(axis) + axis * w) * scale;
            let [x, y, z] = Self::IDENTITY.axes;
            Ok(Self {
                position,
                axes: [
                    turned(x.into()).rounded(),
                    turned(y.into()).rounded(),
                    turned(z.into()).rounded(),
                ],
            })
        })
    }

    /// A position, not turned.
    ///
    /// # Errors
    /// A number that is not finite.
    pub fn from_position(position: impl Into<[f32; 3]>) -> Result<Self, Error> {
        Self::new(position, [0.0, 0.0, 0.0, 1.0])
    }

    /// The pose at `eye` that looks at `target`, with its top turned towards `up`.
    ///
    /// # Errors
    /// A number that is not finite, a target at the eye, or an `up` along the line of sight.
    ///
    /// ```
    /// let pose = lanecast::Pose::look_at([0.0, 1.0, 5.0], [0.0; 3], [0.0, 1.0, 0.0])?;
    /// assert_eq!(pose.position(), [0.0, 1.0, 5.0]);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn look_at(
        eye: impl Into<[f32; 3]>,
        target: impl Into<[f32; 3]>,
        up: impl Into<[f32; 3]>,
    ) -> Result<Self, Error> {
        float_mode::in_default_briefly(|| {
            let (eye, target, up): ([f32; 3], _, _) = (eye.into(), target.into(), up.into());
            let axes = look_axes(eye, target, up)?.map(|axis| axis.normalized().rounded());
            Ok(Self { position: eye, axes })
        })
    }

    /// [`look_at`](Self::look_at) in `f64`, as the four columns of a matrix. It suits positions
    /// that are far from zero, before an [`Origin`](crate::Origin) is taken from them.
    ///
    /// # Errors
    /// Those of [`look_at`](Self::look_at).
    ///
    /// ```
    /// let matrix = lanecast::Pose::look_at_matrix([0.0, 0.0, 5e6 + 0.1], [0.0, 0.0, 5e6], [0.0, 1.0, 0.0])?;
    /// assert_eq!(matrix[3], [0.0, 0.0, 5e6 + 0.1, 1.0]);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn look_at_matrix(
        eye: impl Into<[f64; 3]>,
        target: impl Into<[f64; 3]>,
        up: impl Into<[f64; 3]>,
    ) -> Result<[[f64; 4]; 4], Error> {
        float_mode::in_default_briefly(|| {
            let eye: [f64; 3] = eye.into();
            let [x, y, z] = look_axes(eye, target.into(), up.into())?.map(|axis| {
                // Dividing, unlike multiplying by a reciprocal, gives exactly 1 along an axis.
                let length = axis.dot(axis).sqrt();
                [axis.x / length, axis.y / length, axis.z / length, 0.0]
            });
            Ok([x, y, z, [eye[0], eye[1], eye[2], 1.0]])
        })
    }

    /// An `up` for [`look_at_matrix`](Self::look_at_matrix), where a user gave none: +y, or -z for a view straight up or down.
    ///
    /// ```
    /// assert_eq!(lanecast::Pose::default_up([0.0, 9.0, 0.0], [0.0; 3]), [0.0, 0.0, -1.0]);
    /// ```
    pub fn default_up(eye: impl Into<[f64; 3]>, target: impl Into<[f64; 3]>) -> [f64; 3] {
        let (eye, target) = (eye.into(), target.into());
        let is_vertical = eye[0] == target[0] && eye[2] == target[2];
        if is_vertical { [0.0, 0.0, -1.0] } else { [0.0, 1.0, 0.0] }
    }

    /// Where it is.
    pub fn position(&self) -> [f32; 3] {
        self.position
    }

    /// Its own x, y and z axes: the columns of its rotation matrix.
    pub fn axes(&self) -> [[f32; 3]; 3] {
        self.axes
    }
}

/// A camera's x, y and z, not yet of unit length. It is generic so that errors print the numbers as
/// they were given.
fn look_axes<T: Copy + Debug + Into<f64>>(
    eye: [T; 3],
    target: [T; 3],
    up: [T; 3],
) -> Result<[Vec3<f64>; 3], Error> {
    let refuse = |message: String| Err(error(ErrorKind::InvalidArgument, message));
    for (name, point) in [("eye", eye), ("target", target), ("up direction", up)] {
        if !point.iter().all(|&x| x.into().is_finite()) {
            return refuse(format!("the {name} {point:?} is not finite"));
        }
    }
    let widened = |[x, y, z]: [T; 3]| Vec3::<f64>::new(x.into(), y.into(), z.into());
    let back = widened(eye) - widened(target);
    if back.norm1() == 0.0 {
        return refuse(format!("the eye and the target are both at {eye:?}"));
    } else if back.norm_max().is_infinite() {
        return refuse(format!("the distance from {eye:?} to {target:?} is not finite"));
    }
    let back = rescaled(back);
    let right = rescaled(rescaled(widened(up)).cross(back));
    if right.norm1() == 0.0 {
        return refuse(format!("the up direction {up:?} is zero or lies along the line of sight"));
    }
    let up = back.cross(right);
    Ok([up.cross(back), up, back])
}

/// Scales by a power of two, which is exact, so that products neither overflow nor vanish.
fn rescaled(vector: Vec3<f64>) -> Vec3<f64> {
    let (_, exponent) = libm::frexp(vector.norm_max());
    vector.map(|x| libm::scalbn(x, -exponent))
}
