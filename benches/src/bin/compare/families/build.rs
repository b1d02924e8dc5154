//! Rows that time the way from arrays of vertices and faces to a scene that takes rays.
//!
//! Embree checks its input as it builds, so lanecast's clock includes making the `Geometry`.

use anyhow::Result;
use lanecast::Quality;

use super::Session;
use crate::dataset::Dataset;
use crate::measure::{Runner, alternate, timed};
use crate::peers::embree::{self, Input};
use crate::peers::ours::build_scene;
use crate::row::{Engine, Family, Measurement, Row, Subject, Unit};

#[derive(Clone, Copy)]
pub struct Build {
    ours: Quality,
    theirs: embree::Quality,
    threads: usize,
}

#[rustfmt::skip]
pub fn table() -> Vec<(Row, Build)> {
    use embree::Quality::{High, Low, Medium};
    let row = |id, title, ours, theirs, threads, baseline| {
        let (subject, unit) = (Subject::Meshes, Unit::MILLISECONDS);
        (Row { id, title, family: Family::Building, subject, unit, baseline: Some(baseline), rays_per_call: None }, Build { ours, theirs, threads })
    };
    vec![
        row("build-fast", "build, fast against LOW", Quality::Fast, Low, 1, Engine::Embree),
        row("build-balanced", "build, balanced against MEDIUM", Quality::Balanced, Medium, 1, Engine::Embree),
        row("build-best", "build, best against HIGH", Quality::Best, High, 1, Engine::Embree),
        row("threads-build", "two threads, balanced build", Quality::Balanced, Medium, 2, Engine::LanecastOneThread),
    ]
}

pub fn run(session: &mut Session, dataset: &Dataset, rows: &[(Row, Build)]) -> Result<()> {
    let Session { options, peers, report } = session;
    let backend = options.backend;
    for &(row, build) in rows {
        let ours = |engine, threads| {
            Runner::new(engine, build.ours, move || {
                milliseconds(|| {
                    build_scene(&dataset.shapes.geometry()?, build.ours, threads, backend)
                })
            })
        };
        let device = peers.embree_device(options.wants(Engine::Embree), build.threads)?;
        let embree = device.as_ref().map(|device| (device, Input::new(&dataset.shapes)));

        let mut runners = vec![ours(Engine::Lanecast, build.threads)];
        if build.threads > 1 {
            runners.push(ours(Engine::LanecastOneThread, 1));
        }
        if let Some((device, input)) = &embree {
            let run = || milliseconds(|| device.build(input, build.theirs, embree::Mode::Plain));
            runners.push(Runner::new(Engine::Embree, build.theirs.name(), run));
        }
        let figures = alternate(&row, options.rounds, runners)?;
        report.add(Measurement {
            row,
            scene: dataset.name.clone(),
            figures,
            remark: String::new(),
        });
    }
    Ok(())
}

fn milliseconds<T>(build: impl FnOnce() -> Result<T>) -> Result<f64> {
    let (seconds, tree) = timed(build);
    tree.map(|_| 1e3 * seconds)
}
