//! The lanes of a leaf that the filter leaves open, for one ray.

use super::reference;
use crate::bvh::layout::{Link, TreeRef};
use lanecast_core::{Crossing, Ray, TreeHit, Triangle, paths::Path};
use lanecast_scalar::{Primitive, triangle::clear_hit};
use lanecast_simd::settle::settle;
use lanecast_simd::{Floats, RayLanes, Simd8, lanes_in, vectorize};

/// Whether a ray lies in the plane of a triangle that is square to an axis. It misses that, and
/// any number of others in the same floor or wall.
#[inline(always)]
pub(super) fn lies_in_plane(ray: &Ray, triangle: &Triangle) -> bool {
    let (Triangle { a, b, c }, o, d) = (triangle, ray.origin(), ray.direction());
    (0..3).any(|i| d[i] == 0.0 && (a[i] == o[i]) & (b[i] == o[i]) & (c[i] == o[i]))
}

/// Keeps the best hit among some triangles of a leaf that the filter is sure of, and their twins.
#[inline(never)]
pub(super) fn decide_sure(
    tree: TreeRef<'_>,
    link: Link,
    lanes: u32,
    ray: &Ray,
    best: &mut TreeHit,
) {
    let leaf = tree.leaf(link);
    for lane in lanes_in(lanes) {
        let found = TreeHit { crossing: clear_hit(ray, &leaf.shape(lane)), id: leaf.id(lane) };
        if found.beats(best) {
            *best = found;
        }
    }
    reference::decide(tree, link, leaf.with_twins(lanes) & !lanes, ray, best);
}

/// The same for triangles that it is not sure of.
#[inline(never)]
pub(super) fn decide_unsure<S: Simd8, const ANY: bool>(
    s: S,
    tree: TreeRef<'_>,
    link: Link,
    lanes: u32,
    ray: &Ray,
    best: &mut TreeHit,
) {
    let keep = |found: TreeHit| {
        if tree.side().takes(found.crossing.front) && found.beats(best) {
            *best = found;
        }
    };
    let lanes = tree.leaf(link).with_twins(lanes);
    vectorize!(s, each_triangle::<S, ANY>(s, tree, link, lanes, ray, keep));
}

/// Calls `found` with each hit in some lanes of a leaf of triangles. If `ANY`, one is enough, and
/// its values mean nothing.
#[inline(always)]
pub(super) fn each_triangle<S: Simd8, const ANY: bool>(
    s: S,
    tree: TreeRef<'_>,
    link: Link,
    lanes: u32,
    ray: &Ray,
    mut found: impl FnMut(TreeHit),
) {
    Path::Settle.count();
    let leaf = tree.leaf(link);
    let settled = settle::<S, ANY>(s, &RayLanes::splat(s, ray), &leaf, lanes);
    let (t, u, v) = (settled.t.to_array(), settled.u.to_array(), settled.v.to_array());
    for lane in lanes_in(settled.hit & tree.side().lanes(settled.front)) {
        let front = settled.front >> lane & 1 != 0;
        let crossing = Crossing { t: t[lane], uv: [u[lane], v[lane]], front };
        found(TreeHit { crossing, id: leaf.id(lane) });
        if ANY {
            return;
        }
    }
    for lane in lanes_in(settled.unsure) {
        if let Some(crossing) = leaf.shape::<Triangle>(lane).intersect(ray) {
            found(TreeHit { crossing, id: leaf.id(lane) });
        }
    }
}
