//! How far a subtree reaches along an axis, going by its vertices.
//!
//! A box stands off a smooth surface by a share of its size, so boxes leave a great many pairs of
//! leaves in doubt. The gap between two patches along the line that joins them errs only by the
//! square of their size over their distance.

use super::frame::TreeFrame;
use super::subtree::Subtree;
use lanecast_bvh::tree::{Link, Node, TreeRef};
use lanecast_bvh::walk::{Child, NodeTest, Octant, walk_from};
use lanecast_core::Vec3;
use lanecast_scalar::Kind;
use lanecast_simd::prism::at_most_unit;
use lanecast_simd::slab::BoxTest;
use lanecast_simd::{Fields, Floats, Lanes, Mask, Simd8, Vec3Floats, Vec3Lanes};

/// A subtree, with its tree and that tree's frame.
type Patch<'a> = (TreeRef<'a>, &'a TreeFrame, &'a Subtree);

/// Whether two subtrees are surely farther apart than the bound, along the line between their centres.
#[inline(always)]
pub(super) fn are_apart<S: Simd8>(
    s: S,
    (tree, to, subtree): Patch<'_>,
    (other_tree, from, other): Patch<'_>,
    bound: f32,
) -> bool {
    let ([center, half], [start, reach]) = (subtree.padded(s, to), other.padded(s, from));
    let axis = at_most_unit(s, center - from.point(s, start));
    let pad =
        to.pad(s, center.norm1() + half.norm1()) + from.pad_there(s, start.norm1() + reach.norm1());
    let (there, offset) = from.heights(s, axis);
    let floor = (offset + pad).to_array()[0] + to.length(bound);
    // No height overflows if the pad is finite.
    if !floor.is_finite() {
        return false;
    }
    let down = Height { frame: from, axis: there * s.splat(-1.0) };
    let floor = floor - down.lowest(s, (other_tree, other.link), f32::INFINITY, f32::MIN);
    let floor = floor.next_up();
    Height { frame: to, axis }.lowest(s, (tree, subtree.link), floor.next_up(), floor) > floor
}

/// The height along an axis, from a frame's origin.
struct Height<'a, S: Simd8> {
    frame: &'a TreeFrame,
    axis: Vec3<S::F>,
}

impl<S: Simd8> Height<'_, S> {
    /// The least of a subtree's, unless that is over `most`. It stops once it is down to `enough`.
    #[inline(always)]
    fn lowest(&self, s: S, (tree, link): (TreeRef<'_>, Link), mut most: f32, enough: f32) -> f32 {
        walk_from(
            s,
            (tree, link),
            self,
            most,
            #[inline(always)]
            |Child { link, .. }| {
                let room = &mut None;
                let leaf = tree.leaf(link, room);
                let heights = match leaf.kind() {
                    Kind::Triangles => self
                        .of(s, leaf.vector(s, 0))
                        .min(self.of(s, leaf.vector(s, 3)))
                        .min(self.of(s, leaf.vector(s, 6))),
                    _ => s.splat(f32::NEG_INFINITY),
                };
                most =
                    s.mask(leaf.used()).select(heights, s.splat(most)).min(s.splat(most)).least();
                if most <= enough { f32::NEG_INFINITY } else { most }
            },
        );
        most
    }

    #[inline(always)]
    fn of(&self, s: S, points: Vec3<S::F>) -> S::F {
        self.axis.fast_dot(self.frame.centered(s, points))
    }
}

impl<S: Simd8> NodeTest<S> for Height<'_, S> {
    #[inline(always)]
    fn test(&self, s: S, node: &Node, bound: f32) -> BoxTest<S> {
        let ([min, max], zero) = (node.boxes(s), s.splat(0.0));
        let corner = Vec3::new(
            self.axis.x.lt(zero).select(max.x, min.x),
            self.axis.y.lt(zero).select(max.y, min.y),
            self.axis.z.lt(zero).select(max.z, min.z),
        );
        let heights = self.of(s, corner);
        let meets = heights.le(s.splat(bound)) & min.x.le(max.x);
        BoxTest { meets, entries: meets.select(heights, s.splat(f32::INFINITY)) }
    }

    #[inline(always)]
    fn octant(&self) -> Option<&'static Octant> {
        None
    }
}
