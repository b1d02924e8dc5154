//! Whether a scene holds a point.

use super::search::{Frame, Search};
use crate::bvh::layout::Leaf;
use crate::scene::{Filter, InstanceTree, Object, PlacedTree, SceneTree, SceneVisitor};
use crate::walk::stack::Child;
use crate::walk::{point::PointTest, visitor::walk};
use crate::winding::{Direction, Frontier, Interior, RayCount, TRIANGLE_PASSES, is_past_half};
use lanecast_core::{SceneHit, Vec3, paths::Path};
use lanecast_scalar::{Kind, Primitive, measure::Distance, winding::Estimate, with_kind};
use lanecast_simd::{Fields, Isa, Lanes, Mask, Simd8, lanes_in, vectorize};

/// Far from every axis and diagonal, and long enough that no `t` overflows.
const DIRECTIONS: [[f32; 3]; 2] = [[2.9, 1.3, 3.7], [3.1, 2.3, 1.9]];

/// The inside test on a scene, with working memory that lasts from one point to the next.
pub struct InsideTest<'a> {
    directions: [Direction; 2],
    rays: RayCount<'a>,
    frontier: Frontier<'a>,
    /// The ids of the placed objects whose boxes hold the point.
    around: Vec<u32>,
    crossings: Vec<SceneHit>,
}

impl<'a> InsideTest<'a> {
    /// This allocates nothing.
    pub fn new(scene: &'a SceneTree, isa: Option<Isa>) -> Self {
        Self {
            directions: DIRECTIONS.map(Direction::new),
            rays: RayCount::new(scene, isa),
            frontier: Frontier::default(),
            around: Vec::new(),
            crossings: Vec::new(),
        }
    }

    /// Whether a point is inside any one object, by the parity of its crossings.
    pub fn holds_by_parity(&mut self, point: Vec3<f64>, filter: Filter) -> bool {
        let (scene, isa) = (self.rays.scene, self.rays.isa);
        self.is_held(point, filter)
            || scene.has_odd_crossings(isa, point.rounded(), filter, &mut self.crossings)
    }

    fn is_held(&mut self, point: Vec3<f64>, filter: Filter) -> bool {
        self.around.clear();
        let (isa, around) = (self.rays.isa, &mut self.around);
        let mut primitives = AnyHolds { isa, point, filter, is_held: false, around };
        self.rays.scene.visit(isa, &mut primitives);
        primitives.is_held
    }

    /// Whether a point is inside.
    pub fn holds(&mut self, point: Vec3<f64>, filter: Filter) -> bool {
        let (scene, is_held) = (self.rays.scene, self.is_held(point, filter));
        let interior = scene.interior.get_or_init(|| Interior::new(scene));
        self.rays.filter = filter;
        let by_rays = |direction| {
            self.rays.direction = direction;
            self.frontier.decide(&mut self.rays, interior, &self.around, point)
        };
        let by_triangles = |&far| {
            Path::TriangleSum.count();
            is_past_half(winding_sum(scene, filter, point, far), 0.0)
        };
        is_held
            || self
                .directions
                .into_iter()
                .find_map(by_rays)
                .or_else(|| TRIANGLE_PASSES.iter().find_map(by_triangles))
                == Some(true)
    }
}

/// The winding number of a scene's triangles.
fn winding_sum(scene: &SceneTree, filter: Filter, point: Vec3<f64>, far: f64) -> Estimate {
    let each = scene.objects().filter(|own| filter.sees(own.1)).map(|(_, object)| {
        object.geometry.winding.tree(object.primitives()).winding(object.local_point(point), far)
    });
    each.fold(Estimate::default(), |a, b| a + b)
}

/// Looks for a primitive that holds a point, as even a triangle that no ray can hit may.
struct AnyHolds<'a> {
    isa: Option<Isa>,
    point: Vec3<f64>,
    filter: Filter,
    is_held: bool,
    /// The placed objects that it looked in.
    around: &'a mut Vec<u32>,
}

impl SceneVisitor for AnyHolds<'_> {
    type Test<S: Simd8> = PointTest<S>;

    #[inline(always)]
    fn filter(&self) -> Filter {
        self.filter
    }

    #[inline(always)]
    fn instance_test<S: Simd8>(&self, s: S, instances: &InstanceTree) -> PointTest<S> {
        Distance(self.point).node_test(s, Frame::new(instances.tree.bounds(), None))
    }

    fn bound(&self) -> f32 {
        if self.is_held { f32::NEG_INFINITY } else { Distance::bound(0.0, 1.0) }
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
            Distance(point).node_test(s, Frame::new(placed.geometry.tree.bounds(), None)),
            placed.view(),
        );
        walk(
            s,
            tree,
            &test,
            self.bound(),
            #[inline(always)]
            |Child { link, .. }| {
                let leaf = tree.leaf(link);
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
    let (a, b, c) = (leaf.vector(s, 0), leaf.vector(s, 3), leaf.vector(s, 6));
    let min = Vec3::new(a.x.min(b.x).min(c.x), a.y.min(b.y).min(c.y), a.z.min(b.z).min(c.z));
    let max = Vec3::new(a.x.max(b.x).max(c.x), a.y.max(b.y).max(c.y), a.z.max(b.z).max(c.z));
    test.meets([min, max]).bits()
}
