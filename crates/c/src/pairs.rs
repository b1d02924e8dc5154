//! The overlapping pairs among boxes or spheres.

use crate::arrays::{input, list};
use crate::options::*;
use crate::status::{Outcome, lanecast_status, refuse, required};
use lanecast::{
    Aabb, PairQuery, Pairs, Sphere, Volumes, overlapping_pairs, overlapping_pairs_between,
};
use std::borrow::Cow;

/// A kind of volume: a row is the lowest corner and then the highest.
pub const LANECAST_KIND_BOXES: u32 = 0;
/// A kind of volume: a row is x, y, z and the radius.
pub const LANECAST_KIND_SPHERES: u32 = 1;

/// A list of the pairs of volumes that overlap or touch. `pairs` has two indices a row, the lower first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_overlapping_pairs(
    kind: u32,
    volumes: *const f32,
    count: usize,
    options: *const lanecast_options,
    pairs: *mut u32,
    capacity: usize,
    total: Option<&mut usize>,
) -> lanecast_status {
    with_options(options, STRIDE | LIMIT, |options| {
        let volumes =
            VolumeRows::read(kind, (volumes, count), options.given.stride_bytes, "volumes")?;
        list_pairs(overlapping_pairs(volumes.all()), options, (pairs, capacity, total))
    })
}

/// The same between two sets. A row has an index into the first, and then one into the second.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_overlapping_pairs_between(
    first_kind: u32,
    first: *const f32,
    first_count: usize,
    second_kind: u32,
    second: *const f32,
    second_count: usize,
    options: *const lanecast_options,
    pairs: *mut u32,
    capacity: usize,
    total: Option<&mut usize>,
) -> lanecast_status {
    with_options(options, STRIDE | LIMIT, |options| {
        let first = VolumeRows::read(
            first_kind,
            (first, first_count),
            options.given.stride_bytes,
            "first",
        )?;
        let second = VolumeRows::read(
            second_kind,
            (second, second_count),
            options.given.stride_bytes,
            "second",
        )?;
        list_pairs(
            overlapping_pairs_between(first.all(), second.all()),
            options,
            (pairs, capacity, total),
        )
    })
}

pub(crate) unsafe fn list_pairs(
    query: PairQuery<'_>,
    options: &Options,
    (pairs, capacity, total): (*mut u32, usize, Option<&mut usize>),
) -> Outcome {
    let (total, mut found) = (required(total, "total")?, Pairs::new());
    query
        .threads(options.threads)
        .backend(options.backend)
        .with(options.limit(), PairQuery::limit)
        .collect(&mut found)?;
    list(found.as_slice(), (pairs, "pairs"), capacity, total)
}

pub(crate) enum VolumeRows<'a> {
    Boxes(Cow<'a, [Aabb]>),
    Spheres(Cow<'a, [Sphere]>),
}

impl VolumeRows<'_> {
    pub unsafe fn read(
        kind: u32,
        (first, count): (*const f32, usize),
        stride: usize,
        name: &str,
    ) -> Outcome<Self> {
        match kind {
            LANECAST_KIND_BOXES => input(first, count, stride, name).map(Self::Boxes),
            LANECAST_KIND_SPHERES => input(first, count, stride, name).map(Self::Spheres),
            _ => refuse(format!(
                "the kind of `{name}` is {kind}, and not LANECAST_KIND_BOXES or LANECAST_KIND_SPHERES"
            )),
        }
    }

    pub fn all(&self) -> Volumes<'_> {
        match self {
            Self::Boxes(rows) => (&**rows).into(),
            Self::Spheres(rows) => (&**rows).into(),
        }
    }
}
