mod builder;
pub(crate) mod every;
mod inside;
pub(crate) mod instances;
mod least;
pub(crate) mod object;

use crate::{Aabb, Backend, Batch, Geometry, Hit, Origin, Ray, Rays, Transform};
pub use builder::SceneBuilder;
use builder::Settings;
use instances::Instances;
use lanecast_accel::Mesh;
use lanecast_core::Found;
use lanecast_scalar::Primitives;
use lanecast_simd::Isa;
use object::{EVERY_BIT, Object, Struck};
use std::{
    collections::HashSet,
    fmt,
    sync::{Arc, OnceLock},
};

/// Objects that are ready for queries.
///
/// A scene never changes, so any number of threads may query it, and none can see it half updated.
/// [`edit`](Self::edit) makes the next one. A clone shares everything.
#[derive(Clone)]
pub struct Scene {
    /// By id.
    objects: Arc<Vec<Option<Object>>>,
    /// The tree that plain objects share.
    pub(crate) merged: Arc<Mesh>,
    pub(crate) instances: Arc<Instances>,
    /// The objects made of planes, which have no bounds and are in no tree.
    pub(crate) planes: Arc<[u32]>,
    /// The first object of spheres that its transform does not keep round.
    ellipsoids: Option<u32>,
    /// Found by the first inside test.
    interior: Arc<OnceLock<inside::Interior>>,
    pub(crate) isa: Option<Isa>,
    settings: Settings,
}

impl Scene {
    /// Starts an empty scene.
    pub fn builder() -> SceneBuilder {
        SceneBuilder::default()
    }

    /// Starts the next scene from this one. Building it uses this one's trees again, so adding,
    /// removing and moving objects costs little. See [`SceneBuilder`].
    pub fn edit(&self) -> SceneBuilder {
        SceneBuilder {
            objects: self.objects.to_vec(),
            merged: Some(self.merged.clone()),
            settings: self.settings,
        }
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
        self.cast_masked(ray, EVERY_BIT)
    }

    /// [`cast`](Self::cast), at the objects whose mask shares a bit with this one.
    #[inline]
    pub fn cast_masked(&self, ray: Ray, mask: u32) -> Option<Hit> {
        let (found, normal) =
            (mask != 0).then(|| self.merged.tree.cast::<false>(self.isa, &ray))?;
        let in_merged = self.name(found);
        let best = if self.is_all_merged() {
            in_merged
        } else {
            self.cast_rest::<false>((ray, mask), in_merged)
        };
        let normal = normal.filter(|_| best.object == in_merged.object);
        best.is_hit().then(|| best.with_normal(normal.unwrap_or_else(|| self.normal(&ray, &best))))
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
        self.cast_any_masked(ray, EVERY_BIT)
    }

    /// [`cast_any`](Self::cast_any), at the objects whose mask shares a bit with this one.
    #[inline]
    pub fn cast_any_masked(&self, ray: Ray, mask: u32) -> bool {
        let in_rest =
            || !self.is_all_merged() && self.cast_rest::<true>((ray, mask), Struck::MISS).is_hit();
        mask != 0 && (self.merged.tree.cast::<true>(self.isa, &ray).0.is_hit() || in_rest())
    }

    /// Starts a query on many rays. See [`Batch`].
    pub fn batch<'a>(&'a self, rays: impl Into<Rays<'a>>) -> Batch<'a> {
        Batch::new(self, rays.into())
    }

    /// A box around all objects but planes; none if there are no such primitives. It may be loose
    /// around a turned instance.
    pub fn bounds(&self) -> Option<Aabb> {
        [self.merged.tree.bounds(), self.instances.bounds]
            .into_iter()
            .flatten()
            .reduce(|a, b| lanecast_accel::union(&a, &b))
    }

    /// Where the scene's zero lies in the user's frame.
    pub fn origin(&self) -> Origin {
        self.settings.origin
    }

    /// The ids of the objects, in order.
    pub fn ids(&self) -> impl Iterator<Item = u32> + '_ {
        self.objects().map(|(id, _)| id)
    }

    /// An object's geometry, if there is one with the id.
    pub fn geometry(&self, id: u32) -> Option<&Geometry> {
        self.get(id).map(|object| &object.geometry)
    }

    /// An object's transform, if there is one with the id.
    pub fn transform(&self, id: u32) -> Option<Transform> {
        self.get(id).map(|object| object.map.map_or(Transform::IDENTITY, Transform))
    }

    /// An object's mask, if there is one with the id.
    pub fn mask(&self, id: u32) -> Option<u32> {
        self.get(id).map(|object| object.mask)
    }

    /// The back end that queries use by default. It is never [`Backend::Auto`].
    pub fn backend(&self) -> Backend {
        Isa::backend(self.isa)
    }

    /// The memory that the scene's trees and placements take, beyond its geometries.
    pub fn tree_bytes(&self) -> usize {
        let mut seen = HashSet::new();
        let meshes = self
            .instances
            .crowd
            .list
            .iter()
            .map(|instance| &instance.mesh)
            .filter(|mesh| seen.insert(Arc::as_ptr(mesh)));
        let placements =
            size_of_val(&self.objects[..]) + size_of_val(&self.instances.crowd.list[..]);
        self.merged.tree.bytes()
            + self.instances.crowd.tree.bytes()
            + placements
            + meshes.map(|mesh| mesh.tree.bytes()).sum::<usize>()
    }

    fn new(
        objects: Vec<Option<Object>>,
        merged: Arc<Mesh>,
        instances: Instances,
        isa: Option<Isa>,
        settings: Settings,
    ) -> Self {
        let ids_of = |test: fn(&Object) -> bool| {
            (0..)
                .zip(&objects)
                .filter(move |(_, object)| object.as_ref().is_some_and(test))
                .map(|(id, _)| id)
        };
        let planes = ids_of(Object::is_planes).collect();
        let ellipsoids = ids_of(|object| {
            matches!(object.primitives(), Primitives::Spheres(_))
                && object.map.is_some_and(|map| map.uniform_scale().is_none())
        })
        .next();
        Self {
            objects: objects.into(),
            merged,
            instances: instances.into(),
            planes,
            ellipsoids,
            interior: Arc::default(),
            isa,
            settings,
        }
    }

    #[inline]
    pub(crate) fn get(&self, id: u32) -> Option<&Object> {
        self.objects.get(id as usize)?.as_ref()
    }

    pub(crate) fn objects(&self) -> impl Iterator<Item = (u32, &Object)> {
        (0..).zip(self.objects.iter()).filter_map(|(id, object)| Some((id, object.as_ref()?)))
    }

    pub(crate) fn plane_objects(&self) -> impl Iterator<Item = (u32, &Object)> {
        self.planes.iter().filter_map(|&id| Some((id, self.get(id)?)))
    }

    #[inline]
    pub(crate) fn is_all_merged(&self) -> bool {
        self.instances.crowd.list.is_empty() && self.planes.is_empty()
    }

    /// Names what was found in the shared tree.
    #[inline]
    pub(crate) fn name(&self, found: Found) -> Struck {
        if !found.is_hit() {
            return Struck::MISS;
        }
        let (object, primitive) = self.merged.objects.locate(found.id);
        Struck { crossing: found.crossing, object, primitive }
    }

    /// The normal at a hit; zero for a miss.
    #[inline]
    pub(crate) fn normal(&self, ray: &Ray, struck: &Struck) -> [f32; 3] {
        self.get(struck.object)
            .map_or([0.0; 3], |object| object.normal(struck.primitive, ray, struck.crossing.front))
    }

    /// Lowers `best` to a valid ray's closest hit on a plane.
    #[inline]
    pub(crate) fn hit_planes(&self, (ray, mask): (&Ray, u32), best: &mut Struck) {
        self.plane_objects().for_each(|(id, object)| {
            object.test_each(id, (ray, mask), |struck| best.lower_to(struck))
        });
    }

    /// Lowers `best` to the closest hit, or any hit, outside the shared tree.
    #[inline(never)]
    fn cast_rest<const ANY: bool>(&self, (ray, mask): (Ray, u32), mut best: Struck) -> Struck {
        if ray.is_valid() {
            self.hit_planes((&ray, mask), &mut best);
            self.instances.hit::<ANY>(self.isa, (ray, mask), &mut best);
        }
        best
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene")
            .field("objects", &self.objects().count())
            .field("backend", &self.backend())
            .finish_non_exhaustive()
    }
}
