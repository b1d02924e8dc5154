//! Rows that find pairs, from scratch and frame by frame.

use std::cell::RefCell;

use anyhow::{Result, ensure};
use lanecast::{Aabb, Backend, BroadPhase, Pairs, overlapping_pairs};
use lanecast_benches::boxes::Motion;

use super::{Movement, Outcome, Trial};
use crate::answers::Agreement;
use crate::measure::{Runner, alternate, keep_fastest, timed};
use crate::peers::parry_broad::{Refit, STRATEGIES, Tree};
use crate::row::{Engine, Figure};

const WARM_UP_FRAMES: usize = 3;

/// Fills `pairs` once off the clock, so that every timed run has its buffers.
pub fn search<'a>(
    engine: Engine,
    boxes: &'a [Aabb],
    threads: usize,
    backend: Backend,
    pairs: &'a mut Pairs,
) -> Result<Runner<'a>> {
    let work =
        move || Ok(overlapping_pairs(boxes).backend(backend).threads(threads).collect(pairs)?);
    Runner::warmed(engine, "stateless", 1, work)
}

pub fn from_scratch(&Trial { row, rounds, with_parry, backend, boxes }: &Trial) -> Outcome {
    let (mut pairs, mut tree) = (Pairs::new(), Tree::default());
    let mut runners = vec![search(Engine::Lanecast, boxes, 1, backend, &mut pairs)?];
    if with_parry {
        let tree = &mut tree;
        let mut find = move |strategy| {
            tree.build(strategy, boxes);
            tree.find_pairs::<false>();
        };
        let mut strategies = STRATEGIES.to_vec();
        keep_fastest(&mut strategies, 1, |&strategy| find(strategy));
        let best = strategies[0];
        let run = move || Ok(1e3 * timed(|| find(best)).0);
        runners.push(Runner::new(Engine::Parry, format!("{best:?}"), run));
    }
    let mut figures = alternate(row, rounds, runners)?;
    check(&mut figures, pairs.as_slice(), &tree.pairs)?;
    Ok((figures, format!("{} pairs", pairs.len())))
}

pub fn two_threads(&Trial { row, rounds, backend, boxes, .. }: &Trial) -> Outcome {
    let (mut two, mut one) = (Pairs::new(), Pairs::new());
    let runners = vec![
        search(Engine::Lanecast, boxes, 2, backend, &mut two)?,
        search(Engine::LanecastOneThread, boxes, 1, backend, &mut one)?,
    ];
    let figures = alternate(row, rounds, runners)?;
    ensure!(two.as_slice() == one.as_slice(), "the pairs depend on the number of threads");
    Ok((figures, String::new()))
}

/// A broad phase on one thread, after the second step, at which it builds its index.
pub fn settled(boxes: &[Aabb], backend: Backend) -> Result<BroadPhase> {
    let mut world = stepped_once(boxes, backend)?;
    world.step()?;
    Ok(world)
}

/// A broad phase on one thread that has just found its first pairs.
pub fn stepped_once(boxes: &[Aabb], backend: Backend) -> Result<BroadPhase> {
    let mut world = BroadPhase::new();
    world.set_threads(1);
    world.set_backend(backend);
    world.insert_many(&(0..boxes.len() as u32).collect::<Vec<_>>(), boxes)?;
    world.step()?;
    Ok(world)
}

pub fn frames(
    &Trial { row, rounds, with_parry, backend, boxes }: &Trial,
    movement: Movement,
) -> Outcome {
    let few = movement == Movement::Few;
    let motion = || movement.motion(boxes);
    // A sample is long enough to take in upkeep that only some frames do.
    let count = if movement == Movement::Jitter { 4 } else { 16 };
    let mut world = settled(boxes, backend)?;
    let (mut ours, mut theirs) = (motion(), motion());
    let mut tree = Tree::default();

    let mut runners = vec![frame_runner(Engine::Lanecast, "persistent", count, &mut ours, |m| {
        world.update_many(&m.ids, &m.boxes)?;
        Ok(world.step().map(drop)?)
    })?];
    if with_parry {
        let refits = [Refit::Full, if few { Refit::Partial } else { Refit::InPlace }];
        let mut candidates = Vec::new();
        for strategy in STRATEGIES {
            for refit in refits {
                let state = (Tree::settled(strategy, boxes), motion());
                candidates.push((strategy, refit, RefCell::new(state)));
            }
        }
        keep_fastest(&mut candidates, 1, |(_, refit, state)| {
            let (tree, motion) = &mut *state.borrow_mut();
            for _ in 0..count / 4 {
                motion.advance();
                tree.frame(&motion.ids, &motion.boxes, *refit, few);
            }
        });
        let (strategy, refit, _) = candidates.swap_remove(0);
        tree = Tree::settled(strategy, boxes);
        let (setting, tree) = (format!("{strategy:?}, {refit:?}"), &mut tree);
        runners.push(frame_runner(Engine::Parry, &setting, count, &mut theirs, move |motion| {
            tree.frame(&motion.ids, &motion.boxes, refit, few);
            Ok(())
        })?);
    }
    let mut figures = alternate(row, rounds, runners)?;

    let pairs = world.step()?.pairs();
    let moved = |pair: &[u32; 2]| pair.iter().any(|id| ours.ids.binary_search(id).is_ok());
    check(&mut figures, &pairs.iter().copied().filter(moved).collect::<Vec<_>>(), &tree.pairs)?;
    Ok((figures, format!("{} pairs", pairs.len())))
}

/// Each run gives the mean of `count` frames in a row. The boxes are moved off the clock.
fn frame_runner<'a>(
    engine: Engine,
    setting: &str,
    count: usize,
    motion: &'a mut Motion,
    mut frame: impl FnMut(&Motion) -> Result<()> + 'a,
) -> Result<Runner<'a>> {
    let mut run = move |count: usize| {
        let mut total = 0.0;
        for _ in 0..count {
            motion.advance();
            let (seconds, result) = timed(|| frame(motion));
            total += result.map(|()| seconds)?;
        }
        Ok(1e3 * total / count as f64)
    };
    run(WARM_UP_FRAMES)?;
    Ok(Runner::new(engine, setting, move || run(count)))
}

/// Comparing bounds involves no rounding, so the peer's pairs, if it ran, must be exactly ours.
pub fn check(figures: &mut [Figure], ours: &[[u32; 2]], theirs: &[[u32; 2]]) -> Result<()> {
    if let Some(figure) = figures.get_mut(1) {
        let theirs: Vec<_> = theirs.iter().map(|&[a, b]| [a.min(b), a.max(b)]).collect();
        let agreement @ Agreement { differing, total, .. } = Agreement::of_sets(ours, &theirs);
        let peer = figure.engine.name();
        ensure!(differing == 0, "{peer} and lanecast differ on {differing} of {total} pairs");
        figure.agreement = Some(agreement);
    }
    Ok(())
}
