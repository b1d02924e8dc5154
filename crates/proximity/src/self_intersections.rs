//! The faces of one mesh that pass through each other.

use crate::tree_pair::{PrismTest, TreeFrame, Triangles};
use lanecast_bvh::geometry::SharedGeometry;
use lanecast_bvh::tree::{Link, TreeRef};
use lanecast_bvh::walk::{Child, walk_from};
use lanecast_core::{Error, Triangle, Vec3, memory};

use lanecast_scalar::affine::Affine;
use lanecast_scalar::intersection::cross;
use lanecast_simd::{Isa, Lanes, Mask, Simd8, Splat, lanes_in, vectorize};
use std::ops::Range;

/// Adds the pairs whose lower face is in a range, in order. The mesh must have its tree.
pub fn self_intersections(
    geometry: &SharedGeometry,
    isa: Isa,
    range: Range<usize>,
    pairs: &mut Vec<[u32; 2]>,
) -> Result<(), Error> {
    let face = |index: usize| geometry.mesh().triangle(index as u32);
    let Some(tree) = geometry.tree() else { return Ok(()) };
    let Some(bounds) = tree.tree.bounds() else { return Ok(()) };
    let tree = tree.tree.view();
    let frames = &TreeFrame::pair([&bounds; 2], [&Affine::IDENTITY; 2], [1.0; 2]);
    let mut near = Vec::new();
    for index in range.filter(|&index| !geometry.primitives.is_hole(index)) {
        let triangle = face(index);
        near.clear();
        vectorize!(isa => |s| later_neighbours(s, (tree, frames), (index as u32, &triangle), &mut near))?;
        // A tree may give a face twice.
        near.sort_unstable();
        near.dedup();
        let corners = |triangle: Triangle| [triangle.a, triangle.b, triangle.c].map(Vec3::from);
        near.retain(|&other| cross(&corners(triangle), &corners(face(other as usize))));
        memory::extend(pairs, near.iter().map(|&other| [index as u32, other]))?;
    }
    Ok(())
}

/// Adds the faces after one that may touch it.
#[inline(always)]
fn later_neighbours<S: Simd8>(
    s: S,
    (tree, frames): (TreeRef<'_>, &[TreeFrame; 2]),
    (index, face): (u32, &Triangle),
    near: &mut Vec<u32>,
) -> Result<(), Error> {
    let (frame, bound, mut outcome) = (&frames[0], TreeFrame::bound(frames, 0.0), Ok(()));
    let test = PrismTest::new(s, Triangles::of_leaf(s, &Splat(face), frame), frame);
    walk_from(
        s,
        (tree, Link::ROOT),
        &test,
        bound,
        #[inline(always)]
        |Child { link, .. }| {
            let room = &mut None;
            let leaf = tree.leaf(link, room);
            let entries = test.to_triangles(s, &Triangles::of_leaf(s, &leaf, frame));
            for lane in lanes_in(leaf.used() & entries.le(s.splat(bound)).bits()) {
                if leaf.id(lane) > index && outcome.is_ok() {
                    outcome = memory::push(near, leaf.id(lane));
                }
            }
            bound
        },
    );
    outcome
}
