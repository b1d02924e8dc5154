//! The primitive of a scene that a point is nearest to, or that a moving sphere touches first.

use crate::bvh::layout::{LEAF_SIZE, Link, Tree, TreeRef};
use crate::scene::{InstanceTree, Object, PlacedTree, SceneTree, SceneVisitor};
use crate::walk::beam::{Beam, BeamTest};
use crate::walk::point::PointTest;
use crate::walk::stack::Child;
use crate::walk::visitor::{NodeTest, walk};
use lanecast_core::{INVALID_ID, Ray, Triangle, Vec3};
use lanecast_scalar::measure::{Distance, Measure};
use lanecast_scalar::{Kind, affine::Affine, body::Motion, exact::power_of_two};
use lanecast_scalar::{triangle::TriangleBody, with_kind, with_placed, with_primitive};
use lanecast_simd::real::RealLanes;
use lanecast_simd::{Fields, Isa, Kernel, Lanes, Mask, Simd8, lanes_in, separation, vectorize};

/// The primitive that has the least of a measure so far. The fields are in the order that compares.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Nearest {
    /// The squared distance, or the time.
    pub value: f64,
    /// The object's id.
    pub object: u32,
    /// The primitive's index in it.
    pub primitive: u32,
}

impl Nearest {
    fn none<M: Measure>() -> Self {
        Self { value: M::MOST, object: INVALID_ID, primitive: INVALID_ID }
    }

    fn found(self) -> Option<Self> {
        (self.object != INVALID_ID).then_some(self)
    }

    fn lower_to(&mut self, other: Self) {
        if other < *self {
            *self = other;
        }
    }

    /// Measures each of an object's primitives.
    fn include<M: Measure>(&mut self, measure: &M, id: u32, object: &Object) {
        for index in 0..object.primitives().count() {
            let value = with_primitive!(object.primitives(), index, |shape| {
                with_placed!(shape, &object.map, |body| measure.of(&body, 0.0))
            });
            self.lower_to(Self { value: M::reported(value), object: id, primitive: index as u32 });
        }
    }
}

impl SceneTree {
    /// The primitive that is nearest to a point.
    pub fn nearest(&self, isa: Option<Isa>, point: Vec3<f64>) -> Option<Nearest> {
        self.search(isa, Distance(point))
    }

    /// The primitive that a moving sphere touches first.
    pub fn first_touched(&self, isa: Option<Isa>, motion: Motion<f64>) -> Option<Nearest> {
        self.search(isa, motion)
    }

    /// Either of those, by testing every primitive.
    pub fn least_by_brute_force<M: Measure>(&self, measure: &M) -> Option<Nearest> {
        let mut best = Nearest::none::<M>();
        self.objects().for_each(|(id, object)| best.include(measure, id, object));
        best.found()
    }

    fn search<M: Search>(&self, isa: Option<Isa>, measure: M) -> Option<Nearest> {
        let mut visitor = Least { isa, measure, best: Nearest::none::<M>() };
        self.visit(isa, &mut visitor);
        visitor.best.found()
    }
}

/// How a tree lies in the scene. The walk runs in the tree's frame, and primitives are measured in
/// the scene's.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    map: Option<&'a Affine>,
    /// At least the most that a length grows in the tree's frame.
    stretch: f64,
    /// A length that covers the rounding of an `f64` formula on any primitive, in the tree's frame.
    rounding: f64,
}

impl<'a> Frame<'a> {
    #[inline]
    pub fn new(tree: &Tree, map: Option<&'a Affine>) -> Self {
        let size =
            tree.bounds.map_or(0.0, |b| Vec3::from(b.min).norm1() + Vec3::from(b.max).norm1());
        let stretch = map.map_or(1.0, Affine::local_stretch);
        let placed = map.map_or(size, |map| {
            (map.reach(Vec3::new(size, size, size)).norm1() + Vec3::from(map.columns[3]).norm1())
                * stretch
        });
        Self { map, stretch, rounding: placed * power_of_two(-44) }
    }

    #[inline(always)]
    fn local_motion(&self, motion: &Motion<f64>) -> Motion<f64> {
        self.map.map_or(*motion, |map| Motion {
            start: map.local_point(motion.start),
            step: map.local_step(motion.step),
            radius: motion.radius * self.stretch,
        })
    }

    /// Its `rounding`, and that of a point in it to `f32`. A point of the scene is one already.
    #[inline(always)]
    fn margin_at(&self, point: Vec3<f64>) -> f64 {
        let share = power_of_two(if self.map.is_some() { -22 } else { -44 });
        self.rounding + point.norm1() * share + f64::from(f32::MIN_POSITIVE)
    }
}

/// A measure that a tree can be searched for.
pub(super) trait Search: Measure + Sized {
    type Test<S: Simd8>: NodeTest<S>;

    fn node_test<S: Simd8>(&self, s: S, frame: Frame<'_>) -> Self::Test<S>;

    /// The entry in that test past which no value is at most `value`.
    fn bound(value: f64, stretch: f64) -> f32;

    /// The same in a tree's frame, with a length that covers the rounding of it and of the formula.
    fn localized(&self, frame: Frame<'_>) -> (Self, f64);

    /// The bits of the triangles whose entry is surely past `bound`. It takes what `localized` gave.
    fn ruled_out<S: Simd8>(&self, s: S, triangles: &impl Fields<S>, margin: f64, bound: f32)
    -> u32;

    /// A closer look, in the scene's frame: the bits of those whose measure is surely over `value`.
    #[inline(always)]
    fn ruled_out_precisely<S: Simd8>(
        &self,
        _: S,
        _triangles: &TriangleBody<RealLanes<S>>,
        _value: f64,
    ) -> u32 {
        0
    }
}

impl Search for Motion<f64> {
    type Test<S: Simd8> = BeamTest<S>;

    #[inline(always)]
    fn node_test<S: Simd8>(&self, s: S, frame: Frame<'_>) -> BeamTest<S> {
        let Motion { start, step, radius } = frame.local_motion(self);
        // Room for the rounding of the ray, and of the formula.
        let margin =
            radius + (start.norm1() + step.norm1() + radius) * power_of_two(-20) + frame.rounding;
        let ray = Ray::new(start.rounded(), step.rounded()).with_range(0.0, 1.0);
        Beam { ray, margin: (margin as f32).next_up() }.node_test(s)
    }

    #[inline(always)]
    fn localized(&self, frame: Frame<'_>) -> (Self, f64) {
        let local = frame.local_motion(self);
        // A map that is far from a similarity can make a needle of any triangle.
        let keeps_shapes = frame.map.is_none_or(|map| {
            let [x, y, z, _] = map.columns.map(Vec3::from);
            (x.dot(x) + y.dot(y) + z.dot(z)) * (frame.stretch * frame.stretch) <= 16.0
        });
        let margin = frame.margin_at(local.start) + local.radius * power_of_two(-20);
        (local, if keeps_shapes { margin } else { f64::INFINITY })
    }

    #[inline(always)]
    fn ruled_out<S: Simd8>(
        &self,
        s: S,
        triangles: &impl Fields<S>,
        margin: f64,
        bound: f32,
    ) -> u32 {
        let (start, step) = (self.start.rounded(), self.step * f64::from(bound.next_up()));
        separation::from_segment(s, triangles, start, step.rounded(), (self.radius + margin) as f32)
    }

    #[inline(always)]
    fn bound(time: f64, _: f64) -> f32 {
        time as f32
    }
}

impl Search for Distance {
    type Test<S: Simd8> = PointTest<S>;

    #[inline(always)]
    fn node_test<S: Simd8>(&self, s: S, frame: Frame<'_>) -> PointTest<S> {
        PointTest::new(s, frame.map.map_or(self.0, |map| map.local_point(self.0)), frame.rounding)
    }

    #[inline(always)]
    fn localized(&self, frame: Frame<'_>) -> (Self, f64) {
        let point = frame.map.map_or(self.0, |map| map.local_point(self.0));
        (Self(point), frame.margin_at(point))
    }

    /// A squared distance to a box is rounded 5 times.
    #[inline(always)]
    fn bound(square: f64, stretch: f64) -> f32 {
        (square * (stretch * stretch * (1.0 + power_of_two(-20)))) as f32 + f32::MIN_POSITIVE
    }

    #[inline(always)]
    fn ruled_out<S: Simd8>(
        &self,
        s: S,
        triangles: &impl Fields<S>,
        margin: f64,
        bound: f32,
    ) -> u32 {
        separation::from_point(s, triangles, self.0.rounded(), bound.sqrt() + margin as f32)
    }

    #[inline(always)]
    fn ruled_out_precisely<S: Simd8>(
        &self,
        s: S,
        triangles: &TriangleBody<RealLanes<S>>,
        square: f64,
    ) -> u32 {
        separation::planes_from_point(s, triangles, self.0, square)
    }
}

struct Least<M> {
    isa: Option<Isa>,
    measure: M,
    best: Nearest,
}

impl<M: Search> SceneVisitor for Least<M> {
    type Test<S: Simd8> = M::Test<S>;

    #[inline(always)]
    fn instance_test<S: Simd8>(&self, s: S, instances: &InstanceTree) -> M::Test<S> {
        self.measure.node_test(s, Frame::new(&instances.tree, None))
    }

    fn bound(&self) -> f32 {
        M::bound(self.best.value, 1.0)
    }

    fn visit_planes(&mut self, id: u32, planes: &Object) {
        self.best.include(&self.measure, id, planes);
    }

    fn visit_tree(&mut self, placed: PlacedTree<'_>) {
        let isa = self.isa.unwrap_or(Isa::PORTABLE);
        let (value, id) = vectorize!(isa => |s| self.least_in(s, placed));
        if id != INVALID_ID {
            let (object, primitive) = placed.locate(id);
            self.best.lower_to(Nearest { value, object, primitive });
        }
    }
}

impl<M: Search> Least<M> {
    /// The least value in a tree and the lowest id that has it, unless that is over the best so far.
    #[inline(always)]
    fn least_in<S: Simd8>(&self, s: S, placed: PlacedTree<'_>) -> (f64, u32) {
        let (tree, frame) =
            (placed.geometry.tree.view(), Frame::new(&placed.geometry.tree, placed.map));
        let (local, margin) = self.measure.localized(frame);
        let (best, bound) =
            ((self.best.value, INVALID_ID), M::bound(self.best.value, frame.stretch));
        let mut search = TreeSearch { least: self, tree, frame, local, margin, best, bound };
        let (mut waiting, mut count) = ([Link::END; LAG], 0);
        walk(
            s,
            tree,
            &self.measure.node_test(s, frame),
            bound,
            #[inline(always)]
            |Child { mut link, .. }| {
                count += 1;
                if count > LONG_SEARCH {
                    tree.prefetch(s, link);
                    link = std::mem::replace(&mut waiting[count % LAG], link);
                }
                if link != Link::END {
                    search.measure_leaf(s, link);
                }
                search.bound
            },
        );
        if count > LONG_SEARCH {
            for link in waiting {
                if link != Link::END {
                    search.measure_leaf(s, link);
                }
            }
        }
        search.best
    }
}

/// After this many leaves the bound has settled, and a search mostly waits for memory.
const LONG_SEARCH: usize = 64;
/// So from then on, each leaf is fetched this many leaves before it is measured.
const LAG: usize = 8;

/// A search's way through one tree.
struct TreeSearch<'a, M> {
    least: &'a Least<M>,
    tree: TreeRef<'a>,
    frame: Frame<'a>,
    /// What [`Search::localized`] gave.
    local: M,
    margin: f64,
    /// The least value so far, and its id.
    best: (f64, u32),
    /// The entry in the node test that goes with that.
    bound: f32,
}

impl<M: Search> TreeSearch<'_, M> {
    #[inline(always)]
    fn measure_leaf<S: Simd8>(&mut self, s: S, link: Link) {
        let (Least { isa, measure, .. }, map) = (self.least, self.frame.map);
        let (leaf, zero) = (self.tree.leaf(link), RealLanes::splat(s, 0.0));
        let values = if isa.is_some() && leaf.kind() == Kind::Triangles {
            let left = leaf.used() & !self.local.ruled_out(s, &leaf, self.margin, self.bound);
            if left == 0 {
                return;
            }
            let mut body = Triangle::widen_lanes(s, &leaf);
            if let Some(map) = map {
                (body.a, body.b, body.c) =
                    (map.point(body.a), map.point(body.b), map.point(body.c));
            }
            if left & !measure.ruled_out_precisely(s, &body, self.best.0) == 0 {
                return;
            }
            measure.of(&body, zero).to_array()
        } else if isa.is_some() && map.is_none() {
            with_kind!(leaf.kind(), |Shape| measure
                .of(&Shape::widen_lanes(s, &leaf), zero)
                .to_array())
        } else {
            one_by_one(self.tree, link, map, measure)
        };
        let close = s.load64(&values).le(s.splat64(M::loosened(self.best.0)));
        for lane in lanes_in(leaf.used() & close.bits()) {
            let found = (M::reported(values[lane]), leaf.id(lane));
            self.best = if found < self.best { found } else { self.best };
        }
        self.bound = M::bound(self.best.0, self.frame.stretch);
    }
}

#[inline(never)]
fn one_by_one(
    tree: TreeRef<'_>,
    link: Link,
    map: Option<&Affine>,
    measure: &impl Measure,
) -> [f64; LEAF_SIZE] {
    let mut values = [f64::INFINITY; LEAF_SIZE];
    for (lane, value) in values[..link.count()].iter_mut().enumerate() {
        *value = with_kind!(tree.leaf(link).kind(), |Shape| with_placed!(
            &tree.leaf(link).shape::<Shape>(lane),
            map,
            |body| measure.of(&body, 0.0)
        ));
    }
    values
}
