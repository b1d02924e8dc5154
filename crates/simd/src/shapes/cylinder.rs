//! Rays against cylinders.

use crate::real::RealLanes;
use crate::{Crossings, Fields, Filtered, Kernel, RayLanes, Simd};
use lanecast_core::{Capsule, Cylinder};
use lanecast_scalar::{capsule::CapsuleBody, cylinder::CylinderBody};

impl Kernel for Cylinder {
    type BodyLanes<S: Simd> = CylinderBody<RealLanes<S>>;

    #[inline(always)]
    fn widen_lanes<S: Simd>(s: S, shapes: &impl Fields<S>) -> Self::BodyLanes<S> {
        let CapsuleBody { a, b, radius } = Capsule::widen_lanes(s, shapes);
        CylinderBody { a, b, radius }
    }

    /// It lies within the capsule that has the same numbers.
    #[inline(always)]
    fn filter<S: Simd>(s: S, rays: &RayLanes<S>, shapes: &impl Fields<S>) -> Filtered<S> {
        Capsule::filter(s, rays, shapes)
    }

    #[inline(always)]
    fn decide<S: Simd>(s: S, rays: &RayLanes<S>, shapes: &impl Fields<S>) -> Crossings<S> {
        let span = Self::widen_lanes(s, shapes)
            .span(RealLanes::vector(s, rays.origin), RealLanes::vector(s, rays.direction));
        Crossings::entry_or_exit(s, rays, span.entry.lanes, span.exit.lanes)
    }
}
