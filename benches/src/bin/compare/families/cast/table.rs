//! The rows that cast rays, and their rays.

use anyhow::Result;
use lanecast::Ray;
use lanecast_benches::rays::{self, ScanOrder};

use crate::answers::Query;
use crate::dataset::Dataset;
use crate::peers::ours::Call;
use crate::row::{Engine, Row, Subject, Target, Unit};

/// The picture's width and height. Every set has as many rays as the picture has pixels.
pub const SIDE: u32 = 1024;

#[derive(Clone, Copy)]
pub struct Cast {
    pub rays: RaySet,
    pub call: Call,
    pub threads: usize,
    pub peers: &'static [Engine],
}

#[derive(Clone, Copy, PartialEq)]
pub enum RaySet {
    Camera,
    Tiles,
    Lidar,
    Firing,
    Surface,
    Random,
    Shadow,
}

impl RaySet {
    pub fn query(self) -> Query {
        if self == Self::Shadow { Query::Any } else { Query::Closest }
    }

    pub fn generate(self, dataset: &Dataset) -> Result<Vec<Ray>> {
        let count = (SIDE * SIDE) as usize;
        Ok(match self {
            Self::Camera => dataset.view.camera(SIDE)?.rays().collect(),
            Self::Tiles => rays::tiled(&dataset.view.camera(SIDE)?, SIDE),
            Self::Lidar => rays::lidar(dataset.view, ScanOrder::RangeImage),
            Self::Firing => rays::lidar(dataset.view, ScanOrder::Firing),
            Self::Surface => rays::from_surface(dataset.shapes.mesh()?, count),
            Self::Random => rays::in_bounds(dataset.bounds, count),
            Self::Shadow => rays::shadow(dataset.shapes.mesh()?, dataset.view, count),
        })
    }
}

#[rustfmt::skip]
pub fn table() -> Vec<(Row, Cast)> {
    use Engine::{Embree, Embree16, EmbreeRobust, LanecastOneThread};
    use RaySet::{Camera, Firing, Lidar, Random, Shadow, Surface, Tiles};
    use Subject::{Copies, Meshes, Spheres};
    use Target::AtLeast;

    // A way to run a row: scenes, call, threads, baseline and peers. obvhs and parry take one ray
    // at a time whatever the row, so they run once for each kind of ray.
    let embree: &[Engine] = &[Embree, EmbreeRobust, Embree16];
    let everyone = (Meshes, Call::Batch, 1, Embree, &Engine::PEERS[..]);
    let reordered = (Meshes, Call::Batch, 1, Embree, embree);
    let generated = (Meshes, Call::Camera, 1, Embree, &[Embree][..]);
    let copies = (Copies, Call::Batch, 1, Embree, embree);
    let spheres = (Spheres, Call::Batch, 1, Embree, embree);
    let single = (Meshes, Call::Single, 1, EmbreeRobust, &[Embree, EmbreeRobust][..]);
    let threads = (Meshes, Call::Batch, 2, LanecastOneThread, &[Embree][..]);

    let incoherent = Target::AtLeastWithFloor { mean: 1.25, floor: 0.9 };
    let row = |id, title, rays, (subject, call, threads, baseline, peers), target| {
        let row = Row { id, title, family: "Rays", subject, unit: Unit::MEGARAYS, baseline: Some(baseline), target };
        (row, Cast { rays, call, threads, peers })
    };
    vec![
        row("camera", "camera rays in row order", Camera, everyone, AtLeast(1.5)),
        row("camera-generated", "camera rays that lanecast generates", Camera, generated, AtLeast(2.0)),
        row("camera-tiled", "camera rays given to all in tiles", Tiles, reordered, Target::None),
        row("lidar", "lidar in range-image order", Lidar, everyone, AtLeast(1.3)),
        row("lidar-firing", "lidar in firing order", Firing, reordered, AtLeast(1.3)),
        row("surface", "surface rays", Surface, everyone, incoherent),
        row("random", "random rays", Random, everyone, incoherent),
        row("shadow", "shadow rays", Shadow, everyone, incoherent),
        row("large-surface", "16 copies, surface rays", Surface, copies, AtLeast(1.8)),
        row("large-random", "16 copies, random rays", Random, copies, AtLeast(1.8)),
        row("spheres-camera", "1 M spheres, camera rays", Camera, spheres, AtLeast(1.25)),
        row("spheres-random", "1 M spheres, random rays", Random, spheres, AtLeast(1.25)),
        row("single-camera", "one ray a call, camera rays", Camera, single, AtLeast(1.0)),
        row("single-surface", "one ray a call, surface rays", Surface, single, AtLeast(1.0)),
        row("threads-camera", "two threads, camera rays", Camera, threads, AtLeast(1.85)),
        row("threads-surface", "two threads, surface rays", Surface, threads, AtLeast(1.85)),
    ]
}
