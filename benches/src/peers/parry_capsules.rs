//! Rays against capsules in parry3d: a tree of its own over bare shapes, which is quicker than a `Compound`.

use lanecast::Ray;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use parry3d::query::{self, RayCast};
use parry3d::shape::Capsule;

use super::Caster;
use crate::answers::{Query, Slots};

pub struct Capsules {
    shapes: Vec<Capsule>,
    tree: Bvh,
}

impl Capsules {
    pub fn build(all: &[lanecast::Capsule]) -> Self {
        let shapes: Vec<_> =
            all.iter().map(|own| Capsule::new(own.a.into(), own.b.into(), own.radius)).collect();
        let boxes: Vec<_> = shapes.iter().map(Capsule::local_aabb).collect();
        Self { shapes, tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes) }
    }
}

impl Caster for Capsules {
    fn setting(&self) -> String {
        "Bvh".into()
    }

    fn cast(&self, query: Query, rays: &[Ray], mut slots: Slots) {
        for (index, ray) in rays.iter().enumerate() {
            let (t_max, ray) = (
                ray.t_max().min(f32::MAX),
                query::Ray::new(ray.origin().into(), ray.direction().into()),
            );
            let hit = self.tree.cast_ray(&ray, t_max, |id, t_max| {
                self.shapes[id as usize].cast_local_ray(&ray, t_max, false)
            });
            match query {
                Query::Closest => slots.set(index, hit.map(|(id, t)| (t, id, [0.0; 2]))),
                Query::Any => slots.blocked[index] = hit.is_some(),
            }
        }
    }
}
