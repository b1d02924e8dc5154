//! Rays against capsules.

use crate::real::RealLanes;
use crate::shapes::kernel::{LARGEST_SIZE, ROUNDOFF, SMALLEST_SIZE};
use crate::{
    Crossings, Fields, Filtered, Floats, Kernel, Lanes, RayLanes, Simd, Vec3Floats, Vec3Lanes,
};
use lanecast_core::Capsule;
use lanecast_scalar::capsule::CapsuleBody;

impl Kernel for Capsule {
    type BodyLanes<S: Simd> = CapsuleBody<RealLanes<S>>;

    #[inline(always)]
    fn widen_lanes<S: Simd>(s: S, shapes: &impl Fields<S>) -> Self::BodyLanes<S> {
        CapsuleBody {
            a: RealLanes::vector(s, shapes.vector(s, 0)),
            b: RealLanes::vector(s, shapes.vector(s, 3)),
            radius: RealLanes::from_f32(s, shapes.field(s, 6)),
        }
    }

    /// Seen along the ray, the capsule is a stadium. With a unit direction everything is a length,
    /// which no step rounds more than 32 times.
    #[inline(always)]
    fn filter<S: Simd>(s: S, rays: &RayLanes<S>, shapes: &impl Fields<S>) -> Filtered<S> {
        let (floor, ceiling) = (s.splat(SMALLEST_SIZE), s.splat(LARGEST_SIZE));
        let length = rays.direction.fast_dot(rays.direction).sqrt();
        let per_length = s.splat(1.0) / length;
        let (d, a, radius) = (rays.direction * per_length, shapes.vector(s, 0), shapes.field(s, 6));
        let (to_a, axis) = (a - rays.origin, shapes.vector(s, 3) - a);

        let size = to_a.norm1() + axis.norm1() + radius + floor;
        let out_of_scale = ceiling.lt(size + length) | length.lt(floor);
        let radius = size.mul_add(s.splat(32.0 * ROUNDOFF), radius).nan_where(out_of_scale);
        let (start, edge, zero) = (to_a.fast_cross(d), axis.fast_cross(d), s.splat(0.0));
        let share = (-start.fast_dot(edge) / edge.fast_dot(edge)).max(zero).min(s.splat(1.0));
        let nearest = start + edge * share;
        let beside = (radius * radius).lt(nearest.fast_dot(nearest));

        let (along, more) = (to_a.fast_dot(d), axis.fast_dot(d));
        let beyond = rays.t_max.lt((along + more.min(zero) - radius) * per_length);
        let before = ((along + more.max(zero) + radius) * per_length).lt(rays.t_min);
        Filtered::misses(s, beside | beyond | before)
    }

    #[inline(always)]
    fn decide<S: Simd>(s: S, rays: &RayLanes<S>, shapes: &impl Fields<S>) -> Crossings<S> {
        let span = Self::widen_lanes(s, shapes)
            .span(RealLanes::vector(s, rays.origin), RealLanes::vector(s, rays.direction));
        Crossings::entry_or_exit(s, rays, span.entry.lanes, span.exit.lanes)
    }
}
