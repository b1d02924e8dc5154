//! A ray's closest hit among those that the caller's test accepts.

use super::in_tree::each_crossing;
use crate::filter::Filter;
use crate::scene::{InstanceTree, Object, PlacedTree, SceneTree, SceneVisitor};
use crate::walk::BeamTest;
use lanecast_core::{Ray, SceneHit};
use lanecast_simd::{Isa, Simd8, vectorize};

impl SceneTree {
    /// Hits are offered to `accepts` in no set order, and some more than once.
    pub fn closest_accepted(
        &self,
        isa: Option<Isa>,
        ray: Ray,
        filter: Filter,
        accepts: &dyn Fn(&SceneHit) -> bool,
    ) -> SceneHit {
        let mut visitor = Accepted { scene: self, isa, ray, filter, accepts, best: SceneHit::MISS };
        if ray.is_valid() {
            self.visit(isa, &mut visitor);
        }
        visitor.best
    }
}

struct Accepted<'a> {
    scene: &'a SceneTree,
    isa: Option<Isa>,
    ray: Ray,
    filter: Filter<'a>,
    accepts: &'a dyn Fn(&SceneHit) -> bool,
    best: SceneHit,
}

impl Accepted<'_> {
    fn offer(&mut self, hit: SceneHit) {
        if hit.beats(&self.best) && (self.accepts)(&hit) {
            (self.best, self.ray) = (hit, self.ray.with_range(self.ray.t_min(), hit.crossing.t));
        }
    }
}

impl<'a> SceneVisitor<'a> for Accepted<'a> {
    type Test<S: Simd8> = BeamTest<S>;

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
        planes.for_each_crossing(id, &{ self.ray }, self.filter, |hit| self.offer(hit));
    }

    fn visit_tree(&mut self, placed: PlacedTree<'_>) {
        let Self { scene, isa, ray: whole, filter, .. } = *self;
        let ray = placed.local_ray(&whole);
        scene.cross_seams(isa, &placed, [&whole, &ray], filter, &mut |hit| self.offer(hit));
        let found = &mut |hit| {
            self.offer(placed.scene_hit(hit));
            self.bound()
        };
        if ray.is_valid() {
            let view = placed.view();
            vectorize!(isa.unwrap_or(Isa::PORTABLE) => |s| each_crossing(s, view, &ray, isa.is_some(), found));
        }
    }
}
