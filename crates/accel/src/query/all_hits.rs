//! All the hits along one ray.

use crate::ray::each_crossing;
use crate::scene::{Filter, InstanceTree, Object, PlacedTree, SceneTree, SceneVisitor};
use crate::walk::beam::BeamTest;
use lanecast_core::{Ray, SceneHit};
use lanecast_scalar::{Primitive, Primitives, triangle::on_border};
use lanecast_simd::{Isa, Simd8, vectorize};

impl SceneTree {
    /// Replaces `hits` with a ray's crossings of each primitive, in no order, and some more than once.
    pub(crate) fn crossings(
        &self,
        isa: Option<Isa>,
        ray: Ray,
        filter: Filter,
        hits: &mut Vec<SceneHit>,
    ) {
        hits.clear();
        if ray.is_valid() {
            self.visit(isa, &mut AllCrossings { scene: self, isa, ray, filter, hits });
        }
    }

    /// Sorts a ray's hits, and keeps one of each crossing.
    pub(crate) fn sort_and_merge_hits(&self, ray: &Ray, hits: &mut Vec<SceneHit>) {
        hits.sort_unstable_by(|a, b| {
            a.crossing
                .t
                .total_cmp(&b.crossing.t)
                .then((a.object, a.primitive).cmp(&(b.object, b.primitive)))
        });
        hits.dedup();

        // Each triangle at an edge or vertex reports the crossing there, with a `t` that may be
        // rounded either way. So the last such crossing of each object is remembered for one step.
        let (mut kept, mut borders) = (0, Vec::<SceneHit>::new());
        for i in 0..hits.len() {
            let hit = hits[i];
            let is_close = |other: &SceneHit| {
                other.crossing.t.next_up() >= hit.crossing.t
                    && hit.crossing.t.next_up() >= other.crossing.t
            };
            let is_alone =
                !hits.get(i + 1).is_some_and(is_close) && !borders.last().is_some_and(is_close);
            if let Some(corners) = (!is_alone).then(|| self.border_triangle(ray, &hit)).flatten() {
                borders.retain(is_close);
                let is_same = |other: &SceneHit| {
                    let is_joined = || {
                        self.border_triangle(ray, other).is_some_and(|others| {
                            others.iter().any(|corner| corners.contains(corner))
                        })
                    };
                    other.object == hit.object
                        && (other.crossing.t == hit.crossing.t || is_joined())
                };
                if borders.iter().any(is_same) {
                    continue;
                }
                borders.push(hit);
            }
            (hits[kept], kept) = (hit, kept + 1);
        }
        hits.truncate(kept);
    }

    /// The corners of the triangle that was hit, if that was exactly on an edge or vertex, or at a seam.
    pub(super) fn border_triangle(&self, ray: &Ray, hit: &SceneHit) -> Option<[[f32; 3]; 3]> {
        let [u, v] = hit.crossing.uv;
        // They are within a step of their true values.
        if u.min(v).min(1.0 - u - v) > 4.0 * f32::EPSILON {
            return None;
        }
        let object = self.get(hit.object)?;
        let Primitives::Triangles { vertices, faces } = object.primitives() else { return None };
        let triangle = Primitives::triangle(vertices, faces[hit.primitive as usize]);
        let ray = object.local_ray(ray).with_range(f32::NEG_INFINITY, f32::INFINITY);
        let is_at_seam = || object.map.is_some() && triangle.intersect(&ray).is_none();
        (on_border(&ray, &triangle) || is_at_seam()).then_some([triangle.a, triangle.b, triangle.c])
    }
}

struct AllCrossings<'a> {
    scene: &'a SceneTree,
    isa: Option<Isa>,
    ray: Ray,
    filter: Filter<'a>,
    hits: &'a mut Vec<SceneHit>,
}

impl<'a> SceneVisitor<'a> for AllCrossings<'a> {
    type Test<S: Simd8> = BeamTest<S>;

    #[inline(always)]
    fn filter(&self) -> Filter<'a> {
        self.filter
    }

    #[inline(always)]
    fn instance_test<S: Simd8>(&self, s: S, instances: &InstanceTree) -> BeamTest<S> {
        instances.beam(self.ray).node_test(s)
    }

    fn bound(&self) -> f32 {
        self.ray.t_max()
    }

    fn visit_planes(&mut self, id: u32, planes: &Object) {
        planes.for_each_crossing(id, &self.ray, self.filter, |hit| self.hits.push(hit));
    }

    fn visit_tree(&mut self, placed: PlacedTree<'_>) {
        let (ray, tree, in_lanes) =
            (placed.local_ray(&self.ray), placed.view(), self.isa.is_some());
        let rays = [&self.ray, &ray];
        self.scene
            .cross_seams(self.isa, &placed, rays, self.filter, &mut |hit| self.hits.push(hit));
        let found = &mut |hit| {
            self.hits.push(placed.scene_hit(hit));
            f32::INFINITY
        };
        if ray.is_valid() {
            let isa = self.isa.unwrap_or(Isa::PORTABLE);
            vectorize!(isa => |s| each_crossing(s, tree, &ray, in_lanes, found));
        }
    }
}
