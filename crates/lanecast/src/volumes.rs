use crate::{Aabb, Error, ErrorKind, Sphere};
use lanecast_core::{Validate, error};
use lanecast_scalar::overlap::Rounded;
use lanecast_simd::{Isa, overlap};

/// The most volumes in one set. An index then fits a `u32`, with values to spare.
pub(crate) const MAX_VOLUMES: usize = 1 << 30;
/// Fewer volumes take less time than it does to wake a thread for them.
pub(crate) const VOLUMES_PER_PART: usize = 1 << 14;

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
pub struct Volumes<'a>(pub(crate) Slice<'a>);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Slice<'a> {
    Boxes(&'a [Aabb]),
    Spheres(&'a [Sphere]),
}

from_slices!(Volumes, Aabb, Slice::Boxes);
from_slices!(Volumes, [f32; 6], Slice::Boxes);
from_slices!(Volumes, Sphere, Slice::Spheres);
from_slices!(Volumes, [f32; 4], Slice::Spheres);

/// Evaluates `$body` with `$shapes` bound to the slice, whatever its kind.
macro_rules! with_shapes {
    ($volumes:expr, |$shapes:ident| $body:expr) => {
        match $volumes.0 {
            $crate::volumes::Slice::Boxes($shapes) => $body,
            $crate::volumes::Slice::Spheres($shapes) => $body,
        }
    };
}
pub(crate) use with_shapes;

impl<'a> Volumes<'a> {
    pub(crate) fn count(self) -> usize {
        with_shapes!(self, |shapes| shapes.len())
    }

    pub(crate) fn is_round(self) -> bool {
        matches!(self.0, Slice::Spheres(_))
    }

    #[inline]
    pub(crate) fn get(self, index: usize) -> Rounded {
        with_shapes!(self, |shapes| shapes[index].into())
    }

    pub(crate) fn check_count(self) -> Result<(), Error> {
        if self.count() > MAX_VOLUMES {
            let message = format!("there are {} volumes; the limit is {MAX_VOLUMES}", self.count());
            return Err(error(ErrorKind::LimitExceeded, message));
        }
        Ok(())
    }

    /// Checks every volume in lanes.
    pub(crate) fn check(self, isa: Isa, threads: usize) -> Result<(), Error> {
        self.check_count()?;
        let flawed = with_shapes!(self, |shapes| {
            let parts = shapes.chunks(4 * VOLUMES_PER_PART);
            lanecast_dispatch::run(
                threads,
                parts,
                || (),
                |(), part| usize::from(!overlap::all_valid(isa, part)),
            )
        })?;
        if flawed == 0 { Ok(()) } else { self.check_each() }
    }

    /// Names the first bad volume.
    pub(crate) fn check_each(self) -> Result<(), Error> {
        with_shapes!(self, |shapes| shapes
            .iter()
            .enumerate()
            .try_for_each(|(i, shape)| shape.validate(i)))
    }

    /// A box around each. Those of spheres go in `buffer`.
    pub(crate) fn bounds(
        self,
        threads: usize,
        buffer: &'a mut Vec<Aabb>,
    ) -> Result<&'a [Aabb], Error> {
        let spheres = match self.0 {
            Slice::Boxes(boxes) => return Ok(boxes),
            Slice::Spheres(spheres) => spheres,
        };
        buffer.resize(spheres.len(), bytemuck::Zeroable::zeroed());
        let parts = spheres.chunks(VOLUMES_PER_PART).zip(buffer.chunks_mut(VOLUMES_PER_PART));
        lanecast_dispatch::run(
            threads,
            parts,
            || (),
            |(), (spheres, boxes)| {
                spheres
                    .iter()
                    .zip(boxes)
                    .for_each(|(&sphere, aabb)| *aabb = Rounded::from(sphere).bounds());
                0
            },
        )?;
        Ok(buffer)
    }
}
