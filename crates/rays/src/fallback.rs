//! Casts the rays that the tuned loops cannot take, through the general walk.

use crate::reference;
use lanecast_bvh::crossings::each_crossing;
use lanecast_bvh::tree::TreeRef;
use lanecast_core::{Ray, TreeHit};
use lanecast_simd::Simd8;

/// Casts a ray that the tuned loops cannot take: it reaches behind its origin, or is extreme or
/// invalid.
#[inline(never)]
pub(crate) fn cast_irregular<S: Simd8, const ANY: bool>(
    s: S,
    tree: TreeRef<'_>,
    ray: &Ray,
) -> TreeHit {
    match ray.t_min() < 0.0 && ray.is_valid() {
        true => cast_by_walk(s, tree, ray, ANY),
        false => reference::cast(tree, ray, ANY),
    }
}

/// Casts any valid ray.
#[inline(never)]
pub(crate) fn cast_by_walk<S: Simd8>(s: S, tree: TreeRef<'_>, ray: &Ray, is_any: bool) -> TreeHit {
    let mut best = TreeHit::MISS;
    each_crossing(s, tree, ray, true, &mut |found| {
        if found.beats(&best) {
            best = found;
        }
        if is_any { f32::NEG_INFINITY } else { best.crossing.t }
    });
    best
}
