//! The primitive of a scene that a point is nearest to, or that a moving sphere touches first.

use crate::bvh::layout::{LEAF_SIZE, Link, Tree, TreeRef};
use crate::scene::{InstanceTree, Object, PlacedTree, SceneTree, SceneVisitor};
use crate::walk::beam::{Beam, BeamTest};
use crate::walk::point::PointTest;
use crate::walk::stack::Child;
use crate::walk::visitor::{NodeTest, walk};
use lanecast_core::{INVALID_ID, Ray, Vec3};
use lanecast_scalar::measure::{Distance, Measure};
use lanecast_scalar::{Kind, affine::Affine, body::Motion, exact::power_of_two};
use lanecast_scalar::{with_kind, with_placed, with_primitive};
use lanecast_simd::real::RealLanes;
use lanecast_simd::{
    Fields, Floats, Isa, Kernel, Lanes, Mask, Simd8, Vec3Floats, Vec3Lanes, lanes_in, vectorize,
};

/// The primitive that has the least of a measure so far. The fields are in the order that compares.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Nearest {
    value: f64,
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
}

/// A measure that a tree can be searched for.
pub(super) trait Search: Measure {
    type Test<S: Simd8>: NodeTest<S>;

    fn node_test<S: Simd8>(&self, s: S, frame: Frame<'_>) -> Self::Test<S>;

    /// The entry in that test past which no value is at most `value`.
    fn bound(value: f64, stretch: f64) -> f32;

    /// The bits of the triangles whose measure is surely over `bound`.
    #[inline(always)]
    fn ruled_out<S: Simd8>(&self, _: S, _triangles: &impl Fields<S>, _bound: f64) -> u32 {
        0
    }
}

impl Search for Motion<f64> {
    type Test<S: Simd8> = BeamTest<S>;

    #[inline(always)]
    fn node_test<S: Simd8>(&self, s: S, frame: Frame<'_>) -> BeamTest<S> {
        let Motion { start, step, radius } = frame.map.map_or(*self, |map| Motion {
            start: map.local_point(self.start),
            step: map.local_step(self.step),
            radius: self.radius * frame.stretch,
        });
        // Room for the rounding of the ray, and of the formula.
        let margin =
            radius + (start.norm1() + step.norm1() + radius) * power_of_two(-20) + frame.rounding;
        let ray = Ray::new(start.rounded(), step.rounded()).with_range(0.0, 1.0);
        Beam { ray, margin: (margin as f32).next_up() }.node_test(s)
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

    /// A squared distance to a box is rounded 5 times.
    #[inline(always)]
    fn bound(square: f64, stretch: f64) -> f32 {
        (square * (stretch * stretch * (1.0 + power_of_two(-20)))) as f32 + f32::MIN_POSITIVE
    }

    /// A triangle is no nearer than its nearest vertex is along the line to its middle.
    #[inline(always)]
    fn ruled_out<S: Simd8>(&self, s: S, triangles: &impl Fields<S>, bound: f64) -> u32 {
        let (point, tiny) = (s.splat3(self.0.rounded()), s.splat(f32::MIN_POSITIVE));
        let (a, b, c) = (
            triangles.vector(s, 0) - point,
            triangles.vector(s, 3) - point,
            triangles.vector(s, 6) - point,
        );
        let line = a + b + c;
        // Any line gives a bound. Its use is rounded 4 times, and the quotient 6 more.
        let error = (line.norm1() * (a.norm1() + b.norm1() + c.norm1()))
            .mul_add(s.splat(8.0 * f32::EPSILON), tiny);
        let along = a.fast_dot(line).min(b.fast_dot(line)).min(c.fast_dot(line));
        s.splat((bound.sqrt() as f32).next_up())
            .lt((along - error) / (line.fast_dot(line) + tiny).sqrt())
            .bits()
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
        let (measure, in_lanes) = (&self.measure, self.isa.is_some() && placed.map.is_none());
        let mut best = (self.best.value, INVALID_ID);
        let bound = M::bound(best.0, frame.stretch);
        walk(
            s,
            tree,
            &measure.node_test(s, frame),
            bound,
            #[inline(always)]
            |Child { link, .. }| {
                let leaf = tree.leaf(link);
                if in_lanes
                    && leaf.kind() == Kind::Triangles
                    && leaf.used() & !measure.ruled_out(s, &leaf, best.0) == 0
                {
                    return f32::INFINITY;
                }
                let values = match in_lanes {
                    true => with_kind!(leaf.kind(), |Shape| {
                        measure
                            .of(&Shape::widen_lanes(s, &leaf), RealLanes::splat(s, 0.0))
                            .to_array()
                    }),
                    false => one_by_one(tree, link, placed.map, measure),
                };
                let close = s.load64(&values).le(s.splat64(M::loosened(best.0)));
                for lane in lanes_in(leaf.used() & close.bits()) {
                    let found = (M::reported(values[lane]), leaf.id(lane));
                    best = if found < best { found } else { best };
                }
                M::bound(best.0, frame.stretch)
            },
        );
        best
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
