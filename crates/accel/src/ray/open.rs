//! The lanes of a leaf that the filter leaves open, for one ray.

use super::reference;
use crate::bvh::layout::{Link, TreeRef};
use lanecast_core::{Crossing, Ray, TreeHit, Triangle, paths::Path};
use lanecast_scalar::{Kind, Primitive};
use lanecast_simd::settle::settle;
use lanecast_simd::{Floats, RayLanes, Simd8, lanes_in, vectorize};

/// Keeps the best hit in some lanes of a leaf, and in their twins.
#[inline(always)]
pub(super) fn decide<S: Simd8, const ANY: bool>(
    s: S,
    tree: TreeRef<'_>,
    link: Link,
    lanes: u32,
    ray: &Ray,
    best: &mut TreeHit,
) {
    match tree.leaf(link).kind() {
        Kind::Triangles => decide_triangles::<S, ANY>(s, tree, link, lanes, ray, best),
        _ => reference::decide(tree, link, lanes, ray, best),
    }
}

#[inline(never)]
fn decide_triangles<S: Simd8, const ANY: bool>(
    s: S,
    tree: TreeRef<'_>,
    link: Link,
    lanes: u32,
    ray: &Ray,
    best: &mut TreeHit,
) {
    let keep = |found: TreeHit| {
        if found.beats(best) {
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
    for lane in lanes_in(settled.hit) {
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
