//! The walk that finds the primitives that a convex shape, still or moving, may meet.

use super::Placed;
use super::part::{Against, Obstacle, convex, convex_indices, is_one_solid};
use super::slabs::Slabs;
use super::swept_box::SweptBox;
use super::touched::Touched;
use crate::distance::{PrunableMeasure as _, SearchFrame};
use lanecast_bvh::boxes::unclamped;
use lanecast_bvh::filter::Filter;
use lanecast_bvh::scene::{InstanceTree, Object, PlacedTree, ROUND_BULGE, SceneVisitor};
use lanecast_bvh::tree::{LEAF_SIZE, Leaf, Link, Node};
use lanecast_bvh::walk::{Child, NodeTest, Octant, PointTest, walk_from};
use lanecast_core::{Aabb, Triangle, Vec3};
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::measure::Distance;
use lanecast_scalar::narrow::{Basis, Core, Frame, Shape};
use lanecast_scalar::triangle::TriangleBody;
use lanecast_scalar::{Kind, Primitive, with_kind};
use lanecast_simd::real::RealLanes;
use lanecast_simd::slab::BoxTest;
use lanecast_simd::{Isa, Kernel, Lanes, Mask, Simd8, lanes_in, triangle, vectorize};

/// An object's id, and a primitive's index in it.
pub(super) type Ids = (u32, u32);

/// Tests the primitives that a search finds. Its result must not depend on their order, or on
/// whether it is shown some that are past its limit.
pub(super) trait CandidateVisitor: Sized {
    /// The widest gap that is still wanted or, for a moving shape, the latest time. It is negative
    /// once the visitor is done.
    fn limit(&self) -> f64;

    /// See [`SceneVisitor::narrows`].
    fn narrows(&self) -> bool {
        true
    }

    fn offer(&mut self, ids: Ids, other: &Shape<'_>);

    /// Tests some lanes of triangles.
    #[inline(always)]
    fn offer_triangles<S: Simd8>(
        &mut self,
        _: S,
        triangles: &TriangleBody<RealLanes<S>>,
        lanes: u32,
        ids: impl Fn(usize) -> Ids,
    ) {
        let all = Unpacked::new(triangles);
        lanes_in(lanes).for_each(|lane| self.offer(ids(lane), &all.shape(lane)));
    }

    /// Tests the primitives of a whole tree.
    #[inline(always)]
    fn offer_tree(search: &mut CandidateSearch<'_, Self>, placed: PlacedTree<'_>) {
        search.walk_subtree(placed, Link::ROOT);
    }
}

/// Lanes of triangles, to be read one at a time.
pub(super) struct Unpacked([[[f64; LEAF_SIZE]; 3]; 3]);

impl Unpacked {
    #[inline(always)]
    pub fn new<S: Simd8>(triangles: &TriangleBody<RealLanes<S>>) -> Self {
        Self([unpack(triangles.a), unpack(triangles.b), unpack(triangles.c)])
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

/// The volume that a shape occupies, or sweeps as it moves.
#[derive(Clone, Copy)]
pub(super) struct SearchVolume {
    /// A box around its core.
    pub around: Basis,
    /// How far beyond that it meets things, before any limit on the gap.
    pub radius: f64,
    pub step: Option<Vec3<f64>>,
    /// If it is a plane through the centre of that box, its normal.
    pub normal: Option<Vec3<f64>>,
}

impl SearchVolume {
    #[inline(always)]
    pub fn still(around: Basis, radius: f64) -> Self {
        Self { around, radius, step: None, normal: None }
    }

    #[inline(always)]
    pub fn of(shape: &Shape<'_>) -> Self {
        let normal = if let Core::Plane { normal, .. } = shape.core { Some(normal) } else { None };
        Self { normal, ..Self::still(shape.enclosure(), shape.radius) }
    }
}

impl Placed<'_> {
    pub(super) fn search<P: CandidateVisitor>(&self, reach: SearchVolume, probe: &mut P) {
        let mut search = CandidateSearch { placed: self, reach, probe };
        match self.against {
            Against::Scene(scene) => scene.visit(self.options.isa, &mut search),
            Against::One(Obstacle { id, tree: Some(tree), map, .. }) => {
                search.visit_tree(PlacedTree::alone(tree, map, id))
            }
            Against::One(obstacle) => search.offer_all(obstacle),
        }
    }

    /// Those of some lanes, in a leaf of the scene, that could still change the result.
    #[inline(always)]
    pub(super) fn wanted_lanes(&self, tree: &PlacedTree<'_>, leaf: &Leaf<'_>, lanes: u32) -> u32 {
        self.touched.map_or(lanes, |touched| touched.other_lanes(tree, leaf, lanes))
    }
}

pub(super) struct CandidateSearch<'a, P> {
    pub placed: &'a Placed<'a>,
    pub reach: SearchVolume,
    pub probe: &'a mut P,
}

/// The test of a shape against boxes.
pub(super) enum BodyTest<S: Simd8> {
    Still(PointTest<S>),
    /// With slabs that are closer than that box, and the least of its weights.
    Thin(PointTest<S>, Slabs, f32),
    Moving(SweptBox<S>),
}

impl<S: Simd8> BodyTest<S> {
    #[inline(always)]
    fn boxes(&self, s: S, boxes: [Vec3<S::F>; 2], bound: f32) -> BoxTest<S> {
        match self {
            Self::Still(test) => test.distances(s, boxes, bound),
            Self::Thin(test, slabs, weight) => {
                let (loose, gaps) =
                    (test.distances(s, boxes, bound), slabs.gaps(s, boxes) * s.splat(*weight));
                let entries = (gaps * gaps).max(loose.entries);
                BoxTest { meets: loose.meets & entries.le(s.splat(bound)), entries }
            }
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

/// A test in one tree, which passes over the objects that are known to be touched.
struct TreeTest<'a, S: Simd8> {
    body: BodyTest<S>,
    tree: &'a PlacedTree<'a>,
    touched: Option<&'a Touched<'a>>,
}

impl<S: Simd8> NodeTest<S> for TreeTest<'_, S> {
    #[inline(always)]
    fn test(&self, s: S, node: &Node, bound: f32) -> BoxTest<S> {
        self.body.test(s, node, bound)
    }

    #[inline(always)]
    fn octant(&self) -> Option<&'static Octant> {
        None
    }

    #[inline(always)]
    fn skips_node(&self, node: Link) -> bool {
        self.touched.is_some_and(|touched| touched.has_node(self.tree, node))
    }
}

impl<'a, P: CandidateVisitor> SceneVisitor<'a> for CandidateSearch<'a, P> {
    type Test<S: Simd8> = BodyTest<S>;

    #[inline(always)]
    fn filter(&self) -> Filter<'a> {
        self.placed.options.filter
    }

    #[inline(always)]
    fn instance_test<S: Simd8>(&self, s: S, instances: &InstanceTree) -> BodyTest<S> {
        let bounds = instances.tree.bounds();
        // Instances' boxes are large, so slabs around a stout rod would rule out few.
        let SearchVolume { around, radius, .. } = &self.reach;
        let is_thin = is_turned(around) || is_slanting_rod(around, 4.0 * radius);
        self.test(s, &SearchFrame::new(bounds, None), 0.0, bounds.filter(|_| is_thin))
    }

    #[inline]
    fn bound(&self) -> f32 {
        self.bound_in(1.0)
    }

    #[inline(always)]
    fn narrows(&self) -> bool {
        self.probe.narrows()
    }

    fn visit_planes(&mut self, id: u32, planes: &Object) {
        self.offer_all(Obstacle::of((id, planes)));
    }

    fn visit_tree(&mut self, placed: PlacedTree<'_>) {
        match placed.object.and_then(|id| self.placed.against.get(id)) {
            Some(obstacle) if is_one_solid(obstacle.geometry) => self.offer_all(obstacle),
            _ => P::offer_tree(self, placed),
        }
    }
}

impl<P: CandidateVisitor> CandidateSearch<'_, P> {
    fn offer_all(&mut self, Obstacle { id, geometry, map, .. }: Obstacle<'_>) {
        let frame = Frame::of_object(map, self.placed.body.position);
        for index in convex_indices(geometry) {
            if self.probe.limit() >= 0.0 {
                self.probe.offer((id, index), &convex(geometry, index, &frame));
            }
        }
    }

    pub fn walk_subtree(&mut self, placed: PlacedTree<'_>, link: Link) {
        vectorize!(self.placed.options.isa.unwrap_or(Isa::PORTABLE) => |s| self.walk_tree(s, placed, link))
    }

    /// The node test's bound that corresponds to the visitor's limit.
    #[inline(always)]
    fn bound_in(&self, stretch: f64) -> f32 {
        match (self.probe.limit(), self.reach.step) {
            (..0.0, _) => f32::NEG_INFINITY,
            (time, Some(_)) => (time as f32).next_up(),
            (gap, None) => Distance::bound((gap + self.reach.radius).powi(2), stretch),
        }
    }

    /// The test in a tree's frame, for boxes that its primitives may stick out of by `room`. If it
    /// is given the tree's bounds, it follows a turned box, a rod or a plane.
    #[inline(always)]
    fn test<S: Simd8>(
        &self,
        s: S,
        frame: &SearchFrame<'_>,
        room: f64,
        bounds: Option<Aabb>,
    ) -> BodyTest<S> {
        let (SearchVolume { mut around, radius, mut step, normal }, position) =
            (self.reach, self.placed.body.position);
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
        if let Some(step) = step {
            return BodyTest::Moving(SweptBox::new(s, around.center, half + radii, step));
        }
        let slabs = match (normal, bounds) {
            (Some(normal), Some(Aabb { min, .. })) => {
                let normal = frame.map.map_or(normal, |map| map.local_normal(normal));
                Some(Slabs::of_plane(around.center, normal, min.into(), slack))
            }
            (None, Some(_)) if is_turned(&around) => Some(Slabs::of_box(around, slack)),
            (None, Some(_)) if is_slanting_rod(&around, radius * frame.stretch) => {
                Some(Slabs::of_segment(around.center, around.axes[0], slack))
            }
            _ => None,
        };
        let half = if normal.is_some() { half.map(|_| f64::INFINITY) } else { half };
        let test = PointTest::around(s, around.center, half).with_weights(frame.weights);
        match slabs {
            Some(slabs) => {
                BodyTest::Thin(test, slabs, frame.weights.map_or(1.0, |[x, y, z]| x.min(y).min(z)))
            }
            None => BodyTest::Still(test),
        }
    }

    #[inline(always)]
    fn walk_tree<S: Simd8>(&mut self, s: S, placed: PlacedTree<'_>, link: Link) {
        let (tree, bounds) = (placed.view(), placed.geometry.tree.bounds());
        let (local, frame) = (
            SearchFrame::new(bounds, placed.map),
            Frame::of_object(placed.map, self.placed.body.position),
        );
        let size = bounds.map_or(0.0, |aabb| (Vec3::from(aabb.max) - aabb.min.into()).norm1());
        let body = self.test(
            s,
            &local,
            if placed.map.is_some() { size * ROUND_BULGE } else { 0.0 },
            bounds,
        );
        let test = TreeTest { body, tree: &placed, touched: self.placed.touched };
        let mut bound = self.bound_in(local.weighted_stretch);
        walk_from(
            s,
            (tree, link),
            &test,
            bound,
            #[inline(always)]
            |Child { link, .. }| {
                let room = &mut None;
                let leaf = tree.leaf(link, room);
                if self.placed.options.isa.is_some() && leaf.kind() == Kind::Triangles {
                    let meets = test.body.boxes(s, triangle::bounds(s, &leaf), bound).meets.bits();
                    let lanes = self.placed.wanted_lanes(&placed, &leaf, leaf.used() & meets);
                    if lanes == 0 {
                        return bound;
                    }
                    let triangles = frame.triangle(&Triangle::widen_lanes(s, &leaf));
                    self.probe
                        .offer_triangles(s, &triangles, lanes, |lane| placed.locate(leaf.id(lane)));
                } else {
                    let lanes = test.body.boxes(s, bounds_of(s, &leaf), bound).meets.bits();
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

/// Whether a box fills so little of the one around it that its own faces are worth testing.
#[inline(always)]
fn is_turned(basis @ &Basis { axes: [x, y, z], .. }: &Basis) -> bool {
    let (half, across) = (basis.half_extents(), x.cross(y));
    across.norm1() > 0.0 && 2.0 * across.dot(z).abs() < half.x * half.y * half.z
}

/// Whether it is a segment that crosses the axes by more than its radius, and so fills little of its box.
#[inline(always)]
fn is_slanting_rod(&Basis { axes: [half, y, z], .. }: &Basis, radius: f64) -> bool {
    y.norm1() + z.norm1() == 0.0 && half.norm1() - half.norm_max() > 2.0 * radius
}

/// The boxes around a leaf's primitives.
#[inline(always)]
pub(crate) fn bounds_of<S: Simd8>(s: S, leaf: &Leaf<'_>) -> [Vec3<S::F>; 2] {
    let [a, b, c, d, e, f] = &rows_of_bounds(leaf);
    [Vec3::new(s.load(a), s.load(b), s.load(c)), Vec3::new(s.load(d), s.load(e), s.load(f))]
}

#[inline(never)]
fn rows_of_bounds(leaf: &Leaf<'_>) -> [[f32; LEAF_SIZE]; 6] {
    let mut rows = [[0.0; LEAF_SIZE]; 6];
    with_kind!(leaf.kind(), |Own| for lane in lanes_in(leaf.used()) {
        let aabb: [f32; 6] = bytemuck::cast(unclamped(&leaf.shape::<Own>(lane).bounds()));
        rows.iter_mut().zip(aabb).for_each(|(row, x)| row[lane] = x);
    });
    rows
}
