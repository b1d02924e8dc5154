use super::built::{Scene, Settings};
use super::geometry::Geometry;
use crate::space::{Origin, Transform};
use lanecast_bvh::filter::FilterStack;
use lanecast_bvh::scene::{BuildOptions, Object, PendingEdits, Plans};
use lanecast_core::{Backend, Error, ErrorKind, Quality, error};
use lanecast_dispatch::alone_if_one;
use lanecast_simd::Isa;
use std::{fmt, sync::Arc};

/// Collects the objects of a new [`Scene`], or the changes to one that [`Scene::edit`] gave.
///
/// Objects from [`add`](Self::add) share one tree, which is the fastest for rays. Each object from
/// [`add_instance`](Self::add_instance) uses its geometry's own tree, which is built once however often
/// it is placed.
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
    edits: PendingEdits,
    settings: Settings,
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

    /// Adds an object that will stay where it is, and returns its id. Ids count up from 0 and are
    /// never used again.
    pub fn add(&mut self, geometry: &Geometry) -> u32 {
        self.edits.add(Object::new(geometry.shared().clone(), None))
    }

    /// Adds an instance under a [`Transform`] or a [`Pose`](crate::Pose), and returns its id. It is
    /// cheap to move, even if it starts at the identity.
    pub fn add_instance(&mut self, geometry: &Geometry, transform: impl Into<Transform>) -> u32 {
        self.edits.add(Object::instance(geometry.shared().clone(), transform.into().map()))
    }

    /// Replaces an object's transform. One that has shared a tree so far gets its own, once.
    ///
    /// # Errors
    /// No object has the id.
    pub fn set_transform(&mut self, id: u32, transform: impl Into<Transform>) -> Result<(), Error> {
        self.edits.set_transform(id, transform.into().0).then_some(()).ok_or_else(|| no_object(id))
    }

    /// Sets an object's mask. A query sees it only if their masks share a bit, so zero hides it. By
    /// default all are set.
    ///
    /// # Errors
    /// No object has the id.
    pub fn set_mask(&mut self, id: u32, mask: u32) -> Result<(), Error> {
        self.object(id).map(|object| object.mask = mask)
    }

    /// Puts an object in a group, which a query can [ignore](crate::Filter::ignore). An object
    /// starts in none, and [`INVALID_ID`](crate::INVALID_ID) puts it in none again.
    ///
    /// # Errors
    /// No object has the id.
    pub fn set_group(&mut self, id: u32, group: u32) -> Result<(), Error> {
        self.edits.set_group(id, group).then_some(()).ok_or_else(|| no_object(id))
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
        let mesh = Geometry::from_shared(&object.geometry);
        object.geometry = match mesh.as_triangles() {
            _ if mesh.is_hull() => return refuse("is a hull, not a mesh".into()),
            Some((old, _)) if old.len() == vertices.len() => {
                mesh.with_vertices(vertices)?.shared().clone()
            }
            Some((old, _)) => {
                return refuse(format!("has {} vertices, not {}", old.len(), vertices.len()));
            }
            None => return refuse("is not a mesh".into()),
        };
        Ok(())
    }

    /// Replaces an object's geometry by one that differs only in its positions.
    pub(crate) fn set_geometry(&mut self, id: u32, geometry: &Geometry) -> Result<(), Error> {
        self.object(id).map(|object| object.geometry = geometry.shared().clone())
    }

    /// Leaves the ids below this one unused, unless they are already given.
    pub(crate) fn skip_to(&mut self, id: u32) {
        self.edits.skip_to(id);
    }

    /// Removes an object.
    ///
    /// # Errors
    /// No object has the id.
    pub fn remove(&mut self, id: u32) -> Result<(), Error> {
        self.edits.remove(id).then_some(()).ok_or_else(|| no_object(id))
    }

    /// An object's geometry, if there is one with the id.
    #[inline]
    pub fn geometry(&self, id: u32) -> Option<&Geometry> {
        Some(Geometry::from_shared(&self.edits.get(id)?.geometry))
    }

    /// Builds the scene. The builder stays as it is, and so does a scene that it came from.
    ///
    /// # Errors
    /// More than 100 million primitives in one tree, a tree over 8 GiB, more than 1,024 threads, a
    /// back end that this CPU lacks, or too little memory.
    pub fn build(&self) -> Result<Scene, Error> {
        self.build_from(Plans::default())
    }

    /// The same, with the trees that a new scene of the same objects had.
    pub(crate) fn build_from(&self, plans: Plans) -> Result<Scene, Error> {
        let (isa, options) = self.options()?;
        Ok(Scene {
            tree: Arc::new(alone_if_one(options.threads, || {
                self.edits.build_from(plans, options)
            })?),
            isa,
            filters: FilterStack::EMPTY.clone(),
            settings: self.settings,
        })
    }

    /// The back end of the scene's queries, and the options of its build.
    fn options(&self) -> Result<(Option<Isa>, BuildOptions), Error> {
        let Settings { quality, threads, backend, .. } = self.settings;
        let isa = Isa::select(backend)?;
        Ok((isa, BuildOptions { isa: isa.unwrap_or(Isa::PORTABLE), quality, threads }))
    }

    fn object(&mut self, id: u32) -> Result<&mut Object, Error> {
        self.edits.get_mut(id).ok_or_else(|| no_object(id))
    }
}

#[cold]
fn no_object(id: u32) -> Error {
    error(ErrorKind::InvalidArgument, format!("no object has the id {id}"))
}

impl fmt::Debug for SceneBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SceneBuilder").field("objects", &self.edits.count()).finish_non_exhaustive()
    }
}

impl Scene {
    /// Starts an empty scene.
    pub fn builder() -> SceneBuilder {
        SceneBuilder::default()
    }

    /// Starts the next scene from this one. Building it uses this one's trees again, so adding,
    /// removing and moving objects costs only what changes, as long as earlier scenes are
    /// dropped. See [`SceneBuilder`].
    pub fn edit(&self) -> SceneBuilder {
        SceneBuilder { edits: PendingEdits::from(&self.tree), settings: self.settings }
    }

    /// Becomes the scene that a builder would [build](SceneBuilder::build), but keeps its
    /// [filters](Self::filtered). If the builder came from this scene's [`edit`](Self::edit) and only
    /// moves instances, and the scene has no clone, it changes in place. That is the quickest way to move.
    ///
    /// # Errors
    /// Those of [`build`](SceneBuilder::build). The scene is then as it was.
    ///
    /// ```
    /// use lanecast::{Geometry, Pose, Ray, Scene};
    ///
    /// let mut builder = Scene::builder();
    /// let ball = Geometry::spheres(&[[0.0, 0.0, 0.0, 1.0]])?;
    /// let id = builder.add_instance(&ball, Pose::from_position([0.0, 0.0, 5.0])?);
    /// let mut scene = builder.build()?;
    ///
    /// let mut edit = scene.edit();
    /// edit.set_transform(id, Pose::from_position([0.0, 0.0, 9.0])?)?;
    /// scene.apply(edit)?;
    /// assert_eq!(scene.cast(Ray::new([0.0; 3], [0.0, 0.0, 1.0])).unwrap().t(), 8.0);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn apply(&mut self, builder: SceneBuilder) -> Result<(), Error> {
        let (isa, options) = builder.options()?;
        let SceneBuilder { edits, settings } = builder;
        alone_if_one(options.threads, || edits.apply(&mut self.tree, options))?;
        (self.isa, self.settings) = (isa, settings);
        Ok(())
    }
}
