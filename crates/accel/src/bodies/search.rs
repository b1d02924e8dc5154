//! The walk that shows a convex shape, still or moving, the primitives that it may meet.

use super::Placed;
use crate::bvh::layout::{LEAF_SIZE, Leaf, Node};
use crate::query::search::{Frame as TreeFrame, Search as _};
use crate::scene::{Filter, InstanceTree, Object, PlacedTree, SceneVisitor};
use crate::support::boxes::unclamped;
use crate::walk::visitor::{NodeTest, walk};
use crate::walk::{octant::Octant, point::PointTest, stack::Child, swept::SweptBox};
use lanecast_core::{Triangle, Vec3};
use lanecast_scalar::narrow::{Basis, Core, Frame, Shape};
use lanecast_scalar::{Kind, Primitive, exact::power_of_two, measure::Distance};
use lanecast_scalar::{triangle::TriangleBody, with_kind};
use lanecast_simd::{Isa, Kernel, Mask, Simd8, lanes_in, real::RealLanes};
use lanecast_simd::{slab::BoxTest, triangle, vectorize};

/// An object's id, and a primitive's index in it.
pub(super) type Ids = (u32, u32);

/// What is done with the primitives. Its result must not depend on their order, or on whether it is
/// shown those past its limit.
pub(super) trait Probe {
    /// For a shape that is still, the gap past which it wants nothing. For one that moves, the time.
    /// It is negative once the probe is done.
    fn limit(&self) -> f64;

    fn offer(&mut self, ids: Ids, other: &Shape<'_>);

    /// The same for some lanes of triangles.
    fn offer_triangles<S: Simd8>(
        &mut self,
        s: S,
        triangles: &TriangleBody<RealLanes<S>>,
        lanes: u32,
        ids: impl Fn(usize) -> Ids,
    );
}

/// Lanes of triangles, to be read one at a time.
pub(super) struct Unpacked([[[f64; LEAF_SIZE]; 3]; 3]);

impl Unpacked {
    #[inline(always)]
    pub fn new<S: Simd8>(own: &TriangleBody<RealLanes<S>>) -> Self {
        Self([unpack(own.a), unpack(own.b), unpack(own.c)])
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> TriangleBody<f64> {
        let [a, b, c] = &self.0;
        TriangleBody { a: pick(a, lane), b: pick(b, lane), c: pick(c, lane) }
    }

    #[inline(always)]
    pub fn shape(&self, lane: usize) -> Shape<'static> {
        Core::Triangle(self.get(lane)).into()
    }
}

#[inline(always)]
pub(super) fn unpack<S: Simd8>(v: Vec3<RealLanes<S>>) -> [[f64; LEAF_SIZE]; 3] {
    [v.x.to_array(), v.y.to_array(), v.z.to_array()]
}

#[inline(always)]
pub(super) fn pick([x, y, z]: &[[f64; LEAF_SIZE]; 3], lane: usize) -> Vec3<f64> {
    Vec3::new(x[lane % LEAF_SIZE], y[lane % LEAF_SIZE], z[lane % LEAF_SIZE])
}

/// Where a shape is, or goes.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    /// A box around its core.
    pub around: Basis,
    /// How far beyond that it meets things, before any limit on the gap.
    pub radius: f64,
    pub step: Option<Vec3<f64>>,
}

impl Placed<'_> {
    pub(super) fn search(&self, reach: Reach, probe: &mut impl Probe) {
        let mut search = Search { placed: self, reach, probe };
        if self.by_brute_force {
            for (id, object) in self.scene.objects().filter(|own| self.filter.sees(own.1)) {
                search.offer_all(id, object);
            }
        } else {
            self.scene.visit(self.isa, &mut search);
        }
    }
}

struct Search<'a, P> {
    placed: &'a Placed<'a>,
    reach: Reach,
    probe: &'a mut P,
}

/// The test of a shape against boxes.
enum BodyTest<S: Simd8> {
    Still(PointTest<S>),
    Moving(SweptBox<S>),
}

impl<S: Simd8> BodyTest<S> {
    #[inline(always)]
    fn boxes(&self, s: S, boxes: [Vec3<S::F>; 2], bound: f32) -> BoxTest<S> {
        match self {
            Self::Still(test) => test.distances(s, boxes, bound),
            Self::Moving(test) => test.test(s, boxes, bound),
        }
    }
}

impl<S: Simd8> NodeTest<S> for BodyTest<S> {
    #[inline(always)]
    fn test(&self, s: S, node: &Node, bound: f32) -> BoxTest<S> {
        self.boxes(s, node.boxes(s), bound)
    }

    #[inline(always)]
    fn octant(&self) -> Option<&'static Octant> {
        None
    }
}

impl<P: Probe> SceneVisitor for Search<'_, P> {
    type Test<S: Simd8> = BodyTest<S>;

    #[inline(always)]
    fn filter(&self) -> Filter {
        self.placed.filter
    }

    #[inline(always)]
    fn instance_test<S: Simd8>(&self, s: S, instances: &InstanceTree) -> BodyTest<S> {
        self.test(s, &TreeFrame::new(instances.tree.bounds(), None), 16.0 * instances.most_room)
    }

    #[inline]
    fn bound(&self) -> f32 {
        self.bound_in(1.0)
    }

    fn visit_planes(&mut self, id: u32, planes: &Object) {
        self.offer_all(id, planes);
    }

    fn visit_tree(&mut self, placed: PlacedTree<'_>) {
        if let Some(id) = placed.object
            && let Some(object) =
                self.placed.scene.get(id).filter(|own| own.geometry.hull.is_some())
        {
            return self.offer_all(id, object);
        }
        vectorize!(self.placed.isa.unwrap_or(Isa::PORTABLE) => |s| self.walk_tree(s, placed))
    }
}

impl<P: Probe> Search<'_, P> {
    fn offer_all(&mut self, id: u32, object: &Object) {
        let frame = Frame::of_object(object.map.as_ref(), self.placed.position);
        for index in 0..object.geometry.convex_count() {
            if self.probe.limit() >= 0.0 {
                self.probe.offer((id, index), &object.geometry.convex(index, &frame));
            }
        }
    }

    /// The entry in the node test that goes with the probe's limit.
    #[inline(always)]
    fn bound_in(&self, stretch: f64) -> f32 {
        match (self.probe.limit(), self.reach.step) {
            (..0.0, _) => f32::NEG_INFINITY,
            (time, Some(_)) => (time as f32).next_up(),
            (gap, None) => Distance::bound((gap + self.reach.radius).powi(2), stretch),
        }
    }

    /// The test in a tree's frame, for boxes that its primitives may stick out of by `room`.
    #[inline(always)]
    fn test<S: Simd8>(&self, s: S, frame: &TreeFrame<'_>, room: f64) -> BodyTest<S> {
        let (Reach { mut around, radius, mut step }, position) = (self.reach, self.placed.position);
        let size =
            position.norm1() + around.center.norm1() + around.half_extents().norm1() + radius;
        // This covers the tolerances of the narrow phase, whatever the pair.
        let slack =
            room + (frame.rounding * power_of_two(44) + size * frame.stretch) * power_of_two(-32);
        around.center = around.center + position;
        let mut radii = Vec3::new(radius, radius, radius);
        if let Some(map) = frame.map {
            let [x, y, z] = around.axes;
            let axes = [map.local_step(x), map.local_step(y), map.local_step(z)];
            around = Basis { center: map.local_point(around.center), axes };
            if let Some(step) = &mut step {
                let [x, y, z] = map.inverse;
                (*step, radii) =
                    (map.local_step(*step), Vec3::new(x.length(), y.length(), z.length()) * radius);
            }
        }
        let half = around.half_extents() + Vec3::new(slack, slack, slack);
        match step {
            Some(step) => BodyTest::Moving(SweptBox::new(s, around.center, half + radii, step)),
            None => BodyTest::Still(
                PointTest::around(s, around.center, half).with_weights(frame.weights),
            ),
        }
    }

    #[inline(always)]
    fn walk_tree<S: Simd8>(&mut self, s: S, placed: PlacedTree<'_>) {
        let (tree, bounds) = (placed.view(), placed.geometry.tree.bounds());
        let (local, frame) = (
            TreeFrame::new(bounds, placed.map),
            Frame::of_object(placed.map, self.placed.position),
        );
        // A sphere under a map that nearly keeps it round is taken as round.
        let size = bounds.map_or(0.0, |own| (Vec3::from(own.max) - own.min.into()).norm1());
        let test =
            self.test(s, &local, if placed.map.is_some() { size * power_of_two(-18) } else { 0.0 });
        let mut bound = self.bound_in(local.weighted_stretch);
        walk(
            s,
            tree,
            &test,
            bound,
            #[inline(always)]
            |Child { link, .. }| {
                let leaf = tree.leaf(link);
                if self.placed.isa.is_some() && leaf.kind() == Kind::Triangles {
                    let lanes =
                        leaf.used() & test.boxes(s, triangle::bounds(s, &leaf), bound).meets.bits();
                    if lanes == 0 {
                        return bound;
                    }
                    let triangles = frame.triangle(&Triangle::widen_lanes(s, &leaf));
                    self.probe
                        .offer_triangles(s, &triangles, lanes, |lane| placed.locate(leaf.id(lane)));
                } else {
                    let rows = bounds_of(&leaf);
                    let corner = |i: usize| {
                        Vec3::new(s.load(&rows[i]), s.load(&rows[i + 1]), s.load(&rows[i + 2]))
                    };
                    let lanes = test.boxes(s, [corner(0), corner(3)], bound).meets.bits();
                    self.offer_each(placed, &leaf, leaf.used() & lanes, &frame);
                }
                bound = self.bound_in(local.weighted_stretch);
                bound
            },
        );
    }

    #[inline(never)]
    fn offer_each(&mut self, placed: PlacedTree<'_>, leaf: &Leaf<'_>, lanes: u32, frame: &Frame) {
        for lane in lanes_in(lanes) {
            if self.probe.limit() >= 0.0 {
                let shape = with_kind!(leaf.kind(), |Own| leaf.shape::<Own>(lane).to_shape(frame));
                self.probe.offer(placed.locate(leaf.id(lane)), &shape);
            }
        }
    }
}

/// A row for each number of the boxes around a leaf's primitives.
#[inline(never)]
fn bounds_of(leaf: &Leaf<'_>) -> [[f32; LEAF_SIZE]; 6] {
    let mut rows = [[0.0; LEAF_SIZE]; 6];
    with_kind!(leaf.kind(), |Own| for lane in lanes_in(leaf.used()) {
        let own: [f32; 6] = bytemuck::cast(unclamped(&leaf.shape::<Own>(lane).bounds()));
        rows.iter_mut().zip(own).for_each(|(row, x)| row[lane] = x);
    });
    rows
}
