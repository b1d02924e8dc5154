//! One way to do a job: through an interface of lanecast's, or with a peer.

use anyhow::Result;
use lanecast_benches::heap::HEAP;
use lanecast_benches::timed;

pub trait Contestant {
    /// The seconds that so many calls take.
    fn time(&mut self, calls: u32) -> Result<f64>;

    /// Makes a first call, and gives the most bytes that it took.
    fn warm_up(&mut self) -> Result<usize>;

    /// How many things the last call found, where that can be told. It shows that all did the same job.
    fn found(&mut self) -> Result<Option<usize>>;
}

pub type Entry<'a> = Box<dyn Contestant + 'a>;

struct InProcess<S, W, F> {
    state: S,
    work: W,
    found: F,
}

impl<S, W, F> Contestant for InProcess<S, W, F>
where
    W: FnMut(&mut S) -> Result<()>,
    F: Fn(&S) -> Option<usize>,
{
    fn time(&mut self, calls: u32) -> Result<f64> {
        let (seconds, outcome) =
            timed(|| (0..calls).try_for_each(|_| (self.work)(&mut self.state)));
        outcome.map(|()| seconds)
    }

    fn warm_up(&mut self) -> Result<usize> {
        let (usage, outcome) = HEAP.watch(|| (self.work)(&mut self.state));
        outcome.map(|()| usage.peak)
    }

    fn found(&mut self) -> Result<Option<usize>> {
        Ok((self.found)(&self.state))
    }
}

/// A call that fills `results`, which are counted off the clock.
pub fn filling<'a, S: 'a, E>(
    results: S,
    mut work: impl FnMut(&mut S) -> Result<(), E> + 'a,
    found: impl Fn(&S) -> usize + 'a,
) -> Entry<'a>
where
    anyhow::Error: From<E>,
{
    let work = move |results: &mut S| Ok(work(results)?);
    Box::new(InProcess { state: results, work, found: move |results: &S| Some(found(results)) })
}

/// A call that counts what it finds as it goes.
pub fn counting<'a>(mut work: impl FnMut() -> Result<usize> + 'a) -> Entry<'a> {
    filling(0, move |count| work().map(|found| *count = found), |&count| count)
}

/// A call whose results are not counted.
pub fn uncounted<'a>(mut work: impl FnMut() -> Result<()> + 'a) -> Entry<'a> {
    Box::new(InProcess { state: (), work: move |(): &mut ()| work(), found: |(): &()| None })
}

pub fn count_set(flags: &[bool]) -> usize {
    flags.iter().filter(|&&flag| flag).count()
}

pub fn count_finite(lengths: &[f32]) -> usize {
    lengths.iter().filter(|length| length.is_finite()).count()
}

pub fn count_negative(lengths: &[f32]) -> usize {
    lengths.iter().filter(|&&length| length < 0.0).count()
}

/// How many of the lists between some offsets have anything in them.
pub fn count_lists(offsets: &[usize]) -> usize {
    offsets.windows(2).filter(|ends| ends[0] < ends[1]).count()
}
