//! The rays of a camera or lidar, from any number of poses.

use super::camera;
use crate::{OCTET, RayLanes, Simd8};
use lanecast_scalar::sensor::{Beams, Kind, Sensor};

/// Eight rays from `index` on, which must lie in one row.
#[inline(always)]
pub fn rays<S: Simd8>(s: S, sensor: &Sensor, index: usize) -> RayLanes<S> {
    let (pose, x, y) = sensor.locate(index);
    match &sensor.kind {
        Kind::Pinhole(views) => camera::pinhole(s, &views[pose], x, y),
        Kind::Orthographic(views) => camera::orthographic(s, &views[pose], x, y),
        Kind::Lidar(beams, poses) => lidar(s, beams, &poses[pose], x as usize, y as usize),
    }
}

#[inline(always)]
fn lidar<S: Simd8>(
    s: S,
    beams: &Beams,
    &[x, y, z, position]: &[[f32; 3]; 4],
    column: usize,
    row: usize,
) -> RayLanes<S> {
    let cos = s.load(&beams.azimuths[0][column..column + OCTET].as_chunks().0[0]);
    let sin = s.load(&beams.azimuths[1][column..column + OCTET].as_chunks().0[0]);
    let [out, up] = beams.elevations[row];
    RayLanes {
        origin: s.splat3(position),
        direction: (s.splat3(x) * cos + s.splat3(y) * sin) * s.splat(out)
            + s.splat3(z) * s.splat(up),
        t_min: s.splat(beams.range[0]),
        t_max: s.splat(beams.range[1]),
    }
}
