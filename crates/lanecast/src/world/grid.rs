//! A lattice of points, which are made as they are needed.

use super::rows::{Selection, refuse};
use crate::{Error, Origin};
use lanecast_core::memory;

/// The most points of a grid.
const MOST_POINTS: usize = u32::MAX as usize;

/// Points from one corner of a box to the other, both included. The last axis, z, varies fastest.
///
/// ```
/// use lanecast::world::{Grid, Kind, World};
///
/// let mut world = World::new();
/// world.add_shapes(Kind::Spheres, &[[0.0, 0.0, 0.0, 1.0]])?;
/// let mut field = Vec::new();
/// world.grid(&Grid::new([0.0; 3], [0.0, 0.0, 3.0], [1, 1, 4])?).signed_distances(&mut field)?;
/// assert_eq!(field, [-1.0, 0.0, 1.0, 2.0]);
/// # Ok::<(), lanecast::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    low: [f64; 3],
    high: [f64; 3],
    shape: [usize; 3],
}

impl Grid {
    /// `shape` has the number of points along each axis. With one, that is at `low`.
    ///
    /// # Errors
    /// A corner that is not finite in `f32`, `low` above `high`, no points along an axis, or more than
    /// 2³² − 1 in all.
    pub fn new(
        low: impl Into<[f64; 3]>,
        high: impl Into<[f64; 3]>,
        shape: [usize; 3],
    ) -> Result<Self, Error> {
        let (low, high) = (low.into(), high.into());
        let count = shape.iter().try_fold(1, |count: usize, &side| count.checked_mul(side));
        if !low.iter().chain(&high).all(|&x| (x as f32).is_finite()) {
            refuse(format!("the grid runs from {low:?} to {high:?}; every number must be finite"))
        } else if (0..3).any(|axis| low[axis] > high[axis]) {
            refuse(format!(
                "the grid's low corner {low:?} is above its high one {high:?} on some axis"
            ))
        } else if !count.is_some_and(|count| (1..=MOST_POINTS).contains(&count)) {
            refuse(format!(
                "the grid's shape is {shape:?}; it must have from 1 to {MOST_POINTS} points"
            ))
        } else {
            Ok(Self { low, high, shape })
        }
    }

    /// The number of points along each axis.
    pub fn shape(&self) -> [usize; 3] {
        self.shape
    }

    /// The number of points.
    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    /// The point at three indices. Each coordinate is that of NumPy's `linspace`.
    pub fn point(&self, indices: [usize; 3]) -> [f64; 3] {
        [0, 1, 2].map(|axis| self.coordinate(axis, indices[axis]))
    }

    fn coordinate(&self, axis: usize, index: usize) -> f64 {
        let (low, high, steps) = (self.low[axis], self.high[axis], self.shape[axis] - 1);
        match index {
            0 => low,
            _ if index == steps => high,
            _ => index as f64 * ((high - low) / steps as f64) + low,
        }
    }

    pub(super) fn nth(&self, index: usize) -> [f64; 3] {
        let [_, rows, columns] = self.shape;
        self.point([index / columns / rows, index / columns % rows, index % columns])
    }

    /// One of the eight corners of its points.
    pub(super) fn corner(&self, bits: usize) -> [f64; 3] {
        self.point([0, 1, 2].map(|axis| (bits >> axis & 1) * (self.shape[axis] - 1)))
    }

    /// Replaces `points` with some of its own, about an origin.
    pub(super) fn about(
        &self,
        selection: &Selection<'_>,
        origin: Origin,
        points: &mut Vec<[f32; 3]>,
    ) -> Result<(), Error> {
        points.clear();
        let columns = self.shape[2];
        let (Selection::Range(range), true) = (selection, columns <= selection.len()) else {
            return memory::extend(
                points,
                selection.iter().map(|index| origin.to_scene(self.nth(index))),
            );
        };
        let heights =
            memory::collect((0..columns).map(|index| origin.to_scene(self.nth(index))[2]))?;
        memory::reserve(points, range.len())?;
        while points.len() < range.len() {
            let index = range.start + points.len();
            let [x, y, _] = origin.to_scene(self.nth(index));
            let row = &heights[index % columns..];
            points.extend(row[..row.len().min(range.end - index)].iter().map(|&z| [x, y, z]));
        }
        Ok(())
    }
}
