//! Rays against planes.

use crate::real::RealLanes;
use crate::shapes::kernel::{ROUNDOFF, untrusted};
use crate::{
    Crossings, Fields, Filtered, Floats, Kernel, Lanes, Mask, RayLanes, Simd, Vec3Floats, Vec3Lanes,
};
use lanecast_core::Plane;
use lanecast_scalar::plane::PlaneBody;

impl Kernel for Plane {
    type BodyLanes<S: Simd> = PlaneBody<RealLanes<S>>;

    #[inline(always)]
    fn widen_lanes<S: Simd>(s: S, shapes: &impl Fields<S>) -> Self::BodyLanes<S> {
        PlaneBody {
            normal: RealLanes::vector(s, shapes.vector(s, 0)),
            offset: RealLanes::from_f32(s, shapes.field(s, 3)),
        }
    }

    /// Half of all rays hit a plane, so a filter would cost more than it saves.
    #[inline(always)]
    fn filter<S: Simd>(s: S, _: &RayLanes<S>, _: &impl Fields<S>) -> Filtered<S> {
        Filtered::misses(s, s.mask(0))
    }

    #[inline(always)]
    fn decide<S: Simd>(s: S, rays: &RayLanes<S>, shapes: &impl Fields<S>) -> Crossings<S> {
        let (n, offset) = (s.widen3(shapes.vector(s, 0)), s.widen(shapes.field(s, 3)));
        let (o, d) = (s.widen3(rays.origin), s.widen3(rays.direction));
        let (slope, start) = (n.dot(d), n.dot(o) + offset);
        let unsure = untrusted(s, slope, n.abs().dot(d.abs()))
            | untrusted(s, start, n.abs().dot(o.abs()) + offset.abs());
        // A parallel ray's t is infinite or NaN, and so in no range.
        let crossings = Crossings::in_range(s, rays, -start / slope);
        Crossings { front: slope.sign_bits(), unsure: unsure.bits(), ..crossings }
    }
}

/// The lanes where a regular ray surely stays on one side of a plane until its range ends. This pays
/// among many planes, where the nearest so far ends the range.
#[inline(always)]
pub fn misses<S: Simd>(s: S, rays: &RayLanes<S>, planes: &impl Fields<S>) -> S::M {
    let (normal, offset) = (planes.vector(s, 0), planes.field(s, 3));
    let (share, floor) = (s.splat(16.0 * ROUNDOFF), s.splat(f32::MIN_POSITIVE));
    let (start, sizes) = (normal.fast_dot(rays.origin) + offset, normal.abs());
    let start_error = (sizes.fast_dot(rays.origin.abs()) + offset.abs()).mul_add(share, floor);
    let slope_error = sizes.fast_dot(rays.direction.abs()).mul_add(share, floor);
    // The least that the height above the plane can be, and its rate of change.
    let height = start.abs() - start_error;
    let slope = (normal.fast_dot(rays.direction) ^ s.signs(start)) - slope_error;
    s.splat(0.0).lt(height) & s.splat(0.0).lt(slope.mul_add(rays.t_max + floor, height))
}
