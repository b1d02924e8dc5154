//! Rays side by side.

use crate::{Floats, Floats8, Lanes, Mask, OCTET, Octet, Simd, Simd8, Vec3Lanes};
use lanecast_core::{Ray, Vec3};

/// The difference of an origin within this and any finite face cannot overflow.
pub const FARTHEST_ORIGIN: f32 = (1u128 << 100) as f32;

/// The numbers in a ray. They fill one octet.
pub const RAY_FIELDS: usize = size_of::<Ray>() / size_of::<f32>();

/// Whether a ray, given as its numbers, is valid and suits the `f32` tests. Those assume that `t` is
/// never negative and that differences are finite. The scalar code answers the other rays.
#[inline(always)]
pub fn is_regular<S: Simd8>(s: S, row: S::F) -> bool {
    const FAR: f32 = FARTHEST_ORIGIN;
    const MAX: f32 = f32::MAX;
    const INF: f32 = f32::INFINITY;
    let above = s.load(&[-FAR, -FAR, -FAR, -MAX, -MAX, -MAX, 0.0, -INF]).le(row);
    let below = row.le(s.load(&[FAR, FAR, FAR, MAX, MAX, MAX, INF, INF]));
    const DIRECTION: u32 = 0b111 << 3;
    ((above & below).bits() == S::ALL) & (row.eq(s.splat(0.0)).bits() & DIRECTION != DIRECTION)
}

/// The sign bits of a ray's direction, x lowest, from its numbers.
#[inline(always)]
pub fn direction_signs(row: impl Floats8) -> u32 {
    row.sign_bits() >> 3 & 0b111
}

/// A ray in each lane.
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

    /// Rays with the range 0 to infinity.
    #[inline(always)]
    pub fn unbounded(s: S, origin: Vec3<S::F>, direction: Vec3<S::F>) -> Self {
        Self { origin, direction, t_min: s.splat(0.0), t_max: s.splat(f32::INFINITY) }
    }

    /// From the lanes of each of a ray's eight numbers.
    #[inline(always)]
    pub fn from_fields([ox, oy, oz, dx, dy, dz, t_min, t_max]: [S::F; RAY_FIELDS]) -> Self {
        Self { origin: Vec3::new(ox, oy, oz), direction: Vec3::new(dx, dy, dz), t_min, t_max }
    }

    /// From each ray's numbers, which `row` gives for an octet and a lane in it.
    #[inline(always)]
    pub fn from_rows(s: S, row: impl Fn(usize, usize) -> Octet<S>) -> Self {
        let mut rows = [s.splat(0.0); OCTET];
        for (lane, rows) in rows.iter_mut().enumerate() {
            *rows = s.join(
                #[inline(always)]
                |octet| row(octet, lane),
            );
        }
        Self::from_fields(S::F::transpose(rows))
    }

    /// The mask of the rays that pass [`is_regular`], but for a few of the very largest.
    #[inline(always)]
    pub fn regular(&self, s: S) -> S::M {
        let (zero, speed) = (s.splat(0.0), self.direction.norm1());
        self.origin.norm1().lt(s.splat(FARTHEST_ORIGIN))
            & speed.lt(s.splat(f32::INFINITY))
            & zero.lt(speed)
            & zero.le(self.t_min)
            & self.t_max.eq(self.t_max)
    }
}

impl<S: Simd8> RayLanes<S> {
    /// One ray in each lane.
    #[inline(always)]
    pub fn gather(s: S, rays: &[Ray; OCTET]) -> Self {
        Self::from_fields(S::F::transpose(load_rows(s, bytemuck::cast_ref(rays))))
    }

    /// From a row for each of a ray's eight numbers.
    #[inline(always)]
    pub fn load(s: S, fields: &[[f32; OCTET]; RAY_FIELDS]) -> Self {
        Self::from_fields(load_rows(s, fields))
    }
}

#[inline(always)]
fn load_rows<S: Simd8>(s: S, rows: &[[f32; OCTET]; RAY_FIELDS]) -> [S::F; RAY_FIELDS] {
    let mut lanes = [s.splat(0.0); RAY_FIELDS];
    for (lanes, row) in lanes.iter_mut().zip(rows) {
        *lanes = s.load(row);
    }
    lanes
}
