//! Timing: runners take turns, so that a change in the machine's speed falls on all of them.

use std::time::{Duration, Instant};

use anyhow::Result;
pub use lanecast_benches::timed;

use crate::row::{Engine, Figure, Row};

/// A peer that is not the row's baseline leaves the turns after this many runs or seconds. Some are
/// many times slower than the rest.
pub const SECONDARY_ROUNDS: u32 = 3;
pub const SECONDARY_SECONDS: f64 = 0.5;
/// A setting that takes this many times as long as the leader is not slower by chance.
const CLEARLY_SLOWER: f64 = 1.15;
/// Each setting is tried twice, and more often while that is quick: short runs are noisy, and a
/// wrong choice would weaken the peer.
const MOST_PASSES: u32 = 6;
const SHORT_TRIAL: Duration = Duration::from_millis(150);

pub struct Runner<'a> {
    engine: Engine,
    setting: String,
    run: Box<dyn FnMut() -> Result<f64> + 'a>,
}

impl<'a> Runner<'a> {
    /// `run` does the work once and returns its figure in the row's unit.
    pub fn new(
        engine: Engine,
        setting: impl ToString,
        run: impl FnMut() -> Result<f64> + 'a,
    ) -> Self {
        Self { engine, setting: setting.to_string(), run: Box::new(run) }
    }

    /// Does `work` once now. A run then gives the mean milliseconds of so many `calls`.
    pub fn warmed(
        engine: Engine,
        setting: impl ToString,
        calls: u32,
        mut work: impl FnMut() -> Result<()> + 'a,
    ) -> Result<Self> {
        work()?;
        Ok(Self::new(engine, setting, move || {
            let (seconds, result) = timed(|| (0..calls).try_for_each(|_| work()));
            result.map(|()| 1e3 * seconds / f64::from(calls))
        }))
    }
}

/// Runs the runners in turn, round after round, and returns their medians in the same order.
pub fn alternate(row: &Row, rounds: u32, mut runners: Vec<Runner>) -> Result<Vec<Figure>> {
    let mut runs = vec![Vec::new(); runners.len()];
    let mut spent = vec![0.0; runners.len()];
    for round in 0..rounds {
        for ((runner, runs), spent) in runners.iter_mut().zip(&mut runs).zip(&mut spent) {
            let engine = runner.engine;
            let is_primary = engine == Engine::Lanecast || Some(engine) == row.baseline;
            if is_primary || (round < SECONDARY_ROUNDS && *spent < SECONDARY_SECONDS) {
                let (seconds, figure) = timed(&mut runner.run);
                *spent += seconds;
                runs.push(figure?);
            }
        }
    }
    let figure = |(Runner { engine, setting, .. }, mut runs): (Runner, Vec<f64>)| {
        runs.sort_by(f64::total_cmp);
        let last = runs.len() - 1;
        let value = runs[last / 2].midpoint(runs[runs.len() / 2]);
        Figure { engine, setting, value, spread: (runs[last] - runs[0]) / value, agreement: None }
    };
    Ok(runners.into_iter().zip(runs).map(figure).collect())
}

/// Narrows `candidates` to at most `keep`: those whose best run was at or near the fastest.
pub fn keep_fastest<T>(candidates: &mut Vec<T>, keep: usize, mut run: impl FnMut(&T)) {
    if candidates.len() <= keep {
        return;
    }
    let mut timings: Vec<(f64, T)> = candidates.drain(..).map(|c| (f64::INFINITY, c)).collect();
    let start = Instant::now();
    for pass in 0..MOST_PASSES {
        if pass >= 2 && start.elapsed() > SHORT_TRIAL {
            break;
        }
        for (best, candidate) in &mut timings {
            *best = best.min(timed(|| run(candidate)).0);
        }
    }
    timings.sort_by(|a, b| a.0.total_cmp(&b.0));
    let limit = CLEARLY_SLOWER * timings[0].0;
    timings.retain(|timing| timing.0 <= limit);
    candidates.extend(timings.into_iter().take(keep).map(|(_, candidate)| candidate));
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn runners_take_turns_and_get_their_medians() {
        let turn = Cell::new(0.0);
        let engines = [Engine::Lanecast, Engine::Embree, Engine::Parry];
        let runners =
            engines.map(|engine| Runner::new(engine, "", || Ok(turn.replace(turn.get() + 1.0))));
        let figures = alternate(&crate::families::rows()[0], 4, runners.into()).unwrap();
        // The turns are 0, 3, 6, 9; then 1, 4, 7, 10; and 2, 5, 8 for the secondary peer.
        assert_eq!(figures.iter().map(|f| f.value).collect::<Vec<_>>(), [4.5, 5.5, 5.0]);
    }
}
