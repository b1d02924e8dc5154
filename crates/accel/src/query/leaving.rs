//! Rays that leave a surface.
//!
//! A point on a surface was rounded, so it lies a little to one side, and a ray from it may cross
//! that surface at once. Such a crossing is told by its geometry, not by its `t`: the ray's origin
//! is within rounding of the tangent plane there.
use crate::scene::SceneTree;
use lanecast_core::{Ray, SceneHit, Vec3};
use lanecast_scalar::{Primitive, body::Body, exact::power_of_two, with_primitive};

/// Allows for a point that took several `f32` operations to compute from a primitive's coordinates.
const ROUNDING: f64 = power_of_two(-21);

impl SceneTree {
    /// The point of a hit, put back on its surface; none if the hit is not of this scene.
    pub fn hit_point(&self, ray: &Ray, hit: &SceneHit) -> Option<[f32; 3]> {
        let index = hit.primitive as usize;
        let object = self.get(hit.object).filter(|object| index < object.primitives().count())?;
        let along = Vec3::from(ray.direction()) * f64::from(hit.crossing.t);
        let near = object.local_point(Vec3::from(ray.origin()) + along);
        let nearest =
            with_primitive!(object.primitives(), index, |shape| shape.widen().nearest(near));
        let local = near - nearest.offset;
        Some(object.map.map_or(local, |map| map.point(local)).rounded())
    }

    /// The rest of a ray, if this hit, which has this normal, is on the surface that it starts on.
    pub fn past_own_surface(&self, ray: &Ray, hit: &SceneHit, normal: [f32; 3]) -> Option<Ray> {
        let object = self.get(hit.object)?;
        let origin = object.local_point(ray.origin().into());
        let local = with_primitive!(object.primitives(), hit.primitive as usize, |shape| shape
            .coordinate_sizes(origin));
        let sizes =
            object.map.map_or(local, |map| map.reach(local) + Vec3::from(map.columns[3]).abs());
        let (normal, t) = (Vec3::from(normal), hit.crossing.t);
        let height = (f64::from(t) * normal.dot(ray.direction().into())).abs();
        let is_own = height <= ROUNDING * normal.abs().dot(sizes) + power_of_two(-147);
        is_own.then(|| ray.with_range(t.next_up(), ray.t_max()))
    }
}
