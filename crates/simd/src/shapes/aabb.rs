//! Rays against boxes that are shapes in their own right. Tree nodes need only [`crate::slab`].

use crate::real::RealLanes;
use crate::slab::{Reciprocals, Slabs};
use crate::{Crossings, Fields, Filtered, Kernel, Lanes, Mask, RayLanes, Simd};
use lanecast_core::{Aabb, Vec3};
use lanecast_scalar::aabb::BoxBody;
use lanecast_scalar::aabb::ORDERED;

impl Kernel for Aabb {
    type BodyLanes<S: Simd> = BoxBody<RealLanes<S>>;

    #[inline(always)]
    fn widen_lanes<S: Simd>(s: S, shapes: &impl Fields<S>) -> Self::BodyLanes<S> {
        BoxBody {
            min: RealLanes::vector(s, shapes.vector(s, 0)),
            max: RealLanes::vector(s, shapes.vector(s, 3)),
        }
    }

    #[inline(always)]
    fn filter<S: Simd>(s: S, rays: &RayLanes<S>, shapes: &impl Fields<S>) -> Filtered<S> {
        let (min, max) = (shapes.vector(s, 0), shapes.vector(s, 3));
        let slabs = Slabs::new(rays, &Reciprocals::new(s, rays.direction));
        let (zero, inverse) = (s.splat(0.0), slabs.inverse.near);
        let down = Vec3::new(inverse.x.lt(zero), inverse.y.lt(zero), inverse.z.lt(zero));
        let meets = slabs.test(select(down, max, min), select(down, min, max)).meets;
        Filtered::misses(s, !meets)
    }

    #[inline(always)]
    fn decide<S: Simd>(s: S, rays: &RayLanes<S>, shapes: &impl Fields<S>) -> Crossings<S> {
        let (min, max) = (shapes.vector(s, 0), shapes.vector(s, 3));
        let (o, d) = (rays.origin, rays.direction);
        let x = Slab::new(s, o.x, d.x, min.x, max.x);
        let y = Slab::new(s, o.y, d.y, min.y, max.y);
        let z = Slab::new(s, o.z, d.z, min.z, max.z);
        let (entry, exit) = (x.near.max(y.near).max(z.near), x.far.min(y.far).min(z.far));
        let too_close_to_call =
            (exit - entry).abs().lt(s.splat64(ORDERED) * (entry.abs() + exit.abs()));

        let meets = entry.le(exit).bits() & !(x.beside | y.beside | z.beside).bits();
        let crossings = Crossings::entry_or_exit(s, rays, entry, exit);
        Crossings { hit: crossings.hit & meets, unsure: too_close_to_call.bits(), ..crossings }
    }
}

/// The stretch of each ray that lies between two opposite faces.
struct Slab<S: Simd> {
    near: S::D,
    far: S::D,
    /// The mask of the rays that run beside the slab.
    beside: S::M,
}

impl<S: Simd> Slab<S> {
    #[inline(always)]
    fn new(s: S, o: S::F, d: S::F, min: S::F, max: S::F) -> Self {
        let (parallel, down) = (d.eq(s.splat(0.0)), d.lt(s.splat(0.0)));
        // A parallel ray takes faces at infinity, with a direction that is +0.
        let infinity = s.splat(f32::INFINITY);
        let near = parallel.select(-infinity, down.select(max, min));
        let far = parallel.select(infinity, down.select(min, max));
        let (origin, direction) = (s.widen(o), s.widen(d + s.splat(0.0)));
        Self {
            near: (s.widen(near) - origin) / direction,
            far: (s.widen(far) - origin) / direction,
            beside: parallel & (o.lt(min) | max.lt(o)),
        }
    }
}

#[inline(always)]
fn select<L: Lanes>(mask: Vec3<L::Mask>, yes: Vec3<L>, no: Vec3<L>) -> Vec3<L> {
    Vec3::new(mask.x.select(yes.x, no.x), mask.y.select(yes.y, no.y), mask.z.select(yes.z, no.z))
}
