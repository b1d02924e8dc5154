//! Height fields in the caller's frame.

use super::extent::Extent;
use super::geometry::{Geometry, own_origin};
use super::rows::Rows;
use crate::scene::height_field::axes;
use crate::{Error, Origin};
use lanecast_core::memory;
use lanecast_dispatch::float_mode::in_default;
use lanecast_scalar::height_field::HeightField;

impl Geometry {
    /// Terrain, from rows of heights and the `[dx, dy]` between them. See [`crate::Geometry::height_field`].
    ///
    /// # Errors
    /// Those of that call.
    ///
    /// ```
    /// use lanecast::{World, world::Geometry};
    /// let hill = Geometry::height_field(&[[310.0, 311.5, 310.25], [310.5, 312.0, 311.0]], [2.0, 2.0])?;
    /// World::new().add_instance(&hill, [500_000.0, 4_000_000.0, 0.0])?;
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn height_field<'a>(
        heights: impl Into<Rows<'a>>,
        spacing: impl Into<[f64; 2]>,
    ) -> Result<Self, Error> {
        let heights = heights.into();
        let spacing = spacing.into();
        let about = |origin: Origin| {
            let [xs, ys] = axes(heights.number_count(), heights.width(), spacing, origin)?;
            crate::Geometry::of_grid(xs, ys, heights.less(origin.position()[2])?)
        };
        in_default(|| {
            let mut rounded = about(Origin::ZERO)?;
            let origin = own_origin(extent(&rounded), heights.is_f32());
            if origin != Origin::ZERO {
                drop(rounded);
                rounded = about(origin)?;
            }
            Ok(Self::from_rounded(&rounded, origin))
        })
    }
}

/// The box around a height field.
pub(super) fn extent(field: &crate::Geometry) -> Extent {
    let widened = |corner: [f32; 3]| corner.map(f64::from);
    let bounds = field.shared().bounds();
    bounds.map_or(Extent::EMPTY, |bounds| Extent {
        min: widened(bounds.min),
        max: widened(bounds.max),
    })
}

/// A field that is held about one origin, about another.
pub(super) fn moved(
    field: &HeightField,
    from: Origin,
    to: Origin,
) -> Result<crate::Geometry, Error> {
    let axis = |all: &[f32], i: usize| {
        let [from, to] = [from, to].map(|origin| origin.position()[i]);
        memory::collect(all.iter().map(|&x| (f64::from(x) + from - to) as f32))
    };
    crate::Geometry::of_grid(axis(field.xs(), 0)?, axis(field.ys(), 1)?, axis(field.heights(), 2)?)
}

/// The position of each sample of a field that is held about an origin, one after another.
pub(super) fn positions(field: &HeightField, origin: Origin) -> Result<Vec<f64>, Error> {
    let position = |(sample, &z): (usize, &f32)| {
        let [x, y, _] = field.vertex(sample as u32);
        origin.to_user([x, y, z])
    };
    Ok(memory::collect(field.heights().iter().enumerate().map(position))?.into_flattened())
}
