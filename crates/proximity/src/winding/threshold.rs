//! Whether a winding number that has an error bound is over a half.

use lanecast_scalar::winding::Estimate;

/// For each pass over the triangles, how many radii away a group is a dipole. The last has no error.
const TRIANGLE_PASSES: [f64; 5] = [3.0, 5.0, 12.0, 48.0, f64::INFINITY];

/// Whether a winding number's size is over a half, if its error and a margin cannot change that.
#[inline]
pub(crate) fn is_past_half(Estimate { value, error }: Estimate, margin: f64) -> Option<bool> {
    let excess = value.abs() - 0.5;
    (excess.abs() >= error + margin && error.is_finite()).then_some(excess > 0.0)
}

/// Whether a winding number's size is over a half, by ever more precise sums over triangles. `sum`
/// takes the `far` of `WindingTree::winding`.
pub(crate) fn by_passes(sum: impl Fn(f64) -> Estimate) -> bool {
    TRIANGLE_PASSES.iter().find_map(|&far| is_past_half(sum(far), 0.0)) == Some(true)
}
