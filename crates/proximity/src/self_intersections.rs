//! The faces of one mesh that pass through each other.

use crate::tree_pair::{PrismTest, TreeFrame, Triangles};
use lanecast_bvh::geometry::SharedGeometry;
use lanecast_bvh::tree::{LEAF_SIZE, Leaf, Link, TreeRef};
use lanecast_bvh::walk::{Child, walk_from};
use lanecast_core::{Error, Triangle, Vec3, memory};

use lanecast_scalar::affine::Affine;
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::intersection::cross;
use lanecast_simd::{
    Fields, Isa, Lanes, Mask, Simd8, Splat, Vec3Floats, Vec3Lanes, lanes_in, vectorize,
};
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
    let edges = EdgePlanes::new(face);
    walk_from(
        s,
        (tree, Link::ROOT),
        &test,
        bound,
        #[inline(always)]
        |Child { link, .. }| {
            let room = &mut None;
            let leaf = tree.leaf(link, room);
            let later = (0..LEAF_SIZE)
                .fold(0, |bits, lane| bits | u32::from(leaf.id(lane) > index) << lane);
            let mut lanes = leaf.used() & later;
            if lanes != 0 {
                lanes = edges.not_outside(s, &leaf, lanes);
            }
            if lanes != 0 {
                let others = Triangles::of_leaf(s, &leaf, frame);
                lanes &= test.to_triangles(s, &others).le(s.splat(bound)).bits();
                if lanes != 0 {
                    let back = PrismTest::new(s, others, frame).to_triangles(s, &test.triangles);
                    lanes &= back.le(s.splat(bound)).bits();
                }
            }
            for lane in lanes_in(lanes) {
                if outcome.is_ok() {
                    outcome = memory::push(near, leaf.id(lane));
                }
            }
            bound
        },
    );
    outcome
}

/// The planes that stand on a face's edges.
///
/// Another face is no concern if each of its corners is outside one plane, or is an end of that edge.
/// Unlike a test for a gap, that rules out the faces around a common vertex, of which a fan has thousands.
struct EdgePlanes {
    corners: [[f32; 3]; 3],
    /// Of length 1, and outwards. They are zero for a face so thin that rounding could turn them.
    normals: [[f32; 3]; 3],
}

impl EdgePlanes {
    /// As a share of a corner's offset, this covers the rounding of that, of a normal and of their product.
    const ROUNDING: f32 = power_of_two(-19) as f32;

    fn new(face: &Triangle) -> Self {
        let corners = [face.a, face.b, face.c];
        let [a, b, c] = corners.map(Vec3::<f64>::from);
        let normal = (b - a).cross(c - a);
        let has_width = normal.length() > power_of_two(-24) * (b - a).length() * (c - a).length();
        let outward = |edge: Vec3<f64>| {
            if has_width { edge.cross(normal).normalized().rounded() } else { [0.0; 3] }
        };
        Self { corners, normals: [b - a, c - b, a - c].map(outward) }
    }

    /// Those of some lanes that no plane rules out.
    #[inline(always)]
    fn not_outside<S: Simd8>(&self, s: S, leaf: &Leaf<'_>, mut lanes: u32) -> u32 {
        for edge in 0..3 {
            let (start, end) =
                (s.splat3(self.corners[edge]), s.splat3(self.corners[(edge + 1) % 3]));
            let mut outside = lanes;
            for corner in 0..3 {
                let point = leaf.vector(s, 3 * corner);
                let offset = point - start;
                let least = offset.norm1() * s.splat(Self::ROUNDING) + s.splat(f32::MIN_POSITIVE);
                let is_end = are_equal(point, start) | are_equal(point, end);
                outside &=
                    (least.lt(s.splat3(self.normals[edge]).fast_dot(offset)) | is_end).bits();
                if outside == 0 {
                    break;
                }
            }
            lanes &= !outside;
            if lanes == 0 {
                break;
            }
        }
        lanes
    }
}

#[inline(always)]
fn are_equal<F: Lanes>(a: Vec3<F>, b: Vec3<F>) -> F::Mask {
    a.x.eq(b.x) & a.y.eq(b.y) & a.z.eq(b.z)
}
