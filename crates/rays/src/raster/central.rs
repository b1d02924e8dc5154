//! Rays from one origin. Each has a `scale` beside its coordinates, so that its direction is close to
//! `scale × basis × (x, y, 1)`. The depth of a hit is `1 / (t × scale)`, which is linear across a triangle.

use super::fit::{EXTENT, LARGEST_SCALE, ROUNDOFF, TileView};
use super::matrix::{Matrix, bound, inverse, transposed};
use lanecast_core::Vec3;
use lanecast_scalar::affine::Affine;
use lanecast_scalar::exact::power_of_two;

/// A vertex with a larger coordinate is too far off the tile for its projection to be trusted.
pub(super) const FARTHEST_PIXEL: f32 = 1024.0;
/// The most by which a ray's true `z` may differ from its scale, as a share of that.
const SCALE_ERROR: f64 = power_of_two(-13);
/// The roundings in the value of a plane: four in a cross product, two in the third edge, four on the
/// way to the tile, three in scaling a depth, one in adding the error, and five in evaluating it.
const PLANE_ROUNDINGS: f64 = 20.0;

/// A bound on the depth of what lies in a box, from the inverse of that box's least `z`.
#[inline(always)]
pub(super) fn with_scale_error(depth: f32) -> f32 {
    depth * (1.0 + 4.0 * SCALE_ERROR as f32)
}

/// The directions of a tile, in the frame of one tree.
pub(super) struct Central {
    /// The columns of the inverse of the tile's map.
    pub basis: [[f32; 3]; 3],
    /// A bound on each component of `d / scale`.
    pub size: [f32; 3],
    /// Times the sizes of a plane's terms, this bounds the error of its value for a ray.
    pub error: [f32; 3],
}

impl Central {
    /// Also gives the error of a vertex's coordinates against a ray's, and the middle direction. `to_tile` is
    /// the map in that frame. None if the errors are large.
    pub fn new(
        tile: &TileView,
        map: Option<&Affine>,
        to_tile: &Matrix,
    ) -> Option<(Self, [f32; 2], [f32; 3])> {
        let rows = tile.fit.to_tile.map(Vec3::from);
        let (inverse, [x, y]) =
            (inverse(rows), [0, 1].map(|i| f64::from(tile.fit.last[i] + tile.slack[i])));
        let mut size = bound(&inverse, Vec3::new(x, y, 1.0));
        // How far `d / scale` is from its estimate. Three roundings give `scale × (x, y, 1)`, and two more divide
        // by the scale. The first are shares of the true direction, which is within `room` if the check holds.
        let room = size.norm_max() * power_of_two(-12);
        let terms = bound(&rows, size.map(|size| size + room));
        let mut drift = bound(&inverse, terms) * (3.01 * ROUNDOFF) + size * (2.01 * ROUNDOFF);
        let is_close = drift.norm1() < 0.5 * room;

        let mut basis = transposed(inverse);
        if let Some(map) = map {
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
        let stray = bound(to_tile, error + bound(&transposed(basis), far) * (8.0 * ROUNDOFF));
        let division = 32.0 * ROUNDOFF * EXTENT;
        let blur =
            [stray.x, stray.y].map(|side| (1.01 * (side + EXTENT * stray.z) + division) as f32);

        let scales = f64::from(1.0 / LARGEST_SCALE)..LARGEST_SCALE.into();
        let middle = (basis[0] * (0.5 * x) + basis[1] * (0.5 * y) + basis[2]).rounded();
        let lens = Self {
            basis: basis.map(Vec3::rounded),
            size: (size + error).rounded(),
            error: error.rounded(),
        };
        (is_close && stray.z < SCALE_ERROR && scales.contains(&size.norm1()))
            .then_some((lens, blur, middle))
    }

    /// The least size of each component of `d / scale`, or a negative number if it may be zero.
    pub fn least_sizes(&self, last: [f32; 2], slack: [f32; 2]) -> [f32; 3] {
        let [across, down, base] = self.basis;
        let [x, y] = last.map(|last| 0.5 * last);
        [0, 1, 2].map(|i| {
            let reach = across[i].abs() * (x + slack[0]) + down[i].abs() * (y + slack[1]);
            (across[i] * x + down[i] * y + base[i]).abs() - reach - self.error[i]
        })
    }
}
