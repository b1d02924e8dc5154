use crate::{Error, ErrorKind, Ray};
use lanecast_core::error;
use lanecast_scalar::sensor::Sensor;

/// The most columns or rows. Pixel coordinates stay exact in `f32`.
const MAX_SIDE: usize = 1 << 20;
/// The most rays in all.
const MAX_RAYS: usize = 1 << 30;

/// The rays of a [`Camera`](crate::Camera) or [`Lidar`](crate::Lidar) from many poses.
///
/// Given to [`Scene::batch`](crate::Scene::batch), they are made as they are needed and never
/// stored. Results come pose by pose, and within a pose row by row.
///
/// ```
/// # let scene = lanecast::Scene::builder().build()?;
/// use lanecast::{Hits, Lidar, Pose};
///
/// let poses = [Pose::IDENTITY, Pose::from_position([1.0, 0.0, 0.0])?];
/// let frames = Lidar::new(&[-5.0, 0.0, 5.0], 360)?.frames(&poses)?;
/// let mut hits = Hits::new();
/// scene.batch(&frames).closest(&mut hits)?;
/// assert_eq!(hits.len(), 2 * 3 * 360);
/// # Ok::<(), lanecast::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Frames(pub(crate) Sensor);

impl Frames {
    /// The ray of one of a batch's results, if there are that many.
    pub fn ray(&self, index: usize) -> Option<Ray> {
        (index < self.0.count()).then(|| self.0.ray(index))
    }

    /// Every ray, in the order of a batch's results.
    pub fn rays(&self) -> impl ExactSizeIterator<Item = Ray> + '_ {
        (0..self.0.count()).map(|index| self.0.ray(index))
    }
}

/// Refuses an image or scan that is empty or too large.
pub(crate) fn check_size(noun: &str, [width, height]: [usize; 2]) -> Result<(), Error> {
    if width == 0 || height == 0 {
        Err(error(ErrorKind::InvalidArgument, format!("a {width}x{height} {noun} has no pixels")))
    } else if width.max(height) > MAX_SIDE || width.saturating_mul(height) > MAX_RAYS {
        let message = format!(
            "a {width}x{height} {noun} is past the limit of {MAX_SIDE} pixels a side and {MAX_RAYS} in all"
        );
        Err(error(ErrorKind::LimitExceeded, message))
    } else {
        Ok(())
    }
}

/// Refuses more poses than one batch can take.
pub(crate) fn check_poses(poses: usize, [width, height]: [u32; 2]) -> Result<(), Error> {
    if poses.saturating_mul(width as usize * height as usize) <= MAX_RAYS {
        return Ok(());
    }
    let message = format!(
        "{poses} frames of {width}x{height} are past the limit of {MAX_RAYS} rays; give fewer poses at a time"
    );
    Err(error(ErrorKind::LimitExceeded, message))
}

/// The range of a sensor that was given none.
pub(crate) const WHOLE_RANGE: [f32; 2] = [0.0, f32::INFINITY];

/// Refuses a range that does not rise from zero or more.
pub(crate) fn check_range(min: f32, max: f32) -> Result<[f32; 2], Error> {
    if 0.0 <= min && min <= max {
        return Ok([min, max]);
    }
    let message = format!("the range is {min} to {max}; it must rise, from 0 or more");
    Err(error(ErrorKind::InvalidArgument, message))
}
