//! One ray's closest or any hit in a scene.

use crate::planes::first_plane;
use crate::single::cast_in_tree;
use lanecast_bvh::filter::Filter;
use lanecast_bvh::options::WalkOptions;
use lanecast_bvh::scene::{InstanceTree, Object, PlacedTree, SceneTree, SceneVisitor};
use lanecast_bvh::walk::BeamTest;
use lanecast_core::{Ray, SceneHit};
use lanecast_scalar::Primitives;
use lanecast_simd::{Isa, Simd8};

/// A ray's closest hit, and the normal there. It does not allocate.
#[inline]
pub fn closest_hit(
    scene: &SceneTree,
    ray: &Ray,
    options: WalkOptions,
) -> Option<(SceneHit, [f32; 3])> {
    let (hit, normal) = first_hit::<false>(scene, options.isa, ray, options.filter)?;
    Some((hit, normal.unwrap_or_else(|| scene.normal(ray, &hit))))
}

/// Whether a ray hits anything. It does not allocate.
#[inline]
pub fn any_hit(scene: &SceneTree, ray: &Ray, options: WalkOptions) -> bool {
    first_hit::<true>(scene, options.isa, ray, options.filter).is_some()
}

#[inline(always)]
pub(crate) fn first_hit<const ANY: bool>(
    scene: &SceneTree,
    isa: Option<Isa>,
    ray: &Ray,
    filter: Filter,
) -> Option<(SceneHit, Option<[f32; 3]>)> {
    if scene.is_all_shared() {
        // The usual scene needs no visitor, which a lone ray would notice.
        let mut storage = None;
        let shared = scene.shared_tree(filter, &mut storage)?;
        let (hit, normal) =
            cast_in_tree::<ANY>(&shared.geometry.tree, shared.leaf_filter, isa, ray);
        hit.is_hit().then(|| (if ANY { SceneHit::MISS } else { shared.scene_hit(hit) }, normal))
    } else {
        let mut visitor = FirstHit::<ANY>::new(scene, isa, *ray, filter);
        if ray.is_valid() {
            scene.visit(isa, &mut visitor);
        }
        visitor.best.is_hit().then_some((visitor.best, visitor.normal))
    }
}

/// Looks for a valid ray's closest hit, or any hit.
pub(crate) struct FirstHit<'a, const ANY: bool> {
    scene: &'a SceneTree,
    isa: Option<Isa>,
    ray: Ray,
    filter: Filter<'a>,
    pub best: SceneHit,
    /// The normal at the best hit, if it was cheap to find.
    normal: Option<[f32; 3]>,
}

impl<'a, const ANY: bool> FirstHit<'a, ANY> {
    #[inline]
    pub fn new(scene: &'a SceneTree, isa: Option<Isa>, ray: Ray, filter: Filter<'a>) -> Self {
        Self { scene, isa, ray, filter, best: SceneHit::MISS, normal: None }
    }

    #[inline]
    fn offer(&mut self, hit: SceneHit, normal: Option<[f32; 3]>) {
        if hit.beats(&self.best) {
            (self.best, self.normal) = (hit, normal);
            let end = if ANY { f32::NEG_INFINITY } else { hit.crossing.t };
            self.ray = self.ray.with_range(self.ray.t_min(), end);
        }
    }
}

impl<'a, const ANY: bool> SceneVisitor<'a> for FirstHit<'a, ANY> {
    type Test<S: Simd8> = BeamTest<S>;

    #[inline(always)]
    fn filter(&self) -> Filter<'a> {
        self.filter
    }

    #[inline(always)]
    fn instance_test<S: Simd8>(&self, s: S, instances: &InstanceTree) -> BeamTest<S> {
        instances.beam(self.ray).node_test(s)
    }

    #[inline(always)]
    fn bound(&self) -> f32 {
        self.ray.t_max()
    }

    fn visit_planes(&mut self, id: u32, planes: &Object) {
        if let (Primitives::Planes(all), ray) = (planes.primitives(), planes.local_ray(&self.ray))
            && ray.is_valid()
            && let Some((crossing, primitive)) = first_plane(self.isa, all, &ray, self.filter.side)
        {
            self.offer(SceneHit { crossing, object: id, primitive }, None);
        }
    }

    #[inline]
    fn visit_tree(&mut self, placed: PlacedTree<'_>) {
        let Self { scene, isa, ray, filter, .. } = *self;
        let local = placed.local_ray(&ray);
        scene.cross_seams(isa, &placed, [&ray, &local], filter, &mut |hit| self.offer(hit, None));
        let (hit, normal) =
            cast_in_tree::<ANY>(&placed.geometry.tree, placed.leaf_filter, isa, &local);
        if hit.is_hit() {
            // Any hit names no primitive, so it has none to look up.
            let hit =
                if ANY { SceneHit { object: 0, ..SceneHit::MISS } } else { placed.scene_hit(hit) };
            self.offer(hit, normal.filter(|_| placed.map.is_none()));
        }
    }
}
