use super::hit::Hit;
use crate::scene::Scene;
use lanecast_core::{Ray, SceneHit};
use lanecast_dispatch::float_mode::in_default;
use lanecast_rays::{any_hit, closest_hit};

impl Scene {
    /// The closest hit of one ray. It does not allocate. For many rays, [`Scene::batch`] is faster.
    ///
    /// ```
    /// use lanecast::{Geometry, Ray, Scene};
    ///
    /// let mut builder = Scene::builder();
    /// builder.add(&Geometry::spheres(&[[0.0, 0.0, 5.0, 1.0]])?);
    /// let hit = builder.build()?.cast(Ray::new([0.0; 3], [0.0, 0.0, 1.0])).unwrap();
    /// assert_eq!((hit.t(), hit.normal()), (4.0, [0.0, 0.0, -1.0]));
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    #[inline]
    pub fn cast(&self, ray: Ray) -> Option<Hit> {
        in_default(
            #[inline(always)]
            || closest_hit(&self.tree, &ray, self.walk_options()),
        )
        .map(|(hit, normal)| Hit::new(hit, normal))
    }

    /// The closest hit that a test accepts, as for [`Batch::accept`](crate::Batch::accept).
    pub fn cast_accepting(&self, ray: Ray, test: impl Fn(&Hit) -> bool) -> Option<Hit> {
        let whole = |hit: &SceneHit| Hit::new(*hit, self.tree.normal(&ray, hit));
        in_default(|| {
            let filter = self.filter();
            let hit = self.tree.closest_accepted(self.isa, ray, filter, &|hit| test(&whole(hit)));
            hit.is_hit().then(|| whole(&hit))
        })
    }

    /// Whether one ray hits anything. It does not allocate.
    ///
    /// ```
    /// # use lanecast::{Geometry, Ray, Scene};
    /// # let mut builder = Scene::builder();
    /// # builder.add(&Geometry::spheres(&[[0.0, 0.0, 5.0, 1.0]])?);
    /// # let scene = builder.build()?;
    /// let to_light = Ray::new([0.0; 3], [0.0, 0.0, 10.0]).with_range(0.0, 1.0);
    /// assert!(scene.cast_any(to_light));
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    #[inline]
    pub fn cast_any(&self, ray: Ray) -> bool {
        in_default(
            #[inline(always)]
            || any_hit(&self.tree, &ray, self.walk_options()),
        )
    }
}
