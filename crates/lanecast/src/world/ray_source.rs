//! The forms in which a world takes rays: rows, columns and sensors.

use super::rows::{Rows, Selection, in_element};
use crate::{Camera, Error, Frames, Lidar, Origin};
use lanecast_core::memory;

/// The rays of [`World::batch`](super::World::batch).
///
/// [`Rows`] convert to it. Each is an origin and a direction, and may end with `t_min` and `t_max`.
#[derive(Clone, Copy, Debug)]
pub struct Rays<'a>(pub(super) Source<'a>);

#[derive(Clone, Copy, Debug)]
pub(super) enum Source<'a> {
    Rows(Rows<'a>),
    Columns { origins: Rows<'a>, directions: Rows<'a> },
    Sensor(Sensor<'a>, Rows<'a>),
}

/// A camera or a lidar. A camera's own pose is not used.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the variants are the kinds")]
pub enum Sensor<'a> {
    Camera(&'a Camera),
    Lidar(&'a Lidar),
}

impl<'a> From<&'a Camera> for Sensor<'a> {
    fn from(camera: &'a Camera) -> Self {
        Self::Camera(camera)
    }
}

impl<'a> From<&'a Lidar> for Sensor<'a> {
    fn from(lidar: &'a Lidar) -> Self {
        Self::Lidar(lidar)
    }
}

impl Sensor<'_> {
    pub(super) fn ray_count(self) -> usize {
        let [width, height] = match self {
            Self::Camera(camera) => camera.size(),
            Self::Lidar(lidar) => lidar.size(),
        };
        width as usize * height as usize
    }

    pub(super) fn frames(
        self,
        poses: &Rows<'_>,
        rows: &Selection<'_>,
        origin: Origin,
    ) -> Result<Frames, Error> {
        let mut placed = memory::with_capacity(rows.len())?;
        for index in rows.iter() {
            let pose = poses.rigid(index).and_then(|pose| pose.about(Origin::ZERO, origin));
            placed.push(pose.map_err(|cause| in_element("pose", index, cause))?);
        }
        match self {
            Self::Camera(camera) => camera.frames(&placed),
            Self::Lidar(lidar) => lidar.frames(&placed),
        }
    }
}

impl<'a> Rays<'a> {
    /// From directions, with one origin for all or one for each.
    pub fn new(origins: impl Into<Rows<'a>>, directions: impl Into<Rows<'a>>) -> Self {
        Self(Source::Columns { origins: origins.into(), directions: directions.into() })
    }

    /// Those of a sensor from each [pose](Rows::pose), by pose, then row, then column. They are made as
    /// they are needed. A query's masks and groups to ignore are then one for each pose.
    pub fn from_sensor(sensor: impl Into<Sensor<'a>>, poses: impl Into<Rows<'a>>) -> Self {
        Self(Source::Sensor(sensor.into(), poses.into()))
    }
}

impl<'a> From<Rows<'a>> for Rays<'a> {
    fn from(rows: Rows<'a>) -> Self {
        Self(Source::Rows(rows))
    }
}

impl<'a, T: ?Sized> From<&'a T> for Rays<'a>
where
    &'a T: Into<Rows<'a>>,
{
    fn from(rows: &'a T) -> Self {
        Self(Source::Rows(rows.into()))
    }
}
