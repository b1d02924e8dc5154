//! Rays with one direction. The map is affine, and its `z` grows by one for each unit of `t`. The depth of a
//! point is `far - z`, and a ray's `scale` is the depth of its origin.

use super::fit::{ROUNDOFF, Shared, TileView};
use super::matrix::{Matrix, bound};
use lanecast_core::Vec3;
use lanecast_scalar::affine::Affine;
use lanecast_scalar::exact::power_of_two;

/// A tile's parallel rays, in the frame of one tree.
#[derive(Clone, Copy)]
pub(super) struct Parallel {
    pub direction: [f32; 3],
    pub far: f32,
    /// A hit's coordinates and `z`, as its ray gives them, are within this of a point of the triangle or box
    /// that the rounded map gives.
    pub error: [f32; 3],
    /// No hit has a lower `z`.
    pub near: f32,
    /// Whether a triangle that turns from x to y faces the rays.
    pub is_mirrored: bool,
}

impl Parallel {
    /// Takes the map and the first origin in that frame, and how far the tree reaches from there. None if the
    /// errors are large.
    pub fn new(
        tile: &TileView,
        shared: &Shared,
        map: Option<&Affine>,
        (to_tile, origin): (&Matrix, [f32; 3]),
        reach: Vec3<f64>,
    ) -> Option<Self> {
        let (far, span) = (f64::from(shared.far), Vec3::from(tile.span));
        // A ray's own coordinates have four roundings, and a box's or a vertex's at most ten.
        let starts = bound(&tile.fit.to_tile.map(Vec3::from), span);
        let (mut direction, mut steps) = (shared.direction, reach * (10.0 * ROUNDOFF));
        if let Some(map) = map {
            direction = map.local_step(direction.into()).rounded();
            // Each origin is rounded in that frame, after some sums in `f64`. So are the first, and the map.
            let sums = map
                .local_reach(Vec3::from(tile.fit.origin).abs() + Vec3::from(map.columns[3]).abs());
            let sizes = Vec3::from(origin).abs() + map.local_reach(span) * 2.0;
            steps = steps + sizes * (2.01 * ROUNDOFF) + sums * power_of_two(-48);
        }
        let rows = to_tile.map(|row| Vec3::from(row.rounded()));
        let d = Vec3::from(direction);
        // The rounded map does not take the direction to just `(0, 0, 1)`.
        let skew = Vec3::new(rows[0].dot(d), rows[1].dot(d), rows[2].dot(d) - 1.0).abs()
            + bound(&rows, d.abs()) * power_of_two(-50);
        let longest = 1.01 * (far + starts.z);
        let steps = steps.map(|step| step + power_of_two(-120));
        let mut error = starts * (5.0 * ROUNDOFF) + bound(&rows, steps) + skew * longest;
        error.z += 4.0 * ROUNDOFF * longest;
        error = error * 1.01 + Vec3::new(1e-5, 1e-5, 0.0);

        let speeds = power_of_two(-40)..power_of_two(40);
        (error.z < far * power_of_two(-12) && speeds.contains(&d.norm1())).then(|| Self {
            direction,
            far: shared.far,
            error: error.rounded(),
            near: -(1.01 * starts.z + error.z) as f32,
            is_mirrored: rows[0].dot(rows[1].cross(rows[2])) < 0.0,
        })
    }
}
