//! Whether an open surface nearly encloses a space, or is a sheet such as terrain.
//!
//! A sheet faces one way, and its border does not stand up like the walls of a box. Neither depends
//! on how large it is, or on how it is turned.

use lanecast_core::Vec3;

type V = Vec3<f64>;

/// The shadow of a sheet's overhangs is at most this share of its own. A ball has so much once the
/// hole in it is under 126° wide.
const MOST_OVERHANG: f64 = 0.25;
/// The mean sine of a sheet's slope away from its border is at most this: 64°.
const STEEPEST_BORDER: f64 = 0.9;

/// `whole` is the sum of the surface's area vectors, and `faces` has those or a sample of them. `border`
/// has the edges that have no partner, each as its inward direction and its length.
pub(crate) fn encloses(
    whole: V,
    faces: impl Iterator<Item = V>,
    border: impl Iterator<Item = (V, f64)>,
) -> bool {
    let shadow = whole.length();
    // The faces of a pipe cancel, and then any direction shows overhangs.
    let up = if shadow > 0.0 { whole * (1.0 / shadow) } else { V::new(0.6, 0.48, 0.64) };
    let overhang: f64 = faces.map(|face| (-face.dot(up)).max(0.0)).sum();
    let (mut rise, mut length) = (0.0, 0.0);
    for (inward, edge_length) in border {
        rise += inward.dot(up) * edge_length;
        length += edge_length;
    }
    overhang > MOST_OVERHANG * shadow || rise.abs() > STEEPEST_BORDER * length
}
