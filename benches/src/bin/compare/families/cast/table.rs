//! The rows that cast rays, and their rays.

use anyhow::Result;
use lanecast::{Camera, Pose, Ray};
use lanecast_benches::rays;
use lanecast_benches::sensors::{Lidar, ScanOrder};

use super::small_calls::{self, Source};
use crate::answers::Query;
use crate::dataset::Dataset;
use crate::peers::ours::Call;
use crate::row::{Engine, Family, Flaw, Row, Subject, Unit};

/// The picture's width and height. A set has as many rays as it has pixels, unless it says otherwise.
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
    /// A square image with this side.
    Image(u32),
    /// 512 × 512 parallel rays, over 0.4 of the diagonal.
    Orthographic,
    /// One scan of 128 × 2,048.
    OneScan,
    /// Four scans of 16 × 2,048.
    FewBeams,
    /// One for each cell of a height map, at this offset from its first corner.
    Down([f32; 2]),
    /// The rays for calls of this size.
    SmallCalls(Source, usize),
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
            Self::Lidar => Lidar::BEAMS_128.rays(dataset.view, ScanOrder::RangeImage, count),
            Self::Firing => Lidar::BEAMS_128.rays(dataset.view, ScanOrder::Firing, count),
            Self::Surface => rays::from_surface(dataset.shapes.mesh()?, count),
            Self::Random => rays::in_bounds(dataset.bounds, count),
            Self::Shadow => rays::shadow(dataset.shapes.mesh()?, dataset.view, count),
            Self::Image(side) => dataset.view.camera(side)?.rays().collect(),
            Self::Orthographic => {
                let pose = Pose::look_at(dataset.view.eye, dataset.view.target, [0.0, 1.0, 0.0])?;
                Camera::orthographic(pose, 0.4 * dataset.bounds.diagonal(), [512; 2])?
                    .rays()
                    .collect()
            }
            Self::FewBeams => {
                Lidar::BEAMS_16.rays(dataset.view, ScanOrder::RangeImage, 4 * 16 * 2048)
            }
            Self::OneScan => Lidar::BEAMS_128.rays(dataset.view, ScanOrder::RangeImage, 128 * 2048),
            Self::Down(offset) => rays::downwards(dataset.bounds, offset),
            Self::SmallCalls(source, per_call) => source.generate(dataset, per_call)?,
        })
    }
}

#[rustfmt::skip]
pub fn table() -> Vec<(Row, Cast)> {
    use Engine::{Embree,  EmbreeRobust, LanecastOneThread, Obvhs, Parry};
    use RaySet::{Camera, Down, FewBeams, Firing, Image, Lidar, OneScan, Orthographic, Random, Shadow, Surface, Tiles};
    use Subject::{Capsules, Copies, HeightMap, Meshes, Rough, Spheres, Varied};

    // A way to run a row: scenes, call, threads, baseline and peers. obvhs and parry take one ray
    // at a time whatever the row, so they run once for each kind of ray.
    let embree: &[Engine] = &[Embree, EmbreeRobust];
    let everyone = (Meshes, Call::Batch, 1, Embree, &[Embree, EmbreeRobust, Obvhs, Parry][..]);
    let reordered = (Meshes, Call::Batch, 1, Embree, embree);
    let generated = (Meshes, Call::Camera, 1, Embree, &[Embree][..]);
    let copies = (Copies, Call::Batch, 1, Embree, embree);
    let varied = (Varied, Call::Batch, 1, Embree, &[Embree][..]);
    let rough = |flaw| (Rough(flaw), Call::Batch, 1, Embree, &[Embree][..]);
    let grid = (HeightMap, Call::Batch, 1, Embree, embree);
    let spheres = (Spheres, Call::Batch, 1, Embree, embree);
    let capsules = (Capsules, Call::Batch, 1, Embree, &[Embree, Parry][..]);
    let single = (Meshes, Call::Single, 1, Embree, &[Embree, EmbreeRobust][..]);
    let threads = (Meshes, Call::Batch, 2, LanecastOneThread, &[Embree][..]);

    let row = |id, title, rays, (subject, call, threads, baseline, peers)| {
        let family = match subject {
            Varied => Family::Varied,
            Capsules => Family::Bodies,
            Rough(_) | HeightMap => Family::Rough,
            _ => Family::Rays,
        };
        let row = Row { id, title, family, subject, unit: Unit::MEGARAYS, baseline: Some(baseline), rays_per_call: None };
        (row, Cast { rays, call, threads, peers })
    };
    let mut table = vec![
        row("camera", "camera rays in row order", Camera, everyone),
        row("camera-generated", "camera rays that lanecast generates", Camera, generated),
        row("camera-tiled", "camera rays given to all in tiles", Tiles, reordered),
        row("lidar", "lidar in range-image order", Lidar, everyone),
        row("lidar-firing", "lidar in firing order", Firing, reordered),
        row("surface", "surface rays", Surface, everyone),
        row("random", "random rays", Random, everyone),
        row("shadow", "shadow rays", Shadow, everyone),
        row("large-surface", "16 copies, surface rays", Surface, copies),
        row("large-random", "16 copies, random rays", Random, copies),
        row("spheres-camera", "1 M spheres, camera rays", Camera, spheres),
        row("spheres-random", "1 M spheres, random rays", Random, spheres),
        row("capsules-camera", "1 M capsules, camera rays", Camera, capsules),
        row("capsules-random", "1 M capsules, random rays", Random, capsules),
        row("single-camera", "one ray a call, camera rays", Camera, single),
        row("single-surface", "one ray a call, surface rays", Surface, single),
        row("threads-camera", "two threads, camera rays", Camera, threads),
        row("threads-surface", "two threads, surface rays", Surface, threads),
        row("varied-camera", "512 × 512 camera", Image(512), varied),
        row("varied-lidar", "128 × 2,048 lidar", OneScan, varied),
        row("varied-small-camera", "128 × 128 camera", Image(128), varied),
        row("varied-small-lidar", "16 × 2,048 lidar", FewBeams, varied),
        row("varied-orthographic", "512 × 512 orthographic camera", Orthographic, varied),
        row("zero-area-lidar", "9% of triangles of no area, lidar", OneScan, rough(Flaw::ZeroAreas)),
        row("sliver-lidar", "9% slivers, lidar", OneScan, rough(Flaw::Slivers)),
        row("two-sided-camera", "each face also reversed, camera", Image(512), rough(Flaw::TwoSided)),
        row("snapped-camera", "snapped to a lattice, camera", Image(512), rough(Flaw::Snapped)),
        row("grid-cells", "height map, down between the edges", Down([0.31, 0.57]), grid),
        row("grid-centres", "height map, down through cell centres", Down([0.5; 2]), grid),
        row("grid-vertices", "height map, down through vertices", Down([0.0; 2]), grid),
    ];
    table.extend(small_calls::table());
    table
}
