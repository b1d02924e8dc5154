//! parry3d. Its rays have no `t_min`, which is 0 in every row, and its hits have no u, v.

use crate::boxes::Cuboid;
use crate::scenes::{Placement, Walkers};
use crate::{Mesh, MovingSphere};
use anyhow::Result;
use glam::Vec3;
use lanecast::Ray;
use parry3d::bounding_volume::BoundingVolume;
use parry3d::math::{Pose, Rotation};
use parry3d::query::{self, DefaultQueryDispatcher, PointQuery, RayCast, ShapeCastOptions};
use parry3d::shape::{self, Ball, Capsule, CompositeShapeRef, TriMesh};

use super::Caster;
use crate::answers::{Query, Slots};

pub struct Parry(TriMesh);

impl Parry {
    pub fn build(mesh: &Mesh) -> Result<Self> {
        let vertices = mesh.vertices.iter().map(|&vertex| vertex.into()).collect();
        Ok(Self(TriMesh::new(vertices, mesh.faces.clone())?))
    }

    /// Moves the vertices, and refits the tree in place.
    pub fn set_vertices(&mut self, vertices: &[[f32; 3]]) {
        self.0.update_vertices(|all| {
            all.iter_mut().zip(vertices).for_each(|(old, &new)| *old = new.into());
        });
    }

    /// The time of each sphere's first contact.
    pub fn sweep(&self, spheres: &[MovingSphere], times: &mut Vec<Option<f32>>) {
        let (mesh, options) =
            (CompositeShapeRef(&self.0), ShapeCastOptions::with_max_time_of_impact(1.0));
        times.clear();
        times.extend(spheres.iter().map(|&MovingSphere { start, end, radius }| {
            let pose = Pose::from_translation(start.to_array().into());
            let (velocity, ball) = ((end - start).to_array().into(), Ball::new(radius));
            let hit = mesh.cast_shape(&DefaultQueryDispatcher, &pose, velocity, &ball, options);
            hit.map(|(_, hit)| hit.time_of_impact)
        }));
    }

    /// The time of each capsule's first contact.
    pub fn cast_capsules(&self, walkers: &Walkers, times: &mut Vec<Option<f32>>) {
        let (mesh, options) =
            (CompositeShapeRef(&self.0), ShapeCastOptions::with_max_time_of_impact(1.0));
        let capsule = Capsule::new_y(walkers.half, walkers.radius);
        times.clear();
        times.extend(walkers.moves.iter().map(|(position, motion)| {
            let (pose, velocity) =
                (Pose::from_translation(position.to_array().into()), motion.to_array().into());
            let hit = mesh.cast_shape(&DefaultQueryDispatcher, &pose, velocity, &capsule, options);
            hit.map(|(_, hit)| hit.time_of_impact)
        }));
    }

    /// Finds every contact of each capsule, and gives the greatest depth.
    pub fn contacts(&self, walkers: &Walkers, depths: &mut Vec<Option<f32>>) {
        depths.clear();
        depths.extend(walkers.moves.iter().map(|own| self.deepest(walkers, own.0)));
    }

    /// The triangles whose boxes are within the margin of a capsule's.
    pub fn near(&self, walkers: &Walkers, position: Vec3) -> Vec<[Vec3; 3]> {
        let pose = Pose::from_translation(position.to_array().into());
        let around = Capsule::new_y(walkers.half, walkers.radius + walkers.margin()).aabb(&pose);
        let corners = |face| self.0.triangle(face).vertices().map(|own| own.to_array().into());
        self.0.bvh().intersect_aabb(&around).map(corners).collect()
    }

    fn deepest(&self, walkers: &Walkers, position: Vec3) -> Option<f32> {
        let capsule = Capsule::new_y(walkers.half, walkers.radius);
        let pose = Pose::from_translation(position.to_array().into());
        deepest(&self.0, &capsule, pose, walkers.margin())
    }

    /// The nearest point of the surface to each point.
    pub fn project(&self, points: &[[f32; 3]], nearest: &mut Vec<[f32; 3]>) {
        nearest.clear();
        nearest.extend(
            points
                .iter()
                .map(|&point| self.0.project_local_point(point.into(), false).point.to_array()),
        );
    }

    /// How far a sphere is from the mesh at time `t`; negative once it has sunk in.
    pub fn gap(&self, sphere: &MovingSphere, t: f32) -> f32 {
        let center = sphere.start.lerp(sphere.end, t).to_array().into();
        self.0.project_local_point(center, false).point.distance(center) - sphere.radius
    }

    /// Whether the mesh, once placed, is in a ray's way.
    pub fn blocks(&self, placement: &Placement, ray: &Ray) -> bool {
        let rotation = Rotation::from_array(placement.rotation.to_array());
        let pose = Pose::from_parts(placement.position.to_array().into(), rotation);
        let local = query::Ray::new(ray.origin().into(), ray.direction().into())
            .inverse_transform_by(&pose);
        self.is_blocked(&local, ray.t_max())
    }

    /// Stops at the first hit, where the mesh's own `intersects_local_ray` finds the closest.
    fn is_blocked(&self, ray: &query::Ray, t_max: f32) -> bool {
        let mut leaves = self.0.bvh().leaves(|node| node.cast_ray(ray, t_max) < t_max);
        leaves.any(|face| self.0.triangle(face).intersects_local_ray(ray, t_max))
    }
}

/// Finds every contact of a capsule with a mesh, and gives the greatest depth. As in parry's own
/// manifolds, the segment meets each triangle, and the radius comes off after.
pub(super) fn deepest(mesh: &TriMesh, capsule: &Capsule, pose: Pose, margin: f32) -> Option<f32> {
    let around = capsule.aabb(&pose).loosened(margin);
    let contacts = mesh.bvh().intersect_aabb(&around).filter_map(|face| {
        let (triangle, reach) = (mesh.triangle(face), capsule.radius + margin);
        query::details::contact_support_map_support_map(&pose, &triangle, &capsule.segment, reach)
    });
    let depths = contacts.map(|own| capsule.radius - std::hint::black_box(own).dist);
    depths.filter(|&depth| depth >= -margin).reduce(f32::max)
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

/// Oriented boxes.
pub struct Cuboids(Vec<(Pose, shape::Cuboid)>);

impl Cuboids {
    pub fn new(cuboids: &[Cuboid]) -> Self {
        let convert = |cuboid: &Cuboid| {
            let rotation = Rotation::from_array(cuboid.rotation.to_array());
            let pose = Pose::from_parts(cuboid.position.to_array().into(), rotation);
            (pose, shape::Cuboid::new(cuboid.half_extents.to_array().into()))
        };
        Self(cuboids.iter().map(convert).collect())
    }

    pub fn overlaps(&self, pairs: &[[u32; 2]], results: &mut Vec<bool>) {
        results.clear();
        results.extend(pairs.iter().map(|pair| {
            let [(pose_a, a), (pose_b, b)] = pair.map(|index| &self.0[index as usize]);
            query::details::intersection_test_cuboid_cuboid(&pose_a.inv_mul(pose_b), a, b)
        }));
    }
}
