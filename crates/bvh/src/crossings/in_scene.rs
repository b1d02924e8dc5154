//! Each crossing of one ray with a scene, in no order.

use super::in_tree::each_crossing;
use crate::filter::Filter;
use crate::scene::{InstanceTree, Object, PlacedTree, SceneTree, SceneVisitor};
use crate::walk::BeamTest;
use lanecast_core::{Ray, SceneHit};
use lanecast_scalar::Primitive;
use lanecast_scalar::triangle::on_border;
use lanecast_simd::{Isa, Simd8, vectorize};

impl SceneTree {
    /// Replaces `hits` with a ray's crossings of each primitive, in no order, and some more than once.
    pub fn crossings(&self, isa: Option<Isa>, ray: Ray, filter: Filter, hits: &mut Vec<SceneHit>) {
        hits.clear();
        if ray.is_valid() {
            self.visit(isa, &mut AllCrossings { scene: self, isa, ray, filter, hits });
        }
    }

    /// The corners of the triangle that was hit, if that was exactly on an edge or vertex, or at a seam.
    #[inline]
    pub fn border_triangle(&self, ray: &Ray, hit: &SceneHit) -> Option<[[f32; 3]; 3]> {
        let [u, v] = hit.crossing.uv;
        // They are within a step of their true values.
        if u.min(v).min(1.0 - u - v) > 4.0 * f32::EPSILON {
            return None;
        }
        let object = self.get(hit.object)?;
        let triangle =
            Some(object.geometry.mesh()).filter(|mesh| !mesh.is_empty())?.triangle(hit.primitive);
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
