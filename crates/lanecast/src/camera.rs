use crate::{Error, ErrorKind, Pose, Ray};
use lanecast_core::{Vec3, error};
use lanecast_scalar::camera::Pinhole;

/// The most pixels on a side. Pixel coordinates stay exact in `f32`.
const MAX_SIDE: u32 = 1 << 20;
/// The most pixels in all.
const MAX_PIXELS: u64 = 1 << 30;

/// A camera, which makes one ray through the centre of each pixel.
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
pub struct Camera(pub(crate) Pinhole);

impl Camera {
    /// A perspective camera with square pixels, a vertical field of view, and `[width, height]`.
    ///
    /// # Errors
    /// A field of view outside 0° to 180°, a side of zero or over 2²⁰, or over 2³⁰ pixels.
    pub fn pinhole(pose: Pose, fov_degrees: f32, size: [u32; 2]) -> Result<Self, Error> {
        let [width, height] = size;
        let pixel = 2.0 * half_height(fov_degrees)? / f64::from(height);
        if width == 0 || height == 0 {
            return Err(error(
                ErrorKind::InvalidArgument,
                format!("a {width}x{height} image has no pixels"),
            ));
        } else if width.max(height) > MAX_SIDE || u64::from(width) * u64::from(height) > MAX_PIXELS
        {
            let message = format!(
                "a {width}x{height} image is past the limit of {MAX_SIDE} pixels a side and {MAX_PIXELS} in all"
            );
            return Err(error(ErrorKind::LimitExceeded, message));
        }
        let [x, y, z] = pose.axes.map(Vec3::from);
        let [forward, right, down] = [z * -1.0, x * pixel, y * -pixel].map(Vec3::rounded);
        Ok(Self(Pinhole { eye: pose.position, forward, right, down, size }))
    }

    /// The width and height.
    pub fn size(&self) -> [u32; 2] {
        self.0.size
    }

    /// The ray of column `x` and row `y`, counted from the top left.
    pub fn ray(&self, x: u32, y: u32) -> Ray {
        self.0.ray(x, y)
    }

    /// Every pixel's ray, in the order of a batch's results.
    pub fn rays(&self) -> impl Iterator<Item = Ray> + '_ {
        let [width, height] = self.size();
        (0..height).flat_map(move |y| (0..width).map(move |x| self.ray(x, y)))
    }
}

/// Half the height of the view, at a distance of 1.
pub(crate) fn half_height(fov_degrees: f32) -> Result<f64, Error> {
    if fov_degrees > 0.0 && fov_degrees < 180.0 {
        return Ok(libm::tan(f64::from(fov_degrees).to_radians() / 2.0));
    }
    let message =
        format!("the field of view is {fov_degrees} degrees; it must be above 0 and below 180");
    Err(error(ErrorKind::InvalidArgument, message))
}
