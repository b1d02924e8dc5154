use crate::{Aabb, Backend, Batch, Error, Geometry, Hit, Plane, Quality, Ray, Rays};
use lanecast_accel::{Objects, Tree};
use lanecast_core::Found;
use lanecast_scalar::{Primitives, Surface};
use lanecast_simd::Isa;
use std::{fmt, sync::Arc};

/// Collects the objects of a [`Scene`].
///
/// ```
/// use lanecast::{Geometry, Quality, Scene};
///
/// let mut builder = Scene::builder().quality(Quality::Best);
/// let ball = builder.add(&Geometry::spheres(&[[0.0, 1.0, 0.0, 1.0]])?);
/// let ground = builder.add(&Geometry::planes(&[[0.0, 1.0, 0.0, 0.0]])?);
/// assert_eq!((ball, ground), (0, 1));
/// let scene = builder.build()?;
/// # Ok::<(), lanecast::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct SceneBuilder {
    objects: Vec<Geometry>,
    quality: Quality,
    backend: Backend,
    threads: usize,
}

impl SceneBuilder {
    /// Sets how much time the build spends to make queries faster.
    #[must_use]
    pub fn quality(self, quality: Quality) -> Self {
        Self { quality, ..self }
    }

    /// Sets the back end that builds the scene, and that its queries use by default.
    #[must_use]
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Sets how many threads build the scene. Zero, the default, means the current rayon pool.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Adds an object, and returns its id. Ids count up from 0.
    pub fn add(&mut self, geometry: &Geometry) -> u32 {
        self.objects.push(geometry.clone());
        (self.objects.len() - 1) as u32
    }

    /// Builds the scene. The builder stays as it is.
    ///
    /// # Errors
    /// More than 100 million primitives, a tree over 8 GiB, more than 1,024 threads, or a back end
    /// that this CPU lacks.
    pub fn build(&self) -> Result<Scene, Error> {
        let isa = Isa::select(self.backend)?;
        let objects =
            Objects::new(self.objects.iter().map(|geometry| geometry.0.clone()).collect())?;
        let build = || {
            Tree::build(
                isa.unwrap_or(Isa::Portable(lanecast_simd::Portable)),
                &objects,
                self.quality,
            )
        };
        let tree = lanecast_dispatch::install(self.threads, build)??;
        let mut planes = Vec::new();
        for (first_id, primitives) in objects.iter() {
            if let Primitives::Planes(all) = primitives {
                planes.extend((first_id..).zip(all.iter().copied()));
            }
        }
        Ok(Scene { tree: Arc::new(tree), objects, planes, isa })
    }
}

/// Objects that are ready for queries. Any number of threads may query it at once, and a clone
/// shares its geometry and tree.
#[derive(Clone)]
pub struct Scene {
    pub(crate) tree: Arc<Tree>,
    pub(crate) objects: Objects,
    /// Planes have no bounds, so they stay out of the tree. Each has its id.
    pub(crate) planes: Vec<(u32, Plane)>,
    pub(crate) isa: Option<Isa>,
}

impl Scene {
    /// Starts an empty scene.
    pub fn builder() -> SceneBuilder {
        SceneBuilder::default()
    }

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
        let (in_tree, normal) = self.tree.cast::<false>(self.isa, &ray);
        let mut found = in_tree;
        self.hit_planes(&ray, &mut found);
        self.hit(&ray, found, normal.filter(|_| found.id == in_tree.id))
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
        self.hits_any_plane(&ray) || self.tree.cast::<true>(self.isa, &ray).0.is_hit()
    }

    /// Starts a query on many rays. See [`Batch`].
    pub fn batch<'a>(&'a self, rays: impl Into<Rays<'a>>) -> Batch<'a> {
        Batch::new(self, rays.into())
    }

    /// The box around all objects but planes; none if there are no such primitives.
    pub fn bounds(&self) -> Option<Aabb> {
        self.tree.bounds()
    }

    /// The back end that queries use by default. It is never [`Backend::Auto`].
    pub fn backend(&self) -> Backend {
        Isa::backend(self.isa)
    }

    /// The memory that the scene takes beyond its geometries.
    pub fn tree_bytes(&self) -> usize {
        self.tree.bytes()
    }

    /// Lowers `best` to the ray's closest hit on a plane.
    #[inline]
    pub(crate) fn hit_planes(&self, ray: &Ray, best: &mut Found) {
        if !self.planes.is_empty() && ray.is_valid() {
            for &(id, plane) in &self.planes {
                let found = plane.intersect(ray).map(|crossing| Found { crossing, id });
                *best = found.filter(|found| found.beats(best)).unwrap_or(*best);
            }
        }
    }

    #[inline]
    pub(crate) fn hits_any_plane(&self, ray: &Ray) -> bool {
        self.planes.iter().any(|(_, plane)| ray.is_valid() && plane.intersect(ray).is_some())
    }

    /// Names what was found, and adds its normal unless that is known.
    #[inline]
    pub(crate) fn hit(&self, ray: &Ray, found: Found, normal: Option<[f32; 3]>) -> Option<Hit> {
        let (object, primitive) = found.is_hit().then(|| self.objects.locate(found.id))?;
        let normal = normal.unwrap_or_else(|| {
            self.objects.primitives(object).normal(primitive as usize, ray, found.crossing.front)
        });
        Some(Hit { crossing: found.crossing, object, primitive, normal })
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene")
            .field("objects", &self.objects.count())
            .field("primitives", &self.objects.primitive_count())
            .field("backend", &self.backend())
            .finish_non_exhaustive()
    }
}
