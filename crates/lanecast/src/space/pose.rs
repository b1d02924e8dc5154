use crate::{Error, ErrorKind};
use lanecast_core::{Vec3, error};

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
        let (position, rotation): ([f32; 3], [f32; 4]) = (position.into(), rotation.into());
        if !position.iter().chain(&rotation).all(|x| x.is_finite()) || rotation == [0.0; 4] {
            let message = format!(
                "the position {position:?} and rotation {rotation:?} must be finite, and the rotation not zero"
            );
            return Err(error(ErrorKind::InvalidArgument, message));
        }
        let (v, w) = (Vec3::from([rotation[0], rotation[1], rotation[2]]), f64::from(rotation[3]));
        let scale = 2.0 / (v.dot(v) + w * w);
        let turned = |axis: Vec3<f64>| axis + v.cross(v.cross(axis) + axis * w) * scale;
        Ok(Self { position, axes: Self::IDENTITY.axes.map(|axis| turned(axis.into()).rounded()) })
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
        let (eye, target, up) = (eye.into(), target.into(), up.into());
        let refuse = |message: String| Err(error(ErrorKind::InvalidArgument, message));
        for (name, point) in [("eye", eye), ("target", target), ("up direction", up)] {
            if !point.iter().all(|x| x.is_finite()) {
                return refuse(format!("the {name} {point:?} is not finite"));
            }
        }
        let back = Vec3::from(eye) - Vec3::from(target);
        let right = Vec3::from(up).cross(back);
        if back.norm1() == 0.0 {
            return refuse(format!("the eye and the target are both at {eye:?}"));
        } else if right.norm1() == 0.0 {
            return refuse(format!(
                "the up direction {up:?} is zero or lies along the line of sight"
            ));
        }
        let up = back.cross(right);
        Ok(Self {
            position: eye,
            axes: [up.cross(back), up, back].map(|axis| axis.normalized().rounded()),
        })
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
