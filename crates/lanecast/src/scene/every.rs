//! All the hits along one ray.

use super::object::Struck;
use crate::{Ray, Scene};
use lanecast_scalar::{Primitives, triangle::on_border};
use lanecast_simd::Isa;

impl Scene {
    /// Replaces `hits` with all of a ray's, in order.
    pub(crate) fn every_hit(
        &self,
        isa: Option<Isa>,
        (ray, mask): (Ray, u32),
        hits: &mut Vec<Struck>,
    ) {
        self.crossings(isa, (ray, mask), hits);
        self.tidy(&ray, hits);
    }

    /// Replaces `hits` with a ray's crossings of each primitive, in no order, and some more than once.
    pub(crate) fn crossings(
        &self,
        isa: Option<Isa>,
        (ray, mask): (Ray, u32),
        hits: &mut Vec<Struck>,
    ) {
        hits.clear();
        if mask == 0 || !ray.is_valid() {
            return;
        }
        self.merged.tree.every_hit(isa, &ray, |found| hits.push(self.name(found)));
        self.instances.along(isa, (ray, mask), |instance, local| {
            let object = instance.object;
            instance.mesh.tree.every_hit(isa, local, |found| {
                hits.push(Struck { crossing: found.crossing, object, primitive: found.id })
            });
            f32::INFINITY
        });
        self.plane_objects().for_each(|(id, object)| {
            object.test_each(id, (&ray, mask), |struck| hits.push(struck))
        });
    }

    /// Sorts a ray's hits, and keeps one of each crossing.
    pub(crate) fn tidy(&self, ray: &Ray, hits: &mut Vec<Struck>) {
        hits.sort_unstable_by(|a, b| {
            a.crossing
                .t
                .total_cmp(&b.crossing.t)
                .then((a.object, a.primitive).cmp(&(b.object, b.primitive)))
        });
        hits.dedup();

        // Each triangle at an edge or vertex reports the crossing there, with a `t` that may be
        // rounded either way. So the last such crossing of each object is remembered for one step.
        let (mut kept, mut borders) = (0, Vec::<Struck>::new());
        for i in 0..hits.len() {
            let hit = hits[i];
            let is_close = |other: &Struck| {
                other.crossing.t.next_up() >= hit.crossing.t
                    && hit.crossing.t.next_up() >= other.crossing.t
            };
            let is_alone =
                !hits.get(i + 1).is_some_and(is_close) && !borders.last().is_some_and(is_close);
            if let Some(corners) = (!is_alone).then(|| self.border_triangle(ray, &hit)).flatten() {
                borders.retain(is_close);
                let is_same = |other: &Struck| {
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

    /// The corners of the triangle that was hit, if that was exactly on an edge or vertex.
    fn border_triangle(&self, ray: &Ray, hit: &Struck) -> Option<[[f32; 3]; 3]> {
        let object = self.get(hit.object)?;
        let Primitives::Triangles { vertices, faces } = object.primitives() else { return None };
        let triangle = Primitives::triangle(vertices, faces[hit.primitive as usize]);
        on_border(&object.local_ray(ray), &triangle).then_some([triangle.a, triangle.b, triangle.c])
    }
}
