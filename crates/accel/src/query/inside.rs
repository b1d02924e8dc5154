//! Whether a scene holds a point.

use super::nearest::{Frame, Search};
use crate::bvh::layout::Tree;
use crate::scene::{EVERY_BIT, InstanceTree, Object, PlacedTree, SceneTree, SceneVisitor};
use crate::walk::stack::Child;
use crate::walk::{point::PointTest, visitor::walk};
use crate::winding::{Border, Interior};
use lanecast_core::{Crossing, Ray, SceneHit, Vec3};
use lanecast_scalar::{Primitive, Primitives, measure::Distance, winding::Estimate, with_kind};
use lanecast_simd::{Isa, Simd8, vectorize};

/// Far from every axis and diagonal, and long enough that no `t` overflows.
const DIRECTIONS: [[f32; 3]; 2] = [[2.9, 1.3, 3.7], [-3.1, 2.3, -1.9]];
/// For each pass over the border, the error that its dipoles may add, and whether it runs in lanes.
const BORDER_PASSES: [(f64, bool); 4] = [(1.0, true), (0.1, true), (0.003, true), (0.0, false)];
/// For each pass over the triangles, how many radii away a group is a dipole. The last has no error.
const TRIANGLE_PASSES: [f64; 5] = [3.0, 5.0, 12.0, 48.0, f64::INFINITY];
/// Closer than this to a half, only the triangles decide, as they do so alike on every back end.
const MARGIN: f64 = 1e-6;

impl SceneTree {
    /// The inside test.
    pub fn holds(&self, isa: Option<Isa>, point: Vec3<f64>) -> bool {
        let interior = self.interior.get_or_init(|| self.find_borders());
        let by_ray =
            |&direction| self.inside_by_ray(isa, interior, Ray::new(point.rounded(), direction));
        let by_triangles =
            |&far| is_past_half(winding_sum(self.objects().map(|own| own.1), point, far), 0.0);
        let mut primitives = AnyHolds { isa, point, is_held: false };
        self.visit(isa, &mut primitives);
        primitives.is_held
            || DIRECTIONS
                .iter()
                .find_map(by_ray)
                .or_else(|| TRIANGLE_PASSES.iter().find_map(by_triangles))
                == Some(true)
    }

    fn find_borders(&self) -> Interior {
        let plain = self.objects().filter(|(_, object)| object.is_plain());
        let placed = self.objects().filter(|(_, object)| is_mesh(object) && !object.is_plain());
        Interior {
            border: Border::new(plain.map(|(_, own)| (own.primitives(), own.orientation()))),
            placed: placed.map(|(id, _)| id).collect(),
        }
    }

    /// Takes the plain meshes' winding number from a ray's crossings and their border. None if the
    /// ray starts on a triangle or passes near an edge, or the sum is too close to a half.
    fn inside_by_ray(&self, isa: Option<Isa>, interior: &Interior, ray: Ray) -> Option<bool> {
        let mut hits = Vec::new();
        self.crossings(isa, ray, EVERY_BIT, &mut hits);
        hits.retain(|hit| self.get(hit.object).is_some_and(|own| is_mesh(own) && own.is_plain()));
        hits.sort_unstable_by_key(|hit| (hit.object, hit.primitive));
        hits.dedup();
        let signed = |hit: &SceneHit| {
            let Crossing { t, uv: [u, v], front } = hit.crossing;
            let sign = f64::from(self.get(hit.object)?.orientation().sign(hit.primitive as usize));
            (t > 0.0 && u > 0.0 && v > 0.0 && u + v < 1.0 - 4.0 * f32::EPSILON)
                .then_some(if front { -sign } else { sign })
        };
        let crossings: f64 = hits.iter().map(signed).sum::<Option<_>>()?;
        BORDER_PASSES.into_iter().zip(TRIANGLE_PASSES).find_map(|((budget, in_lanes), far)| {
            let border = interior.border.sum(isa.filter(|_| in_lanes), &ray, budget);
            let placed = interior.placed.iter().filter_map(|&id| self.get(id));
            let rest = winding_sum(placed, ray.origin().into(), far);
            is_past_half(Estimate { value: crossings, error: 0.0 } + border + rest, MARGIN)
        })
    }
}

fn is_mesh(object: &Object) -> bool {
    matches!(object.primitives(), Primitives::Triangles { .. })
}

/// Whether a winding number's size is over a half, if its error and a margin cannot change that.
fn is_past_half(Estimate { value, error }: Estimate, margin: f64) -> Option<bool> {
    let excess = value.abs() - 0.5;
    (excess.abs() >= error + margin && error.is_finite()).then_some(excess > 0.0)
}

/// The winding number of some objects' triangles.
fn winding_sum<'a>(
    objects: impl Iterator<Item = &'a Object>,
    point: Vec3<f64>,
    far: f64,
) -> Estimate {
    let each = objects.map(|object| {
        object.geometry.winding.tree(object.primitives()).winding(object.local_point(point), far)
    });
    each.fold(Estimate::default(), |a, b| a + b)
}

/// Looks for a primitive that holds a point, as even a triangle that no ray can hit may.
struct AnyHolds {
    isa: Option<Isa>,
    point: Vec3<f64>,
    is_held: bool,
}

impl SceneVisitor for AnyHolds {
    type Test<S: Simd8> = PointTest<S>;

    #[inline(always)]
    fn instance_test<S: Simd8>(&self, s: S, instances: &InstanceTree) -> PointTest<S> {
        Distance(self.point).node_test(s, Frame::new(&instances.tree, None))
    }

    fn bound(&self) -> f32 {
        if self.is_held { f32::NEG_INFINITY } else { Distance::bound(0.0, 1.0) }
    }

    fn visit_planes(&mut self, _: u32, _: &Object) {}

    fn visit_tree(&mut self, placed: PlacedTree<'_>) {
        let point = placed.map.map_or(self.point, |map| map.local_point(self.point));
        let isa = self.isa.unwrap_or(Isa::PORTABLE);
        vectorize!(isa => |s| self.search(s, &placed.geometry.tree, point));
    }
}

impl AnyHolds {
    #[inline(always)]
    fn search<S: Simd8>(&mut self, s: S, tree: &Tree, point: Vec3<f64>) {
        let (test, tree) = (Distance(point).node_test(s, Frame::new(tree, None)), tree.view());
        walk(s, tree, &test, self.bound(), |Child { link, .. }| {
            let (leaf, mut lanes) = (tree.leaf(link), 0..link.count());
            self.is_held |=
                with_kind!(leaf.kind(), |Shape| lanes.any(|i| leaf.shape::<Shape>(i).holds(point)));
            self.bound()
        });
    }
}
