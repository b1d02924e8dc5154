use crate::{Error, ErrorKind, Ray, Transform};
use lanecast_core::error;
use lanecast_dispatch::float_mode;

/// Up to here, `f32` rounds by at most 0.00003: in metres, finer than a survey.
pub(crate) const NEAR: f64 = 1024.0;

/// Where a scene's zero lies in the user's `f64` coordinates.
///
/// Geometry and rays are `f32`, whose steps at 5,000,000 are 0.5. An origin near the data is
/// subtracted in `f64` before that rounding, and added to the positions that come back. Directions,
/// normals, distances and `t` are the same in both frames.
///
/// ```
/// use lanecast::{Geometry, Origin, Scene};
///
/// let wall = [[499_990.0, -5.0, 5e6 + 0.123], [500_010.0, -5.0, 5e6 + 0.123], [5e5, 9.0, 5e6 + 0.123]];
/// let origin = Origin::for_points(wall);
/// let mut builder = Scene::builder().origin(origin);
/// builder.add(&Geometry::triangles(&wall.map(|p| origin.to_scene(p)), &[[0, 1, 2]])?);
/// let scene = builder.build()?;
///
/// let ray = scene.origin().ray([5e5, 0.0, 5e6 - 2.0], [0.0, 0.0, 1.0]);
/// let t = scene.cast(ray).unwrap().t();
/// assert!((scene.origin().to_user(ray.at(t))[2] - 5_000_000.123).abs() < 1e-6);
/// # Ok::<(), lanecast::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Origin([f64; 3]);

impl Origin {
    /// The origin that makes both frames the same.
    pub const ZERO: Self = Self([0.0; 3]);

    /// An origin at a position in the user's frame.
    ///
    /// # Errors
    /// A number that is not finite.
    pub fn new(position: impl Into<[f64; 3]>) -> Result<Self, Error> {
        let position = position.into();
        if position.iter().all(|x| x.is_finite()) {
            return Ok(Self(position));
        }
        Err(error(ErrorKind::InvalidArgument, format!("the origin {position:?} is not finite")))
    }

    /// Picks an origin for some points, or for the corners of their bounds. For a sphere, give
    /// corners: a large one's surface is far from its centre.
    ///
    /// On an axis where their middle is over 1,024 from zero, and over twice their extent, it is a
    /// round number near that middle. On any other axis it is zero. Points among them that are
    /// already `f32` values convert with no rounding. Numbers that are not finite are passed over.
    pub fn for_points(points: impl IntoIterator<Item = impl Into<[f64; 3]>>) -> Self {
        float_mode::in_default(|| {
            let mut spans = [[f64::INFINITY, f64::NEG_INFINITY]; 3];
            for point in points {
                for (span, x) in spans.iter_mut().zip(point.into()).filter(|(_, x)| x.is_finite()) {
                    *span = [span[0].min(x), span[1].max(x)];
                }
            }
            Self(spans.map(|[low, high]| {
                let (middle, extent) = (low / 2.0 + high / 2.0, high - low);
                if middle.abs() > NEAR.max(2.0 * extent) {
                    // A multiple of a coarse power of two has no low bits to add to a difference.
                    let step = libm::scalbn(1.0, libm::ilogb((extent / 16.0).max(1.0)));
                    (middle / step).round() * step
                } else {
                    0.0
                }
            }))
        })
    }

    /// Where it is, in the user's frame.
    pub fn position(&self) -> [f64; 3] {
        self.0
    }

    /// A point of the user's frame in the scene's, rounded once it is there.
    #[inline]
    pub fn to_scene(&self, point: impl Into<[f64; 3]>) -> [f32; 3] {
        let point = point.into();
        std::array::from_fn(|i| (point[i] - self.0[i]) as f32)
    }

    /// A point of the scene's frame in the user's.
    #[inline]
    pub fn to_user(&self, point: impl Into<[f32; 3]>) -> [f64; 3] {
        let point = point.into();
        std::array::from_fn(|i| f64::from(point[i]) + self.0[i])
    }

    /// The ray in the scene's frame that starts at a point of the user's.
    #[inline]
    pub fn ray(&self, start: impl Into<[f64; 3]>, direction: impl Into<[f64; 3]>) -> Ray {
        Ray::new(self.to_scene(start), Self::ZERO.to_scene(direction))
    }

    /// The transform into the scene's frame, from the columns of one into the user's.
    ///
    /// `geometry` is the origin that was taken from the geometry's own coordinates:
    /// [`ZERO`](Self::ZERO) for a model that was made about zero.
    ///
    /// # Errors
    /// As for [`Transform::from_matrix`].
    ///
    /// ```
    /// use lanecast::Origin;
    ///
    /// let far = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [5e6 + 0.125, 0.0, 0.0, 1.0]];
    /// let placed = Origin::new([5e6, 0.0, 0.0])?.transform(far, Origin::ZERO)?;
    /// assert_eq!(placed.matrix()[3], [0.125, 0.0, 0.0, 1.0]);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn transform(
        &self,
        columns: impl Into<[[f64; 4]; 4]>,
        geometry: Self,
    ) -> Result<Transform, Error> {
        float_mode::in_default_briefly(|| {
            let mut columns = columns.into();
            let [x, y, z] = geometry.0;
            for (i, own) in self.0.into_iter().enumerate() {
                columns[3][i] += columns[0][i] * x + columns[1][i] * y + columns[2][i] * z - own;
            }
            Transform::rounded(&columns)
        })
    }
}
