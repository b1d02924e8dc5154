//! Whether a scene holds a point.

use super::object::{EVERY_BIT, Object};
use crate::{Ray, Scene};
use lanecast_accel::Mesh;
use lanecast_accel::winding::{Border, WindingTree};
use lanecast_core::{Crossing, Vec3};
use lanecast_scalar::measure::Distance;
use lanecast_scalar::{Primitives, winding};
use lanecast_simd::Isa;

/// Far from every axis and diagonal, and long enough that no `t` overflows.
const DIRECTIONS: [[f32; 3]; 2] = [[2.9, 1.3, 3.7], [-3.1, 2.3, -1.9]];
/// For each pass over the border, the error that its dipoles may add, and whether it runs in lanes.
const BORDER_PASSES: [(f64, bool); 4] = [(1.0, true), (0.1, true), (0.003, true), (0.0, false)];
/// For each pass over the triangles, how many radii away a group is a dipole. The last has no error.
const TRIANGLE_PASSES: [f64; 5] = [3.0, 5.0, 12.0, 48.0, f64::INFINITY];
/// Closer than this to a half, only the triangles decide, as they do so alike on every back end.
const MARGIN: f64 = 1e-6;

/// What the first inside test learns about a scene.
pub(crate) struct Interior {
    /// Of the plain meshes.
    border: Border,
    /// The other meshes.
    placed: Vec<u32>,
}

impl Scene {
    pub(crate) fn holds(&self, isa: Option<Isa>, point: Vec3<f64>) -> bool {
        let interior = self.interior.get_or_init(|| self.survey());
        let by_ray =
            |&direction| self.wound_by_ray(isa, interior, Ray::new(point.rounded(), direction));
        let by_triangles =
            |&far| is_past_half(wound(self.objects().map(|own| own.1), point, far), 0.0);
        self.in_primitive(isa, point)
            || DIRECTIONS
                .iter()
                .find_map(by_ray)
                .or_else(|| TRIANGLE_PASSES.iter().find_map(by_triangles))
                == Some(true)
    }

    fn survey(&self) -> Interior {
        let plain = self.objects().filter(|(_, object)| object.is_plain());
        let placed = self.objects().filter(|(_, object)| is_mesh(object) && !object.is_plain());
        Interior {
            border: Border::new(plain.map(|(_, object)| object.primitives())),
            placed: placed.map(|(id, _)| id).collect(),
        }
    }

    /// Takes the plain meshes' winding number from a ray's crossings and their border. None if the
    /// ray starts on a triangle or passes near an edge, or the sum is too close to a half.
    fn wound_by_ray(&self, isa: Option<Isa>, interior: &Interior, ray: Ray) -> Option<bool> {
        let mut hits = Vec::new();
        self.crossings(isa, (ray, EVERY_BIT), &mut hits);
        hits.retain(|hit| self.get(hit.object).is_some_and(|own| is_mesh(own) && own.is_plain()));
        hits.sort_unstable_by_key(|hit| (hit.object, hit.primitive));
        hits.dedup();
        let signed = |Crossing { t, uv: [u, v], front }| {
            (t > 0.0 && u > 0.0 && v > 0.0 && u + v < 1.0 - 4.0 * f32::EPSILON)
                .then_some(if front { -1.0 } else { 1.0 })
        };
        let crossings: f64 = hits.iter().map(|hit| signed(hit.crossing)).sum::<Option<_>>()?;
        BORDER_PASSES.into_iter().zip(TRIANGLE_PASSES).find_map(|((budget, in_lanes), far)| {
            let ends = [ray.origin(), ray.direction()];
            let [border, error] = interior.border.sum(isa.filter(|_| in_lanes), ends, budget);
            let placed = interior.placed.iter().filter_map(|&id| self.get(id));
            let [rest, rest_error] = wound(placed, ray.origin().into(), far);
            is_past_half([crossings + border + rest, error + rest_error], MARGIN)
        })
    }

    /// Whether a primitive holds the point, as even a triangle that no ray can hit may. Any that does
    /// is in a leaf whose box does.
    fn in_primitive(&self, isa: Option<Isa>, point: Vec3<f64>) -> bool {
        let holds = |mesh: &Mesh, local: Vec3<f64>| {
            let mut ids = Vec::new();
            mesh.tree.within(isa, &Distance(local), 0.0, &mut ids);
            ids.into_iter().map(|id| mesh.objects.locate(id)).any(|(object, index)| {
                match mesh.objects.primitives(object) {
                    Primitives::Spheres(all) => winding::holds(all[index as usize], local),
                    Primitives::Boxes(all) => winding::holds(all[index as usize], local),
                    Primitives::Triangles { vertices, faces } => {
                        let triangle = Primitives::triangle(vertices, faces[index as usize]);
                        winding::touches(&triangle, local)
                    }
                    Primitives::Planes(_) => false,
                }
            })
        };
        let mut near = Vec::new();
        self.instances.crowd.tree.within(isa, &Distance(point), 0.0, &mut near);
        let mut instances =
            near.into_iter().map(|index| &self.instances.crowd.list[index as usize]);
        holds(&self.merged, point)
            || instances.any(|instance| {
                holds(&instance.mesh, instance.map.map_or(point, |map| map.local_point(point)))
            })
    }
}

fn is_mesh(object: &Object) -> bool {
    matches!(object.primitives(), Primitives::Triangles { .. })
}

/// Whether a winding number's size is over a half, if its error and a margin cannot change that.
fn is_past_half([sum, error]: [f64; 2], margin: f64) -> Option<bool> {
    let excess = sum.abs() - 0.5;
    (excess.abs() >= error + margin && error.is_finite()).then_some(excess > 0.0)
}

/// The winding number of some objects' triangles, and a bound on its error.
fn wound<'a>(objects: impl Iterator<Item = &'a Object>, point: Vec3<f64>, far: f64) -> [f64; 2] {
    let each = objects.map(|object| {
        let Primitives::Triangles { vertices, faces } = object.primitives() else {
            return [0.0; 2];
        };
        let build = || {
            WindingTree::new(
                faces.iter().map(|&face| Primitives::triangle(vertices, face)).collect(),
            )
        };
        object.geometry.winding.get_or_init(build).winding(object.local_point(point), far)
    });
    each.fold([0.0; 2], |a, b| [a[0] + b[0], a[1] + b[1]])
}
