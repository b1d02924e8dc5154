//! The map between a tile's rays and its pixels.
//!
//! It is only fitted to the corner rays. Each ray's own coordinates `(x, y)` are then computed with it, so the
//! raster suits any sensor whose rays lie near a grid.

use super::matrix::{inverse, reach, transposed};
use crate::batch::{Part, Region, TILE};
use lanecast_core::{Aabb, Ray, Vec3};
use lanecast_scalar::exact::power_of_two;

/// The relative error of one `f32` operation.
pub(super) const ROUNDOFF: f64 = power_of_two(-24);
/// The most that a ray may lie from its pixel, on both axes together.
pub(super) const MOST_SLACK: f32 = 3.0;
/// No coordinate of a ray is larger, with its errors.
pub(super) const EXTENT: f64 = TILE as f64 + MOST_SLACK as f64 + 1.0;
/// Directions, and the factors by which instances change them, have sizes between this and its inverse.
pub(super) const LARGEST_SCALE: f32 = (1 << 20) as f32;
/// Within this distance of the origin, no product of three lengths overflows.
pub(super) const FARTHEST_FACE: f64 = power_of_two(32);

/// The map of a tile, in the scene's frame.
#[derive(Clone, Copy)]
pub(super) struct Fit {
    /// That of the first ray.
    pub origin: [f32; 3],
    /// The last column and row.
    pub last: [f32; 2],
    /// The rows of the map from a step away from the origin to the tile.
    pub to_tile: [[f32; 3]; 3],
    /// None if the rays share their origin.
    pub parallel: Option<Shared>,
}

impl Fit {
    /// The map that takes a tile's corner rays to their pixels, if they share an origin or a direction. If they
    /// fit none, it has a NaN or leaves the rays far from their pixels. All hits lie within `bounds`, give or take
    /// `growth` times the size of the origins.
    pub fn new(part: &Part<'_>, tile: &Region, bounds: &Aabb, growth: f64) -> Option<Self> {
        let (x, y) = (tile.columns - 1, tile.rows - 1);
        let rays = [(0, 0), (x, 0), (0, y), (x, y)].map(|(x, y)| part.ray(tile.ray(x, y)));
        let (origin, last) = (rays[0].origin(), [x as f32, y as f32]);
        if rays.iter().all(|ray| ray.origin() == origin) {
            let to_tile = fit_directions(rays.map(|ray| ray.direction()), last);
            Some(Self { origin, last, to_tile, parallel: None })
        } else if rays.iter().all(|ray| ray.direction() == rays[0].direction()) {
            let (to_tile, shared) = fit_origins(&rays, last, bounds, growth)?;
            Some(Self { origin, last, to_tile, parallel: Some(shared) })
        } else {
            None
        }
    }
}

/// A tile's rays, in the scene's frame.
#[derive(Clone, Copy)]
pub(super) struct TileView {
    pub fit: Fit,
    /// On each axis, the most that a ray's own coordinates lie from its pixel.
    pub slack: [f32; 2],
    /// On each of the scene's axes, the most that an origin lies from the first.
    pub span: [f32; 3],
}

impl TileView {
    /// The greatest size of an origin's coordinates.
    pub fn origin_size(&self) -> f64 {
        (Vec3::from(self.fit.origin).abs() + self.span.into()).norm_max()
    }
}

/// The map that takes the top left, top right, bottom left and bottom right directions to their pixels.
fn fit_directions(corners: [[f32; 3]; 4], last: [f32; 2]) -> [[f32; 3]; 3] {
    let [a, b, c, d] = corners.map(Vec3::from);
    let base = a * -d.dot(b.cross(c));
    let across = (b * d.dot(c.cross(a)) - base) * (1.0 / f64::from(last[0]));
    let down = (c * d.dot(a.cross(b)) - base) * (1.0 / f64::from(last[1]));
    // With this factor, a direction of length 1 has a scale near 1.
    let factor = base.length().copysign(base.dot(a));
    inverse(transposed([across, down, base])).map(|row| (row * factor).rounded())
}

/// What a tile's parallel rays share.
#[derive(Clone, Copy)]
pub(super) struct Shared {
    pub direction: [f32; 3],
    /// A `z` well beyond every hit, so that each has a positive depth.
    pub far: f32,
}

/// The map that takes the first three of a tile's corner rays to their pixels.
fn fit_origins(
    corners: &[Ray; 4],
    last: [f32; 2],
    bounds: &Aabb,
    growth: f64,
) -> Option<([[f32; 3]; 3], Shared)> {
    let ([a, b, c, _], direction) =
        (corners.map(|ray| Vec3::from(ray.origin())), corners[0].direction());
    let (across, down) =
        ((b - a) * (1.0 / f64::from(last[0])), (c - a) * (1.0 / f64::from(last[1])));
    let [to_x, to_y, _] = inverse(transposed([across, down, direction.into()]));
    let d = Vec3::from(direction);
    let to_z = d * (1.0 / d.dot(d));
    let sizes = reach(bounds, corners[0].origin());
    let margin = growth * (a.norm_max() + sizes.norm_max());
    let far = 1.25 * to_z.abs().dot(sizes.map(|size| size + 2.0 * margin));
    let speeds = f64::from(1.0 / LARGEST_SCALE)..LARGEST_SCALE.into();
    let is_moderate =
        speeds.contains(&d.norm1()) && (power_of_two(-40)..power_of_two(40)).contains(&far);
    is_moderate
        .then(|| ([to_x, to_y, to_z].map(Vec3::rounded), Shared { direction, far: far as f32 }))
}
