//! The projective map between directions and a tile's pixels, with bounds on its errors.
//!
//! The map is only fitted to the corner rays. Each ray's own coordinates `(x, y)` and `scale` are then
//! computed from its direction `d`, so that `d ≈ scale × basis × (x, y, 1)`, whatever the sensor.

use super::rectangle::PixelGrid;
use crate::batch::{Part, Region, TILE};
use lanecast_core::{Aabb, Vec3};
use lanecast_scalar::affine::Affine;
use lanecast_scalar::exact::power_of_two;

/// The relative error of one `f32` operation.
pub(super) const ROUNDOFF: f64 = power_of_two(-24);
/// The most that a ray may lie from its pixel, on either axis.
pub(super) const MOST_SLACK: f32 = 3.0;
/// No coordinate of a ray is larger, with its errors.
pub(super) const EXTENT: f64 = TILE as f64 + MOST_SLACK as f64 + 1.0;
/// A vertex with a larger coordinate is too far off the tile for its projection to be trusted.
pub(super) const FARTHEST_PIXEL: f32 = 1024.0;
/// Scales, and the factors by which instances change them, lie between this and its inverse.
pub(super) const LARGEST_SCALE: f32 = (1 << 20) as f32;
/// Within this distance of the origin, no product of three lengths overflows.
const FARTHEST_FACE: f64 = power_of_two(32);
/// The most by which a ray's true `z` may differ from its scale, as a share of that.
const SCALE_ERROR: f64 = power_of_two(-13);

/// A bound on the depth of what lies in a box, from the inverse of that box's least `z`.
#[inline(always)]
pub(super) fn with_scale_error(depth: f32) -> f32 {
    depth * (1.0 + 4.0 * SCALE_ERROR as f32)
}

/// The rows of a matrix.
type Matrix = [Vec3<f64>; 3];

/// The map of a tile, in the scene's frame.
#[derive(Clone, Copy)]
pub(super) struct Fit {
    pub origin: [f32; 3],
    /// The last column and row.
    last: [f32; 2],
    /// From a direction to `scale × (x, y, 1)`.
    pub to_tile: [[f32; 3]; 3],
    /// The inverse of that.
    basis: Matrix,
}

impl Fit {
    /// The map that takes a tile's corner rays to their pixels, if they share an origin. If they fit none, it
    /// has a NaN or leaves the rays far from their pixels.
    pub fn new(part: &Part<'_>, tile: &Region) -> Option<Self> {
        let (x, y) = (tile.columns - 1, tile.rows - 1);
        let rays = [(0, 0), (x, 0), (0, y), (x, y)].map(|(x, y)| part.ray(tile.ray(x, y)));
        let (origin, last) = (rays[0].origin(), [x as f32, y as f32]);
        if rays.iter().any(|ray| ray.origin() != origin) {
            return None;
        }
        let [a, b, c, d] = rays.map(|ray| Vec3::from(ray.direction()));
        let base = a * -d.dot(b.cross(c));
        let across = (b * d.dot(c.cross(a)) - base) * (1.0 / f64::from(last[0]));
        let down = (c * d.dot(a.cross(b)) - base) * (1.0 / f64::from(last[1]));
        // With this factor, a direction of length 1 has a scale near 1.
        let factor = base.length().copysign(base.dot(a));
        let to_tile = inverse(transposed([across, down, base])).map(|row| (row * factor).rounded());
        Some(Self { origin, last, to_tile, basis: inverse(to_tile.map(Vec3::from)) })
    }

    /// Bounds the errors for rays that lie within `slack` of their pixels. None if they are large.
    pub fn for_rays(self, slack: [f32; 2]) -> Option<TileView> {
        // The subtraction from a pixel was rounded too.
        let (Self { origin, last, .. }, slack) = (self, slack.map(|slack| slack + 1e-4));
        let [x, y] = [0, 1].map(|axis| f64::from(last[axis] + slack[axis]));
        let size = bound(&self.basis, Vec3::new(x, y, 1.0));
        // Three roundings give `scale × (x, y, 1)`, and two more divide by the scale. The first are
        // shares of the true direction, which is within `room` of its estimate if the check holds.
        let room = size.norm_max() * power_of_two(-12);
        let terms = bound(&self.to_tile.map(Vec3::from), size.map(|size| size + room));
        let drift = bound(&self.basis, terms) * (3.01 * ROUNDOFF) + size * (2.01 * ROUNDOFF);
        (drift.norm1() < 0.5 * room).then_some(TileView {
            fit: self,
            origin,
            last,
            slack,
            size,
            drift,
        })
    }
}

/// A tile's rays, in the scene's frame.
pub(super) struct TileView {
    fit: Fit,
    pub origin: [f32; 3],
    last: [f32; 2],
    slack: [f32; 2],
    /// A bound on each component of `basis × (x, y, 1)`.
    size: Vec3<f64>,
    /// A bound on how far each component of `d / scale` is from that.
    drift: Vec3<f64>,
}

/// A tile's rays, in the frame of one tree.
pub(super) struct Projection {
    pub origin: [f32; 3],
    /// The rows of the map from a direction to the tile.
    pub to_tile: [[f32; 3]; 3],
    /// The columns of its inverse.
    pub basis: [[f32; 3]; 3],
    /// A bound on each component of `d / scale`.
    pub size: [f32; 3],
    /// Times the sizes of a plane's terms, this bounds the error of its value for a ray.
    pub error: [f32; 3],
    /// The most that a ray's own coordinates lie from its pixel.
    pub slack: [f32; 2],
    pub grid: PixelGrid,
    /// The sign bits of the middle direction, x lowest.
    pub signs: u32,
}

/// The roundings in the value of a plane: four in a cross product, two in the third edge, four on the
/// way to the tile, three in scaling a depth, one in adding the error, and five in evaluating it.
const PLANE_ROUNDINGS: f64 = 20.0;

impl TileView {
    /// The rays as a tree within `bounds` sees them, under a map or none. None if the errors are large.
    pub fn project(&self, map: Option<&Affine>, bounds: &Aabb) -> Option<Projection> {
        let Self { mut origin, mut size, mut drift, .. } = *self;
        let (mut to_tile, mut basis) =
            (self.fit.to_tile.map(Vec3::from), transposed(self.fit.basis));
        if let Some(map) = map {
            origin = map.local_point(origin.into()).rounded();
            to_tile = to_tile.map(|row| map.local_normal(row));
            basis = basis.map(|column| map.local_step(column));
            // Each direction is rounded once in that frame.
            drift = map.local_reach(drift + size * (1.01 * ROUNDOFF));
            size = map.local_reach(size);
        }
        let underflow = power_of_two(-60);
        let error = (drift + size * (PLANE_ROUNDINGS * ROUNDOFF)).map(|error| error + underflow);

        // The rounded map takes a true direction to within `error` of its coordinates. It takes a
        // vertex there with four roundings, and the rest covers the estimate of that vertex's size.
        let far = Vec3::new(FARTHEST_PIXEL.into(), FARTHEST_PIXEL.into(), 1.0);
        let stray = bound(&to_tile, error + bound(&transposed(basis), far) * (8.0 * ROUNDOFF));
        let division = 32.0 * ROUNDOFF * EXTENT;
        let blur = [stray.x, stray.y].map(|side| 1.01 * (side + EXTENT * stray.z) + division);
        let farthest =
            [bounds.min, bounds.max].map(|end| (Vec3::from(end) - origin.into()).norm1());
        let scales = f64::from(1.0 / LARGEST_SCALE)..LARGEST_SCALE.into();
        let is_sound = stray.z < SCALE_ERROR
            && blur[0] + blur[1] < 0.5
            && scales.contains(&size.norm1())
            && farthest[0] + farthest[1] < FARTHEST_FACE;

        let [x, y] = self.last.map(|last| 0.5 * f64::from(last));
        let middle = (basis[0] * x + basis[1] * y + basis[2]).to_array();
        let inset = [0, 1].map(|axis| 0.5 - self.slack[axis] - blur[axis] as f32);
        is_sound.then(|| Projection {
            origin,
            to_tile: to_tile.map(Vec3::rounded),
            basis: basis.map(Vec3::rounded),
            size: (size + error).rounded(),
            error: error.rounded(),
            slack: self.slack,
            grid: PixelGrid { last: self.last, inset },
            signs: (0..3).map(|axis| u32::from(middle[axis] < 0.0) << axis).sum(),
        })
    }
}

impl Projection {
    /// The least size of each component of `d / scale`, or a negative number if it may be zero.
    pub fn least_sizes(&self) -> [f32; 3] {
        let [across, down, base] = self.basis;
        let [x, y] = self.grid.last.map(|last| 0.5 * last);
        [0, 1, 2].map(|i| {
            let reach = across[i].abs() * (x + self.slack[0]) + down[i].abs() * (y + self.slack[1]);
            (across[i] * x + down[i] * y + base[i]).abs() - reach - self.error[i]
        })
    }
}

/// A bound on each component of a matrix's product with a vector of these sizes.
fn bound(rows: &Matrix, sizes: Vec3<f64>) -> Vec3<f64> {
    Vec3::new(rows[0].abs().dot(sizes), rows[1].abs().dot(sizes), rows[2].abs().dot(sizes))
}

fn transposed([a, b, c]: Matrix) -> Matrix {
    [Vec3::new(a.x, b.x, c.x), Vec3::new(a.y, b.y, c.y), Vec3::new(a.z, b.z, c.z)]
}

fn inverse([a, b, c]: Matrix) -> Matrix {
    let factor = 1.0 / a.dot(b.cross(c));
    transposed([b.cross(c) * factor, c.cross(a) * factor, a.cross(b) * factor])
}
