//! A world, and the calls that change it.

use super::extent::{Extent, SHARP};
use super::geometry::{Geometry, own_origin};
use super::kind::Kind;
use super::objects::{Object, Objects};
use super::poses::POSE_WIDTHS;
use super::rows::{Row, Rows, in_element, refuse};
use super::scenes::{Change, Scenes};
use super::sites::Sites;
use crate::{Backend, Error, Origin, Quality, SceneBuilder};
use lanecast_core::memory;
use lanecast_dispatch::float_mode::in_default;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use std::{fmt, slice};

/// New geometry looks for an origin among this many that are in use.
const MOST_SHARED_ORIGINS: usize = 16;

/// A scene that can change, in `f64` coordinates.
///
/// It picks origins so that `f32` blurs nothing, and a query builds whatever has changed since the
/// last one. Any number of threads may query it. A call that returns an error changes nothing.
///
/// ```
/// use lanecast::{Hits, World, world::Kind};
///
/// let mut world = World::new();
/// let post = world.add_shapes(Kind::Spheres, &[[0.0, 0.0, 0.0, 0.1]])?;
/// world.set_transform(post, [500_000.0, 4_000_000.125, 0.0])?;
///
/// let mut hits = Hits::new();
/// world.batch(&[[500_000.0, 4_000_000.525, 0.0, 0.0, -1.0, 0.0]]).closest(&mut hits)?;
/// assert!((hits.t()[0] - 0.3).abs() < 1e-6);
/// # Ok::<(), lanecast::Error>(())
/// ```
#[derive(Default)]
pub struct World {
    pub(super) objects: Objects,
    /// It has the settings of every scene.
    pub(super) empty: SceneBuilder,
    pub(super) quality: Quality,
    pub(super) given_origin: Option<Origin>,
    /// Those of geometry that was added. Neighbours that share one are rounded alike, and share a tree.
    pub(super) shared_origins: Vec<Origin>,
    pub(super) scenes: Mutex<Scenes>,
}

impl World {
    /// An empty world.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how much time is spent on each tree to make queries faster.
    #[must_use]
    pub fn quality(self, quality: Quality) -> Self {
        Self { quality, ..self }.with_settings(|empty| empty.quality(quality))
    }

    /// Sets the back end of builds, and the default of queries.
    #[must_use]
    pub fn backend(self, backend: Backend) -> Self {
        self.with_settings(|empty| empty.backend(backend))
    }

    /// Sets how many threads build. Zero, the default, means the current rayon pool.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        self.with_settings(|empty| empty.threads(threads))
    }

    /// Fixes the main origin. That helps where the details are far finer than 0.0001.
    #[must_use]
    pub fn with_origin(mut self, origin: Origin) -> Self {
        let mut sites = Sites::default();
        sites.given = Some(origin);
        self.given_origin = Some(origin);
        self.scenes = Mutex::new(Scenes::new(sites));
        self
    }

    fn with_settings(mut self, set: impl FnOnce(SceneBuilder) -> SceneBuilder) -> Self {
        let sites = std::mem::take(&mut self.scenes_mut().sites);
        Self { empty: set(self.empty), scenes: Mutex::new(Scenes::new(sites)), ..self }
    }

    /// Adds a mesh as static scenery, and returns its id. Ids count up from 0 and are never used again.
    ///
    /// # Errors
    /// Those of [`Geometry::triangles`].
    pub fn add_triangles<'a>(
        &mut self,
        vertices: impl Into<Rows<'a>>,
        faces: &[[u32; 3]],
    ) -> Result<u32, Error> {
        self.add(&self.new_geometry(Kind::Triangles, vertices.into(), faces)?)
    }

    /// Adds rows of any other kind as one static object, and returns its id.
    ///
    /// # Errors
    /// Those of [`Geometry::shapes`].
    pub fn add_shapes<'a>(&mut self, kind: Kind, rows: impl Into<Rows<'a>>) -> Result<u32, Error> {
        self.add(&self.new_geometry(kind, rows.into(), &[])?)
    }

    /// Adds a geometry as static scenery, and returns its id. Static objects that are there at the first
    /// query share one tree, which is the fastest for rays.
    ///
    /// # Errors
    /// All 2³² - 1 ids are used, or there is too little memory.
    pub fn add(&mut self, geometry: &Geometry) -> Result<u32, Error> {
        let id = self.objects.add([Object::new(geometry.clone())].into_iter())?.start;
        share_origin(&mut self.shared_origins, geometry);
        Ok(id)
    }

    /// [`add_instances`](Self::add_instances) for one transform.
    ///
    /// # Errors
    /// Those of that call.
    pub fn add_instance(&mut self, geometry: &Geometry, transform: impl Row) -> Result<u32, Error> {
        self.add_instances(geometry, slice::from_ref(&transform)).map(|ids| ids.start)
    }

    /// Places a geometry once for each [transform](Rows::transform), and returns the new objects' ids.
    /// Instances share the geometry's own tree, and are cheap to move.
    ///
    /// # Errors
    /// A bad transform, or those of [`add`](Self::add).
    pub fn add_instances<'a>(
        &mut self,
        geometry: &Geometry,
        transforms: impl Into<Rows<'a>>,
    ) -> Result<Range<u32>, Error> {
        self.add_placed(Object::new(geometry.clone()), transforms.into())
    }

    /// The same for the geometry of an object, whose part names the instances also get. The transforms
    /// act on the geometry as it was given, whatever that object's own.
    ///
    /// # Errors
    /// No object has the id, or those of [`add_instances`](Self::add_instances).
    pub fn add_instances_of<'a>(
        &mut self,
        id: u32,
        transforms: impl Into<Rows<'a>>,
    ) -> Result<Range<u32>, Error> {
        let Object { geometry, parts, .. } = self.objects.require(id)?.clone();
        self.add_placed(Object { parts, ..Object::new(geometry) }, transforms.into())
    }

    fn add_placed(&mut self, model: Object, transforms: Rows<'_>) -> Result<Range<u32>, Error> {
        let instance = |matrix| Object { matrix, is_instance: true, ..model.clone() };
        self.objects.add(matrices(transforms)?.into_iter().map(instance))
    }

    /// Replaces an object's [transform](Rows::transform).
    ///
    /// # Errors
    /// No object has the id, or the transform is bad.
    pub fn set_transform(&mut self, id: u32, transform: impl Row) -> Result<(), Error> {
        self.set_transforms(&[id], slice::from_ref(&transform))
    }

    /// Replaces the transforms of objects, with one for all or one for each. The last of a repeated id counts.
    ///
    /// # Errors
    /// No object has one of the ids, a transform is bad, or their numbers differ.
    pub fn set_transforms<'a>(
        &mut self,
        ids: &[u32],
        transforms: impl Into<Rows<'a>>,
    ) -> Result<(), Error> {
        let matrices = matrices(transforms.into())?;
        self.change(ids, (&matrices, "transforms"), Change::Placement, |object, matrix| {
            object.matrix = matrix;
        })
    }

    /// Sets an object's mask. A query sees it only if their masks share a bit. By default all are set.
    ///
    /// # Errors
    /// No object has the id.
    pub fn set_mask(&mut self, id: u32, mask: u32) -> Result<(), Error> {
        self.change(&[id], (&[mask], "masks"), Change::Filter, |object, mask| object.mask = mask)
    }

    /// Puts objects in groups, which a query can [ignore](crate::Filter::ignore): one for all, or one for each.
    ///
    /// # Errors
    /// No object has one of the ids, or their numbers differ.
    pub fn set_groups(&mut self, ids: &[u32], groups: &[u32]) -> Result<(), Error> {
        self.change(ids, (groups, "groups"), Change::Filter, |object, group| {
            object.group = Some(group);
        })
    }

    /// Gives one object's mesh new positions. Its tree is refitted, not rebuilt.
    ///
    /// # Errors
    /// No object has the id, it is not a mesh, the number of vertices differs, or one is not finite.
    pub fn set_vertices<'a>(
        &mut self,
        id: u32,
        vertices: impl Into<Rows<'a>>,
    ) -> Result<(), Error> {
        let vertices = vertices.into();
        let old = &self.objects.require(id)?.geometry;
        let count = Kind::of(&old.0.rounded).1.len() / 3;
        let new = match old.kind() {
            Kind::Triangles if count == vertices.len() => {
                old.with_vertices(vertices, |extent, is_f32| self.origin_for(extent, is_f32))?
            }
            Kind::Triangles => {
                return refuse(format!("object {id} has {count} vertices, not {}", vertices.len()));
            }
            Kind::Hull => return refuse(format!("object {id} is a hull, not a mesh")),
            _ => return refuse(format!("object {id} is not a mesh")),
        };
        self.change(&[id], (&[&new], "meshes"), Change::Placement, |object, new| {
            object.geometry = new.clone();
        })?;
        share_origin(&mut self.shared_origins, &new);
        Ok(())
    }

    /// Removes an object. Its instances stay.
    ///
    /// # Errors
    /// No object has the id.
    pub fn remove(&mut self, id: u32) -> Result<(), Error> {
        self.change(&[id], (&[()], "removals"), Change::Removal, |_, ()| {})?;
        self.objects.remove(id);
        Ok(())
    }

    /// Checks everything, and then gives each object its value.
    fn change<T: Copy>(
        &mut self,
        ids: &[u32],
        (values, name): (&[T], &str),
        change: Change,
        set: impl Fn(&mut Object, T),
    ) -> Result<(), Error> {
        if values.len() != 1 {
            super::rows::check_count(values.len(), name, ids.len(), "ids")?;
        }
        ids.iter().try_for_each(|&id| self.objects.require(id).map(drop))?;
        let count = self.objects.len();
        self.scenes_mut().note(ids, change, count)?;
        for (&id, &value) in ids.iter().zip(values.iter().cycle()) {
            self.objects.change(id, |object| set(object, value));
        }
        Ok(())
    }

    pub(super) fn scenes_mut(&mut self) -> &mut Scenes {
        self.scenes.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn new_geometry(
        &self,
        kind: Kind,
        rows: Rows<'_>,
        faces: &[[u32; 3]],
    ) -> Result<Geometry, Error> {
        Geometry::with_origin(kind, rows, faces, |extent, is_f32| self.origin_for(extent, is_f32))
    }

    fn origin_for(&self, extent: Extent, is_f32: bool) -> Origin {
        origin_for(extent, is_f32, self.given_origin, &self.shared_origins)
    }
}

/// The origin for new geometry.
pub(super) fn origin_for(
    extent: Extent,
    is_f32: bool,
    given: Option<Origin>,
    shared: &[Origin],
) -> Origin {
    let own = own_origin(extent, is_f32);
    // A given origin would cost precision for a model that is made at zero.
    let given = given.filter(|&given| extent.reach(given) <= 2.0 * extent.reach(own));
    let mut shared = shared.iter().copied().filter(|_| own != Origin::ZERO);
    given.or_else(|| shared.find(|&origin| extent.is_sharp(origin, SHARP))).unwrap_or(own)
}

pub(super) fn share_origin(shared: &mut Vec<Origin>, geometry: &Geometry) {
    let origin = geometry.0.origin;
    if !geometry.0.clusters.is_empty()
        && shared.len() < MOST_SHARED_ORIGINS
        && !shared.contains(&origin)
    {
        shared.push(origin);
    }
}

fn matrices(transforms: Rows<'_>) -> Result<Vec<super::poses::Matrix>, Error> {
    transforms.check_width("transforms", &POSE_WIDTHS)?;
    let count = transforms.len();
    let mut matrices = memory::with_capacity(count)?;
    in_default(|| {
        for index in 0..count {
            let name =
                |cause| if count > 1 { in_element("transform", index, cause) } else { cause };
            matrices.push(transforms.transform(index).map_err(name)?);
        }
        Ok(matrices)
    })
}

impl Clone for World {
    /// The clone shares geometry, and builds its own scenes.
    fn clone(&self) -> Self {
        let sites = self.scenes.lock().unwrap_or_else(PoisonError::into_inner).sites.clone();
        Self {
            objects: self.objects.clone(),
            empty: self.empty.clone(),
            shared_origins: self.shared_origins.clone(),
            scenes: Mutex::new(Scenes::new(sites)),
            ..*self
        }
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World").field("objects", &self.objects.len()).finish_non_exhaustive()
    }
}
