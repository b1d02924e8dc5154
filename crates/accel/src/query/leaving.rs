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
        let (ray, t) = (object.local_ray(ray), hit.crossing.t);
        let local =
            with_primitive!(object.primitives(), index, |shape| on_surface(shape, &ray, t, near));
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

/// The point of a shape that stands for `near`, where a ray hits it at `t`.
fn on_surface(shape: &impl Primitive, ray: &Ray, t: f32, near: Vec3<f64>) -> Vec3<f64> {
    let nearest = near - shape.widen().nearest(near).offset;
    // A point that is on the right face to within rounding can stay, as `spawn` allows for that.
    let slack = (shape.coordinate_sizes(near) * (ROUNDING / 4.0)).to_array();
    let is_far = |point: &Vec3<f64>| {
        (*point - nearest).abs().to_array().into_iter().zip(slack).any(|(gap, slack)| gap > slack)
    };
    shape.point_on_face(ray, t, near).filter(is_far).unwrap_or(nearest)
}
