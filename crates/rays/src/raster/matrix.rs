//! Small matrices, and bounds on their products.

use lanecast_core::{Aabb, Vec3};

/// The rows of a matrix.
pub(super) type Matrix = [Vec3<f64>; 3];

/// On each axis, the farthest that a box reaches from a point.
pub(super) fn reach(bounds: &Aabb, point: [f32; 3]) -> Vec3<f64> {
    let [low, high] = [bounds.min, bounds.max].map(|end| (Vec3::from(end) - point.into()).abs());
    // Unlike `max`, this keeps a NaN.
    (low + high + (low - high).abs()) * 0.5
}

/// A bound on each component of a matrix's product with a vector of these sizes.
pub(super) fn bound(rows: &Matrix, sizes: Vec3<f64>) -> Vec3<f64> {
    Vec3::new(rows[0].abs().dot(sizes), rows[1].abs().dot(sizes), rows[2].abs().dot(sizes))
}

pub(super) fn transposed([a, b, c]: Matrix) -> Matrix {
    [Vec3::new(a.x, b.x, c.x), Vec3::new(a.y, b.y, c.y), Vec3::new(a.z, b.z, c.z)]
}

pub(super) fn inverse([a, b, c]: Matrix) -> Matrix {
    let factor = 1.0 / a.dot(b.cross(c));
    transposed([b.cross(c) * factor, c.cross(a) * factor, a.cross(b) * factor])
}
