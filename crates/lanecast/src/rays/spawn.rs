use crate::{Bulk, Hit, Hits, Rays, Scene};
use lanecast_bvh::neighbours::MOST_POINTS;
use lanecast_core::{ErrorKind, Ray, error};
use lanecast_dispatch::float_mode::in_default;
use lanecast_rays::{HitColumns, Source, hit_point, hit_points, spawn, stop_short};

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
        let ray = Ray::new(point, direction);
        in_default(|| spawn(&self.tree, ray, self.walk_options()))
    }

    /// A ray whose range leaves out the surfaces that its origin and its end are on, so that
    /// [`cast_any`](Self::cast_any) says whether anything lies between them.
    ///
    /// ```
    /// use lanecast::{Geometry, Ray, Scene};
    ///
    /// let mut builder = Scene::builder();
    /// builder.add(&Geometry::planes(&[[0.0, 1.0, 0.0, 0.0], [0.0, 1.0, 0.0, -3.0]])?);
    /// let scene = builder.build()?;
    /// let floor_to_ceiling = Ray::new([0.0; 3], [1.0, 3.0, 0.0]).with_range(0.0, 1.0);
    /// assert!(!scene.cast_any(scene.line_of_sight(floor_to_ceiling)));
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn line_of_sight(&self, ray: Ray) -> Ray {
        in_default(|| {
            if !ray.is_valid() {
                return ray;
            }
            let start = spawn(&self.tree, ray, self.walk_options()).t_min().max(ray.t_min());
            stop_short(&self.tree, ray.with_range(start, ray.t_max()), self.walk_options())
        })
    }

    /// The point of a ray's hit, made fit to [`spawn`](Self::spawn) from. [`Ray::at`] is off the
    /// surface by the rounding of `t`, which grows with the distance.
    ///
    /// The point is on the face that was hit, or rounded to the ray's side of it. In a corner it is
    /// moved a few roundings along that face, so that a bounce does not pass through the next one.
    ///
    /// The hit must have its ids. One that is not of this scene gives `ray.at(hit.t())`.
    pub fn hit_point(&self, ray: &Ray, hit: &Hit) -> [f32; 3] {
        in_default(|| hit_point(&self.tree, self.isa, ray, &hit.without_normal()))
    }

    /// [`hit_point`](Self::hit_point) for each ray of a batch, or NaN for a miss. It is an error if
    /// `hits` lacks the ids, or is for another number of rays.
    ///
    /// ```
    /// use lanecast::{Geometry, Hits, Ray, Scene};
    ///
    /// let mut builder = Scene::builder();
    /// builder.add(&Geometry::planes(&[[0.0, 1.0, 0.0, 0.0]])?);
    /// let (scene, rays) = (builder.build()?, [Ray::new([2.0, 0.7, 0.0], [0.0, -0.3, 0.0])]);
    /// let (mut hits, mut points) = (Hits::new(), Vec::new());
    /// scene.batch(&rays).closest(&mut hits)?;
    /// scene.hit_points(&rays, &hits).collect(&mut points)?;
    /// assert_eq!(points, [[2.0, 0.0, 0.0]]);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn hit_points<'a>(
        &'a self,
        rays: impl Into<Rays<'a>>,
        hits: &'a Hits,
    ) -> Bulk<'a, [f32; 3]> {
        let (t, objects, primitives) = (hits.t(), hits.object(), hits.primitive());
        self.points_of(rays.into(), HitColumns { first: 0, t, objects, primitives })
    }

    pub(crate) fn points_of<'a>(
        &'a self,
        rays: Rays<'a>,
        hits: HitColumns<'a>,
    ) -> Bulk<'a, [f32; 3]> {
        let source = Source { layout: rays.0, range: None };
        let count = source.count().max(hits.t.len());
        let bulk = Bulk::new(count, 1024, move |isa, start, points: &mut [[f32; 3]]| {
            self.batch(rays).check()?;
            if source.count() != hits.objects.len() {
                let (rays, ids) = (source.count(), hits.objects.len());
                let message = format!("there are {rays} rays, but the hits have the ids of {ids}");
                return Err(error(ErrorKind::InvalidArgument, message));
            }
            let rows = start..start + points.len();
            let (objects, primitives) =
                (&hits.objects[rows.clone()], &hits.primitives[rows.clone()]);
            let hits = HitColumns { first: start, t: &hits.t[rows], objects, primitives };
            hit_points(&self.tree, isa, &source, hits, points);
            Ok(())
        });
        bulk.zeroed().in_pieces_of(MOST_POINTS).with_options(self.options())
    }
}
