//! The last step of every ray test: round `t`, and hold it against the ray's range.

use lanecast_core::{Crossing, Ray};

/// The crossing at `t`, if that lies in range.
///
/// The range applies to the rounded value, so a ray cut off at its own hit still finds it.
#[inline(always)]
pub(crate) fn crossing(ray: &Ray, t: f64, uv: [f64; 2], front: bool) -> Option<Crossing> {
    let rounded = round(t);
    // A point just behind the origin must not underflow into a range that starts at zero.
    let behind = (t < 0.0) & (ray.t_min() >= 0.0);
    let in_range = (ray.t_min() <= rounded) & (rounded <= ray.t_max()) & rounded.is_finite();
    (in_range & !behind).then_some(Crossing { t: rounded, uv: [round(uv[0]), round(uv[1])], front })
}

/// The first of a solid's entry and exit that lies in range.
#[inline(always)]
pub(crate) fn entry_or_exit(ray: &Ray, entry: f64, exit: f64) -> Option<Crossing> {
    crossing(ray, entry, [0.0; 2], true).or(crossing(ray, exit, [0.0; 2], false))
}

/// Adding zero turns `-0.0` into `0.0`.
#[inline(always)]
fn round(x: f64) -> f32 {
    x as f32 + 0.0
}
