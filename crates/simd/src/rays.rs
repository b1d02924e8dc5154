//! Eight rays side by side.

use crate::{Floats, LANES, Lanes, Simd, Vec3Lanes, slab};
use lanecast_core::{Ray, Vec3};

/// Eight rays, or one ray eight times.
#[derive(Clone, Copy)]
pub struct RayLanes<S: Simd> {
    /// The origins.
    pub origin: Vec3<S::F>,
    /// The directions.
    pub direction: Vec3<S::F>,
    /// The starts of the ranges.
    pub t_min: S::F,
    /// The ends of the ranges.
    pub t_max: S::F,
}

impl<S: Simd> RayLanes<S> {
    /// One ray in every lane.
    #[inline(always)]
    pub fn splat(s: S, ray: &Ray) -> Self {
        Self {
            origin: s.splat3(ray.origin()),
            direction: s.splat3(ray.direction()),
            t_min: s.splat(ray.t_min()),
            t_max: s.splat(ray.t_max()),
        }
    }

    /// One ray in each lane.
    #[inline(always)]
    pub fn gather(s: S, rays: &[Ray; LANES]) -> Self {
        Self::from_fields(S::F::transpose(load_rows(s, bytemuck::cast_ref(rays))))
    }

    /// From a row for each of a ray's eight numbers.
    #[inline(always)]
    pub fn load(s: S, fields: &[[f32; LANES]; 8]) -> Self {
        Self::from_fields(load_rows(s, fields))
    }

    /// From the lanes of each of a ray's eight numbers.
    #[inline(always)]
    pub fn from_fields([ox, oy, oz, dx, dy, dz, t_min, t_max]: [S::F; 8]) -> Self {
        Self { origin: Vec3::new(ox, oy, oz), direction: Vec3::new(dx, dy, dz), t_min, t_max }
    }

    /// The ray in one lane.
    #[inline(always)]
    pub fn ray(&self, lane: usize) -> Ray {
        let (o, d) = (&self.origin, &self.direction);
        let mut row = [0.0; 8];
        for (x, field) in row.iter_mut().zip([o.x, o.y, o.z, d.x, d.y, d.z, self.t_min, self.t_max])
        {
            *x = field.to_array()[lane];
        }
        row.into()
    }

    /// The mask of the rays that pass [`slab::is_regular`].
    #[inline(always)]
    pub fn regular(&self, s: S) -> S::F {
        let (zero, (o, d)) = (s.splat(0.0), (self.origin.abs(), self.direction.abs()));
        let (far, infinity) = (s.splat(slab::FARTHEST_ORIGIN), s.splat(f32::INFINITY));
        let origin = o.x.lt(far) & o.y.lt(far) & o.z.lt(far);
        let direction = d.x.lt(infinity) & d.y.lt(infinity) & d.z.lt(infinity);
        origin
            & direction
            & zero.lt(d.x + d.y + d.z)
            & zero.le(self.t_min)
            & self.t_max.eq(self.t_max)
    }
}

#[inline(always)]
fn load_rows<S: Simd>(s: S, rows: &[[f32; LANES]; 8]) -> [S::F; 8] {
    let mut lanes = [s.splat(0.0); 8];
    for (lanes, row) in lanes.iter_mut().zip(rows) {
        *lanes = s.load(row);
    }
    lanes
}
