//! Timing a list of cases.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use lanecast::Backend;

use super::checksum::{Checksum, hash};
use super::report::Row;
use crate::session::Session;

/// A sample repeats its work until it is this long, to rise above the clock's noise.
const SHORTEST_SAMPLE: Duration = Duration::from_millis(15);

struct Case<'a> {
    row: Row,
    /// Gives the seconds for one run, and the checksum of its results.
    sample: Box<dyn FnMut() -> Result<(f64, u64)> + 'a>,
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
    pub fn setups(&self) -> Vec<(Backend, usize)> {
        let all = rayon::current_num_threads();
        let doubling = std::iter::successors(Some(1), |&n| (n < all).then(|| all.min(2 * n)));
        let scaling =
            self.backends.last().into_iter().flat_map(|&b| doubling.clone().map(move |n| (b, n)));
        self.backends.iter().map(|&backend| (backend, 1)).chain(scaling.skip(1)).collect()
    }

    /// Adds work that handles `count` of `unit`. Cases of one name must have equal results.
    pub fn add<T: Checksum + Default + 'a>(
        &mut self,
        name: &str,
        (backend, threads): (Backend, usize),
        (count, unit): (usize, &str),
        mut work: impl FnMut(&mut T) -> Result<(), lanecast::Error> + 'a,
    ) {
        let mut results = T::default();
        let sample = move || {
            let (start, mut runs) = (Instant::now(), 0);
            while start.elapsed() < SHORTEST_SAMPLE || runs == 0 {
                work(&mut results)?;
                runs += 1;
            }
            Ok((start.elapsed().as_secs_f64() / f64::from(runs), results.checksum()))
        };
        let row = Row::new(name, backend, threads, unit);
        self.cases.push(Case { row, sample: Box::new(sample), count });
    }

    /// Samples every case in turn, round after round, so that a slow spell touches all alike.
    pub fn measure(mut self, rounds: usize, session: &mut Session) -> Result<(Vec<Row>, u64)> {
        session.stage("Measuring", Some(((rounds + 1) * self.cases.len()) as u64));
        let mut rates = vec![Vec::new(); self.cases.len()];
        let mut checksums: Vec<(String, u64)> = Vec::new();
        for round in 0..=rounds {
            for (Case { row, sample, count }, rates) in self.cases.iter_mut().zip(&mut rates) {
                let (seconds, checksum) = sample()?;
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
        Ok((rows.collect(), hash(checksums.into_iter().map(|(_, checksum)| checksum))))
    }
}
