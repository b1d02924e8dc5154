//! Rays against planes.

use crate::real::RealLanes;
use crate::shapes::kernel::untrusted;
use crate::{Crossings, Fields, Filtered, Kernel, Lanes, Mask, RayLanes, Simd, Vec3Lanes};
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
