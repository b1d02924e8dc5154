//! Timing a list of cases.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use lanecast::{Backend, Quality};

use super::checksum::{Checksum, hash};
use super::row::Row;
use crate::session::Session;

/// A sample repeats its work until it is this long, to rise above the clock's noise.
const SHORTEST_SAMPLE: Duration = Duration::from_millis(25);

/// What a case runs on.
#[derive(Clone, Copy, PartialEq)]
pub struct Setup {
    pub backend: Backend,
    pub threads: usize,
}

/// One timing of a case.
struct Sample {
    /// For one run.
    seconds: f64,
    checksum: u64,
}

/// What a case does. Reports compare two rates only if this is the same, so a workload that changes needs a new name.
#[derive(Clone, Copy)]
pub struct Work<'a> {
    name: &'a str,
    count: usize,
    unit: &'a str,
    /// The fingerprint of the user's scene, if it depends on that.
    scene: u64,
    /// That of the scene's tree, if it depends on that.
    quality: Option<Quality>,
    is_scored: bool,
}

impl<'a> Work<'a> {
    /// Work that handles `count` of `unit`.
    pub fn new(name: &'a str, count: usize, unit: &'a str) -> Self {
        Self { name, count, unit, scene: 0, quality: None, is_scored: true }
    }

    pub fn on_scene(self, fingerprint: u64, quality: Option<Quality>) -> Self {
        Self { scene: fingerprint, quality, ..self }
    }

    pub fn unscored(self) -> Self {
        Self { is_scored: false, ..self }
    }

    fn row(self, Setup { backend, threads }: Setup) -> Row {
        let quality = self.quality.map(|quality| quality.to_string());
        let words =
            self.name.bytes().chain(quality.iter().flat_map(|name| name.bytes())).map(u64::from);
        let work = hash(words.chain([self.count as u64, self.scene]));
        let mut row = Row::new(self.name, backend.to_string(), threads, self.unit).of_work(work);
        row.quality = quality;
        row.is_scored = self.is_scored;
        row
    }
}

struct Case<'a> {
    row: Row,
    sample: Box<dyn FnMut() -> Result<Sample> + 'a>,
    count: usize,
}

pub struct Suite<'a> {
    /// Slowest first.
    pub backends: Vec<Backend>,
    cases: Vec<Case<'a>>,
}

impl<'a> Suite<'a> {
    pub fn new(backends: Vec<Backend>) -> Self {
        Self { backends, cases: Vec::new() }
    }

    /// Every back end on one thread, then the fastest on 2, 4 and so on up to all.
    pub fn setups(&self) -> Vec<Setup> {
        let all = rayon::current_num_threads();
        let doubling = std::iter::successors(Some(1), |&n| (n < all).then(|| all.min(2 * n)));
        let scaling =
            self.backends.last().into_iter().flat_map(|&backend| {
                doubling.clone().map(move |threads| Setup { backend, threads })
            });
        self.backends
            .iter()
            .map(|&backend| Setup { backend, threads: 1 })
            .chain(scaling.skip(1))
            .collect()
    }

    /// Cases of one name must have equal results.
    pub fn add<T: Checksum + Default + 'a>(
        &mut self,
        work: Work<'_>,
        setup: Setup,
        mut run: impl FnMut(&mut T) -> Result<(), lanecast::Error> + 'a,
    ) {
        let mut results = T::default();
        let sample = move || {
            let (start, mut runs) = (Instant::now(), 0);
            while start.elapsed() < SHORTEST_SAMPLE || runs == 0 {
                run(&mut results)?;
                runs += 1;
            }
            let seconds = start.elapsed().as_secs_f64() / f64::from(runs);
            Ok(Sample { seconds, checksum: results.checksum() })
        };
        self.cases.push(Case { row: work.row(setup), sample: Box::new(sample), count: work.count });
    }

    /// Samples every case in turn, round after round, so that a busy moment slows all alike.
    pub fn measure(mut self, rounds: usize, session: &mut Session) -> Result<Vec<Row>> {
        session.stage("Measuring", Some(((rounds + 1) * self.cases.len()) as u64));
        let mut rates = vec![Vec::new(); self.cases.len()];
        let mut checksums: Vec<(String, u64)> = Vec::new();
        for round in 0..=rounds {
            for (Case { row, sample, count }, rates) in self.cases.iter_mut().zip(&mut rates) {
                let Sample { seconds, checksum } = sample()?;
                match checksums.iter().find(|(name, _)| *name == row.name) {
                    None => checksums.push((row.name.clone(), checksum)),
                    Some(&(_, first)) if first == checksum => {}
                    Some(_) => bail!(
                        "{}: the results changed with {} on {} threads; the CPU or lanecast is at fault",
                        row.name,
                        row.backend,
                        row.threads
                    ),
                }
                row.checksum = Some(format!("{checksum:016x}"));
                // The first round only warms the caches and the buffers.
                if round > 0 {
                    rates.push(*count as f64 / seconds);
                }
                session.stats.query += Duration::from_secs_f64(seconds);
                session.progress.inc(1);
            }
        }
        let rows =
            self.cases.into_iter().zip(rates).map(|(case, rates)| case.row.with_rates(rates));
        Ok(rows.collect())
    }
}
