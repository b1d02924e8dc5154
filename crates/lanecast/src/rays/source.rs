use crate::sensors::Lens;
use crate::{Camera, Frames, Ray};
use lanecast_rays::{Layout, Source};

/// The borrowed rays of a batch, in any of the layouts that callers keep them in.
///
/// Slices of [`Ray`], of `[f32; 6]` and of `[f32; 8]`, a [`Camera`] and [`Frames`] convert to it.
/// A layout with no range has 0 to infinity, unless [`Batch::range`](crate::Batch::range) sets one.
///
/// ```
/// # let scene = lanecast::Scene::builder().build()?;
/// use lanecast::{Hits, Rays};
///
/// let directions = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
/// let mut hits = Hits::new();
/// scene.batch(Rays::from_origin([0.0, 2.0, 0.0], &directions)).closest(&mut hits)?;
/// assert_eq!(hits.len(), 2);
/// # Ok::<(), lanecast::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Rays<'a>(pub(crate) Layout<'a>);

impl<'a> Rays<'a> {
    /// A ray for each origin and direction. If their numbers differ, the query returns an error.
    pub fn new(origins: &'a [[f32; 3]], directions: &'a [[f32; 3]]) -> Self {
        Self(Layout::Columns(origins, directions))
    }

    /// A ray in each direction from one origin.
    pub fn from_origin(origin: impl Into<[f32; 3]>, directions: &'a [[f32; 3]]) -> Self {
        Self(Layout::Fan(origin.into(), directions))
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Ray> {
        let source = Source { layout: self.0, range: None };
        (0..source.count()).map(move |index| source.ray(index))
    }
}

impl<'a> From<&'a Frames> for Rays<'a> {
    fn from(frames: &'a Frames) -> Self {
        Self(Layout::Sensor(&frames.0))
    }
}

impl<'a> From<&'a Camera> for Rays<'a> {
    fn from(camera: &'a Camera) -> Self {
        match camera.lens {
            Lens::Pinhole => Self(Layout::Pinhole(&camera.view)),
            Lens::Orthographic(ref sensor) => Self(Layout::Sensor(sensor)),
        }
    }
}

from_slices!(Rays, Ray, Layout::Rays);
from_slices!(Rays, [f32; 8], Layout::Rays);
from_slices!(Rays, [f32; 6], Layout::Rows);
