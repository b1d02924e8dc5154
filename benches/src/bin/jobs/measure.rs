//! Timing contestants in turns, so that a change in the machine's speed falls on all of them.

use anyhow::Result;

use crate::contestant::Entry;

/// A run repeats a short call until it has lasted about this many seconds.
const SHORTEST_RUN: f64 = 0.005;
/// A call that takes longer than this many seconds is timed once.
const LONG_CALL: f64 = 0.25;

/// A contestant that has warmed up.
pub struct Timed<'a> {
    entry: Entry<'a>,
    calls: u32,
    /// The seconds for a call, in each run.
    runs: Vec<f64>,
    /// The most memory that its first call took.
    pub bytes: usize,
    pub found: Option<usize>,
}

impl<'a> Timed<'a> {
    pub fn new(mut entry: Entry<'a>) -> Result<Self> {
        let bytes = entry.warm_up()?;
        let seconds = entry.time(1)?;
        let calls = (SHORTEST_RUN / seconds).ceil().min(1e5) as u32;
        let runs = Vec::from_iter((seconds > LONG_CALL).then_some(seconds));
        Ok(Self { found: entry.found()?, entry, calls, runs, bytes })
    }

    /// Times one more run.
    pub fn run(&mut self) -> Result<()> {
        if self.runs.first().is_none_or(|&seconds| seconds <= LONG_CALL) {
            self.runs.push(self.entry.time(self.calls)? / f64::from(self.calls));
        }
        Ok(())
    }

    /// Its best time for a call, since noise only ever adds.
    pub fn seconds(&self) -> f64 {
        self.runs.iter().copied().fold(f64::INFINITY, f64::min)
    }
}

/// Warms up some rivals, and keeps the three fastest of those that are near the best.
pub fn shortlist<'a>(rivals: Vec<(String, Entry<'a>)>) -> Result<Vec<(String, Timed<'a>)>> {
    let mut all = Vec::new();
    for (name, entry) in rivals {
        let mut timed = Timed::new(entry)?;
        timed.run()?;
        all.push((name, timed));
    }
    all.sort_by(|a, b| a.1.seconds().total_cmp(&b.1.seconds()));
    let best = all.first().map_or(0.0, |rival| rival.1.seconds());
    all.retain(|rival| rival.1.seconds() <= 1.5 * best);
    all.truncate(3);
    Ok(all)
}
