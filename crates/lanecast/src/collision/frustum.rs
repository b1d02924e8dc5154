use crate::{Containment, Error, ErrorKind, Plane, Pose, Volume};
use crate::{checks::positive, sensors::half_height};
use lanecast_accel::broad::PreparedFrustum;
use lanecast_core::{Validate, Vec3, error};
use lanecast_scalar::frustum::{self, HalfSpace};

/// The depths that a projection matrix gives to the near and far planes.
///
/// The far plane may be at infinity with any of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DepthRange {
    /// OpenGL.
    MinusOneToOne,
    /// Direct3D, Metal, Vulkan and wgpu.
    ZeroToOne,
    /// Reversed depth.
    OneToZero,
}

/// What a camera sees: the space within six planes. See [`cull`](crate::cull()).
///
/// A visible volume is never culled. By default each plane is tested by itself, which keeps some
/// volumes that lie just beyond an edge or corner; [`exact`](Self::exact) culls those too.
///
/// ```
/// use lanecast::{Aabb, Containment, Frustum, Pose};
///
/// let pose = Pose::look_at([0.0; 3], [0.0, 0.0, 1.0], [0.0, 1.0, 0.0])?;
/// let frustum = Frustum::perspective(pose, 90.0, 1.0, 1.0, 10.0)?;
/// let past_a_corner = Aabb::new([11.0, -1.0, 9.0], [20.0, 1.0, 30.0]);
/// assert_eq!(frustum.classify(past_a_corner)?, Containment::Intersecting);
/// assert_eq!(frustum.exact().classify(past_a_corner)?, Containment::Outside);
/// # Ok::<(), lanecast::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Frustum(PreparedFrustum);

/// Keeps the inner type out of the interface, while culling reads a slice of frusta in place.
#[derive(Clone, Debug, bytemuck::TransparentWrapper)]
#[repr(transparent)]
pub(super) struct Prepared(Frustum);

impl AsRef<PreparedFrustum> for Prepared {
    fn as_ref(&self) -> &PreparedFrustum {
        &self.0.0
    }
}

impl Frustum {
    /// The space in front of six planes, in any order: their normals point inwards.
    ///
    /// # Errors
    /// A number that is not finite, or a zero normal.
    pub fn from_planes(planes: [impl Into<Plane>; 6]) -> Result<Self, Error> {
        let planes = planes.map(Into::into);
        planes.iter().enumerate().try_for_each(|(index, plane)| plane.validate(index))?;
        Ok(Self::new(planes.map(|plane| HalfSpace::new(plane.normal.into(), plane.offset.into()))))
    }

    /// A perspective view, with a vertical field of view, an aspect of width over height, and the
    /// distances of the near and far planes. `far` may be infinite.
    ///
    /// # Errors
    /// A field of view outside 0° to 180°, an aspect that is not positive and finite, or distances
    /// that are not `0 <= near < far`.
    pub fn perspective(
        pose: Pose,
        fov_degrees: f32,
        aspect: f32,
        near: f32,
        far: f32,
    ) -> Result<Self, Error> {
        let slope = half_height(fov_degrees)?;
        positive("aspect", aspect)?;
        if near < 0.0 {
            return Err(error(
                ErrorKind::InvalidArgument,
                format!("near is {near}; it cannot be negative"),
            ));
        }
        Self::from_pose(pose, [slope * f64::from(aspect), slope], [0.0; 2], near, far)
    }

    /// An orthographic view of `[width, height]`, between two distances. `far` may be infinite.
    ///
    /// # Errors
    /// A side that is not positive and finite, or distances that are not `near < far`.
    pub fn orthographic(pose: Pose, size: [f32; 2], near: f32, far: f32) -> Result<Self, Error> {
        positive("width", size[0]).and(positive("height", size[1]))?;
        Self::from_pose(pose, [0.0; 2], size.map(|side| f64::from(side) / 2.0), near, far)
    }

    /// The view of a view-projection matrix, perspective or orthographic, by the method of Gribb
    /// and Hartmann (2001).
    ///
    /// The matrix maps a column vector to clip space and is given as its four columns, which is
    /// what glam's `to_cols_array_2d` and nalgebra's `into` produce.
    ///
    /// # Errors
    /// A number that is not finite, or a singular matrix.
    pub fn from_matrix(
        columns: impl Into<[[f32; 4]; 4]>,
        depth: DepthRange,
    ) -> Result<Self, Error> {
        let columns: [[f32; 4]; 4] = columns.into();
        let refuse = |cause| {
            Err(error(ErrorKind::InvalidArgument, format!("the view-projection matrix {cause}")))
        };
        if !columns.as_flattened().iter().all(|x| x.is_finite()) {
            return refuse("holds a number that is not finite");
        } else if lanecast_scalar::exact::determinant4(columns) == 0.0 {
            return refuse("is singular");
        }
        // The half-space where `w_share * w + sign * coordinate >= 0` in clip space.
        let side = |w_share: f64, sign: f64, row: usize| {
            let [x, y, z, offset] =
                columns.map(|c| w_share * f64::from(c[3]) + sign * f64::from(c[row]));
            HalfSpace::new(Vec3::new(x, y, z), offset)
        };
        let low_depth = side(if depth == DepthRange::MinusOneToOne { 1.0 } else { 0.0 }, 1.0, 2);
        let [left, right, bottom, top] =
            [(1.0, 0), (-1.0, 0), (1.0, 1), (-1.0, 1)].map(|(sign, row)| side(1.0, sign, row));
        Ok(Self::new([left, right, bottom, top, low_depth, side(1.0, -1.0, 2)]))
    }

    /// The same frustum, culling every volume that does not touch it. Only volumes that cross a
    /// plane take longer.
    #[must_use]
    pub fn exact(self) -> Self {
        Self(PreparedFrustum::new(self.0.frustum.exact()))
    }

    /// Where one volume lies. This is the scalar twin of [`cull`](crate::cull()).
    ///
    /// # Errors
    /// An invalid volume.
    pub fn classify(&self, volume: impl Into<Volume>) -> Result<Containment, Error> {
        Ok(self.0.frustum.classify(&volume.into().checked(0)?))
    }

    fn new(sides: [HalfSpace; 6]) -> Self {
        Self(PreparedFrustum::new(frustum::Frustum::new(sides)))
    }

    /// At a distance `d`, the view reaches `half + slope * d` from its middle, in x and in y.
    fn from_pose(
        pose: Pose,
        slope: [f64; 2],
        half: [f64; 2],
        near: f32,
        far: f32,
    ) -> Result<Self, Error> {
        if !(near.is_finite() && near < far) {
            let message =
                format!("near is {near} and far is {far}; near must be finite and less than far");
            return Err(error(ErrorKind::InvalidArgument, message));
        }
        let axes = pose.axes.map(Vec3::from);
        let forward = axes[2] * -1.0;
        let side = |axis: usize, sign: f64| {
            HalfSpace::new(forward * slope[axis] + axes[axis] * sign, half[axis])
        };
        let far = if far.is_finite() {
            HalfSpace::new(axes[2], far.into())
        } else {
            HalfSpace::new(Vec3::default(), 1.0)
        };
        let near = HalfSpace::new(forward, (-near).into());
        let sides = [side(0, 1.0), side(0, -1.0), side(1, 1.0), side(1, -1.0), near, far];
        Ok(Self::new(sides.map(|side| side.moved(pose.position.into()))))
    }
}

/// Lets one frustum stand where several may.
impl AsRef<[Frustum]> for Frustum {
    fn as_ref(&self) -> &[Frustum] {
        std::slice::from_ref(self)
    }
}
