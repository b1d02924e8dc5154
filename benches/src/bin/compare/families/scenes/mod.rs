//! Rows for instances, scenes of many meshes and closest points, on one thread.

mod closest;
mod instances;
mod pieces;

use anyhow::Result;

use super::Session;
use super::cast::RaySet;
use crate::dataset::Dataset;
use crate::peers::ours::build_scene;
use crate::row::{Engine, Family, Row, Subject, Unit};
use closest::Points;
pub use instances::run as run_instances;

#[derive(Clone, Copy)]
pub enum Work {
    Move,
    Instances(RaySet),
    Pieces(RaySet),
    Closest(Points),
}

#[rustfmt::skip]
pub fn table() -> Vec<(Row, Work)> {
    use RaySet::{Camera, Random};

    let moving = (Subject::Instances, Unit::MILLISECONDS, Engine::Embree);
    let instanced = (Subject::Instances, Unit::MEGARAYS, Engine::Embree);
    let cut = (Subject::Meshes, Unit::MEGARAYS, Engine::LanecastOneMesh);
    let closest = (Subject::Meshes, Unit::MILLISECONDS, Engine::Parry);
    let row = |id, title, (subject, unit, baseline), work| {
        (Row { id, title, family: Family::Scenes, subject, unit, baseline: Some(baseline), rays_per_call: None }, work)
    };
    vec![
        row("scenes-move", "moving 10,000 instances", moving, Work::Move),
        row("scenes-camera", "10,000 instances, camera rays", instanced, Work::Instances(Camera)),
        row("scenes-random", "10,000 instances, random rays", instanced, Work::Instances(Random)),
        row("scenes-cut-camera", "400 meshes against one, camera rays", cut, Work::Pieces(Camera)),
        row("scenes-cut-random", "400 meshes against one, random rays", cut, Work::Pieces(Random)),
        row("scenes-point-any", "closest point, from within the bounds", closest, Work::Closest(Points::InBounds)),
        row("scenes-point-near", "closest point, from near the surface", closest, Work::Closest(Points::NearSurface)),
    ]
}

pub fn run(session: &mut Session, dataset: &Dataset, rows: &[(Row, Work)]) -> Result<()> {
    let (mut cuts, mut points) = (Vec::new(), Vec::new());
    for &(row, work) in rows {
        match work {
            Work::Pieces(rays) => cuts.push((row, rays)),
            Work::Closest(set) => points.push((row, set)),
            Work::Move | Work::Instances(_) => {}
        }
    }
    let options = session.options;
    let whole = build_scene(&dataset.shapes.geometry()?, options.quality, 0, options.backend)?;
    pieces::run(session, dataset, &whole, &cuts)?;
    closest::run(session, dataset, &whole, &points)
}
