//! A tile's rays in the frame of one tree, with bounds on the errors of what it sees there.

use super::central::Central;
use super::fit::{FARTHEST_FACE, TileView};
use super::matrix::reach;
use super::parallel::Parallel;
use super::rectangle::PixelGrid;
use lanecast_core::{Aabb, Vec3};
use lanecast_scalar::affine::Affine;
use lanecast_simd::FARTHEST_ORIGIN;

impl TileView {
    /// The rays as a tree within `bounds` sees them, under a map or none. None if the errors are large.
    pub fn project(&self, map: Option<&Affine>, bounds: &Aabb) -> Option<Projection> {
        let (mut origin, mut to_tile) = (self.fit.origin, self.fit.to_tile.map(Vec3::from));
        if let Some(map) = map {
            origin = map.local_point(origin.into()).rounded();
            to_tile = to_tile.map(|row| map.local_normal(row));
        }
        let reach = reach(bounds, origin);
        let (lens, blur, direction) = match &self.fit.parallel {
            None => Central::new(self, map, &to_tile)
                .map(|(lens, blur, d)| (Lens::Central(lens), blur, d))?,
            Some(shared) => {
                let lens = Parallel::new(self, shared, map, (&to_tile, origin), reach)?;
                (Lens::Parallel(lens), [lens.error[0], lens.error[1]], lens.direction)
            }
        };
        let inset = [0, 1].map(|axis| 0.5 - self.slack[axis] - blur[axis]);
        // A box near the largest `f32` is stored with an infinite face.
        let is_moderate =
            reach.norm1() < FARTHEST_FACE && Vec3::from(origin).norm1() < FARTHEST_ORIGIN.into();
        (blur[0] + blur[1] < 0.5 && is_moderate).then(|| Projection {
            origin,
            to_tile: to_tile.map(Vec3::rounded),
            lens,
            slack: self.slack,
            grid: PixelGrid { last: self.fit.last, inset },
            signs: (0..3).map(|axis| u32::from(direction[axis] < 0.0) << axis).sum(),
        })
    }
}

/// A tile's rays, in the frame of one tree.
pub(super) struct Projection {
    pub origin: [f32; 3],
    /// The rows of the map from a step away from the origin to the tile.
    pub to_tile: [[f32; 3]; 3],
    pub lens: Lens,
    /// The most that a ray's own coordinates lie from its pixel.
    pub slack: [f32; 2],
    pub grid: PixelGrid,
    /// The sign bits of the middle direction, x lowest.
    pub signs: u32,
}

/// What the rays have in common: their origin, or their direction.
pub(super) enum Lens {
    Central(Central),
    Parallel(Parallel),
}

impl Projection {
    /// Whether one component of some direction may be at most `share` of the largest.
    pub fn may_run_along_an_axis(&self, share: f32) -> bool {
        let [least, most] = match &self.lens {
            Lens::Central(lens) => [lens.least_sizes(self.grid.last, self.slack), lens.size],
            Lens::Parallel(lens) => [lens.direction.map(f32::abs); 2],
        };
        least.into_iter().fold(f32::INFINITY, f32::min)
            <= 2.0 * share * most.into_iter().fold(0.0, f32::max)
    }
}
