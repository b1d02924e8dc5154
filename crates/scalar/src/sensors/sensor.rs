//! The rays of a camera or lidar, from any number of poses.

use crate::camera::CameraBasis;
use lanecast_core::{Ray, Vec3};
use std::sync::Arc;

/// A sensor in some poses. Its rays are ordered by pose, then row, then column.
#[derive(Clone, Debug, PartialEq)]
pub struct Sensor {
    /// The numbers of columns and rows in one pose.
    pub size: [u32; 2],
    /// What it is, and where.
    pub kind: Kind,
}

/// The kinds of sensor, each with an entry for every pose.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// Rays from one point.
    Pinhole(Vec<CameraBasis>),
    /// Parallel rays.
    Orthographic(Vec<CameraBasis>),
    /// Beams from one point. A pose is its x, y and z axes, and then its position.
    Lidar(Beams, Vec<[[f32; 3]; 4]>),
}

/// A lidar's rays, in its own frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Beams {
    /// Their directions, which all its frames share.
    pub pattern: Arc<Pattern>,
    /// The least and greatest range.
    pub range: [f32; 2],
}

/// A lidar's directions, as tables, so that no ray needs trigonometry.
#[derive(Debug, PartialEq)]
pub enum Pattern {
    /// Each row has one elevation, and each column one azimuth.
    Spinning {
        /// The cosine and sine of each row's elevation.
        elevations: Vec<[f32; 2]>,
        /// The cosines of the columns' azimuths, and the sines.
        azimuths: [Vec<f32>; 2],
    },
    /// Each ray has a direction of its own.
    Listed {
        /// How many rays a row has.
        columns: usize,
        /// The x, y and z of each, row by row.
        directions: [Vec<f32>; 3],
    },
}

impl Beams {
    /// The ray of one column and row.
    #[inline(always)]
    pub fn ray(&self, pose: &[[f32; 3]; 4], column: u32, row: u32) -> Ray {
        let [x, y, z, _] = pose.map(|[x, y, z]| Vec3::new(x, y, z));
        let (column, row) = (column as usize, row as usize);
        let d = match &*self.pattern {
            Pattern::Spinning { elevations, azimuths } => {
                let ([cos, sin], [out, up]) =
                    (azimuths.each_ref().map(|all| all[column]), elevations[row]);
                (x * cos + y * sin) * out + z * up
            }
            Pattern::Listed { columns, directions } => {
                let [a, b, c] = directions.each_ref().map(|all| all[row * columns + column]);
                x * a + y * b + z * c
            }
        };
        Ray::new(pose[3], d.to_array()).with_range(self.range[0], self.range[1])
    }
}

impl Sensor {
    /// How many rays there are.
    pub fn count(&self) -> usize {
        let poses = match &self.kind {
            Kind::Pinhole(views) | Kind::Orthographic(views) => views.len(),
            Kind::Lidar(_, poses) => poses.len(),
        };
        poses * self.size[0] as usize * self.size[1] as usize
    }

    /// A ray's pose, column and row.
    #[inline(always)]
    pub fn locate(&self, index: usize) -> (usize, u32, u32) {
        let [width, height] = self.size.map(|side| side as usize);
        let row = index / width;
        (row / height, (index % width) as u32, (row % height) as u32)
    }

    /// One ray. It stays out of line, so that loops over other sources stay small.
    #[inline(never)]
    pub fn ray(&self, index: usize) -> Ray {
        let (pose, x, y) = self.locate(index);
        match &self.kind {
            Kind::Pinhole(views) => views[pose].pinhole(views[pose].centered(x, y)),
            Kind::Orthographic(views) => views[pose].orthographic(views[pose].centered(x, y)),
            Kind::Lidar(beams, poses) => beams.ray(&poses[pose], x, y),
        }
    }
}
