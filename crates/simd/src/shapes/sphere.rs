//! Rays against spheres.

use crate::real::RealLanes;
use crate::shapes::kernel::{LARGEST_SIZE, ROUNDOFF, SMALLEST_SIZE, untrusted};
use crate::{
    Crossings, Fields, Filtered, Floats, Kernel, Lanes, Mask, RayLanes, Simd, Vec3Floats, Vec3Lanes,
};
use lanecast_core::Sphere;
use lanecast_scalar::sphere::MARGIN;
use lanecast_scalar::sphere::SphereBody;

impl Kernel for Sphere {
    type BodyLanes<S: Simd> = SphereBody<RealLanes<S>>;

    #[inline(always)]
    fn widen_lanes<S: Simd>(s: S, shapes: &impl Fields<S>) -> Self::BodyLanes<S> {
        SphereBody {
            center: RealLanes::vector(s, shapes.vector(s, 0)),
            radius: RealLanes::from_f32(s, shapes.field(s, 3)),
        }
    }

    /// With a unit direction everything is a length, which no step rounds more than 16 times.
    #[inline(always)]
    fn filter<S: Simd>(s: S, rays: &RayLanes<S>, shapes: &impl Fields<S>) -> Filtered<S> {
        let (floor, ceiling) = (s.splat(SMALLEST_SIZE), s.splat(LARGEST_SIZE));
        let length = rays.direction.fast_dot(rays.direction).sqrt();
        let per_length = s.splat(1.0) / length;
        let d = rays.direction * per_length;
        let (to_center, radius) = (shapes.vector(s, 0) - rays.origin, shapes.field(s, 3));

        let size = to_center.norm1() + radius + floor;
        let out_of_scale = ceiling.lt(size + length) | length.lt(floor);
        let radius = size.mul_add(s.splat(16.0 * ROUNDOFF), radius).nan_where(out_of_scale);
        let moment = to_center.fast_cross(d);
        let along = to_center.fast_dot(d);
        let beside = (radius * radius).lt(moment.fast_dot(moment));
        let beyond = rays.t_max.lt((along - radius) * per_length);
        let before = ((along + radius) * per_length).lt(rays.t_min);
        Filtered::misses(s, beside | beyond | before)
    }

    #[inline(always)]
    fn decide<S: Simd>(s: S, rays: &RayLanes<S>, shapes: &impl Fields<S>) -> Crossings<S> {
        let (zero, margin) = (s.splat64(0.0), s.splat64(MARGIN));
        let d = s.widen3(rays.direction);
        let f = s.widen3(rays.origin) - s.widen3(shapes.vector(s, 0));
        let radius = s.widen(shapes.field(s, 3));
        let r2 = radius * radius;

        let (a, b, c) = (d.dot(d), f.dot(d), f.dot(f) - r2);
        let moment = f.cross(d);
        let discriminant = a * r2 - moment.dot(moment);
        let size = f.norm1() * d.norm1();
        let magnitude = a * r2 + size * (moment.norm1() + size * s.splat64(f64::EPSILON));
        let unsure = untrusted(s, discriminant, margin * magnitude)
            | untrusted(s, b, margin * f.abs().dot(d.abs()))
            | untrusted(s, c, margin * (f.dot(f) + r2));

        let root = discriminant.sqrt();
        let q = b.lt(zero).select(root, -root) - b;
        let (t0, t1) = ((c / q).zero_unless(!q.eq(zero)), q / a);
        let crossings = Crossings::entry_or_exit(s, rays, t0.min(t1), t1.max(t0));
        let hit = crossings.hit & !discriminant.lt(zero).bits();
        Crossings { hit, unsure: unsure.bits(), ..crossings }
    }
}
