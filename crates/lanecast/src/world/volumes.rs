//! Boxes and spheres in `f64`, for pairs and culling.
//!
//! They are rounded about one origin. A *stray*, which that would blur, is rounded outwards instead,
//! and whatever the engine finds for it is decided again from the caller's numbers.

use super::cull::about;
use super::extent::{Extent, SHARP};
use super::kind::Kind;
use super::rows::Rows;
use super::sites::Site;
use crate::{Aabb, Containment, Error, Frustum, Origin, Sphere, Visible, Volume, Volumes};
use lanecast_core::memory;
use std::borrow::Cow;

/// The points within a radius of a box.
#[derive(Clone, Copy, Debug)]
pub(super) struct Precise {
    pub core: Extent,
    pub radius: f64,
}

impl Precise {
    #[inline(always)]
    pub fn of(rows: &Rows<'_>, row: usize) -> Self {
        if rows.width() == 6 {
            return Self { core: Kind::Boxes.extent(rows, row), radius: 0.0 };
        }
        let [center @ .., radius] = rows.get::<4>(row);
        Self { core: Extent::point(center), radius }
    }

    #[inline(always)]
    pub fn extent(&self) -> Extent {
        self.core.grown(self.radius)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let gap = |i: usize| {
            (self.core.min[i] - other.core.max[i])
                .max(other.core.min[i] - self.core.max[i])
                .max(0.0)
        };
        let reach = self.radius + other.radius;
        gap(0) * gap(0) + gap(1) * gap(1) + gap(2) * gap(2) <= reach * reach
    }

    /// The same about an origin, if `f32` would blur it there. It is then rounded outwards.
    #[inline]
    pub fn as_stray(&self, origin: Origin) -> Option<Volume> {
        let extent = self.extent();
        let is_valid = self.radius >= 0.0 && (0..3).all(|i| self.core.min[i] <= self.core.max[i]);
        if extent.is_sharp(origin, SHARP) || !is_valid || !extent.is_finite() {
            return None;
        }
        let [min, max] = [self.core.min, self.core.max].map(|corner| origin.to_scene(corner));
        let error = |rounded: [f32; 3], exact: [f64; 3]| -> f64 {
            (0..3).map(|i| (f64::from(rounded[i]) - (exact[i] - origin.position()[i])).abs()).sum()
        };
        let error = error(min, self.core.min).max(error(max, self.core.max));
        (error > 0.0).then(|| match self.radius > 0.0 {
            true => Sphere::new(min, ((self.radius + error) as f32).next_up()).into(),
            false => Aabb::new(min.map(f32::next_down), max.map(f32::next_up)).into(),
        })
    }

    /// Rounded to the nearest, about an origin.
    pub fn rounded(&self, origin: Origin) -> Volume {
        let [min, max] = [self.core.min, self.core.max].map(|corner| origin.to_scene(corner));
        if self.radius > 0.0 {
            Sphere::new(min, self.radius as f32).into()
        } else {
            Aabb::new(min, max).into()
        }
    }

    /// Its class, where the engine found a stray not to be outside. `local` is the frustum about `origin`.
    pub fn classify(
        &self,
        frustum: &Frustum,
        local: &Frustum,
        origin: Origin,
    ) -> Result<Containment, Error> {
        if self.as_stray(origin).map(|padded| local.classify(padded))
            == Some(Ok(Containment::Inside))
        {
            return Ok(Containment::Inside);
        }
        let center = Origin::new(self.core.center())?;
        about(frustum, center).classify(self.rounded(center))
    }
}

/// A table of volumes about an origin.
pub(super) struct Rounded<'a> {
    pub rows: Rows<'a>,
    pub numbers: Cow<'a, [f32]>,
    /// Empty if there is none.
    is_stray: Vec<bool>,
}

impl<'a> Rounded<'a> {
    pub fn new(rows: Rows<'a>, origin: Origin) -> Result<Self, Error> {
        rows.check_width("volumes", &[6, 4])?;
        let width = rows.width();
        let mut numbers = rows.about(&rows.all(), origin, width / 3)?;
        let mut is_stray = Vec::new();
        let is_far = |x: &f32| x.abs() > (SHARP / 2.0) as f32;
        if let Cow::Owned(numbers) = &mut numbers
            && numbers.iter().fold(false, |found, x| found | is_far(x))
        {
            for (index, row) in numbers.chunks_mut(width).enumerate() {
                let Some(padded) = Precise::of(&rows, index).as_stray(origin) else { continue };
                match padded {
                    Volume::Sphere(sphere) => row.copy_from_slice(bytemuck::cast_slice(&[sphere])),
                    Volume::Box(aabb) if width == 6 => {
                        row.copy_from_slice(bytemuck::cast_slice(&[aabb]))
                    }
                    // A sphere with no radius.
                    Volume::Box(Aabb { min, max }) => {
                        row[3] = (0..3).map(|i| max[i] - min[i]).sum()
                    }
                }
                memory::resize(&mut is_stray, rows.len(), false)?;
                is_stray[index] = true;
            }
        }
        Ok(Self { rows, numbers, is_stray })
    }

    pub fn volumes(&self) -> Volumes<'_> {
        match self.rows.width() {
            4 => self.numbers.as_chunks::<4>().0.into(),
            _ => self.numbers.as_chunks::<6>().0.into(),
        }
    }

    pub fn has_strays(&self) -> bool {
        !self.is_stray.is_empty()
    }

    pub fn is_stray(&self, row: u32) -> bool {
        self.is_stray.get(row as usize) == Some(&true)
    }

    pub fn precise(&self, row: u32) -> Precise {
        Precise::of(&self.rows, row as usize)
    }
}

/// The origin of most of the volumes. `f32` is taken as it is.
pub(super) fn origin_of(sets: &[Rows<'_>]) -> Result<Origin, Error> {
    sets.iter().try_for_each(|rows| rows.check_width("volumes", &[6, 4]))?;
    if sets.iter().all(Rows::is_f32) {
        return Ok(Origin::ZERO);
    }
    let first = sets[0].len();
    let extent = |row: usize| match row.checked_sub(first) {
        None => Precise::of(&sets[0], row).extent(),
        Some(row) => Precise::of(&sets[1], row).extent(),
    };
    Site::for_most((0..sets.iter().map(Rows::len).sum()).map(extent)).map(|site| site.origin)
}

/// Checks boxes of 6 numbers or spheres of 4, as a search for pairs would.
///
/// # Errors
/// Rows of another width, a number that is not finite, a negative radius, or a minimum above its maximum.
pub fn check_volumes<'a>(volumes: impl Into<Rows<'a>>) -> Result<(), Error> {
    let volumes = volumes.into();
    let check = |origin| {
        let rounded = Rounded::new(volumes, origin)?;
        crate::cull(&[], rounded.volumes()).threads(1).visible(&mut Visible::new())
    };
    // An error about zero has the caller's own numbers.
    check(Origin::ZERO).and_then(|()| check(origin_of(&[volumes])?))
}
