//! The stretches of a segment in which it may meet a primitive.

use crate::distance::{PrunableMeasure, SearchFrame};
use lanecast_bvh::boxes::unclamped;
use lanecast_bvh::filter::Filter;
use lanecast_bvh::options::WalkOptions;
use lanecast_bvh::scene::{InstanceTree, Object, PlacedTree, SceneTree, SceneVisitor};
use lanecast_bvh::walk::{BeamTest, Child, walk};
use lanecast_core::{Aabb, Error, Triangle, Vec3, memory};
use lanecast_scalar::body::Motion;
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::real::{Real, norm1};
use lanecast_scalar::triangle::{TriangleBody, determinants};
use lanecast_scalar::{Kind, Primitive, with_kind};
use lanecast_simd::{Isa, Kernel, Mask, Simd8, lanes_in, vectorize};

type V = Vec3<f64>;

/// As a share of the sizes of the numbers, this covers their rounding in `f64` many times over.
const ROUNDING: f64 = power_of_two(-42);

/// Replaces `stretches` with ranges of shares of a segment. Outside them, it meets nothing and is in no solid.
pub(super) fn find_stretches(
    scene: &SceneTree,
    options: WalkOptions<'_>,
    [from, to]: [[f32; 3]; 2],
    stretches: &mut Vec<[f64; 2]>,
) -> Result<(), Error> {
    stretches.clear();
    let segment = Motion { start: from.into(), step: V::from(to) - from.into(), radius: 0.0 };
    let mut search = Stretches { options, segment, stretches, outcome: Ok(()) };
    scene.visit(options.isa, &mut search);
    search.outcome
}

struct Stretches<'a> {
    options: WalkOptions<'a>,
    segment: Motion<f64>,
    stretches: &'a mut Vec<[f64; 2]>,
    outcome: Result<(), Error>,
}

impl<'a> SceneVisitor<'a> for Stretches<'a> {
    type Test<S: Simd8> = BeamTest<S>;

    fn filter(&self) -> Filter<'a> {
        self.options.filter
    }

    #[inline(always)]
    fn instance_test<S: Simd8>(&self, s: S, instances: &InstanceTree) -> BeamTest<S> {
        self.segment.node_test(s, SearchFrame::new(instances.tree.bounds(), None))
    }

    fn bound(&self) -> f32 {
        1.0
    }

    fn narrows(&self) -> bool {
        false
    }

    fn visit_planes(&mut self, _: u32, _: &Object) {}

    fn visit_tree(&mut self, placed: PlacedTree<'_>) {
        vectorize!(self.options.isa.unwrap_or(Isa::PORTABLE) => |s| self.walk_tree(s, placed));
    }
}

impl Stretches<'_> {
    #[inline(always)]
    fn walk_tree<S: Simd8>(&mut self, s: S, placed: PlacedTree<'_>) {
        let (tree, frame) =
            (placed.view(), SearchFrame::new(placed.geometry.tree.bounds(), placed.map));
        let Motion { start, step, .. } = self.segment;
        let (start, step) =
            placed.map.map_or((start, step), |map| (map.local_point(start), map.local_step(step)));
        // How far a point of the scene's segment may be from this one, in the tree's frame.
        let slack =
            (self.segment.start.norm1() + self.segment.step.norm1()) * frame.stretch * ROUNDING
                + frame.rounding;
        let line = Line { start, step, slack };
        // A box or a sphere holds a point that rounds into it, in `f32`.
        let rounding = (start.norm1() + step.norm1()) * power_of_two(-23) + power_of_two(-149);
        let rough = Line { slack: slack + rounding, ..line };

        walk(
            s,
            tree,
            &self.segment.node_test(s, frame),
            1.0,
            #[inline(always)]
            |Child { link, .. }| {
                let room = &mut None;
                let leaf = tree.leaf(link, room);
                let is_mesh = leaf.kind() == Kind::Triangles;
                let missed =
                    if is_mesh { line.misses(&Triangle::widen_lanes(s, &leaf)).bits() } else { 0 };
                for lane in lanes_in(leaf.used() & !missed) {
                    let stretch = match is_mesh {
                        true => line.near_triangle(&leaf.shape::<Triangle>(lane)),
                        false => rough.in_box(&with_kind!(leaf.kind(), |Shape| leaf
                            .shape::<Shape>(lane)
                            .bounds())),
                    };
                    if stretch[0] <= stretch[1] && self.outcome.is_ok() {
                        self.outcome = memory::push(self.stretches, stretch);
                    }
                }
                1.0
            },
        );
    }
}

/// The segment, in a tree's frame.
struct Line {
    start: V,
    step: V,
    slack: f64,
}

impl Line {
    /// Whether it surely passes outside an edge.
    #[inline(always)]
    fn misses<T: Real>(&self, &TriangleBody { a, b, c }: &TriangleBody<T>) -> T::Mask {
        let (ab, ac, offset) = (b - a, c - a, a.x.like3(self.start) - a);
        let [det, u, v, _] = determinants(a.x.like3(self.step), offset, ab, ac);
        let (w, size) = (det - u - v, norm1(ab) + norm1(ac));
        let error = size
            * a.x.like(self.step.norm1())
            * ((norm1(offset) + size) * a.x.like(ROUNDING) + a.x.like(4.0 * self.slack));
        u.lesser(v).lesser(w).lt(-error) & error.lt(u.greater(v).greater(w))
    }

    /// Where it is near a triangle's plane, and in its box.
    fn near_triangle(&self, triangle: &Triangle) -> [f64; 2] {
        let TriangleBody { a, b, c } = triangle.widen();
        let (normal, size) = ((b - a).cross(c - a), (b - a).norm1() + (c - a).norm1());
        let error =
            size * size * (((self.start - a).norm1() + self.step.norm1()) * ROUNDING + self.slack);
        let height = normal.dot(self.start - a);
        narrowed(
            self.in_box(&triangle.bounds()),
            [-error - height, error - height],
            normal.dot(self.step),
        )
    }

    fn in_box(&self, bounds: &Aabb) -> [f64; 2] {
        let Aabb { min, max } = unclamped(bounds);
        let (low, high) =
            ((V::from(min) - self.start).to_array(), (V::from(max) - self.start).to_array());
        (0..3).fold([0.0, 1.0], |stretch, i| {
            narrowed(stretch, [low[i] - self.slack, high[i] + self.slack], self.step.to_array()[i])
        })
    }
}

/// The part of a stretch in which a value that grows from zero at some rate is within a range.
fn narrowed([start, end]: [f64; 2], [low, high]: [f64; 2], rate: f64) -> [f64; 2] {
    match rate == 0.0 {
        true if low <= 0.0 && 0.0 <= high => [start, end],
        true => [1.0, 0.0],
        false => [
            start.max((low / rate).min(high / rate) - ROUNDING),
            end.min((low / rate).max(high / rate) + ROUNDING),
        ],
    }
}
