use lanecast_broad::VolumeSlice;
use lanecast_core::{Aabb, Error, Sphere, Validate};
use lanecast_scalar::Rounded;

/// A box or a sphere.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Volume {
    /// An axis-aligned box.
    Box(Aabb),
    /// A sphere.
    Sphere(Sphere),
}

impl From<Aabb> for Volume {
    fn from(aabb: Aabb) -> Self {
        Self::Box(aabb)
    }
}

impl From<Sphere> for Volume {
    fn from(sphere: Sphere) -> Self {
        Self::Sphere(sphere)
    }
}

impl Volume {
    /// Checks it, as element `index` of the caller's input.
    pub(crate) fn checked(self, index: usize) -> Result<Rounded, Error> {
        match self {
            Self::Box(aabb) => aabb.validate(index).map(|()| aabb.into()),
            Self::Sphere(sphere) => sphere.validate(index).map(|()| sphere.into()),
        }
    }
}

/// Borrowed boxes or spheres.
///
/// Slices of [`Aabb`] or `[f32; 6]` (the lowest corner, then the highest), and of [`Sphere`] or
/// `[f32; 4]` (the centre, then the radius), convert to it.
#[derive(Clone, Copy, Debug)]
pub struct Volumes<'a>(pub(crate) VolumeSlice<'a>);

from_slices!(Volumes, Aabb, VolumeSlice::Boxes);
from_slices!(Volumes, [f32; 6], VolumeSlice::Boxes);
from_slices!(Volumes, Sphere, VolumeSlice::Spheres);
from_slices!(Volumes, [f32; 4], VolumeSlice::Spheres);
