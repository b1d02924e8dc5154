//! The rows that hand rays over a few at a time, and their rays.

use anyhow::Result;
use lanecast::Ray;
use lanecast_benches::rays;
use lanecast_benches::sensors::{self, Lidar, ScanOrder};

use super::{Cast, RaySet};
use crate::dataset::Dataset;
use crate::peers::ours::Call;
use crate::row::{Engine, Family, Row, Subject, Unit};

/// The rays in one timed run, over all its calls.
const RAYS: usize = 1 << 17;
const SIZES: [usize; 3] = [64, 256, 2048];

/// Where a call's rays come from.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// Consecutive pixels of a large image.
    CameraRuns,
    /// A whole image.
    Images,
    /// A whole scan.
    PlanarLidar,
    /// Consecutive rays of a scan.
    Lidar16(ScanOrder),
    Random,
}

impl Source {
    pub fn generate(self, dataset: &Dataset, per_call: usize) -> Result<Vec<Ray>> {
        let view = dataset.view;
        Ok(match self {
            Self::CameraRuns => {
                // Every other band of four rows, so that the sample covers the whole picture.
                let image: Vec<Ray> = view.camera(512)?.rays().collect();
                image.chunks(4 * 512).step_by(2).flatten().copied().collect()
            }
            Self::Images => {
                // 8 × 8, 16 × 16 or 64 × 32.
                let height = 1 << (per_call.ilog2() / 2);
                sensors::images(view, [per_call as u32 / height, height], RAYS)?
            }
            Self::PlanarLidar => Lidar::planar(per_call).rays(view, ScanOrder::Firing, RAYS),
            Self::Lidar16(order) => Lidar::BEAMS_16.rays(view, order, RAYS),
            Self::Random => rays::in_bounds(dataset.bounds, RAYS),
        })
    }
}

/// A source's ids, one for each of the `SIZES`.
macro_rules! ids {
    ($source:literal) => {
        [concat!($source, "-64"), concat!($source, "-256"), concat!($source, "-2048")]
    };
}

#[rustfmt::skip]
pub fn table() -> Vec<(Row, Cast)> {
    let sources = [
        (ids!("calls-camera"), "camera, runs of pixels", Source::CameraRuns),
        (ids!("calls-image"), "camera, whole images", Source::Images),
        (ids!("calls-lidar2d"), "2-D lidar, whole scans", Source::PlanarLidar),
        (ids!("calls-lidar16"), "16-beam lidar, firing order", Source::Lidar16(ScanOrder::Firing)),
        (ids!("calls-rings16"), "16-beam lidar, range-image order", Source::Lidar16(ScanOrder::RangeImage)),
        (ids!("calls-random"), "random rays", Source::Random),
    ];
    let mut table = Vec::new();
    for (ids, title, source) in sources {
        for (id, size) in ids.into_iter().zip(SIZES) {
            let (family, subject, unit) = (Family::SmallCalls, Subject::Meshes, Unit::MEGARAYS);
            let row = Row { id, title, family, subject, unit, baseline: Some(Engine::Embree), rays_per_call: Some(size) };
            let (rays, call) = (RaySet::SmallCalls(source, size), Call::Chunks(size));
            table.push((row, Cast { rays, call, threads: 1, peers: &[Engine::Embree] }));
        }
    }
    table
}
