//! The rays of a camera or lidar, from any number of poses.

use super::camera::{self, Pixels};
use crate::{RayLanes, Simd};
use lanecast_scalar::sensor::{Beams, Kind, Sensor};

/// The rays of some pixels in one pose.
#[inline(always)]
pub fn rays<S: Simd>(s: S, sensor: &Sensor, pose: usize, pixels: Pixels) -> RayLanes<S> {
    match &sensor.kind {
        Kind::Pinhole(views) => camera::pinhole(s, &views[pose], pixels),
        Kind::Orthographic(views) => camera::orthographic(s, &views[pose], pixels),
        Kind::Lidar(beams, poses) => lidar(s, beams, &poses[pose], pixels),
    }
}

#[inline(always)]
fn lidar<S: Simd>(s: S, beams: &Beams, pose: &[[f32; 3]; 4], pixels: Pixels) -> RayLanes<S> {
    let (&[x, y, z, position], eight) = (pose, s.eight());
    let (mut azimuth, mut elevation) = ([s.splat(0.0); 2], [s.splat(0.0); 2]);
    for k in 0..2 {
        azimuth[k] = s.join(
            #[inline(always)]
            |i| eight.load_from(&beams.azimuths[k][pixels[i][0] as usize..]),
        );
        elevation[k] = s.join(
            #[inline(always)]
            |i| eight.splat(beams.elevations[pixels[i][1] as usize][k]),
        );
    }
    let ([cos, sin], [out, up]) = (azimuth, elevation);
    RayLanes {
        origin: s.splat3(position),
        direction: (s.splat3(x) * cos + s.splat3(y) * sin) * out + s.splat3(z) * up,
        t_min: s.splat(beams.range[0]),
        t_max: s.splat(beams.range[1]),
    }
}
