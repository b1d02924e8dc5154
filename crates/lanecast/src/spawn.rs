//! Rays that leave a surface.
//!
//! A point on a surface was rounded, so it lies a little to one side, and a ray from it may cross
//! that surface at once. Such a crossing is told by its geometry, not by its `t`: the ray's origin
//! is within rounding of the tangent plane there.

use crate::{Aabb, Hit, Ray, Scene};
use lanecast_core::Vec3;
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::nearest::{Body, Widen};
use lanecast_scalar::{Primitives, Surface, with_primitive};

/// Allows for a point that took several `f32` operations to compute from a primitive's coordinates.
const ROUNDING: f64 = power_of_two(-21);

impl Scene {
    /// The ray from a point on a surface, with its range starting just past that surface.
    ///
    /// It needs no epsilon and works at any scale: a surface is passed over only if the point is on
    /// it to within the rounding of its coordinates, so a wall close by is still seen.
    ///
    /// ```
    /// use lanecast::{Geometry, Ray, Scene};
    ///
    /// let mut builder = Scene::builder();
    /// builder.add(&Geometry::spheres(&[[0.1, 0.2, 5.0, 1.0]])?);
    /// let scene = builder.build()?;
    /// let ray = Ray::new([0.0; 3], [0.0, 0.0, 1.0]);
    /// let hit = scene.cast(ray).unwrap();
    /// let bounce = scene.spawn(scene.hit_point(&ray, &hit), hit.normal());
    /// assert!(!scene.cast_any(bounce));
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn spawn(&self, point: impl Into<[f32; 3]>, direction: impl Into<[f32; 3]>) -> Ray {
        self.spawn_with(Ray::new(point, direction), |ray| self.cast(ray))
    }

    /// The point of a ray's hit, put back on its surface, to [`spawn`](Self::spawn) from.
    /// [`Ray::at`] is off the surface by the rounding of `t`, which grows with the distance.
    ///
    /// The hit must have its ids. One that is not of this scene gives `ray.at(hit.t())`.
    pub fn hit_point(&self, ray: &Ray, hit: &Hit) -> [f32; 3] {
        let index = hit.primitive() as usize;
        let Some(object) =
            self.get(hit.object()).filter(|object| index < object.primitives().count())
        else {
            return ray.at(hit.t());
        };
        let near = object.local_point(
            Vec3::from(ray.origin()) + Vec3::from(ray.direction()) * f64::from(hit.t()),
        );
        let mut local = near
            - with_primitive!(object.primitives(), index, |shape| shape
                .widen()
                .nearest(near)
                .offset);
        if let Some(boxes) = object.geometry.as_boxes()
            && let Some(on_face) = on_face_hit(&boxes[index], &object.local_ray(ray), hit.t(), near)
        {
            // A point that is on the right face to within rounding can stay, as `spawn` allows for that.
            let slack = (sizes(object.primitives(), index, near) * (ROUNDING / 4.0)).to_array();
            let gap = (on_face - local).abs().to_array();
            if (0..3).any(|i| gap[i] > slack[i]) {
                local = on_face;
            }
        }
        object.map.map_or(local, |map| map.point(local)).rounded()
    }

    pub(crate) fn spawn_with(&self, mut ray: Ray, cast: impl Fn(Ray) -> Option<Hit>) -> Ray {
        while let Some(rest) = cast(ray).and_then(|hit| self.past_own_surface(&ray, &hit)) {
            ray = rest;
        }
        ray
    }

    /// The rest of a ray, if this hit is on the surface that it starts on.
    pub(crate) fn past_own_surface(&self, ray: &Ray, hit: &Hit) -> Option<Ray> {
        let object = self.get(hit.object())?;
        let local = sizes(
            object.primitives(),
            hit.primitive() as usize,
            object.local_point(ray.origin().into()),
        );
        let sizes =
            object.map.map_or(local, |map| map.reach(local) + Vec3::from(map.columns[3]).abs());
        let normal = Vec3::from(hit.normal());
        let height = (f64::from(hit.t()) * normal.dot(ray.direction().into())).abs();
        let is_own = height <= ROUNDING * normal.abs().dot(sizes) + power_of_two(-147);
        is_own.then(|| ray.with_range(hit.t().next_up(), ray.t_max()))
    }
}

/// The point nearest to `near` on the face of a box that a ray crosses at `t`, if it crosses one.
/// Close to an edge, the nearest point of the whole box may be on another face.
fn on_face_hit(aabb: &Aabb, ray: &Ray, t: f32, near: Vec3<f64>) -> Option<Vec3<f64>> {
    // A hit that was read from columns may lack its normal and side, so they are found again.
    let at_hit = Some(ray.with_range(t, t)).filter(Ray::is_valid)?;
    let (normal, near) = (aabb.normal(ray, aabb.intersect(&at_hit)?.front), near.to_array());
    let [x, y, z] = [0, 1, 2].map(|i| {
        let (min, max) = (f64::from(aabb.min[i]), f64::from(aabb.max[i]));
        match normal[i] {
            0.0 => near[i].max(min).min(max),
            ..0.0 => min,
            _ => max,
        }
    });
    Some(Vec3::new(x, y, z))
}

/// The largest of each coordinate on a primitive; for a plane, those of a point on it.
fn sizes(primitives: &Primitives, index: usize, point: Vec3<f64>) -> Vec3<f64> {
    let largest = |corners: &[[f32; 3]]| {
        Vec3::from(
            [0, 1, 2].map(|i| corners.iter().map(|corner| corner[i].abs()).fold(0.0, f32::max)),
        )
    };
    match primitives {
        Primitives::Triangles { vertices, faces } => {
            largest(&faces[index].map(|i| vertices[i as usize]))
        }
        Primitives::Spheres(all) => {
            Vec3::from(all[index].center).map(|x| x.abs() + f64::from(all[index].radius))
        }
        Primitives::Boxes(all) => largest(&[all[index].min, all[index].max]),
        Primitives::Planes(_) => point.abs(),
    }
}
