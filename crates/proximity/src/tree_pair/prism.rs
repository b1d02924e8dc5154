//! The node test of a triangle of another tree: a lower bound on its squared distance to each child.

use super::frame::TreeFrame;
use super::subtree::square;
use lanecast_bvh::tree::Node;
use lanecast_bvh::walk::{NodeTest, Octant};
use lanecast_core::Vec3;
use lanecast_simd::prism::{Corners, Prism, edge_axes, lane_index, span, spread, square_between};
use lanecast_simd::slab::BoxTest;
use lanecast_simd::{Fields, Floats, Lanes, Mask, Simd8, Vec3Lanes};

/// Lanes of triangles in a tree's frame, and what covers their rounding.
#[derive(Clone, Copy)]
pub(crate) struct Triangles<S: Simd8> {
    pub corners: Corners<S::F>,
    pub pad: S::F,
}

impl<S: Simd8> Triangles<S> {
    /// The triangles of a leaf, in the frame of its tree.
    #[inline(always)]
    pub fn of_leaf(s: S, leaf: &impl Fields<S>, frame: &TreeFrame) -> Self {
        let (corners, size) = centered(s, leaf, frame);
        Self { corners, pad: frame.pad(s, size) }
    }

    /// The triangles of a leaf, in the other tree's frame.
    #[inline(always)]
    pub fn moved(s: S, leaf: &impl Fields<S>, frame: &TreeFrame) -> Self {
        let ([a, b, c], size) = centered(s, leaf, frame);
        let corners = [frame.point(s, a), frame.point(s, b), frame.point(s, c)];
        Self { corners, pad: frame.pad_there(s, size) }
    }

    /// Copies one lane to all the lanes.
    #[inline(always)]
    pub fn lane(&self, s: S, lane: usize) -> Self {
        let (index, [a, b, c]) = (lane_index(s, lane), self.corners);
        let corners = [spread(a, index), spread(b, index), spread(c, index)];
        Self { corners, pad: self.pad.permute(index) }
    }

    #[inline(always)]
    pub fn prism(&self, s: S) -> Prism<S::F> {
        Prism::new(s, &self.corners, self.pad)
    }

    /// At most their squared distance from boxes, going by their own boxes.
    #[inline(always)]
    pub fn square_to_box(&self, s: S, center: Vec3<S::F>, half: Vec3<S::F>) -> S::F {
        let [a, b, c] = self.corners;
        let gaps = Vec3::new(
            outside([a.x, b.x, c.x], center.x) - (half.x + self.pad),
            outside([a.y, b.y, c.y], center.y) - (half.y + self.pad),
            outside([a.z, b.z, c.z], center.z) - (half.z + self.pad),
        );
        square(s, gaps)
    }

    /// The least and the greatest height of each along an axis of at most unit length.
    #[inline(always)]
    pub fn span(&self, axis: Vec3<S::F>) -> (S::F, S::F) {
        let (low, high) = span(axis, &self.corners);
        (low - self.pad, high + self.pad)
    }

    /// At most their squared distance from other triangles, going by such an axis that points to those.
    #[inline(always)]
    pub fn square_along(&self, s: S, axis: Vec3<S::F>, other: &Self) -> S::F {
        let gaps = (other.span(axis).0 - self.span(axis).1).max(s.splat(0.0));
        gaps * gaps
    }

    /// For two triangles that are each in every lane, whether an axis across their edges parts them.
    #[inline(always)]
    pub fn is_parted_by_edges(&self, s: S, other: &Self) -> bool {
        let axes = edge_axes(s, &self.corners, &other.corners);
        let ((low, high), (from, to)) = (self.span(axes), other.span(axes));
        (high.lt(from) | to.lt(low)).bits() != 0
    }

    /// At most their squared distance from other triangles, going by the line between their middles.
    #[inline(always)]
    pub fn square_between(&self, s: S, other: &Self) -> S::F {
        square_between(s, &self.corners, &other.corners, self.pad + other.pad)
    }
}

#[inline(always)]
fn centered<S: Simd8>(s: S, leaf: &impl Fields<S>, frame: &TreeFrame) -> (Corners<S::F>, S::F) {
    let a = frame.centered(s, leaf.vector(s, 0));
    let (b, c) = (frame.centered(s, leaf.vector(s, 3)), frame.centered(s, leaf.vector(s, 6)));
    ([a, b, c], a.norm1().max(b.norm1()).max(c.norm1()))
}

/// How far a value is outside the range of three others.
#[inline(always)]
fn outside<F: Lanes>([a, b, c]: [F; 3], value: F) -> F {
    (a.min(b).min(c) - value).max(value - a.max(b).max(c))
}

/// Triangles with their prisms, in the frame of the tree that they are tested against.
pub(crate) struct PrismTest<'a, S: Simd8> {
    pub frame: &'a TreeFrame,
    pub triangles: Triangles<S>,
    pub prism: Prism<S::F>,
}

impl<'a, S: Simd8> PrismTest<'a, S> {
    #[inline(always)]
    pub fn new(s: S, triangles: Triangles<S>, frame: &'a TreeFrame) -> Self {
        Self { frame, triangles, prism: triangles.prism(s) }
    }

    /// Copies one lane to all the lanes.
    #[inline(always)]
    pub fn lane(&self, s: S, lane: usize) -> Self {
        Self {
            frame: self.frame,
            triangles: self.triangles.lane(s, lane),
            prism: self.prism.lane(s, lane),
        }
    }

    /// The entries of boxes, as [`TreeFrame::boxes`] gives them.
    #[inline(always)]
    pub fn to_boxes(&self, s: S, [center, half]: [Vec3<S::F>; 2]) -> S::F {
        let by_boxes = self.triangles.square_to_box(s, center, half);
        self.frame.entry(s, self.prism.square_to_box(s, center, half).max(by_boxes))
    }

    /// The entries of other triangles.
    #[inline(always)]
    pub fn to_triangles(&self, s: S, other: &Triangles<S>) -> S::F {
        self.frame.entry(s, self.prism.square_to_triangle(s, &other.corners, other.pad))
    }
}

impl<S: Simd8> NodeTest<S> for PrismTest<'_, S> {
    #[inline(always)]
    fn test(&self, s: S, node: &Node, bound: f32) -> BoxTest<S> {
        let boxes @ [min, max] = node.boxes(s);
        let entries = self.to_boxes(s, self.frame.boxes(s, boxes));
        let meets = entries.le(s.splat(bound)) & min.x.le(max.x);
        BoxTest { meets, entries: meets.select(entries, s.splat(f32::INFINITY)) }
    }

    #[inline(always)]
    fn octant(&self) -> Option<&'static Octant> {
        None
    }
}
