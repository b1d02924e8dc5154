use crate::{Containment, Error, ErrorKind, Origin, Plane, Pose, Volume};
use crate::{checks::positive, sensors::half_height};
use lanecast_broad::PreparedFrustum;
use lanecast_core::{Validate, Vec3, error};
use lanecast_dispatch::float_mode::{in_default, in_default_briefly};
use lanecast_scalar::exact::Sum;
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
        Self::from_planes_f64(
            planes.map(|plane| bytemuck::cast::<_, [f32; 4]>(plane.into()).map(f64::from)),
        )
    }

    /// The same from rows of a normal and an offset in `f64`, which suit a view that is far from zero.
    ///
    /// # Errors
    /// Those of [`from_planes`](Self::from_planes).
    pub fn from_planes_f64(planes: [[f64; 4]; 6]) -> Result<Self, Error> {
        in_default(|| {
            for (index, terms) in planes.iter().enumerate() {
                Plane::from(terms.map(|x| x as f32)).validate(index)?;
            }
            Ok(Self::new(
                planes.map(|[x, y, z, offset]| HalfSpace::new(Vec3::new(x, y, z), offset)),
            ))
        })
    }

    /// The same view, moved by a step in `f64`. For a camera that is far from zero, make its frustum at
    /// zero and move that to its position.
    ///
    /// # Errors
    /// A number that is not finite.
    pub fn moved(&self, step: impl Into<[f64; 3]>) -> Result<Self, Error> {
        Origin::new(step).map(|step| self.shifted(step.position()))
    }

    pub(crate) fn shifted(&self, [x, y, z]: [f64; 3]) -> Self {
        if [x, y, z] == [0.0; 3] {
            return self.clone();
        }
        let moved = in_default(|| {
            Self::new(self.0.frustum.sides.map(|side| side.moved(Vec3::new(x, y, z))))
        });
        if self.0.frustum.is_exact() { moved.exact() } else { moved }
    }

    /// Where the eye is, or else a corner. It is NaN if the sides have none.
    pub(crate) fn corner(&self) -> [f64; 3] {
        let sides = &self.0.frustum.sides;
        let meeting = |three: [usize; 3]| {
            let [a, b, c] = three.map(|i| sides[i].normal);
            let [p, q, r] = three.map(|i| sides[i].offset);
            let volume = a.dot(b.cross(c));
            let sum = b.cross(c) * p + c.cross(a) * q + a.cross(b) * r;
            (volume.abs() > 1e-9).then(|| (sum * (-1.0 / volume)).to_array())
        };
        let threes = (0..6).flat_map(|a| (a..6).flat_map(move |b| (b..6).map(move |c| [a, b, c])));
        threes.filter_map(meeting).next().unwrap_or([f64::NAN; 3])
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
        in_default(|| {
            Self::from_pose(pose, [slope * f64::from(aspect), slope], [0.0; 2], near, far)
        })
    }

    /// An orthographic view of `[width, height]`, between two distances. `far` may be infinite.
    ///
    /// # Errors
    /// A side that is not positive and finite, or distances that are not `near < far`.
    pub fn orthographic(pose: Pose, size: [f32; 2], near: f32, far: f32) -> Result<Self, Error> {
        positive("width", size[0]).and(positive("height", size[1]))?;
        let half = size.map(|side| f64::from(side) / 2.0);
        in_default(|| Self::from_pose(pose, [0.0; 2], half, near, far))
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
        Self::from_matrix_f64(columns.into().map(|column| column.map(f64::from)), depth)
    }

    /// [`from_matrix`](Self::from_matrix) for a matrix in `f64`. The far plane is the difference of
    /// two rows that are nearly equal, so rounding them to `f32` moves it a long way.
    ///
    /// # Errors
    /// A number that is not finite or too large for an `f32`, or a singular matrix.
    ///
    /// ```
    /// use lanecast::{Containment, DepthRange, Frustum, Sphere};
    ///
    /// let (near, far) = (0.01, 1e5);
    /// let depth = far / (near - far);
    /// let (x, y) = ([1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]);
    /// let columns = [x, y, [0.0, 0.0, depth, -1.0], [0.0, 0.0, depth * near, 0.0]];
    /// let frustum = Frustum::from_matrix_f64(columns, DepthRange::ZeroToOne)?;
    /// assert_eq!(frustum.classify(Sphere::new([0.0, 0.0, -99_998.0], 1.0))?, Containment::Inside);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn from_matrix_f64(
        columns: impl Into<[[f64; 4]; 4]>,
        depth: DepthRange,
    ) -> Result<Self, Error> {
        let columns: [[f64; 4]; 4] = columns.into();
        let refuse = |cause| {
            Err(error(ErrorKind::InvalidArgument, format!("the view-projection matrix {cause}")))
        };
        if !columns.as_flattened().iter().all(|x| x.abs() <= f32::MAX.into()) {
            return refuse("holds a number that is not finite as an f32");
        }
        in_default(|| match is_singular(columns) {
            true => refuse("is singular"),
            false => Ok(Self::from_clip_space(columns, depth)),
        })
    }

    fn from_clip_space(columns: [[f64; 4]; 4], depth: DepthRange) -> Self {
        // The half-space where `w_share * w + sign * coordinate >= 0` in clip space.
        let side = |w_share: f64, sign: f64, row: usize| {
            let [x, y, z, offset] = columns.map(|c| w_share * c[3] + sign * c[row]);
            HalfSpace::new(Vec3::new(x, y, z), offset)
        };
        let low_depth = side(if depth == DepthRange::MinusOneToOne { 1.0 } else { 0.0 }, 1.0, 2);
        let [left, right, bottom, top] =
            [(1.0, 0), (-1.0, 0), (1.0, 1), (-1.0, 1)].map(|(sign, row)| side(1.0, sign, row));
        Self::new([left, right, bottom, top, low_depth, side(1.0, -1.0, 2)])
    }

    /// The same frustum, culling every volume that does not touch it. Only volumes that cross a
    /// plane take longer.
    #[must_use]
    pub fn exact(self) -> Self {
        in_default(|| Self(PreparedFrustum::new(self.0.frustum.exact())))
    }

    /// Where one volume lies. This is the scalar twin of [`cull`](crate::cull()).
    ///
    /// # Errors
    /// An invalid volume.
    pub fn classify(&self, volume: impl Into<Volume>) -> Result<Containment, Error> {
        let shape = volume.into().checked(0)?;
        Ok(in_default_briefly(|| self.0.frustum.classify(&shape)))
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

/// Decided exactly, but for digits below the smallest `f32`. A determinant is linear in each column,
/// and a column is the sum of three in `f32`.
fn is_singular(columns: [[f64; 4]; 4]) -> bool {
    let [a, b, c, d] = columns.map(|mut rest| {
        let parts = [(); 3].map(|()| {
            let part = rest.map(|x| x as f32);
            rest = std::array::from_fn(|i| rest[i] - f64::from(part[i]));
            part
        });
        Vec::from_iter(parts.into_iter().filter(|part| *part != [0.0; 4]))
    });
    let mut sum = Sum::ZERO;
    for (&a, &b) in a.iter().flat_map(|a| b.iter().map(move |b| (a, b))) {
        for (&c, &d) in c.iter().flat_map(|c| d.iter().map(move |d| (c, d))) {
            sum.add_determinant4([a, b, c, d]);
        }
    }
    sum.value() == 0.0
}

/// Lets one frustum stand where several may.
impl AsRef<[Frustum]> for Frustum {
    fn as_ref(&self) -> &[Frustum] {
        std::slice::from_ref(self)
    }
}
