//! obvhs, with its compressed wide tree and its binary one.

use std::time::Duration;

use crate::Mesh;
use lanecast::Ray;
use obvhs::BvhBuildParams;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::builder::build_bvh2_from_tris;
use obvhs::cwbvh::CwBvh;
use obvhs::cwbvh::builder::build_cwbvh_from_tris;
use obvhs::ray::RayHit;
use obvhs::rt_triangle::RtTriangle;
use obvhs::triangle::Triangle;

use super::Caster;
use crate::answers::{Query, Slots};

pub struct Trees {
    wide: Tree<CwBvh>,
    binary: Tree<Bvh2>,
}

/// A tree with its triangles in leaf order, which saves a look-up for each test.
struct Tree<Bvh> {
    bvh: Bvh,
    triangles: Vec<RtTriangle>,
}

impl Trees {
    pub fn build(mesh: &Mesh) -> Self {
        let triangle = |face| {
            let [v0, v1, v2] = mesh.corners(face).map(|corner| corner.to_array().into());
            Triangle { v0, v1, v2 }
        };
        let triangles: Vec<Triangle> = (0..mesh.faces.len()).map(triangle).collect();
        let in_order = |indices: &[u32]| {
            let listed = indices.iter().map(|&index| &triangles[index as usize]);
            listed.map(|t| RtTriangle::new(t.v0, t.v1, t.v2)).collect()
        };
        let (preset, unused) = (BvhBuildParams::slow_build, &mut Duration::default());
        let wide = build_cwbvh_from_tris(&triangles, preset(), unused);
        let binary = build_bvh2_from_tris(&triangles, preset(), unused);
        Self {
            wide: Tree { triangles: in_order(&wide.primitive_indices), bvh: wide },
            binary: Tree { triangles: in_order(&binary.primitive_indices), bvh: binary },
        }
    }

    pub fn casters(&self) -> [Box<dyn Caster + '_>; 2] {
        [Box::new(&self.wide), Box::new(&self.binary)]
    }
}

/// The two trees have the same methods but no trait in common.
macro_rules! caster {
    ($bvh:ident) => {
        impl Caster for Tree<$bvh> {
            fn setting(&self) -> String {
                concat!(stringify!($bvh), " slow_build").into()
            }

            fn cast(&self, query: Query, rays: &[Ray], mut slots: Slots) {
                let test = |ray: &obvhs::ray::Ray, id: usize| self.triangles[id].intersect(ray);
                for (index, ray) in rays.iter().enumerate() {
                    let (origin, direction) = (ray.origin().into(), ray.direction().into());
                    let ray = obvhs::ray::Ray::new(origin, direction, ray.t_min(), ray.t_max());
                    if query == Query::Any {
                        slots.blocked[index] = !self.bvh.ray_traverse_miss(ray, test);
                        continue;
                    }
                    let mut hit = RayHit::none();
                    let found = self.bvh.ray_traverse(ray, &mut hit, test).then(|| {
                        let id = hit.primitive_id as usize;
                        let uv = self.triangles[id].compute_barycentric(&ray);
                        (hit.t, self.bvh.primitive_indices[id], uv.into())
                    });
                    slots.set(index, found);
                }
            }
        }
    };
}

caster!(CwBvh);
caster!(Bvh2);
