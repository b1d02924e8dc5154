//! The rays of a camera.

use crate::{Lanes, RayLanes, Simd8};
use lanecast_core::Vec3;
use lanecast_scalar::camera::CameraBasis;

/// A pinhole's rays of eight pixels in a row, from column `x` on.
#[inline(always)]
pub fn pinhole<S: Simd8>(s: S, view: &CameraBasis, x: u32, y: u32) -> RayLanes<S> {
    let [x, y] = centered(s, view, x, y);
    let d = s.splat3(view.forward) + s.splat3(view.down) * y + s.splat3(view.right) * x;
    unbounded(s, s.splat3(view.eye), d * (s.splat(1.0) / d.dot(d).sqrt()))
}

/// An orthographic camera's rays of eight pixels in a row, from column `x` on.
#[inline(always)]
pub fn orthographic<S: Simd8>(s: S, view: &CameraBasis, x: u32, y: u32) -> RayLanes<S> {
    let [x, y] = centered(s, view, x, y);
    let origin = s.splat3(view.down) * y + s.splat3(view.right) * x + s.splat3(view.eye);
    unbounded(s, origin, s.splat3(view.forward))
}

#[inline(always)]
fn centered<S: Simd8>(s: S, view: &CameraBasis, x: u32, y: u32) -> [S::F; 2] {
    let [x, y] = view.centered(x, y);
    [s.splat(x) + s.load(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]), s.splat(y)]
}

#[inline(always)]
fn unbounded<S: Simd8>(s: S, origin: Vec3<S::F>, direction: Vec3<S::F>) -> RayLanes<S> {
    RayLanes { origin, direction, t_min: s.splat(0.0), t_max: s.splat(f32::INFINITY) }
}
