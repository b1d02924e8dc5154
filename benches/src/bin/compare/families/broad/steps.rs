//! The row that times pairs from scratch at each power of ten, from 10,000 boxes to 10 M.

use anyhow::Result;
use lanecast::{Pairs, overlapping_pairs};
use lanecast_benches::boxes::Distribution;

use crate::families::Session;
use crate::measure::{Runner, alternate};
use crate::row::{Engine, Family, Measurement, Row, Subject, Unit};

const SIZES: [(&str, usize); 4] =
    [("10k", 10_000), ("100k", 100_000), ("1M", 1_000_000), ("10M", 10_000_000)];
/// A run repeats a small search until it has handled this many boxes.
const LEAST_BOXES: usize = 1_000_000;

pub const ROW: Row = Row {
    id: "steps-pairs",
    title: "pairs from scratch",
    family: Family::Steps,
    subject: Subject::Boxes,
    unit: Unit::MILLISECONDS,
    baseline: None,
    rays_per_call: None,
};

pub fn run(Session { options, report, .. }: &mut Session) -> Result<()> {
    if !report.includes(&ROW) {
        return Ok(());
    }
    let mut sets = SIZES.map(|(_, count)| (Distribution::Even.boxes(count), Pairs::new()));
    // The sizes take turns, so that the ratios between them hold.
    let mut runners = Vec::new();
    for (boxes, pairs) in &mut sets {
        let calls = LEAST_BOXES.div_ceil(boxes.len()) as u32;
        runners.push(Runner::warmed(Engine::Lanecast, "stateless", calls, || {
            Ok(overlapping_pairs(&*boxes).backend(options.backend).threads(1).collect(pairs)?)
        })?);
    }
    let figures = alternate(&ROW, options.rounds, runners)?;
    let mut previous = None;
    for ((figure, (scene, count)), (_, pairs)) in figures.into_iter().zip(SIZES).zip(&sets) {
        let mut remark = format!("{} pairs", pairs.len());
        if let Some(time) = previous.replace(figure.value) {
            remark += &format!("; {:.1}× the time for a tenth", figure.value / time);
        }
        report.begin(scene, count);
        report.add(Measurement { row: ROW, scene: scene.into(), figures: vec![figure], remark });
    }
    Ok(())
}
