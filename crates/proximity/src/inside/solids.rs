//! Whether a point is in a solid, or on a triangle.

use crate::distance::{PrunableMeasure, SearchFrame};
use lanecast_bvh::filter::Filter;
use lanecast_bvh::options::WalkOptions;
use lanecast_bvh::scene::{InstanceTree, Object, PlacedTree, SceneTree, SceneVisitor};
use lanecast_bvh::tree::Leaf;
use lanecast_bvh::walk::{Child, PointTest, walk};
use lanecast_core::Vec3;
use lanecast_scalar::measure::Distance;
use lanecast_scalar::{Kind, Primitive, with_kind};
use lanecast_simd::{Isa, Mask, Simd8, lanes_in, triangle, vectorize};

/// Whether any primitive holds a point. If none does, `around` then has the ids of the placed
/// objects whose boxes may.
pub(super) fn is_held(
    scene: &SceneTree,
    point: Vec3<f64>,
    WalkOptions { isa, filter }: WalkOptions,
    around: &mut Vec<u32>,
) -> bool {
    around.clear();
    let mut primitives = AnyHolds { isa, point, filter, is_held: false, around };
    scene.visit(isa, &mut primitives);
    primitives.is_held
}

/// Looks for a primitive that holds a point, as even a triangle that no ray can hit may.
struct AnyHolds<'a> {
    isa: Option<Isa>,
    point: Vec3<f64>,
    filter: Filter<'a>,
    is_held: bool,
    /// The placed objects that it looked in.
    around: &'a mut Vec<u32>,
}

impl<'a> SceneVisitor<'a> for AnyHolds<'a> {
    type Test<S: Simd8> = PointTest<S>;

    #[inline(always)]
    fn filter(&self) -> Filter<'a> {
        self.filter
    }

    #[inline(always)]
    fn instance_test<S: Simd8>(&self, s: S, instances: &InstanceTree) -> PointTest<S> {
        Distance(self.point).node_test(s, SearchFrame::new(instances.tree.bounds(), None))
    }

    fn bound(&self) -> f32 {
        if self.is_held { f32::NEG_INFINITY } else { Distance::bound(0.0, 1.0) }
    }

    fn narrows(&self) -> bool {
        false
    }

    fn visit_planes(&mut self, _: u32, _: &Object) {}

    fn visit_tree(&mut self, placed: PlacedTree<'_>) {
        self.around.extend(placed.map.and(placed.object));
        let point = placed.map.map_or(self.point, |map| map.local_point(self.point));
        let isa = self.isa.unwrap_or(Isa::PORTABLE);
        vectorize!(isa => |s| self.search(s, placed, point));
    }
}

impl AnyHolds<'_> {
    #[inline(always)]
    fn search<S: Simd8>(&mut self, s: S, placed: PlacedTree<'_>, point: Vec3<f64>) {
        let (test, tree) = (
            Distance(point).node_test(s, SearchFrame::new(placed.geometry.tree.bounds(), None)),
            placed.view(),
        );
        walk(
            s,
            tree,
            &test,
            self.bound(),
            #[inline(always)]
            |Child { link, .. }| {
                let room = &mut None;
                let leaf = tree.leaf(link, room);
                let can_filter = self.isa.is_some() && leaf.kind() == Kind::Triangles;
                let near = if can_filter { in_boxes(s, &test, &leaf) } else { u32::MAX };
                for lane in lanes_in(leaf.used() & near) {
                    self.is_held |=
                        with_kind!(leaf.kind(), |Shape| leaf.shape::<Shape>(lane).holds(point));
                }
                self.bound()
            },
        );
    }
}

/// The bits of the triangles whose boxes may hold the point.
#[inline(always)]
fn in_boxes<S: Simd8>(s: S, test: &PointTest<S>, leaf: &Leaf<'_>) -> u32 {
    test.meets(triangle::bounds(s, leaf)).bits()
}
