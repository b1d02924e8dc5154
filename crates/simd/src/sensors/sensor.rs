//! The rays of a camera or lidar, from any number of poses.

use super::camera::{self, Pixels};
use crate::{RayLanes, Simd};
use lanecast_scalar::sensor::{Beams, Kind, Pattern, Sensor};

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
    let (x, y, z) = (s.splat3(x), s.splat3(y), s.splat3(z));
    let direction = match &*beams.pattern {
        Pattern::Spinning { elevations, azimuths } => {
            let (mut azimuth, mut elevation) = ([s.splat(0.0); 2], [s.splat(0.0); 2]);
            for k in 0..2 {
                azimuth[k] = s.join(
                    #[inline(always)]
                    |i| eight.load_from(&azimuths[k][pixels[i][0] as usize..]),
                );
                elevation[k] = s.join(
                    #[inline(always)]
                    |i| eight.splat(elevations[pixels[i][1] as usize][k]),
                );
            }
            let ([cos, sin], [out, up]) = (azimuth, elevation);
            (x * cos + y * sin) * out + z * up
        }
        Pattern::Listed { columns, directions } => {
            let mut parts = [s.splat(0.0); 3];
            for (part, all) in parts.iter_mut().zip(directions) {
                *part = s.join(
                    #[inline(always)]
                    |i| {
                        eight.load_from(
                            &all[pixels[i][1] as usize * columns + pixels[i][0] as usize..],
                        )
                    },
                );
            }
            x * parts[0] + y * parts[1] + z * parts[2]
        }
    };
    let [t_min, t_max] = beams.range;
    RayLanes { origin: s.splat3(position), direction, t_min: s.splat(t_min), t_max: s.splat(t_max) }
}
