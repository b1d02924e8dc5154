//! The caller's tables of `f32` or `f64`, and their conversion to a scene's frame.

use super::extent::Extent;
use crate::{Error, ErrorKind, Origin};
use bytemuck::Pod;
use lanecast_bvh::collections::huge_pages;
use lanecast_core::{error, memory};
use std::borrow::Cow;
use std::ops::Range;

/// A borrowed table of `f32` or `f64` numbers: points, rays, shapes or poses.
///
/// Any slice, array or `Vec` of [`Row`]s converts to it.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    numbers: Numbers<'a>,
    width: usize,
    pub(super) is_row_major: bool,
    pub(super) has_any_quaternions: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Numbers<'a> {
    F32(&'a [f32]),
    F64(&'a [f64]),
}

/// `f32` or `f64`.
pub trait Number: Pod + Into<f64> {
    #[doc(hidden)]
    fn numbers(all: &[Self]) -> Numbers<'_>;
}

impl Number for f32 {
    fn numbers(all: &[Self]) -> Numbers<'_> {
        Numbers::F32(all)
    }
}

impl Number for f64 {
    fn numbers(all: &[Self]) -> Numbers<'_> {
        Numbers::F64(all)
    }
}

/// An array of [`Number`]s, or the four columns of a matrix.
pub trait Row: Pod {
    /// What it is made of.
    type Number: Number;
}

impl<T: Number, const N: usize> Row for [T; N] {
    type Number = T;
}

impl<T: Number> Row for [[T; 4]; 4] {
    type Number = T;
}

impl<'a, R: Row> From<&'a [R]> for Rows<'a> {
    fn from(rows: &'a [R]) -> Self {
        let numbers = bytemuck::try_cast_slice(rows).unwrap_or_default();
        Self::flat::<R::Number>(numbers, size_of::<R>() / size_of::<R::Number>())
    }
}

impl<'a, R: Row> From<&'a Vec<R>> for Rows<'a> {
    fn from(rows: &'a Vec<R>) -> Self {
        rows.as_slice().into()
    }
}

impl<'a, R: Row, const N: usize> From<&'a [R; N]> for Rows<'a> {
    fn from(rows: &'a [R; N]) -> Self {
        rows.as_slice().into()
    }
}

/// Some rows of a table, in order.
#[derive(Clone, Debug)]
pub(super) enum Selection<'a> {
    Range(Range<usize>),
    Listed(&'a [usize]),
}

impl Selection<'_> {
    pub fn len(&self) -> usize {
        match self {
            Self::Range(range) => range.len(),
            Self::Listed(list) => list.len(),
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = usize> + Clone {
        (0..self.len()).map(|i| match self {
            Self::Range(range) => range.start + i,
            Self::Listed(list) => list[i],
        })
    }

    /// Its entries of a column.
    pub fn of<'c, T: Copy>(&self, column: &'c [T]) -> Result<Cow<'c, [T]>, Error> {
        Ok(match self {
            Self::Range(range) => Cow::Borrowed(&column[range.clone()]),
            Self::Listed(list) => Cow::Owned(memory::collect(list.iter().map(|&i| column[i]))?),
        })
    }
}

/// The most numbers in a row that is moved to an origin.
const WIDEST: usize = 8;

impl<'a> Rows<'a> {
    /// Rows of `width` numbers each, one after another.
    pub fn flat<T: Number>(numbers: &'a [T], width: usize) -> Self {
        Self {
            numbers: T::numbers(numbers),
            width,
            is_row_major: false,
            has_any_quaternions: false,
        }
    }

    /// Says that matrices are given row by row, as NumPy has them, and not as columns.
    #[must_use]
    pub fn row_major(self) -> Self {
        Self { is_row_major: true, ..self }
    }

    /// Says that the last four of seven numbers are known to be a quaternion, which may then have any
    /// length but zero.
    #[must_use]
    pub fn with_any_quaternions(self) -> Self {
        Self { has_any_quaternions: true, ..self }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.number_count().checked_div(self.width).unwrap_or(0)
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(super) fn width(&self) -> usize {
        self.width
    }

    /// Whether its numbers are `f32`.
    pub fn is_f32(&self) -> bool {
        matches!(self.numbers, Numbers::F32(_))
    }

    pub(super) fn all(&self) -> Selection<'static> {
        Selection::Range(0..self.len())
    }

    pub(super) fn number_count(&self) -> usize {
        match self.numbers {
            Numbers::F32(all) => all.len(),
            Numbers::F64(all) => all.len(),
        }
    }

    /// Refuses rows of any other widths. `name` is what they are, in the plural.
    pub(super) fn check_width(&self, name: &str, widths: &[usize]) -> Result<(), Error> {
        let count = self.number_count();
        if !widths.contains(&self.width) {
            let allowed = Vec::from_iter(widths.iter().map(usize::to_string)).join(" or ");
            refuse(format!("{name} have {allowed} numbers each, not {}", self.width))
        } else if !count.is_multiple_of(self.width) {
            refuse(format!("{count} numbers do not make whole {name} of {}", self.width))
        } else {
            Ok(())
        }
    }

    /// Names the first row with a number that is not finite as an `f32`.
    pub(super) fn check_finite(&self, name: &str) -> Result<(), Error> {
        fn first<T: Number>(all: &[T]) -> Option<(usize, f32)> {
            let rounded = all.iter().map(|&x| x.into() as f32);
            // A loop with no early exit runs in lanes.
            let has_any = rounded.clone().fold(false, |found, x| found | !x.is_finite());
            has_any.then(|| rounded.enumerate().find(|(_, x)| !x.is_finite()))?
        }
        let bad = match self.numbers {
            Numbers::F32(all) => first(all),
            Numbers::F64(all) => first(all),
        };
        bad.map_or(Ok(()), |(at, x)| {
            refuse(format!("{name} {}: it holds {x}; every number must be finite", at / self.width))
        })
    }

    /// The first `N` numbers of a row.
    #[inline(always)]
    pub(super) fn get<const N: usize>(&self, row: usize) -> [f64; N] {
        fn widened<T: Number, const N: usize>(all: &[T], start: usize) -> [f64; N] {
            let row = &all[start..start + N];
            std::array::from_fn(|i| row[i].into())
        }
        match self.numbers {
            Numbers::F32(all) => widened(all, row * self.width),
            Numbers::F64(all) => widened(all, row * self.width),
        }
    }

    /// The box around rows of three numbers. A NaN is passed over.
    pub(super) fn around_points(&self) -> Extent {
        fn around<T: Number + PartialOrd>(all: &[T], [least, most]: [T; 2]) -> Extent {
            // Eight points at a time make a loop that runs in lanes.
            let (mut low, mut high) = ([most; 24], [least; 24]);
            let mut include = |numbers: &[T]| {
                for ((low, high), &x) in low.iter_mut().zip(&mut high).zip(numbers) {
                    *low = if x < *low { x } else { *low };
                    *high = if x > *high { x } else { *high };
                }
            };
            let (blocks, rest) = all.as_chunks::<24>();
            blocks.iter().for_each(|block| include(block));
            include(rest);
            let corners = low.as_chunks::<3>().0.iter().zip(high.as_chunks::<3>().0);
            Extent::around(
                corners.map(|(min, max)| Extent { min: min.map(T::into), max: max.map(T::into) }),
            )
        }
        match self.numbers {
            Numbers::F32(all) => around(all, [f32::NEG_INFINITY, f32::INFINITY]),
            Numbers::F64(all) => around(all, [f64::NEG_INFINITY, f64::INFINITY]),
        }
    }

    pub(super) fn to_f64(self) -> Result<Vec<f64>, Error> {
        match self.numbers {
            Numbers::F32(all) => memory::collect(all.iter().map(|&x| x.into())),
            Numbers::F64(all) => memory::copy(all),
        }
    }

    /// Some rows as `f32`, with an origin taken from the first few `points` of each. They are
    /// borrowed if that changes nothing.
    pub(super) fn about(
        &self,
        rows: &Selection<'_>,
        origin: Origin,
        points: usize,
    ) -> Result<Cow<'a, [f32]>, Error> {
        let width = self.width;
        if let (Numbers::F32(all), Selection::Range(range)) = (self.numbers, rows)
            && (origin == Origin::ZERO || points == 0)
        {
            return Ok(Cow::Borrowed(&all[range.start * width..range.end * width]));
        }
        // Eight rows at a time make a loop that is long enough for lanes.
        let mut shifts = [0.0; 8 * WIDEST];
        let shifts = &mut shifts[..8 * width];
        for point in shifts.chunks_mut(width).flat_map(|row| row.chunks_mut(3).take(points)) {
            point.copy_from_slice(&origin.position());
        }
        match self.numbers {
            Numbers::F32(all) => shifted(all, rows, shifts),
            Numbers::F64(all) => shifted(all, rows, shifts),
        }
        .map(Cow::Owned)
    }

    /// All its numbers as `f32`, with `shift` taken from each.
    pub(super) fn less(&self, shift: f64) -> Result<Vec<f32>, Error> {
        match self.numbers {
            Numbers::F32(all) => {
                huge_pages::collect(all.iter().map(|&x| (f64::from(x) - shift) as f32))
            }
            Numbers::F64(all) => huge_pages::collect(all.iter().map(|&x| (x - shift) as f32)),
        }
    }

    /// Some rows as they are, in `f32`.
    pub(super) fn rounded(&self, rows: &Selection<'_>) -> Result<Cow<'a, [f32]>, Error> {
        self.about(rows, Origin::ZERO, 0)
    }
}

fn shifted<T: Number>(all: &[T], rows: &Selection<'_>, shifts: &[f64]) -> Result<Vec<f32>, Error> {
    let width = shifts.len() / 8;
    let mut result = memory::with_capacity(rows.len() * width)?;
    let mut add = |numbers: &[T]| {
        result.extend(numbers.iter().zip(shifts).map(|(&x, shift)| (x.into() - shift) as f32));
    };
    match rows {
        Selection::Range(range) => {
            all[range.start * width..range.end * width].chunks(shifts.len()).for_each(add);
        }
        Selection::Listed(list) => list.iter().for_each(|row| add(&all[row * width..][..width])),
    }
    Ok(result)
}

#[cold]
pub(super) fn refuse<T>(message: String) -> Result<T, Error> {
    Err(error(ErrorKind::InvalidArgument, message))
}

/// Refuses two inputs that differ in length.
pub(super) fn check_count(count: usize, name: &str, wanted: usize, of: &str) -> Result<(), Error> {
    if count == wanted {
        Ok(())
    } else {
        refuse(format!("there are {count} {name} but {wanted} {of}"))
    }
}

/// An error, with the element that it is about.
#[cold]
pub(super) fn in_element(name: &str, index: usize, cause: Error) -> Error {
    error(cause.kind(), format!("{name} {index}: {cause}"))
}
