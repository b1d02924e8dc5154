//! A number for each ray of a packet. A group is one vector of them.

use crate::batch::{GROUPS, PACKET};
use lanecast_core::{Ray, Vec3};
use lanecast_simd::{Floats, RAY_FIELDS, RayLanes, Simd};

/// The end of the range of a ray that is in another octant, or needs nothing more.
pub(super) const IDLE: f32 = f32::NEG_INFINITY;

#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(align(64))]
pub(crate) struct Column(pub [f32; PACKET]);

impl Column {
    #[inline(always)]
    pub fn get<S: Simd>(&self, s: S, group: usize) -> S::F {
        s.load_from(&self.0[group % GROUPS * S::WIDTH..])
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, _: S, group: usize, lanes: S::F) {
        lanes.store(&mut self.0[group % GROUPS * S::WIDTH..]);
    }
}

/// A vector for each ray.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(crate) struct VectorColumns(pub [Column; 3]);

impl VectorColumns {
    #[inline(always)]
    pub fn get<S: Simd>(&self, s: S, group: usize) -> Vec3<S::F> {
        let [x, y, z] = &self.0;
        Vec3::new(x.get(s, group), y.get(s, group), z.get(s, group))
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, s: S, group: usize, vectors: Vec3<S::F>) {
        for (column, lanes) in self.0.iter_mut().zip(vectors.to_array()) {
            column.set(s, group, lanes);
        }
    }
}

/// The rays themselves.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(crate) struct RayColumns {
    pub origin: VectorColumns,
    pub direction: VectorColumns,
    pub t_min: Column,
    pub t_max: Column,
    /// How many groups are in use.
    pub groups: usize,
}

impl RayColumns {
    #[inline(always)]
    pub fn get<S: Simd>(&self, s: S, group: usize) -> RayLanes<S> {
        RayLanes {
            origin: self.origin.get(s, group),
            direction: self.direction.get(s, group),
            t_min: self.t_min.get(s, group),
            t_max: self.t_max.get(s, group),
        }
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, s: S, group: usize, rays: &RayLanes<S>) {
        self.origin.set(s, group, rays.origin);
        self.direction.set(s, group, rays.direction);
        self.t_min.set(s, group, rays.t_min);
        self.t_max.set(s, group, rays.t_max);
    }

    #[inline(always)]
    pub fn ray(&self, ray: usize) -> Ray {
        let ([x, y, z], [i, j, k]) = (&self.origin.0, &self.direction.0);
        let row: [f32; RAY_FIELDS] =
            [x, y, z, i, j, k, &self.t_min, &self.t_max].map(|column| column.0[ray]);
        row.into()
    }
}
