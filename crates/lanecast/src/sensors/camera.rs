use super::frames::{WHOLE_RANGE, check_poses, check_range, check_size};
use super::intrinsics::Intrinsics;
use crate::{Error, ErrorKind, Frames, Pose, Ray};
use lanecast_core::{Vec3, error, memory};
use lanecast_dispatch::float_mode;
use lanecast_scalar::camera::CameraBasis;
use lanecast_scalar::occlusion::View;
use lanecast_scalar::sensor::{Kind, Sensor};
use std::ops::Neg;

/// A camera, which makes one ray through the centre of each pixel.
///
/// It looks along its pose's -z, with +y up and +x to the right, unless it is made
/// [from intrinsics](Self::from_intrinsics).
///
/// Given to [`Scene::batch`](crate::Scene::batch), its rays are made as they are needed and never
/// stored. Results come row by row from the top left. Directions have length 1, so `t` is the range.
///
/// ```
/// # let scene = lanecast::Scene::builder().build()?;
/// use lanecast::{Camera, Hits, Pose};
///
/// let pose = Pose::look_at([0.0, 1.0, 5.0], [0.0; 3], [0.0, 1.0, 0.0])?;
/// let camera = Camera::pinhole(pose, 60.0, [640, 480])?;
/// let mut hits = Hits::new();
/// scene.batch(&camera).closest(&mut hits)?;
/// assert_eq!(hits.len(), 640 * 480);
/// # Ok::<(), lanecast::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    pub(crate) view: CameraBasis,
    pub(crate) lens: Lens,
    pixels: Pixels,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Pixels {
    /// Their side; for a pinhole, at a distance of 1.
    Square(f64),
    Calibrated(Intrinsics),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Lens {
    Pinhole,
    /// With the form of the view that a batch borrows.
    Orthographic(Sensor),
}

impl Lens {
    fn orthographic(view: CameraBasis) -> Self {
        Self::Orthographic(Sensor { size: view.size, kind: Kind::Orthographic(vec![view]) })
    }
}

impl Camera {
    /// A perspective camera with square pixels, a vertical field of view, and `[width, height]`.
    ///
    /// # Errors
    /// A field of view outside 0° to 180°, a side of zero or over 2²⁰, or over 2³⁰ pixels.
    pub fn pinhole(pose: Pose, fov_degrees: f32, size: [u32; 2]) -> Result<Self, Error> {
        let half = half_height(fov_degrees)?;
        let pixels = Pixels::Square(float_mode::in_default(|| 2.0 * half / f64::from(size[1])));
        check_size("image", size.map(|side| side as usize))?;
        Ok(Self { view: view(&pose, pixels, size, WHOLE_RANGE), lens: Lens::Pinhole, pixels })
    }

    /// A perspective camera from the rows of OpenCV's matrix, `[[fx, skew, cx], [0, fy, cy], [0, 0, 1]]`.
    ///
    /// As in OpenCV, it looks along its pose's +z, with +y down and +x to the right, and the matrix
    /// has pixel centres at whole numbers. The pose is the inverse of OpenCV's extrinsics.
    ///
    /// # Errors
    /// A matrix of another form, a focal length that is not positive, a number that is not finite, or
    /// a size as for [`pinhole`](Self::pinhole).
    ///
    /// ```
    /// let matrix = [[500.0, 0.0, 320.0], [0.0, 500.0, 240.0], [0.0, 0.0, 1.0]];
    /// let camera = lanecast::Camera::from_intrinsics(lanecast::Pose::IDENTITY, matrix, [640, 480])?;
    /// assert_eq!(camera.ray(320, 240).direction(), [0.0, 0.0, 1.0]);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn from_intrinsics(
        pose: Pose,
        matrix: [[f64; 3]; 3],
        size: [u32; 2],
    ) -> Result<Self, Error> {
        check_size("image", size.map(|side| side as usize))?;
        let pixels = Pixels::Calibrated(float_mode::in_default(|| Intrinsics::new(matrix, size))?);
        Ok(Self { view: view(&pose, pixels, size, WHOLE_RANGE), lens: Lens::Pinhole, pixels })
    }

    /// A camera with parallel rays and square pixels. The rays start on a rectangle about the
    /// pose's position, which is `view_height` high in the scene's units.
    ///
    /// # Errors
    /// A height that is not positive and finite, or a size as for [`pinhole`](Self::pinhole).
    ///
    /// ```
    /// let camera = lanecast::Camera::orthographic(lanecast::Pose::IDENTITY, 4.0, [2, 2])?;
    /// assert_eq!(camera.ray(0, 0), lanecast::Ray::new([-1.0, 1.0, 0.0], [0.0, 0.0, -1.0]));
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn orthographic(pose: Pose, view_height: f32, size: [u32; 2]) -> Result<Self, Error> {
        if !(view_height > 0.0 && view_height.is_finite()) {
            let message =
                format!("the view's height is {view_height}; it must be finite and above 0");
            return Err(error(ErrorKind::InvalidArgument, message));
        }
        check_size("image", size.map(|side| side as usize))?;
        let pixel = float_mode::in_default(|| f64::from(view_height) / f64::from(size[1]));
        let pixels = Pixels::Square(pixel);
        let view = view(&pose, pixels, size, WHOLE_RANGE);
        Ok(Self { view, lens: Lens::orthographic(view), pixels })
    }

    /// The same camera, seeing only from `min` to `max` along each ray. What is nearer blocks nothing.
    ///
    /// # Errors
    /// Anything but `0 <= min <= max`.
    ///
    /// ```
    /// let camera = lanecast::Camera::pinhole(lanecast::Pose::IDENTITY, 60.0, [4, 4])?;
    /// assert_eq!(camera.with_range(0.5, 9.0)?.ray(0, 0).t_max(), 9.0);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn with_range(self, min: f32, max: f32) -> Result<Self, Error> {
        let view = CameraBasis { range: check_range(min, max)?, ..self.view };
        Ok(self.with_view(view))
    }

    /// The same camera, in another pose.
    #[must_use]
    pub fn with_pose(self, pose: Pose) -> Self {
        let view = view(&pose, self.pixels, self.size(), self.view.range);
        self.with_view(view)
    }

    fn with_view(self, view: CameraBasis) -> Self {
        let lens = match self.lens {
            Lens::Pinhole => Lens::Pinhole,
            Lens::Orthographic(_) => Lens::orthographic(view),
        };
        Self { view, lens, ..self }
    }

    pub(crate) fn projection(&self) -> View {
        float_mode::in_default_briefly(|| View::new(self.view, self.lens != Lens::Pinhole))
    }

    /// The pose that aims this camera from `eye` at `target`, with the top of its image towards `up`.
    /// Unlike [`Pose::look_at`], it also suits a camera [from intrinsics](Self::from_intrinsics).
    ///
    /// # Errors
    /// Those of [`Pose::look_at`].
    ///
    /// ```
    /// use lanecast::{Camera, Pose};
    ///
    /// let matrix = [[500.0, 0.0, 0.0], [0.0, 500.0, 0.0], [0.0, 0.0, 1.0]];
    /// let camera = Camera::from_intrinsics(Pose::IDENTITY, matrix, [1, 1])?;
    /// let pose = camera.look_at([0.0; 3], [9.0, 0.0, 0.0], [0.0, 0.0, 1.0])?;
    /// assert_eq!(camera.frames(&[pose])?.ray(0).unwrap().direction(), [1.0, 0.0, 0.0]);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn look_at(
        &self,
        eye: impl Into<[f32; 3]>,
        target: impl Into<[f32; 3]>,
        up: impl Into<[f32; 3]>,
    ) -> Result<Pose, Error> {
        let mut pose = Pose::look_at(eye, target, up)?;
        self.turn_to_own_axes(pose.axes[1..].as_flattened_mut());
        Ok(pose)
    }

    /// [`look_at`](Self::look_at) in `f64`, as for [`Pose::look_at_matrix`].
    ///
    /// # Errors
    /// Those of [`Pose::look_at`].
    pub fn look_at_matrix(
        &self,
        eye: impl Into<[f64; 3]>,
        target: impl Into<[f64; 3]>,
        up: impl Into<[f64; 3]>,
    ) -> Result<[[f64; 4]; 4], Error> {
        let mut columns = Pose::look_at_matrix(eye, target, up)?;
        self.turn_to_own_axes(columns[1..3].as_flattened_mut());
        Ok(columns)
    }

    /// Takes the numbers of a pose's y and z from OpenGL's axes to this camera's.
    fn turn_to_own_axes<T: Copy + Default + PartialEq + Neg<Output = T>>(&self, numbers: &mut [T]) {
        if let Pixels::Calibrated(_) = self.pixels {
            numbers.iter_mut().filter(|x| **x != T::default()).for_each(|x| *x = -*x);
        }
    }

    /// An image from each of these poses, in place of the camera's own, for one batch.
    ///
    /// # Errors
    /// Over 2³⁰ rays in all, or too little memory.
    pub fn frames(&self, poses: &[Pose]) -> Result<Frames, Error> {
        let size = self.size();
        check_poses(poses.len(), size)?;
        let views = memory::collect(
            poses.iter().map(|pose| view(pose, self.pixels, size, self.view.range)),
        )?;
        let kind = match self.lens {
            Lens::Pinhole => Kind::Pinhole(views),
            Lens::Orthographic(_) => Kind::Orthographic(views),
        };
        Ok(Frames(Sensor { size, kind }))
    }

    /// The width and height.
    pub fn size(&self) -> [u32; 2] {
        self.view.size
    }

    /// The ray of column `x` and row `y`, counted from the top left.
    pub fn ray(&self, x: u32, y: u32) -> Ray {
        self.centered_ray(self.view.centered(x, y))
    }

    /// The ray through any point of the image, in pixels from its top left corner. The first
    /// pixel's centre is `[0.5, 0.5]` for every camera, so add 0.5 to OpenCV's coordinates.
    #[inline]
    pub fn ray_through(&self, point: impl Into<[f32; 2]>) -> Ray {
        let ([x, y], [width, height]) = (point.into(), self.size());
        self.centered_ray([x - width as f32 * 0.5, y - height as f32 * 0.5])
    }

    /// Every pixel's ray, in the order of a batch's results.
    pub fn rays(&self) -> impl Iterator<Item = Ray> + '_ {
        let [width, height] = self.size();
        (0..height).flat_map(move |y| (0..width).map(move |x| self.ray(x, y)))
    }

    /// Turns ranges, which run along each ray, into z-depths, which run along the line of sight.
    /// The ranges are a batch's `t`, for one image or for [`frames`](Self::frames). A miss stays
    /// infinite.
    ///
    /// ```
    /// use lanecast::{Camera, Geometry, Hits, Pose, Scene};
    ///
    /// let mut builder = Scene::builder();
    /// builder.add(&Geometry::boxes(&[[-9.0, -9.0, -4.0, 9.0, 9.0, -3.0]])?);
    /// let (camera, mut hits) = (Camera::pinhole(Pose::IDENTITY, 90.0, [4, 4])?, Hits::new());
    /// builder.build()?.batch(&camera).closest(&mut hits)?;
    /// assert!(hits.t()[0] > 4.0);
    /// assert!(camera.z_depths(hits.t()).all(|z| (z - 3.0).abs() < 1e-5));
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    #[inline]
    pub fn z_depths<'a>(&'a self, ranges: &'a [f32]) -> impl ExactSizeIterator<Item = f32> + 'a {
        let ([width, height], [mut column, mut row]) = (self.size(), [0; 2]);
        ranges.iter().map(move |&range| {
            let centered = self.view.centered(column, row);
            column += 1;
            if column == width {
                (column, row) = (0, (row + 1) % height);
            }
            let [x, y] = match (&self.lens, self.pixels) {
                (Lens::Orthographic(_), _) => [0.0; 2],
                (_, Pixels::Square(side)) => centered.map(|pixels| f64::from(pixels) * side),
                (_, Pixels::Calibrated(intrinsics)) => intrinsics.point(centered.map(f64::from)),
            };
            (f64::from(range) / (1.0 + x * x + y * y).sqrt()) as f32
        })
    }

    #[inline]
    fn centered_ray(&self, point: [f32; 2]) -> Ray {
        match self.lens {
            Lens::Pinhole => self.view.pinhole(point),
            Lens::Orthographic(_) => self.view.orthographic(point),
        }
    }
}

fn view(pose: &Pose, pixels: Pixels, size: [u32; 2], range: [f32; 2]) -> CameraBasis {
    let [x, y, z] = pose.axes.map(Vec3::from);
    let [forward, right, down] = float_mode::in_default_briefly(|| {
        let axes = match pixels {
            Pixels::Square(side) => [z * -1.0, x * side, y * -side],
            Pixels::Calibrated(Intrinsics { middle, column, row }) => {
                [z + x * middle[0] + y * middle[1], x * column, x * row[0] + y * row[1]]
            }
        };
        axes.map(Vec3::rounded)
    });
    CameraBasis { eye: pose.position, forward, right, down, size, range }
}

/// Half the height of the view, at a distance of 1.
pub(crate) fn half_height(fov_degrees: f32) -> Result<f64, Error> {
    if fov_degrees > 0.0 && fov_degrees < 180.0 {
        return Ok(float_mode::in_default(|| libm::tan(f64::from(fov_degrees).to_radians() / 2.0)));
    }
    let message =
        format!("the field of view is {fov_degrees} degrees; it must be above 0 and below 180");
    Err(error(ErrorKind::InvalidArgument, message))
}
