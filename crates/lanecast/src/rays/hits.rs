use super::hit::Hit;
use crate::bulk::resize;
use lanecast_core::{Crossing, Error, INVALID_ID};
use std::ops::BitOr;

/// The columns of [`Hits`] that a batch computes. Join them with `|`.
///
/// ```
/// use lanecast::Columns;
/// assert!((Columns::IDS | Columns::UV).contains(Columns::UV));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Columns(u32);

impl Columns {
    /// [`Hits::t`] alone, which is always computed.
    pub const T: Self = Self(0);
    /// [`Hits::object`] and [`Hits::primitive`].
    pub const IDS: Self = Self(1);
    /// [`Hits::uv`].
    pub const UV: Self = Self(2);
    /// [`Hits::normal`] and [`Hits::front`].
    pub const NORMAL: Self = Self(4);
    /// Everything that a [`Hit`] has. This is the default.
    pub const ALL: Self = Self(7);

    /// Whether all of `other` is among these.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl Default for Columns {
    fn default() -> Self {
        Self::ALL
    }
}

impl BitOr for Columns {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The closest hits of a batch, as columns in the order of its rays.
///
/// Keep it from one batch to the next, and its memory is used again. A column that was not asked
/// for is empty. For a miss, `t` is infinite, the ids are [`INVALID_ID`], and the rest is zero.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hits {
    pub(crate) t: Vec<f32>,
    pub(crate) object: Vec<u32>,
    pub(crate) primitive: Vec<u32>,
    pub(crate) uv: Vec<[f32; 2]>,
    pub(crate) normal: Vec<[f32; 3]>,
    pub(crate) front: Vec<bool>,
    pub(crate) invalid_rays: usize,
}

impl Hits {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of rays, hit or miss.
    pub fn len(&self) -> usize {
        self.t.len()
    }

    /// Whether there were no rays.
    pub fn is_empty(&self) -> bool {
        self.t.is_empty()
    }

    /// Each ray's [`Hit::t`].
    pub fn t(&self) -> &[f32] {
        &self.t
    }

    /// Each ray's [`Hit::object`].
    pub fn object(&self) -> &[u32] {
        &self.object
    }

    /// Each ray's [`Hit::primitive`].
    pub fn primitive(&self) -> &[u32] {
        &self.primitive
    }

    /// Each ray's [`Hit::uv`].
    pub fn uv(&self) -> &[[f32; 2]] {
        &self.uv
    }

    /// Each ray's [`Hit::normal`].
    pub fn normal(&self) -> &[[f32; 3]] {
        &self.normal
    }

    /// Each ray's [`Hit::front`].
    pub fn front(&self) -> &[bool] {
        &self.front
    }

    /// How many rays failed [`Ray::is_valid`](crate::Ray::is_valid), and so missed.
    pub fn invalid_rays(&self) -> usize {
        self.invalid_rays
    }

    /// One ray's hit; none for a miss or an index out of range. Columns that were not computed
    /// read as they do for a miss.
    pub fn get(&self, ray: usize) -> Option<Hit> {
        let t = self.t.get(ray).copied().filter(|t| t.is_finite())?;
        let uv = self.uv.get(ray).copied().unwrap_or_default();
        Some(Hit {
            crossing: Crossing { t, uv, front: self.front.get(ray) == Some(&true) },
            object: self.object.get(ray).copied().unwrap_or(INVALID_ID),
            primitive: self.primitive.get(ray).copied().unwrap_or(INVALID_ID),
            normal: self.normal.get(ray).copied().unwrap_or_default(),
        })
    }

    /// Writes one row of the columns that are in use.
    pub(crate) fn set(&mut self, row: usize, hit: &Hit) {
        fn write<T>(column: &mut [T], row: usize, value: T) {
            if let Some(entry) = column.get_mut(row) {
                *entry = value;
            }
        }
        write(&mut self.t, row, hit.t());
        write(&mut self.object, row, hit.object);
        write(&mut self.primitive, row, hit.primitive);
        write(&mut self.uv, row, hit.uv());
        write(&mut self.normal, row, hit.normal);
        write(&mut self.front, row, hit.front());
    }

    /// After an error every column is empty.
    pub(crate) fn resize(&mut self, rays: usize, columns: Columns) -> Result<(), Error> {
        let length = |column| if columns.contains(column) { rays } else { 0 };
        resize(&mut self.t, rays)
            .and_then(|()| resize(&mut self.object, length(Columns::IDS)))
            .and_then(|()| resize(&mut self.primitive, length(Columns::IDS)))
            .and_then(|()| resize(&mut self.uv, length(Columns::UV)))
            .and_then(|()| resize(&mut self.normal, length(Columns::NORMAL)))
            .and_then(|()| resize(&mut self.front, length(Columns::NORMAL)))
            .inspect_err(|_| *self = Self::default())
    }
}

/// Whether each ray of a batch hits anything. Keep it from one batch to the next.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AnyHits {
    pub(crate) hit: Vec<bool>,
    pub(crate) invalid_rays: usize,
}

impl AnyHits {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of rays, hit or miss.
    pub fn len(&self) -> usize {
        self.hit.len()
    }

    /// Whether there were no rays.
    pub fn is_empty(&self) -> bool {
        self.hit.is_empty()
    }

    /// For each ray, whether it hits.
    pub fn hit(&self) -> &[bool] {
        &self.hit
    }

    /// How many rays failed [`Ray::is_valid`](crate::Ray::is_valid), and so missed.
    pub fn invalid_rays(&self) -> usize {
        self.invalid_rays
    }
}
