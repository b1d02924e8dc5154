//! Rows that find pairs against PhysX's ABP, on one thread.

use anyhow::Result;
use lanecast::{Aabb, Backend, BroadPhase, Pairs};
use lanecast_benches::boxes::{Distribution, Motion};

use super::pairs::{check, search, stepped_once};
use super::{Movement, Outcome, SIZES};
use crate::families::Session;
use crate::measure::{Runner, alternate, timed};
use crate::peers::physx::Abp;
use crate::row::{Engine, Family, Measurement, Row, Subject, Unit};

const SMALLEST: (&str, usize) = ("10k", 10_000);
const FIRST_FRAMES: usize = 8;

#[derive(Clone, Copy)]
pub enum Work {
    FromScratch,
    /// The frames just after the boxes go in, when an engine may still be building its index.
    FirstFrames(Movement),
    /// Runs of so many frames, after `warm_up` of them.
    LaterFrames {
        movement: Movement,
        warm_up: usize,
        frames: usize,
    },
}

#[rustfmt::skip]
pub fn table() -> Vec<(Row, Work)> {
    let row = |id, title, work| {
        let (family, subject, unit) = (Family::Physx, Subject::Boxes, Unit::MILLISECONDS);
        (Row { id, title, family, subject, unit, baseline: Some(Engine::Physx), rays_per_call: None }, work)
    };
    let later = |movement, warm_up, frames| Work::LaterFrames { movement, warm_up, frames };
    vec![
        row("physx-pairs", "pairs from scratch", Work::FromScratch),
        row("physx-all", "a frame in which everything moves", later(Movement::Jitter, 3, 4)),
        row("physx-drift", "the same, in straight lines", later(Movement::Drift, 3, 4)),
        row("physx-few-first", "1% moves, the first eight frames", Work::FirstFrames(Movement::Few)),
        row("physx-few", "1% moves, later frames", later(Movement::Few, FIRST_FRAMES, 16)),
    ]
}

struct Trial<'a> {
    row: &'a Row,
    rounds: u32,
    with_physx: bool,
    backend: Backend,
    boxes: &'a [Aabb],
}

pub fn run(Session { options, report, .. }: &mut Session) -> Result<()> {
    let mut rows = table();
    rows.retain(|(row, _)| report.includes(row));
    let (with_physx, backend) = (options.wants(Engine::Physx), options.backend);
    for (scene, count) in [SMALLEST].into_iter().chain(SIZES).filter(|_| !rows.is_empty()) {
        report.begin(scene, count);
        let boxes = &Distribution::Even.boxes(count);
        // Short runs are noisier, so there are more of them.
        let rounds = options.rounds * if count == SMALLEST.1 { 3 } else { 1 };
        for (row, work) in &rows {
            let trial = &Trial { row, rounds, with_physx, backend, boxes };
            let (figures, remark) = match *work {
                Work::FromScratch => from_scratch(trial),
                Work::FirstFrames(movement) => frames(trial, movement, None, FIRST_FRAMES),
                Work::LaterFrames { movement, warm_up, frames: count } => {
                    frames(trial, movement, Some(warm_up), count)
                }
            }?;
            report.add(Measurement { row: *row, scene: scene.into(), figures, remark });
        }
    }
    Ok(())
}

/// PhysX runs both as a new broad phase and as an emptied one that keeps its buffers. The faster counts.
fn from_scratch(&Trial { row, rounds, with_physx, backend, boxes }: &Trial) -> Outcome {
    let mut pairs = Pairs::new();
    let mut physx =
        with_physx.then(|| anyhow::Ok([Abp::new(boxes)?, Abp::new(boxes)?])).transpose()?;
    let mut runners = vec![search(Engine::Lanecast, boxes, 1, backend, &mut pairs)?];
    if let Some([new, reused]) = &mut physx {
        reused.insert_all();
        runners.push(Runner::new(Engine::Physx, "ABP, new", || {
            *new = Abp::new(boxes)?;
            Ok(1e3 * new.insert_all())
        }));
        runners.push(Runner::new(Engine::Physx, "ABP, reused", || Ok(1e3 * reused.insert_all())));
    }
    let mut figures = alternate(row, rounds, runners)?;
    figures[1..].sort_by(|a, b| a.value.total_cmp(&b.value));
    figures.truncate(2);
    for abp in physx.iter_mut().flatten() {
        check(&mut figures, pairs.as_slice(), &abp.pairs()?)?;
    }
    Ok((figures, format!("{} pairs", pairs.len())))
}

/// With no `warm_up`, every run begins again with boxes that have just gone in.
fn frames(trial: &Trial, movement: Movement, warm_up: Option<usize>, count: usize) -> Outcome {
    let &Trial { row, rounds, with_physx, backend, boxes } = trial;
    let (mut ours, mut theirs) = (None, None);
    let start = || Ok((stepped_once(boxes, backend)?, movement.motion(boxes)));
    let mut runners =
        vec![frame_runner(Engine::Lanecast, "persistent", &mut ours, start, warm_up, count)?];
    if with_physx {
        let start = || {
            let mut abp = Abp::new(boxes)?;
            abp.insert_all();
            Ok((abp, movement.motion(boxes)))
        };
        runners.push(frame_runner(Engine::Physx, "ABP", &mut theirs, start, warm_up, count)?);
    }
    let mut figures = alternate(row, rounds, runners)?;

    let (mut world, _) = ours.expect("there is at least one round");
    let pairs = world.step()?.pairs();
    if let Some((mut abp, _)) = theirs {
        check(&mut figures, pairs, &abp.pairs()?)?;
    }
    Ok((figures, format!("{} pairs", pairs.len())))
}

/// A broad phase that lasts from frame to frame.
trait Persistent {
    /// The seconds that it takes to find which pairs began and ended.
    fn time_frame(&mut self, motion: &Motion) -> Result<f64>;
}

impl Persistent for BroadPhase {
    fn time_frame(&mut self, motion: &Motion) -> Result<f64> {
        let (seconds, result) = timed(|| {
            self.update_many(&motion.ids, &motion.boxes)?;
            self.step().map(drop)
        });
        Ok(result.map(|()| seconds)?)
    }
}

impl Persistent for Abp {
    fn time_frame(&mut self, motion: &Motion) -> Result<f64> {
        Ok(self.frame(motion))
    }
}

/// Each run gives the mean milliseconds of `count` frames, and leaves the broad phase in `state`.
fn frame_runner<'a, 'b, World: Persistent>(
    engine: Engine,
    setting: &str,
    state: &'a mut Option<(World, Motion<'b>)>,
    start: impl Fn() -> Result<(World, Motion<'b>)> + 'a,
    warm_up: Option<usize>,
    count: usize,
) -> Result<Runner<'a>> {
    let advance = |(world, motion): &mut (World, Motion), count: usize| {
        let frame = |_| {
            motion.advance();
            world.time_frame(motion)
        };
        (0..count).map(frame).sum::<Result<f64>>()
    };
    if let Some(frames) = warm_up {
        advance(state.insert(start()?), frames)?;
    }
    Ok(Runner::new(engine, setting, move || {
        let state = match state {
            Some(state) if warm_up.is_some() => state,
            _ => state.insert(start()?),
        };
        Ok(1e3 * advance(state, count)? / count as f64)
    }))
}
