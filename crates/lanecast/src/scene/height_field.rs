//! Terrain, as a grid of heights.

use super::geometry::Geometry;
use crate::{Error, ErrorKind, Origin};
use lanecast_bvh::collections::huge_pages;
use lanecast_bvh::tree::MAX_PRIMITIVES;
use lanecast_core::{error, memory};
use lanecast_dispatch::float_mode::in_default;
use lanecast_scalar::Primitives;
use lanecast_scalar::height_field::HeightField;
use std::sync::Arc;

impl Geometry {
    /// Terrain, from rows of `columns` heights each. Sample `[i, j]` is at x = j·dx, y = i·dy, with z up.
    ///
    /// Each cell is two triangles, split from `[i, j]` to `[i + 1, j + 1]`, and every query answers as for
    /// that mesh. Their indices are `2 × (i × (columns - 1) + j)`, which has the corner `[i, j + 1]`, and
    /// the next. A triangle with a NaN corner is a hole, and keeps its index.
    ///
    /// # Errors
    /// Fewer than two rows or columns, a row that is not whole, an infinite height, a spacing that is not
    /// positive and finite, or over 100 million triangles.
    ///
    /// ```
    /// use lanecast::{Geometry, Ray, Scene};
    ///
    /// let heights = [[0.0, 1.0, 2.0], [0.0, 1.0, f32::NAN]];
    /// let mut builder = Scene::builder();
    /// builder.add(&Geometry::height_field(heights.as_flattened(), 3, [10.0, 10.0])?);
    /// let scene = builder.build()?;
    /// let down = |x| scene.cast(Ray::new([x, 5.0, 9.0], [0.0, 0.0, -1.0])).map(|hit| hit.t());
    /// assert_eq!((down(5.0), down(15.0)), (Some(8.5), None));
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn height_field(
        heights: &[f32],
        columns: usize,
        spacing: impl Into<[f32; 2]>,
    ) -> Result<Self, Error> {
        in_default(|| {
            let [xs, ys] =
                axes(heights.len(), columns, spacing.into().map(f64::from), Origin::ZERO)?;
            Self::of_grid(xs, ys, huge_pages::collect(heights.iter().copied())?)
        })
    }

    /// A height field, from the x of each column and the y of each row.
    pub(crate) fn of_grid(xs: Vec<f32>, ys: Vec<f32>, heights: Vec<f32>) -> Result<Self, Error> {
        check_size(ys.len(), xs.len())?;
        Ok(Self::new(Primitives::Heights(Arc::new(HeightField::new(xs, ys, heights)?))))
    }

    /// The heights and the number of columns, if it is a height field.
    pub fn as_height_field(&self) -> Option<(&[f32], usize)> {
        self.shared().primitives.height_field().map(|field| (field.heights(), field.xs().len()))
    }
}

/// The x of each column and the y of each row about an origin, for a grid of `count` samples.
pub(crate) fn axes(
    count: usize,
    columns: usize,
    spacing: [f64; 2],
    origin: Origin,
) -> Result<[Vec<f32>; 2], Error> {
    let refuse = |message: String| Err(error(ErrorKind::InvalidArgument, message));
    if !count.is_multiple_of(columns) {
        return refuse(format!("{count} heights do not make whole rows of {columns}"));
    } else if let Some(step) = spacing.iter().find(|&&step| !(step > 0.0 && step.is_finite())) {
        return refuse(format!("the spacing is {step}; it must be finite and above 0"));
    }
    let sizes = [columns, count / columns.max(1)];
    check_size(sizes[1], columns)?;
    let axis = |i: usize| {
        memory::collect(
            (0..sizes[i]).map(|k| (k as f64 * spacing[i] - origin.position()[i]) as f32),
        )
    };
    Ok([axis(0)?, axis(1)?])
}

fn check_size(rows: usize, columns: usize) -> Result<(), Error> {
    let name = format!("a height field of {rows} rows and {columns} columns");
    if rows.min(columns) < 2 {
        Err(error(ErrorKind::InvalidArgument, format!("{name} has no cells; it needs 2 of each")))
    } else if (rows - 1).saturating_mul(columns - 1) > MAX_PRIMITIVES / 2 {
        let message =
            format!("{name} is past the limit of {MAX_PRIMITIVES} triangles; cut it into tiles");
        Err(error(ErrorKind::LimitExceeded, message))
    } else {
        Ok(())
    }
}
