use super::hit::Hit;
use crate::scene::Scene;
use lanecast_core::Ray;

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
        let mut ray = Ray::new(point, direction);
        while let Some(rest) = self.cast(ray).and_then(|hit| self.past_own_surface(&ray, &hit)) {
            ray = rest;
        }
        ray
    }

    /// The point of a ray's hit, put back on its surface, to [`spawn`](Self::spawn) from.
    /// [`Ray::at`] is off the surface by the rounding of `t`, which grows with the distance.
    ///
    /// The hit must have its ids. One that is not of this scene gives `ray.at(hit.t())`.
    pub fn hit_point(&self, ray: &Ray, hit: &Hit) -> [f32; 3] {
        self.tree.hit_point(ray, &hit.without_normal()).unwrap_or_else(|| ray.at(hit.t()))
    }

    /// The rest of a ray, if this hit is on the surface that it starts on.
    pub(crate) fn past_own_surface(&self, ray: &Ray, hit: &Hit) -> Option<Ray> {
        self.tree.past_own_surface(ray, &hit.without_normal(), hit.normal)
    }
}
