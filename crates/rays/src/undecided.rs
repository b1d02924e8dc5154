//! Runs the `f64` test on what the `f32` filter could not rule out: some lanes of a leaf for one ray, or
//! one primitive for some rays.

use crate::reference;
use lanecast_bvh::crossings::each_triangle;
use lanecast_bvh::filter::Side;
use lanecast_bvh::tree::{Link, TreeRef};
use lanecast_core::paths::Path;
use lanecast_core::{Ray, TreeHit, Triangle};
use lanecast_scalar::triangle::clear_hit;
use lanecast_scalar::{Kind, with_kind};
use lanecast_simd::settle::settle;
use lanecast_simd::{Crossings, Kernel, RayLanes, Simd, Simd8, Splat, lanes_in, vectorize};

/// Fewer rays than this are quicker one by one, against anything but a triangle.
const FEWEST_IN_LANES: u32 = 3;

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
    let room = &mut None;
    let leaf = tree.leaf(link, room);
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
    let lanes = tree.leaf(link, &mut None).with_twins(lanes);
    vectorize!(s, each_triangle(s, tree, link, lanes, ray, is_any, keep));
}

/// Decides the primitive in a lane of a leaf for the rays in `bits`, of which the filter is `sure` that
/// some hit. Those that come back unsure need the scalar formula.
#[inline(always)]
pub(crate) fn decide_for_rays<S: Simd>(
    s: S,
    tree: TreeRef<'_>,
    rays: &RayLanes<S>,
    (link, lane): (Link, usize),
    [bits, sure]: [u32; 2],
    is_any: bool,
) -> Crossings<S> {
    let room = &mut None;
    let (leaf, mut found) =
        (tree.leaf(link, room), Crossings { unsure: bits, ..Crossings::misses(s) });
    if bits & !sure == 0 {
        let triangle = Splat(&leaf.shape::<Triangle>(lane));
        found = Crossings { hit: bits, ..Triangle::decide_sure(s, rays, &triangle) };
    } else if leaf.kind() == Kind::Triangles {
        Path::Settle.count();
        found = settle(s, rays, &Splat(&leaf.shape::<Triangle>(lane)), bits, is_any);
    } else if bits.count_ones() >= FEWEST_IN_LANES && tree.side() == Side::Both {
        found = with_kind!(
            leaf.kind(),
            |Shape| Shape::decide(s, rays, &Splat(&leaf.shape::<Shape>(lane))),
            Triangles => found
        );
        found.hit &= bits & !found.unsure;
    }
    found.hit &= tree.side().lanes(found.front);
    found
}
