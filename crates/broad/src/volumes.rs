//! Slices of boxes or spheres, and their checks.

use lanecast_core::{Aabb, Error, ErrorKind, Sphere, Validate, error, memory};
use lanecast_scalar::Rounded;
use lanecast_simd::{Isa, overlap};

/// The most volumes in one set. An index then fits a `u32`, with values to spare.
pub(crate) const MAX_VOLUMES: usize = 1 << 30;

/// Fewer volumes take less time than it does to wake a thread for them.
pub(crate) const VOLUMES_PER_PART: usize = 1 << 14;

/// The caller's volumes.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the variants are the shapes")]
pub enum VolumeSlice<'a> {
    Boxes(&'a [Aabb]),
    Spheres(&'a [Sphere]),
}

/// Evaluates `$body` with `$shapes` bound to the slice, whatever its kind.
macro_rules! with_shapes {
    ($volumes:expr, |$shapes:ident| $body:expr) => {
        match $volumes {
            $crate::volumes::VolumeSlice::Boxes($shapes) => $body,
            $crate::volumes::VolumeSlice::Spheres($shapes) => $body,
        }
    };
}

pub(crate) use with_shapes;

impl<'a> VolumeSlice<'a> {
    /// How many there are.
    pub fn count(self) -> usize {
        with_shapes!(self, |shapes| shapes.len())
    }

    pub(crate) fn is_round(self) -> bool {
        matches!(self, Self::Spheres(_))
    }

    /// The volume at an index.
    #[inline]
    pub fn get(self, index: usize) -> Rounded {
        with_shapes!(self, |shapes| shapes[index].into())
    }

    /// Refuses too many.
    pub fn check_count(self) -> Result<(), Error> {
        if self.count() > MAX_VOLUMES {
            let message = format!("there are {} volumes; the limit is {MAX_VOLUMES}", self.count());
            return Err(error(ErrorKind::LimitExceeded, message));
        }
        Ok(())
    }

    /// Checks every volume in lanes.
    pub fn check(self, isa: Isa, threads: usize) -> Result<(), Error> {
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
        if flawed == 0 { Ok(()) } else { self.check_each(|index| index) }
    }

    /// Names the first bad volume, by what `name` makes of its index.
    pub fn check_each(self, name: impl Fn(usize) -> usize) -> Result<(), Error> {
        with_shapes!(self, |shapes| shapes
            .iter()
            .enumerate()
            .try_for_each(|(i, shape)| shape.validate(name(i))))
    }

    /// A box around each. Those of spheres go in `buffer`.
    pub(crate) fn bounds(
        self,
        threads: usize,
        buffer: &'a mut Vec<Aabb>,
    ) -> Result<&'a [Aabb], Error> {
        let spheres = match self {
            Self::Boxes(boxes) => return Ok(boxes),
            Self::Spheres(spheres) => spheres,
        };
        memory::resize(buffer, spheres.len(), bytemuck::Zeroable::zeroed())?;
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
