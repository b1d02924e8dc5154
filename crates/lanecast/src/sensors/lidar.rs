use super::frames::{check_poses, check_size};
use crate::{Error, ErrorKind, Frames, Pose};
use lanecast_core::{error, memory};
use lanecast_dispatch::float_mode;
use lanecast_scalar::sensor::{Beams, Kind, Sensor};

/// A spinning lidar, with a row of rays for each beam and a column for each step of a full turn.
///
/// It spins about its own +z, which is up. Column 0 points along its +x, and the columns turn
/// towards its +y. Directions have length 1, to rounding, so `t` is the range.
///
/// ```
/// use lanecast::{Geometry, Hits, Lidar, Pose, Scene};
///
/// let mut builder = Scene::builder();
/// builder.add(&Geometry::boxes(&[[-3.0, -4.0, -1.0, 1.0, 2.0, 1.0]])?);
/// let lidar = Lidar::new(&[0.0], 4)?.with_range(0.5, 3.5)?;
/// let mut hits = Hits::new();
/// builder.build()?.batch(&lidar.frames(&[Pose::IDENTITY])?).closest(&mut hits)?;
/// assert_eq!(hits.t(), [1.0, 2.0, 3.0, f32::INFINITY]);
/// # Ok::<(), lanecast::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Lidar(Beams);

impl Lidar {
    /// A lidar with a beam at each elevation above its xy plane, and the range 0 to infinity.
    ///
    /// # Errors
    /// An elevation outside -90° to 90°, no beams or columns, over 2²⁰ of either, or over 2³⁰ rays.
    pub fn new(elevations_degrees: &[f32], columns: u32) -> Result<Self, Error> {
        check_size("scan", [columns as usize, elevations_degrees.len()])?;
        if let Some(row) = elevations_degrees.iter().position(|e| !(-90.0..=90.0).contains(e)) {
            let message = format!(
                "elevation {row} is {} degrees; it must be from -90 to 90",
                elevations_degrees[row]
            );
            return Err(error(ErrorKind::InvalidArgument, message));
        }
        float_mode::in_default(|| {
            let elevations = elevations_degrees.iter().map(|&e| cos_sin(e.into())).collect();
            let azimuths = (0..columns).map(|x| cos_sin(360.0 * f64::from(x) / f64::from(columns)));
            let (cos, sin) = azimuths.map(|[cos, sin]| (cos, sin)).unzip();
            Ok(Self(Beams { elevations, azimuths: [cos, sin], range: [0.0, f32::INFINITY] }))
        })
    }

    /// The same lidar, seeing only from `min` to `max`. What is nearer blocks nothing.
    ///
    /// # Errors
    /// Anything but `0 <= min <= max`.
    pub fn with_range(self, min: f32, max: f32) -> Result<Self, Error> {
        if 0.0 <= min && min <= max {
            return Ok(Self(Beams { range: [min, max], ..self.0 }));
        }
        let message = format!("the range is {min} to {max}; it must rise, from 0 or more");
        Err(error(ErrorKind::InvalidArgument, message))
    }

    /// The numbers of columns and beams.
    pub fn size(&self) -> [u32; 2] {
        [self.0.azimuths[0].len() as u32, self.0.elevations.len() as u32]
    }

    /// One full turn from each pose, for one batch.
    ///
    /// # Errors
    /// Over 2³⁰ rays in all, or too little memory.
    pub fn frames(&self, poses: &[Pose]) -> Result<Frames, Error> {
        check_poses(poses.len(), self.size())?;
        let poses = poses.iter().map(|&Pose { position, axes: [x, y, z] }| [x, y, z, position]);
        Ok(Frames(Sensor {
            size: self.size(),
            kind: Kind::Lidar(self.0.clone(), memory::collect(poses)?),
        }))
    }
}

/// Whole quarter turns are taken out first, so that a beam along an axis is exactly along it.
fn cos_sin(degrees: f64) -> [f32; 2] {
    let quarters = (degrees / 90.0).round();
    let (sin, cos) = libm::sincos((degrees - 90.0 * quarters).to_radians());
    let turned = [[cos, sin], [-sin, cos], [-cos, -sin], [sin, -cos]];
    turned[quarters.rem_euclid(4.0) as usize].map(|x| x as f32 + 0.0)
}
