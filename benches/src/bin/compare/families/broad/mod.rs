//! Rows for overlapping pairs and culling, on generated boxes.

mod cull;
mod distributions;
mod pairs;
pub mod physx;
pub mod steps;

use anyhow::Result;
use lanecast::{Aabb, Backend};
use lanecast_benches::boxes::{Distribution, Motion};

use super::Session;
use crate::row::{Engine, Family, Figure, Measurement, Row, Subject, Unit};
pub use cull::CULL_CALLS;
pub use pairs::{search, settled};

pub const SIZES: [(&str, usize); 2] = [("100k", 100_000), ("1M", 1_000_000)];

/// The figures of one row, and a remark.
type Outcome = Result<(Vec<Figure>, String)>;

/// What a row on one set of boxes needs.
struct Trial<'a> {
    row: &'a Row,
    rounds: u32,
    with_parry: bool,
    backend: Backend,
    /// Spread evenly, except in the rows on growth.
    boxes: &'a [Aabb],
}

#[derive(Clone, Copy)]
pub enum Work {
    Pairs,
    Frames(Movement),
    Cull,
    CullPersistent,
    Threads,
    Distribution(Distribution),
    GrowthInTime,
    GrowthInMemory,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Movement {
    Jitter,
    Drift,
    Few,
}

impl Movement {
    fn motion(self, boxes: &[Aabb]) -> Motion<'_> {
        match self {
            Self::Jitter => Motion::new(boxes, 100),
            Self::Drift => Motion::drifting(boxes),
            Self::Few => Motion::new(boxes, 1),
        }
    }
}

#[rustfmt::skip]
pub fn table() -> Vec<(Row, Work)> {
    use Engine::{LanecastOneThread, Parry, PlainLoop};
    let subject = Subject::Boxes;
    let timed = |id, title, baseline, work| {
        (Row { id, title, family: Family::Broad, subject, unit: Unit::MILLISECONDS, baseline: Some(baseline), rays_per_call: None }, work)
    };
    let ratio = |family, name, id, title, work| {
        (Row { id, title, family, subject, unit: Unit { name, more_is_better: false }, baseline: None, rays_per_call: None }, work)
    };
    let growth = |id, title, work| ratio(Family::Growth, "× that at 100k", id, title, work);
    let mut table = vec![
        timed("broad-pairs", "pairs from scratch", Parry, Work::Pairs),
        timed("broad-frame-all", "a frame in which everything moves", Parry, Work::Frames(Movement::Jitter)),
        timed("broad-frame-drift", "the same, in straight lines", Parry, Work::Frames(Movement::Drift)),
        timed("broad-frame-few", "a frame in which 1% moves", Parry, Work::Frames(Movement::Few)),
        timed("broad-cull", "stateless culling, 10% visible", PlainLoop, Work::Cull),
        timed("broad-cull-kept", "persistent culling, 10% visible", Parry, Work::CullPersistent),
        timed("broad-threads", "two threads, pairs", LanecastOneThread, Work::Threads),
    ];
    table.extend(distributions::UNEVEN.map(|(id, title, distribution)| {
        ratio(Family::Distributions, "× the even case", id, title, Work::Distribution(distribution))
    }));
    table.push(growth("growth-time", "time for pairs", Work::GrowthInTime));
    table.push(growth("growth-peak", "peak memory for pairs", Work::GrowthInMemory));
    table
}

pub fn run(session: &mut Session) -> Result<()> {
    let Session { options, report, .. } = session;
    let (growth, sized): (Vec<_>, Vec<_>) = table()
        .into_iter()
        .filter(|(row, _)| report.includes(row))
        .partition(|(_, work)| matches!(work, Work::GrowthInTime | Work::GrowthInMemory));
    let (rounds, with_parry, backend) =
        (options.rounds, options.wants(Engine::Parry), options.backend);

    for (scene, count) in SIZES.into_iter().filter(|_| !sized.is_empty()) {
        report.begin(scene, count);
        let boxes = &Distribution::Even.boxes(count);
        for (row, work) in &sized {
            let (figures, remark) =
                measure(&Trial { row, rounds, with_parry, backend, boxes }, *work, &[])?;
            report.add(Measurement { row: *row, scene: scene.into(), figures, remark });
        }
    }
    for (scene, distribution) in distributions::all().filter(|_| !growth.is_empty()) {
        let [small, large] = SIZES.map(|(_, count)| distribution.boxes(count));
        report.begin(scene, large.len());
        for (row, work) in &growth {
            let trial = Trial { row, rounds, with_parry, backend, boxes: &small };
            let (figures, remark) = measure(&trial, *work, &large)?;
            report.add(Measurement { row: *row, scene: scene.into(), figures, remark });
        }
    }
    Ok(())
}

/// Only the rows on growth read the `larger` set.
fn measure(trial: &Trial, work: Work, larger: &[Aabb]) -> Outcome {
    match work {
        Work::Pairs => pairs::from_scratch(trial),
        Work::Frames(movement) => pairs::frames(trial, movement),
        Work::Threads => pairs::two_threads(trial),
        Work::Cull => cull::stateless(trial),
        Work::CullPersistent => cull::persistent(trial),
        Work::Distribution(kind) => {
            distributions::time_ratio(trial, &kind.boxes(trial.boxes.len()))
        }
        Work::GrowthInTime => distributions::time_ratio(trial, larger),
        Work::GrowthInMemory => distributions::memory_ratio(trial, larger),
    }
}
