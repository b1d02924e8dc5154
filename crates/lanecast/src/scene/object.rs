//! One object of a scene.

use crate::{Geometry, Hit, Ray};
use lanecast_accel::Mesh;
use lanecast_core::{Crossing, INVALID_ID, Vec3};
use lanecast_scalar::{Primitives, affine::Affine};

use std::sync::Arc;

/// The mask of an object or a ray that was given none.
pub(crate) const EVERY_BIT: u32 = u32::MAX;

#[derive(Clone)]
pub(crate) struct Object {
    pub geometry: Geometry,
    /// None for the identity.
    pub map: Option<Affine>,
    pub mask: u32,
    /// Its geometry's own tree, if it is an instance. In a builder, that may be for older vertices.
    pub mesh: Option<Arc<Mesh>>,
}

/// A crossing, and what it is with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Struck {
    pub crossing: Crossing,
    pub object: u32,
    pub primitive: u32,
}

impl Struck {
    pub const MISS: Self =
        Self { crossing: Crossing::MISS, object: INVALID_ID, primitive: INVALID_ID };

    /// What orders hits.
    #[inline]
    pub fn key(&self) -> (f32, u32, u32) {
        (self.crossing.t, self.object, self.primitive)
    }

    #[inline]
    pub fn is_hit(&self) -> bool {
        self.object != INVALID_ID
    }

    #[inline]
    pub fn lower_to(&mut self, other: Self) {
        if other.key() < self.key() {
            *self = other;
        }
    }

    #[inline]
    pub fn with_normal(self, normal: [f32; 3]) -> Hit {
        Hit { crossing: self.crossing, object: self.object, primitive: self.primitive, normal }
    }
}

impl Object {
    #[inline]
    pub fn primitives(&self) -> &Primitives {
        &self.geometry.primitives
    }

    /// Whether it can share one tree with the others that are.
    pub fn is_plain(&self) -> bool {
        self.map.is_none() && self.mask == EVERY_BIT
    }

    pub fn is_planes(&self) -> bool {
        matches!(self.primitives(), Primitives::Planes(_))
    }

    #[inline]
    pub fn local_ray(&self, ray: &Ray) -> Ray {
        self.map.as_ref().map_or(*ray, |map| map.local_ray(ray))
    }

    #[inline]
    pub fn local_point(&self, point: Vec3<f64>) -> Vec3<f64> {
        self.map.as_ref().map_or(point, |map| map.local_point(point))
    }

    #[inline]
    pub fn normal(&self, primitive: u32, ray: &Ray, front: bool) -> [f32; 3] {
        self.placed_normal(self.primitives().normal(
            primitive as usize,
            &self.local_ray(ray),
            front,
        ))
    }

    #[inline]
    pub fn placed_normal(&self, local: [f32; 3]) -> [f32; 3] {
        self.map.as_ref().map_or(local, |map| map.normal(local.into()).normalized().rounded())
    }

    /// Calls `found` with every crossing of a valid ray, by testing each primitive.
    pub fn test_each(&self, id: u32, (ray, mask): (&Ray, u32), mut found: impl FnMut(Struck)) {
        let local = self.local_ray(ray);
        for index in
            (0..self.primitives().count()).take_while(|_| self.mask & mask != 0 && local.is_valid())
        {
            lanecast_scalar::with_primitive!(self.primitives(), index, |shape| {
                lanecast_scalar::crossings(shape, &local).for_each(|crossing| {
                    found(Struck { crossing, object: id, primitive: index as u32 })
                })
            });
        }
    }
}
