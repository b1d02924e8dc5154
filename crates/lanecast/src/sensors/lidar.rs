use super::frames::{WHOLE_RANGE, check_poses, check_range, check_size};
use crate::{Error, ErrorKind, Frames, Pose};
use lanecast_core::{Vec3, error, memory};
use lanecast_dispatch::float_mode;
use lanecast_scalar::sensor::{Beams, Kind, Pattern, Sensor};
use std::sync::Arc;

/// A lidar. One that spins has a row of rays for each beam and a column for each step of a full turn.
/// Any other pattern is made [from its directions](Self::from_directions).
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
            Ok(Self::of_pattern(Pattern::Spinning { elevations, azimuths: [cos, sin] }))
        })
    }

    /// A lidar with a ray in each of these directions of its own frame, given row by row. They are scaled
    /// to length 1. It is quickest if neighbours in the rows and columns point close together.
    ///
    /// # Errors
    /// A direction that is zero or not finite, directions that do not fill whole rows, a size as for
    /// [`new`](Self::new), or too little memory.
    ///
    /// ```
    /// let lidar = lanecast::Lidar::from_directions(&[[2.0, 0.0, 0.0], [0.0, 3.0, 4.0]], 2)?;
    /// let frames = lidar.frames(&[lanecast::Pose::IDENTITY])?;
    /// assert_eq!(frames.ray(1).unwrap().direction(), [0.0, 0.6, 0.8]);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn from_directions(directions: &[[f32; 3]], columns: u32) -> Result<Self, Error> {
        let (count, columns) = (directions.len(), columns as usize);
        check_size("scan", [columns, count.div_ceil(columns.max(1))])?;
        if !count.is_multiple_of(columns) {
            let message = format!("{count} directions do not fill rows of {columns}");
            return Err(error(ErrorKind::InvalidArgument, message));
        }
        let mut parts = [
            memory::with_capacity(count)?,
            memory::with_capacity(count)?,
            memory::with_capacity(count)?,
        ];
        float_mode::in_default(|| {
            for (index, &direction) in directions.iter().enumerate() {
                let unit = Vec3::from(direction).normalized().rounded();
                if !unit.iter().all(|x| x.is_finite()) {
                    let (row, column) = (index / columns, index % columns);
                    let message = format!(
                        "the direction in row {row}, column {column} is {direction:?}; it must be finite and not zero"
                    );
                    return Err(error(ErrorKind::InvalidArgument, message));
                }
                parts.iter_mut().zip(unit).for_each(|(all, x)| all.push(x));
            }
            Ok(())
        })?;
        Ok(Self::of_pattern(Pattern::Listed { columns, directions: parts }))
    }

    fn of_pattern(pattern: Pattern) -> Self {
        Self(Beams { pattern: Arc::new(pattern), range: WHOLE_RANGE })
    }

    /// The same lidar, seeing only from `min` to `max`. What is nearer blocks nothing.
    ///
    /// # Errors
    /// Anything but `0 <= min <= max`.
    pub fn with_range(self, min: f32, max: f32) -> Result<Self, Error> {
        Ok(Self(Beams { range: check_range(min, max)?, ..self.0 }))
    }

    /// The numbers of columns and rows.
    pub fn size(&self) -> [u32; 2] {
        let size = match &*self.0.pattern {
            Pattern::Spinning { elevations, azimuths } => [azimuths[0].len(), elevations.len()],
            Pattern::Listed { columns, directions } => [*columns, directions[0].len() / columns],
        };
        size.map(|side| side as u32)
    }

    /// One scan from each pose, for one batch.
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
