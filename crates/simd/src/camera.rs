//! The rays of a pinhole camera.

use crate::{Lanes, RayLanes, Simd};
use lanecast_scalar::camera::Pinhole;

/// The rays of eight pixels in a row, from column `x` on.
#[inline(always)]
pub fn rays<S: Simd>(s: S, camera: &Pinhole, x: u32, y: u32) -> RayLanes<S> {
    let [x, y] = camera.centered(x, y);
    let x = s.splat(x) + s.load(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
    let d =
        s.splat3(camera.forward) + s.splat3(camera.down) * s.splat(y) + s.splat3(camera.right) * x;
    RayLanes {
        origin: s.splat3(camera.eye),
        direction: d * (s.splat(1.0) / d.dot(d).sqrt()),
        t_min: s.splat(0.0),
        t_max: s.splat(f32::INFINITY),
    }
}
