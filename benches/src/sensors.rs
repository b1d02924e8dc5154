//! The rays of lidars and of small cameras, over a number of frames in which the sensor moves.

use std::f32::consts::TAU;

use glam::Vec3;
use lanecast::{Error, Ray};

use crate::Viewpoint;

/// How far a sensor moves over all its frames, as a share of the way from the eye to the target.
const TRAVEL: f32 = 0.08;

/// The order of the rays within a lidar's scan.
#[derive(Clone, Copy, PartialEq)]
pub enum ScanOrder {
    /// A channel's columns are consecutive.
    RangeImage,
    /// A column's channels are consecutive, as the sensor fires them.
    Firing,
}

/// A lidar that spins through a whole turn.
#[derive(Clone, Copy)]
pub struct Lidar {
    channels: usize,
    columns: usize,
    vertical_fov_degrees: f32,
}

impl Lidar {
    /// 128 channels over 45°, and 2,048 columns.
    pub const BEAMS_128: Self = Self { channels: 128, columns: 2048, vertical_fov_degrees: 45.0 };
    /// 16 channels over 30°, and 2,048 columns.
    pub const BEAMS_16: Self = Self { channels: 16, columns: 2048, vertical_fov_degrees: 30.0 };

    /// A 2-D lidar: one level channel.
    pub fn planar(columns: usize) -> Self {
        Self { channels: 1, columns, vertical_fov_degrees: 0.0 }
    }

    /// As many whole scans as fit in `count` rays. The lidar starts at the eye and moves towards
    /// the target, tilted like the camera so that it sees the scene from outside too.
    pub fn rays(self, view: Viewpoint, order: ScanOrder, count: usize) -> Vec<Ray> {
        let Self { channels, columns, vertical_fov_degrees } = self;
        let forward = (view.target - view.eye).normalize();
        let right = forward.cross(Vec3::Y).normalize();
        let up = right.cross(forward);
        let per_scan = channels * columns;
        let scans = count / per_scan;
        let ray = |index: usize| {
            let (scan, index) = (index / per_scan, index % per_scan);
            let (channel, column) = match order {
                ScanOrder::RangeImage => (index / columns, index % columns),
                ScanOrder::Firing => (index % channels, index / channels),
            };
            let height = 0.5 - channel as f32 / (channels - 1).max(1) as f32;
            let elevation = vertical_fov_degrees.to_radians() * height;
            let azimuth = TAU * column as f32 / columns as f32;
            let level = forward * azimuth.cos() + right * azimuth.sin();
            let origin = view.eye.lerp(view.target, TRAVEL * scan as f32 / scans as f32);
            Ray::new(origin, level * elevation.cos() + up * elevation.sin())
        };
        (0..scans * per_scan).map(ray).collect()
    }
}

/// As many whole images of `[width, height]` as fit in `count` rays, each in row order. The camera
/// moves towards the target and looks around it, so that frames do not repeat.
pub fn images(view: Viewpoint, size: [u32; 2], count: usize) -> Result<Vec<Ray>, Error> {
    let frames = count / (size[0] * size[1]) as usize;
    let ahead = view.target - view.eye;
    let (a, b) = ahead.normalize().any_orthonormal_pair();
    let mut rays = Vec::with_capacity(count);
    for frame in 0..frames {
        let progress = frame as f32 / frames as f32;
        let (sin, cos) = (TAU * progress).sin_cos();
        let eye = view.eye + TRAVEL * progress * ahead;
        let target = view.target + 0.1 * ahead.length() * (a * cos + b * sin);
        rays.extend(Viewpoint { eye, target }.camera_of_size(size)?.rays());
    }
    Ok(rays)
}

#[cfg(test)]
mod tests {
    use super::*;

    const VIEW: Viewpoint =
        Viewpoint { eye: Vec3::new(1.0, 2.0, 3.0), target: Vec3::new(5.0, 2.0, 0.0) };

    #[test]
    fn lidar_orders_are_transposes_of_each_other() {
        let [image, firing] = [ScanOrder::RangeImage, ScanOrder::Firing]
            .map(|order| Lidar::BEAMS_128.rays(VIEW, order, 1 << 20));
        assert_eq!(image.len(), 1 << 20);
        assert_eq!(image[5 * 2048 + 9], firing[9 * 128 + 5]);
        let [top, bottom] = [0, 127].map(|i| Vec3::from(firing[i].direction()));
        assert!((top.angle_between(bottom).to_degrees() - 45.0).abs() < 0.01);
    }

    #[test]
    fn a_planar_lidar_stays_level() {
        let rays = Lidar::planar(64).rays(VIEW, ScanOrder::Firing, 256);
        assert!(rays.iter().all(|ray| ray.direction()[1] == 0.0));
    }

    #[test]
    fn each_frame_has_an_origin_of_its_own() {
        let scans = Lidar::planar(64).rays(VIEW, ScanOrder::Firing, 256);
        for rays in [scans, images(VIEW, [8, 8], 256).unwrap()] {
            let frames = rays.chunk_by(|a, b| a.origin() == b.origin());
            assert_eq!(frames.map(<[Ray]>::len).collect::<Vec<_>>(), [64; 4]);
        }
    }
}
