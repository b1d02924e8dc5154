use super::frames::{check_poses, check_size};
use crate::{Error, ErrorKind, Frames, Pose, Ray};
use lanecast_core::{Vec3, error, memory};
use lanecast_dispatch::float_mode;
use lanecast_scalar::camera::CameraBasis;
use lanecast_scalar::sensor::{Kind, Sensor};

/// A camera, which makes one ray through the centre of each pixel.
///
/// It looks along its pose's -z, with +y up and +x to the right.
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
    /// The side of a pixel; for a pinhole, at a distance of 1.
    pixel: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Lens {
    Pinhole,
    /// With the form of the view that a batch borrows.
    Orthographic(Sensor),
}

impl Camera {
    /// A perspective camera with square pixels, a vertical field of view, and `[width, height]`.
    ///
    /// # Errors
    /// A field of view outside 0° to 180°, a side of zero or over 2²⁰, or over 2³⁰ pixels.
    pub fn pinhole(pose: Pose, fov_degrees: f32, size: [u32; 2]) -> Result<Self, Error> {
        let half = half_height(fov_degrees)?;
        let pixel = float_mode::in_default(|| 2.0 * half / f64::from(size[1]));
        check_size("image", size.map(|side| side as usize))?;
        Ok(Self { view: view(&pose, pixel, size), lens: Lens::Pinhole, pixel })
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
        let view = view(&pose, pixel, size);
        let lens = Lens::Orthographic(Sensor { size, kind: Kind::Orthographic(vec![view]) });
        Ok(Self { view, lens, pixel })
    }

    /// An image from each of these poses, in place of the camera's own, for one batch.
    ///
    /// # Errors
    /// Over 2³⁰ rays in all, or too little memory.
    pub fn frames(&self, poses: &[Pose]) -> Result<Frames, Error> {
        let size = self.size();
        check_poses(poses.len(), size)?;
        let views = memory::collect(poses.iter().map(|pose| view(pose, self.pixel, size)))?;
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
    /// pixel's centre is `[0.5, 0.5]`.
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
    pub fn z_depths<'a>(&'a self, ranges: &'a [f32]) -> impl ExactSizeIterator<Item = f32> + 'a {
        let [width, height] = self.size().map(|side| side as usize);
        let slope = if self.lens == Lens::Pinhole { self.pixel } else { 0.0 };
        ranges.iter().enumerate().map(move |(i, &range)| {
            let centered = self.view.centered((i % width) as u32, (i / width % height) as u32);
            let [x, y] = centered.map(|pixels| f64::from(pixels) * slope);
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

fn view(pose: &Pose, pixel: f64, size: [u32; 2]) -> CameraBasis {
    let [x, y, z] = pose.axes.map(Vec3::from);
    let [forward, right, down] =
        float_mode::in_default_briefly(|| [z * -1.0, x * pixel, y * -pixel].map(Vec3::rounded));
    CameraBasis { eye: pose.position, forward, right, down, size }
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
