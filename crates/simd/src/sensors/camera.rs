//! The rays of a camera.

use crate::{Lanes, RayLanes, Simd, Simd8};
use lanecast_core::Vec3;
use lanecast_scalar::camera::CameraBasis;

/// For each octet, the column and row of the first of its pixels, which lie in one row.
pub type Pixels = [[u32; 2]; crate::MAX_WIDTH / crate::OCTET];

/// A pinhole's rays.
#[inline(always)]
pub fn pinhole<S: Simd>(s: S, view: &CameraBasis, pixels: Pixels) -> RayLanes<S> {
    let [x, y] = centered(s, view, pixels);
    let d = s.splat3(view.forward) + s.splat3(view.down) * y + s.splat3(view.right) * x;
    in_range(s, view, s.splat3(view.eye), d * (s.splat(1.0) / d.dot(d).sqrt()))
}

/// An orthographic camera's rays.
#[inline(always)]
pub fn orthographic<S: Simd>(s: S, view: &CameraBasis, pixels: Pixels) -> RayLanes<S> {
    let [x, y] = centered(s, view, pixels);
    let origin = s.splat3(view.down) * y + s.splat3(view.right) * x + s.splat3(view.eye);
    in_range(s, view, origin, s.splat3(view.forward))
}

#[inline(always)]
fn centered<S: Simd>(s: S, view: &CameraBasis, pixels: Pixels) -> [S::F; 2] {
    let firsts = pixels.map(|[x, y]| view.centered(x, y));
    let ramp = s.eight().load(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
    let x = s.join(
        #[inline(always)]
        |i| s.eight().splat(firsts[i][0]) + ramp,
    );
    [
        x,
        s.join(
            #[inline(always)]
            |i| s.eight().splat(firsts[i][1]),
        ),
    ]
}

#[inline(always)]
fn in_range<S: Simd>(
    s: S,
    view: &CameraBasis,
    origin: Vec3<S::F>,
    direction: Vec3<S::F>,
) -> RayLanes<S> {
    RayLanes { origin, direction, t_min: s.splat(view.range[0]), t_max: s.splat(view.range[1]) }
}
