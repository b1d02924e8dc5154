//! Rows for overlapping pairs and culling, on generated boxes.

mod cull;
mod distributions;
mod pairs;

use anyhow::Result;
use lanecast::Aabb;
use lanecast_benches::boxes::Distribution;

use super::Session;
use crate::row::{Engine, Figure, Measurement, Row, Subject, Target, Unit};

const SIZES: [(&str, usize); 2] = [("100k", 100_000), ("1M", 1_000_000)];

/// The figures of one row, and a remark.
type Outcome = Result<(Vec<Figure>, String)>;

/// What a row on one set of boxes needs.
struct Trial<'a> {
    row: &'a Row,
    rounds: u32,
    with_parry: bool,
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

#[rustfmt::skip]
pub fn table() -> Vec<(Row, Work)> {
    use Engine::{LanecastOneThread, Parry, PlainLoop};
    let subject = Subject::Boxes;
    let race = |id, title, baseline, least, work| {
        let (family, unit, target) = ("Broad phase and culling", Unit::MILLISECONDS, Target::AtLeast(least));
        (Row { id, title, family, subject, unit, baseline: Some(baseline), target }, work)
    };
    let ratio = |family, name, id, title, most, work| {
        let (unit, target) = (Unit { name, more_is_better: false }, Target::EachAtMost(most));
        (Row { id, title, family, subject, unit, baseline: None, target }, work)
    };
    let growth = |id, title, most, work| ratio("Growth from 100,000 to 1 M boxes", "× that at 100k", id, title, most, work);
    let mut table = vec![
        race("broad-pairs", "pairs from scratch", Parry, 7.0, Work::Pairs),
        race("broad-frame-all", "a frame in which everything moves", Parry, 2.5, Work::Frames(Movement::Jitter)),
        race("broad-frame-drift", "the same, in straight lines", Parry, 2.5, Work::Frames(Movement::Drift)),
        race("broad-frame-few", "a frame in which 1% moves", Parry, 1.5, Work::Frames(Movement::Few)),
        race("broad-cull", "stateless culling, 10% visible", PlainLoop, 8.0, Work::Cull),
        race("broad-cull-kept", "persistent culling, 10% visible", Parry, 5.0, Work::CullPersistent),
        race("broad-threads", "two threads, pairs", LanecastOneThread, 1.7, Work::Threads),
    ];
    table.extend(distributions::UNEVEN.map(|(id, title, distribution)| {
        let (row, work) = ratio("Distributions of boxes", "× the even case", id, title, 3.0, Work::Distribution(distribution));
        // The limit is for an equal number of pairs.
        let target = if distribution == Distribution::Lattice { Target::None } else { row.target };
        (Row { target, ..row }, work)
    }));
    table.push(growth("broad-grow-time", "time for pairs", 15.0, Work::GrowthInTime));
    table.push(growth("broad-grow-peak", "peak memory for pairs", 11.0, Work::GrowthInMemory));
    table
}

pub fn run(session: &mut Session) -> Result<()> {
    let Session { options, report, .. } = session;
    let (growth, sized): (Vec<_>, Vec<_>) = table()
        .into_iter()
        .filter(|(row, _)| report.includes(row))
        .partition(|(_, work)| matches!(work, Work::GrowthInTime | Work::GrowthInMemory));
    let (rounds, with_parry) = (options.rounds, options.wants(Engine::Parry));

    for (scene, count) in SIZES.into_iter().filter(|_| !sized.is_empty()) {
        report.begin(scene, count);
        let boxes = &Distribution::Even.boxes(count);
        for (row, work) in &sized {
            let (figures, remark) = measure(&Trial { row, rounds, with_parry, boxes }, *work, &[])?;
            report.add(Measurement { row: *row, scene: scene.into(), figures, remark });
        }
    }
    for (scene, distribution) in distributions::all().filter(|_| !growth.is_empty()) {
        let [small, large] = SIZES.map(|(_, count)| distribution.boxes(count));
        report.begin(scene, large.len());
        for (row, work) in &growth {
            let trial = Trial { row, rounds, with_parry, boxes: &small };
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
