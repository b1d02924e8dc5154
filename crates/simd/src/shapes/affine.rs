//! Rays taken to an instance's frame.

use crate::{RayLanes, Simd};
use lanecast_core::Vec3;
use lanecast_scalar::affine::Affine;

/// [`Affine::local_ray`] in each lane.
#[inline(always)]
pub fn local_rays<S: Simd>(s: S, map: &Affine, rays: &RayLanes<S>) -> RayLanes<S> {
    let from = s.widen3(rays.origin) - s.widen3(s.splat3(map.columns[3]));
    let (origin, direction) =
        (local_step(s, map, from), local_step(s, map, s.widen3(rays.direction)));
    RayLanes { origin, direction, ..*rays }
}

#[inline(always)]
fn local_step<S: Simd>(s: S, map: &Affine, step: Vec3<S::D>) -> Vec3<S::F> {
    let mut local = [s.splat(0.0); 3];
    for (local, row) in local.iter_mut().zip(&map.inverse) {
        let row = Vec3::new(s.splat64(row.x), s.splat64(row.y), s.splat64(row.z));
        *local = s.narrow(row.dot(step)) + s.splat(0.0);
    }
    Vec3::new(local[0], local[1], local[2])
}
