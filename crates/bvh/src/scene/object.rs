//! One object of a scene.

use crate::filter::{EVERY_BIT, Filter, Label};
use crate::geometry::SharedGeometry;
use lanecast_core::{Error, INVALID_ID, Ray, SceneHit, Vec3};
use lanecast_scalar::affine::Affine;
use lanecast_scalar::leaving::Placed;
use lanecast_scalar::{Primitive, Primitives, with_primitive};
use std::sync::Arc;

/// A geometry, placed in a scene.
pub struct Object {
    /// The geometry, which other objects may share.
    pub geometry: Arc<SharedGeometry>,
    /// The transform from the geometry's frame to the scene's; none for the identity.
    pub map: Option<Affine>,
    /// A query sees it only if their masks share a bit.
    pub mask: u32,
    /// As in its [`Label`]. With no group, this is its id, unless that is the number of a group.
    pub(super) group: u32,
    /// Whether it was put in a group.
    pub(super) has_group: bool,
    /// Whether it keeps out of the shared tree, even with no map.
    pub(super) is_instance: bool,
}

/// An object's `map`, from the columns of an invertible transform. This needs the default floating-point mode.
#[inline(always)]
pub fn map(columns: [[f32; 3]; 4]) -> Option<Affine> {
    if columns == Affine::IDENTITY.columns { None } else { Affine::new(columns) }
}

impl Clone for Object {
    #[inline]
    fn clone(&self) -> Self {
        Self { geometry: self.geometry.clone(), ..*self }
    }

    /// A move keeps the geometry, whose count of users is slow to change.
    #[inline]
    fn clone_from(&mut self, other: &Self) {
        let Self { geometry, map, mask, group, has_group, is_instance } = other;
        if !Arc::ptr_eq(&self.geometry, geometry) {
            self.geometry = geometry.clone();
        }
        (self.map, self.mask, self.group) = (*map, *mask, *group);
        (self.has_group, self.is_instance) = (*has_group, *is_instance);
    }
}

impl Object {
    /// An object with a full mask and no group.
    pub fn new(geometry: Arc<SharedGeometry>, map: Option<Affine>) -> Self {
        Self {
            geometry,
            map,
            mask: EVERY_BIT,
            group: INVALID_ID,
            has_group: false,
            is_instance: false,
        }
    }

    /// As [`new`](Self::new), but the object is never put in the shared tree.
    pub fn instance(geometry: Arc<SharedGeometry>, map: Option<Affine>) -> Self {
        Self { is_instance: true, ..Self::new(geometry, map) }
    }

    /// Its mask and group.
    #[inline(always)]
    pub fn label(&self) -> Label {
        Label { mask: self.mask, group: self.group }
    }

    /// Its geometry's primitives.
    #[inline]
    pub fn primitives(&self) -> &Primitives {
        &self.geometry.primitives
    }

    /// Prepares its geometry for the seams that a transform may open.
    #[inline]
    pub(super) fn find_seam_edges(&self) -> Result<(), Error> {
        if self.map.is_some() { self.geometry.find_seam_edges() } else { Ok(()) }
    }

    /// Whether a ray may slip past it at a seam.
    #[inline]
    pub fn may_cross_seam(&self, ray: &Ray) -> bool {
        let edges = self.map.as_ref().zip(self.geometry.seam_edges());
        edges.is_some_and(|(map, all)| all.for_direction(map.local_ray(ray).direction()).is_some())
    }

    /// Whether it can share one tree with the others that can. A body must meet a hull as a whole.
    pub(super) fn can_share(&self) -> bool {
        // A height field leaves that tree cheaply, so even an instance of one may begin there.
        let is_static = !self.is_instance || self.primitives().height_field().is_some();
        let is_plain = self.map.is_none() && is_static;
        is_plain && !self.is_planes() && self.geometry.hull.is_none()
    }

    /// Whether its primitives are planes, which no tree holds.
    #[inline]
    pub fn is_planes(&self) -> bool {
        matches!(self.primitives(), Primitives::Planes(_))
    }

    /// Pairs one of its primitives with its transform.
    #[inline]
    pub fn place<'a, P>(&'a self, shape: &'a P) -> Placed<'a, P> {
        Placed { shape, map: self.map.as_ref() }
    }

    /// A ray in its frame.
    #[inline(always)]
    pub fn local_ray(&self, ray: &Ray) -> Ray {
        match &self.map {
            Some(map) => map.local_ray(ray),
            None => *ray,
        }
    }

    /// A point in its frame.
    #[inline]
    pub fn local_point(&self, point: Vec3<f64>) -> Vec3<f64> {
        self.map.as_ref().map_or(point, |map| map.local_point(point))
    }

    /// The unit normal where a ray crosses one of its primitives.
    #[inline]
    pub fn normal(&self, primitive: u32, ray: &Ray, front: bool) -> [f32; 3] {
        let ray = self.local_ray(ray);
        self.placed_normal(with_primitive!(self.primitives(), primitive as usize, |shape| shape
            .normal(&ray, front)))
    }

    /// Transforms a unit normal from the object's frame to the scene's.
    #[inline]
    pub fn placed_normal(&self, local: [f32; 3]) -> [f32; 3] {
        self.map.as_ref().map_or(local, |map| map.normal(local.into()).normalized().rounded())
    }

    /// Calls `found` with every crossing of a valid ray, by testing each primitive.
    pub fn for_each_crossing(
        &self,
        id: u32,
        ray: &Ray,
        filter: Filter,
        mut found: impl FnMut(SceneHit),
    ) {
        let local = self.local_ray(ray);
        for index in
            self.primitives().indices().take_while(|_| filter.sees(self) && local.is_valid())
        {
            with_primitive!(self.primitives(), index, |shape| {
                lanecast_scalar::crossings(shape, &local)
                    .filter(|crossing| filter.side.takes(crossing.front))
                    .for_each(|crossing| {
                        found(SceneHit { crossing, object: id, primitive: index as u32 })
                    })
            });
        }
    }
}
