use super::instances::Instances;
use super::object::{EVERY_BIT, Object};
use crate::{Backend, Error, ErrorKind, Geometry, Origin, Quality, Scene, Transform};
use lanecast_accel::{Mesh, Objects};
use lanecast_core::error;
use lanecast_scalar::Primitives;
use lanecast_simd::{Isa, Portable};
use std::collections::{HashMap, HashSet};
use std::{fmt, sync::Arc};

/// Collects the objects of a new [`Scene`], or the changes to one that [`Scene::edit`] gave.
///
/// Objects with no transform and no mask share one tree, which is the fastest for rays. Each other
/// object is an instance of its geometry's own tree, which is built once however often it is placed.
/// A call that returns an error changes nothing.
///
/// ```
/// use lanecast::{Geometry, Pose, Ray, Scene};
///
/// let ball = Geometry::spheres(&[[0.0, 0.0, 0.0, 1.0]])?;
/// let mut builder = Scene::builder();
/// let id = builder.add_instance(&ball, Pose::from_position([0.0, 0.0, 5.0])?);
/// let scene = builder.build()?;
///
/// let mut changes = scene.edit();
/// changes.set_transform(id, Pose::from_position([0.0, 0.0, 9.0])?)?;
/// let moved = changes.build()?;
/// let ray = Ray::new([0.0; 3], [0.0, 0.0, 1.0]);
/// assert_eq!((scene.cast(ray).unwrap().t(), moved.cast(ray).unwrap().t()), (4.0, 8.0));
/// # Ok::<(), lanecast::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct SceneBuilder {
    /// By id. A removed object leaves a gap.
    pub(super) objects: Vec<Option<Object>>,
    /// The shared tree of the scene that is being edited.
    pub(super) merged: Option<Arc<Mesh>>,
    pub(super) settings: Settings,
}

/// What an edit inherits.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Settings {
    pub quality: Quality,
    pub backend: Backend,
    pub threads: usize,
    pub origin: Origin,
}

impl SceneBuilder {
    /// Sets how much time is spent on each new tree to make queries faster.
    #[must_use]
    pub fn quality(mut self, quality: Quality) -> Self {
        self.settings.quality = quality;
        self
    }

    /// Sets the back end that builds the scene, and that its queries use by default.
    #[must_use]
    pub fn backend(mut self, backend: Backend) -> Self {
        self.settings.backend = backend;
        self
    }

    /// Sets how many threads build the scene. Zero, the default, means the current rayon pool.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.settings.threads = threads;
        self
    }

    /// Records where the scene's zero lies in the user's frame. It moves nothing: geometry, rays
    /// and results are all in the scene's frame, and the [`Origin`] converts them.
    #[must_use]
    pub fn origin(mut self, origin: Origin) -> Self {
        self.settings.origin = origin;
        self
    }

    /// Adds an object, and returns its id. Ids count up from 0 and are never used again.
    pub fn add(&mut self, geometry: &Geometry) -> u32 {
        self.add_instance(geometry, Transform::IDENTITY)
    }

    /// Adds an object under a [`Transform`] or a [`Pose`](crate::Pose), and returns its id.
    pub fn add_instance(&mut self, geometry: &Geometry, transform: impl Into<Transform>) -> u32 {
        self.objects.push(Some(Object {
            geometry: geometry.clone(),
            map: map(transform.into()),
            mask: EVERY_BIT,
            mesh: None,
        }));
        (self.objects.len() - 1) as u32
    }

    /// Replaces an object's transform. One that has shared a tree so far gets its own, once.
    ///
    /// # Errors
    /// No object has the id.
    pub fn set_transform(&mut self, id: u32, transform: impl Into<Transform>) -> Result<(), Error> {
        self.object(id).map(|object| object.map = map(transform.into()))
    }

    /// Sets an object's mask. A ray sees it only if their masks share a bit. By default all are set.
    ///
    /// # Errors
    /// No object has the id.
    pub fn set_mask(&mut self, id: u32, mask: u32) -> Result<(), Error> {
        self.object(id).map(|object| object.mask = mask)
    }

    /// Gives one object's mesh new vertex positions. Its tree is refitted, not rebuilt, so queries
    /// slow down as the mesh strays from the shape that it was built in.
    ///
    /// # Errors
    /// No object has the id, it is not a mesh, the number of vertices differs, or one is not finite.
    pub fn set_vertices(
        &mut self,
        id: u32,
        vertices: &[impl Into<[f32; 3]> + Copy],
    ) -> Result<(), Error> {
        let object = self.object(id)?;
        let refuse =
            |flaw: String| Err(error(ErrorKind::InvalidArgument, format!("object {id} {flaw}")));
        object.geometry = match object.primitives() {
            Primitives::Triangles { vertices: old, faces } if old.len() == vertices.len() => {
                Geometry::triangles(vertices, faces)?
            }
            Primitives::Triangles { vertices: old, .. } => {
                return refuse(format!("has {} vertices, not {}", old.len(), vertices.len()));
            }
            _ => return refuse("is not a mesh".into()),
        };
        Ok(())
    }

    /// Removes an object.
    ///
    /// # Errors
    /// No object has the id.
    pub fn remove(&mut self, id: u32) -> Result<(), Error> {
        self.object(id)?;
        self.objects[id as usize] = None;
        Ok(())
    }

    /// An object's geometry, if there is one with the id.
    pub fn geometry(&self, id: u32) -> Option<&Geometry> {
        Some(&self.objects.get(id as usize)?.as_ref()?.geometry)
    }

    /// Builds the scene. The builder stays as it is, and so does a scene that it came from.
    ///
    /// # Errors
    /// More than 100 million primitives in one tree, a tree over 8 GiB, more than 1,024 threads, or
    /// a back end that this CPU lacks.
    pub fn build(&self) -> Result<Scene, Error> {
        let isa = Isa::select(self.settings.backend)?;
        lanecast_dispatch::install(self.settings.threads, || {
            let (lanes, mut objects) =
                (isa.unwrap_or(Isa::Portable(Portable)), self.objects.clone());
            let merged = self.merge(lanes)?;
            self.give_own_trees(lanes, &merged.objects, &mut objects)?;
            let instances = Instances::new(lanes, &objects)?;
            Ok(Scene::new(objects, merged, instances, isa, self.settings))
        })?
    }

    /// The shared tree. Objects that are not in it count as empty there.
    fn merge(&self, isa: Isa) -> Result<Arc<Mesh>, Error> {
        let nothing = Arc::new(Primitives::Planes(Vec::new()));
        let plain = |id: usize| {
            let object =
                self.objects[id].as_ref().filter(|object| object.is_plain() && !object.is_planes());
            object.map(|object| &object.geometry.primitives)
        };
        let Some(old) = &self.merged else {
            // Memory grows only with the unique geometry, so a second copy is an instance.
            let mut seen = HashSet::new();
            let all = (0..self.objects.len()).map(|id| {
                plain(id).filter(|all| seen.insert(Arc::as_ptr(all))).unwrap_or(&nothing).clone()
            });
            return Mesh::new(isa, Objects::new(all.collect())?, self.settings.quality);
        };
        let changes =
            (0..old.objects.count() as u32).filter(|&id| old.objects.primitives(id).count() > 0);
        let changes = changes.map(|id| (id, plain(id as usize).unwrap_or(&nothing)));
        let changes: Vec<_> =
            changes.filter(|(id, new)| !Arc::ptr_eq(old.objects.shared(*id), new)).collect();
        Ok(if changes.is_empty() { old.clone() } else { old.refit(old.objects.replaced(changes)) })
    }

    /// Gives each object that is not in the shared tree the tree of its geometry.
    fn give_own_trees(
        &self,
        isa: Isa,
        merged: &Objects,
        objects: &mut [Option<Object>],
    ) -> Result<(), Error> {
        let is_current = |object: &Object| {
            object.mesh.as_ref().is_some_and(|mesh| {
                Arc::ptr_eq(mesh.objects.shared(0), &object.geometry.primitives)
            })
        };
        let is_merged = |id: usize| id < merged.count() && merged.primitives(id as u32).count() > 0;
        let mut known = None;
        for (id, object) in objects.iter_mut().enumerate() {
            let Some(object) = object
                .as_mut()
                .filter(|object| !is_merged(id) && !is_current(object) && !object.is_planes())
            else {
                continue;
            };
            let known = known.get_or_insert_with(|| {
                let current = self.objects.iter().flatten().filter(|object| is_current(object));
                current
                    .map(|object| (Arc::as_ptr(&object.geometry.primitives), object.mesh.clone()))
                    .collect::<HashMap<_, _>>()
            });
            let mesh = known.entry(Arc::as_ptr(&object.geometry.primitives)).or_default();
            if mesh.is_none() {
                let own = Objects::new(vec![object.geometry.primitives.clone()])?;
                *mesh = Some(match &object.mesh {
                    Some(stale) => stale.refit(own),
                    None => Mesh::new(isa, own, self.settings.quality)?,
                });
            }
            object.mesh.clone_from(mesh);
        }
        Ok(())
    }

    fn object(&mut self, id: u32) -> Result<&mut Object, Error> {
        let object = self.objects.get_mut(id as usize).and_then(Option::as_mut);
        object
            .ok_or_else(|| error(ErrorKind::InvalidArgument, format!("no object has the id {id}")))
    }
}

fn map(transform: Transform) -> Option<lanecast_scalar::affine::Affine> {
    (transform != Transform::IDENTITY).then_some(transform.0)
}

impl fmt::Debug for SceneBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SceneBuilder")
            .field("objects", &self.objects.iter().flatten().count())
            .finish_non_exhaustive()
    }
}
