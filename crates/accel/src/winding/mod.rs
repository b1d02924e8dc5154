//! Two ways to a winding number, each with a bound on its error: from a ray and the meshes' border,
//! which is quick, and from the triangles, which always works.

mod border;
mod count;
mod dipoles;
mod frontier;
mod interior;
mod loops;
mod mesh;
mod multipole;
mod multipole_tree;

pub(crate) use count::{Direction, RayCount};
pub(crate) use frontier::Frontier;
pub(crate) use interior::Interior;
pub(crate) use mesh::MeshWinding;

use lanecast_scalar::winding::Estimate;

/// For each pass over the triangles, how many radii away a group is a dipole. The last has no error.
pub(crate) const TRIANGLE_PASSES: [f64; 5] = [3.0, 5.0, 12.0, 48.0, f64::INFINITY];

/// Whether a winding number's size is over a half, if its error and a margin cannot change that.
#[inline]
pub(crate) fn is_past_half(Estimate { value, error }: Estimate, margin: f64) -> Option<bool> {
    let excess = value.abs() - 0.5;
    (excess.abs() >= error + margin && error.is_finite()).then_some(excess > 0.0)
}
