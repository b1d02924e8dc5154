//! Runs the `f64` test on the lanes of a leaf that the `f32` filter could not rule out, for one ray.

use crate::reference;
use lanecast_bvh::crossings::each_triangle;
use lanecast_bvh::tree::{Link, TreeRef};
use lanecast_core::{Ray, TreeHit, Triangle};
use lanecast_scalar::triangle::clear_hit;
use lanecast_simd::{Simd8, lanes_in, vectorize};

/// Whether a ray lies in the plane of a triangle that is square to an axis. It misses that, and
/// any number of others in the same floor or wall.
#[inline(always)]
pub(crate) fn lies_in_plane(ray: &Ray, triangle: &Triangle) -> bool {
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
    if let twins @ 1.. = leaf.with_twins(lanes) & !lanes {
        reference::decide_out_of_line(tree, link, twins, ray, best);
    }
}

/// Keeps the best hit among some triangles that the filter is not sure of, and their twins.
#[inline(never)]
pub(super) fn decide_unsure<S: Simd8>(
    s: S,
    tree: TreeRef<'_>,
    link: Link,
    lanes: u32,
    ray: &Ray,
    is_any: bool,
    best: &mut TreeHit,
) {
    let keep = |found: TreeHit| {
        if tree.side().takes(found.crossing.front) && found.beats(best) {
            *best = found;
        }
    };
    let lanes = tree.leaf(link).with_twins(lanes);
    vectorize!(s, each_triangle(s, tree, link, lanes, ray, is_any, keep));
}
