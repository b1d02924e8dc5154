//! parry3d. Its rays have no `t_min`, which is 0 in every row, and its hits have no u, v.

use anyhow::Result;
use lanecast::Ray;
use lanecast_benches::Mesh;
use parry3d::query::{self, RayCast};
use parry3d::shape::{CompositeShapeRef, TriMesh};

use super::Caster;
use crate::answers::{Query, Slots};

pub struct Parry(TriMesh);

impl Parry {
    pub fn build(mesh: &Mesh) -> Result<Self> {
        let vertices = mesh.vertices.iter().map(|&vertex| vertex.into()).collect();
        Ok(Self(TriMesh::new(vertices, mesh.faces.clone())?))
    }

    /// Stops at the first hit, where the mesh's own `intersects_local_ray` finds the closest.
    fn is_blocked(&self, ray: &query::Ray, t_max: f32) -> bool {
        let mut leaves = self.0.bvh().leaves(|node| node.cast_ray(ray, t_max) < t_max);
        leaves.any(|face| self.0.triangle(face).intersects_local_ray(ray, t_max))
    }
}

impl Caster for Parry {
    fn setting(&self) -> String {
        "TriMesh".into()
    }

    fn cast(&self, query: Query, rays: &[Ray], mut slots: Slots) {
        for (index, ray) in rays.iter().enumerate() {
            // parry marks a missed node with the largest finite number.
            let t_max = ray.t_max().min(f32::MAX);
            let ray = query::Ray::new(ray.origin().into(), ray.direction().into());
            match query {
                Query::Closest => {
                    let hit = CompositeShapeRef(&self.0).cast_local_ray(&ray, t_max, false);
                    slots.set(index, hit.map(|(face, t)| (t, face, [0.0; 2])));
                }
                Query::Any => slots.blocked[index] = self.is_blocked(&ray, t_max),
            }
        }
    }
}
