//! Whether a robot collides on a straight line in joint space.
//!
//! A test is free throughout an interval if, at its middle, it is clear by as far as its parts can travel.
//! Any other interval is halved, until that travel is within the tolerance. The exact test of such a last
//! interval defines the answer. Every shortcut leaves room for rounding, so it agrees with those tests.

use super::batch::{Batch, Configurations};
use super::block::BLOCK;
use super::chain::{Chain, Frame};
use super::checker::{Buffers, Checker};
use super::exact::Exact;
use super::gjk::{Check, Outcome};
use lanecast_bvh::geometry::SharedGeometry;
use lanecast_core::{Error, ErrorKind, Vec3, error, memory};
use lanecast_scalar::exact::power_of_two;

/// A motion may be halved so many times.
const MOST_HALVINGS: i32 = 30;

/// A stretch of one motion, in shares of it.
#[derive(Clone, Copy)]
struct Interval {
    motion: usize,
    middle: f64,
    half: f64,
    /// How far the rounding of a pose may change a distance.
    rounding: f64,
    /// How many of its tests are not yet proved free.
    tests: usize,
}

/// A test of some interval.
#[derive(Clone, Copy)]
struct Moving {
    check: Check,
    /// Its distance changes by no more than this over the whole motion.
    travel: f64,
}

/// How far a part reaches from the origin of its joint, and from its axis.
#[derive(Clone, Copy, Default)]
struct Lever {
    length: f64,
    radius: f64,
}

/// Some motions of one robot.
struct Search<'a> {
    checker: &'a Checker<'a>,
    chain: &'a Chain,
    base: &'a Frame,
    ends: [&'a [f64]; 2],
    tolerance: f64,
    levers: Vec<Lever>,
    /// Those that wait, and the tests of each in turn.
    intervals: Vec<Interval>,
    tests: Vec<Moving>,
}

impl Checker<'_> {
    /// Finds whether each motion from `first` on collides. `ends` are the values at the starts and at the ends.
    pub fn motions(
        &self,
        (chain, base): (&Chain, &Frame),
        ends: [&[f64]; 2],
        tolerance: f32,
        first: usize,
        flags: &mut [bool],
    ) -> Result<(), Error> {
        let levers = memory::collect(
            self.tests
                .parts
                .iter()
                .zip(&chain.parts)
                .map(|(part, mount)| lever(part, &mount.offset)),
        )?;
        let (intervals, tests) = Default::default();
        let mut search = Search {
            checker: self,
            chain,
            base,
            ends,
            tolerance: tolerance.into(),
            levers,
            intervals,
            tests,
        };
        flags.fill(false);
        let mut waiting = first..first + flags.len();
        let mut round = Round::default();
        Buffers::with(|buffers| {
            loop {
                while search.intervals.len() < BLOCK
                    && let Some(motion) = waiting.next()
                {
                    search.begin(motion, &mut round.lengths)?;
                }
                if search.intervals.is_empty() {
                    return Ok(());
                }
                search.take(&mut round, &|motion| flags[motion - first])?;
                search.decide(&round, buffers, first, flags)?;
            }
        })
    }
}

/// The intervals that are tested together.
#[derive(Default)]
struct Round {
    intervals: Vec<Interval>,
    motions: Vec<usize>,
    values: Vec<f64>,
    /// In order, and the travel of each.
    checks: Vec<Check>,
    travels: Vec<f64>,
    lengths: Vec<(f64, u32)>,
}

impl Search<'_> {
    fn values(&self, motion: usize) -> [&[f64]; 2] {
        self.ends.map(|all| &all[motion * self.chain.value_count..][..self.chain.value_count])
    }

    /// Adds a whole motion, with all its tests.
    fn begin(&mut self, motion: usize, lengths: &mut Vec<(f64, u32)>) -> Result<(), Error> {
        let [from, to] = self.values(motion);
        let reach = self.chain.reach(from, lengths).0 + self.chain.reach(to, lengths).0;
        let size = self.levers.iter().map(|lever| lever.length).fold(0.0, f64::max);
        let rounding = power_of_two(-23) * (self.base.0[3].norm_max() + 8.0 * (reach + size));
        let whole = Interval { motion, middle: 0.5, half: 0.5, rounding, tests: 0 };
        let (start, parts) = (self.tests.len(), self.chain.parts.len());
        for check in self.checker.checks(0) {
            let travel = match (check.test as usize).checked_sub(parts) {
                None => self.travel(motion, check.test, None),
                Some(pair) => {
                    let [a, b] = self.checker.tests.pairs[pair];
                    let common = self.common_joint(a, b);
                    self.travel(motion, a, common) + self.travel(motion, b, common)
                }
            };
            if !(..=self.finest(&whole)).contains(&(travel * power_of_two(-MOST_HALVINGS - 1))) {
                let message = format!(
                    "motion {motion}: a link may travel {travel:.3e}, which is over 2^{MOST_HALVINGS} times the tolerance; \
                     raise that, or shorten the motion"
                );
                return Err(error(ErrorKind::LimitExceeded, message));
            }
            memory::push(&mut self.tests, Moving { check, travel })?;
        }
        memory::push(&mut self.intervals, Interval { tests: self.tests.len() - start, ..whole })
    }

    /// The last joint that moves both of two parts.
    fn common_joint(&self, a: u32, b: u32) -> Option<u32> {
        let [mut a, mut b] = [a, b].map(|part| self.chain.parts[part as usize].joint);
        while a != b {
            let later = if a > b { &mut a } else { &mut b };
            *later = later.and_then(|joint| self.chain.joints[joint as usize].mount.joint);
        }
        a
    }

    /// No point of a part moves farther, in the frame of a joint below it or of the base.
    fn travel(&self, motion: usize, part: u32, stop: Option<u32>) -> f64 {
        let [from, to] = self.values(motion);
        let (mut lever, mut travel) = (self.levers[part as usize], 0.0);
        let joints = self.chain.below(&self.chain.parts[part as usize]);
        for (_, joint) in joints.take_while(|&(index, _)| Some(index) != stop) {
            let (start, end) = (joint.position(from), joint.position(to));
            travel += (end - start).abs() * if joint.is_sliding { 1.0 } else { lever.radius };
            let length =
                lever.length + if joint.is_sliding { start.abs().max(end.abs()) } else { 0.0 };
            let offset = joint.mount.offset.0[3];
            lever = Lever { length: length + offset.length(), radius: length + from_axis(offset) };
        }
        travel * (1.0 + power_of_two(-20))
    }

    /// The travel from the middle of an interval that is not halved again.
    fn finest(&self, interval: &Interval) -> f64 {
        (self.tolerance - 3.0 * interval.rounding).max(interval.rounding)
    }

    /// Takes the newest intervals, less those of motions that are known to collide.
    fn take(&mut self, round: &mut Round, collides: &dyn Fn(usize) -> bool) -> Result<(), Error> {
        let Round { intervals, motions, values, checks, travels, .. } = round;
        intervals.clear();
        motions.clear();
        values.clear();
        checks.clear();
        travels.clear();
        while intervals.len() < BLOCK
            && let Some(interval) = self.intervals.pop()
        {
            let start = self.tests.len() - interval.tests;
            if !collides(interval.motion) {
                let (configuration, tests) = (intervals.len() as u32, self.tests[start..].iter());
                memory::extend(travels, tests.clone().map(|test| test.travel))?;
                let check = |&Moving { check, travel }: &Moving| {
                    let reach =
                        f64::from(check.margin) + interval.half * travel + 4.0 * interval.rounding;
                    let reach = if travel == 0.0 {
                        check.margin
                    } else {
                        (reach * (1.0 + power_of_two(-21))) as f32
                    };
                    Check { configuration, reach, ..check }
                };
                memory::extend(checks, tests.map(check))?;
                let [from, to] = self.values(interval.motion);
                memory::extend(
                    values,
                    from.iter().zip(to).map(|(from, to)| from + (to - from) * interval.middle),
                )?;
                memory::push(motions, interval.motion)?;
                memory::push(intervals, interval)?;
            }
            self.tests.truncate(start);
        }
        Ok(())
    }

    /// Tests a round's intervals, and adds the halves of those that stay open.
    fn decide(
        &mut self,
        round: &Round,
        buffers: &mut Buffers,
        first: usize,
        flags: &mut [bool],
    ) -> Result<(), Error> {
        if round.intervals.is_empty() {
            return Ok(());
        }
        let configurations = Configurations::Joints(self.chain, self.base, &round.values);
        let batch = Batch { configurations, filters: &round.motions, checks: Some(&round.checks) };
        let hits = self.checker.prove(&batch, buffers)?;
        round.motions.iter().zip(hits).for_each(|(motion, is_hit)| flags[motion - first] |= is_hit);
        let mut exact = Exact::new(&self.checker.tests, &batch, &mut buffers.frames)?;
        let mut all = round.checks.iter().zip(&round.travels);
        for open in buffers.open.chunk_by(|a, b| a.0.configuration == b.0.configuration) {
            let interval = round.intervals[open[0].0.configuration as usize];
            let (collides, start) = (&mut flags[interval.motion - first], self.tests.len());
            for &(check, outcome) in open {
                let is_same = |(other, _): &(&Check, _)| {
                    (other.configuration, other.test) == (check.configuration, check.test)
                };
                let (Some((_, &travel)), false) = (all.find(is_same), *collides) else { break };
                if interval.half * travel <= self.finest(&interval) {
                    let reach =
                        f64::from(check.margin) + interval.half * travel + 2.0 * interval.rounding;
                    *collides = exact.is_within(
                        &check,
                        if travel == 0.0 { check.margin } else { (reach as f32).next_up() },
                    )?;
                    continue;
                } else if outcome == Outcome::Doubt && !self.checker.is_coarse(&check) {
                    if !exact.is_within(&check, check.reach)? {
                        continue;
                    }
                    *collides = exact.is_within(&check, check.margin)?;
                }
                memory::push(&mut self.tests, Moving { check, travel })?;
            }
            let tests = self.tests.len() - start;
            if *collides || tests == 0 {
                self.tests.truncate(start);
                continue;
            }
            memory::reserve(&mut self.tests, tests)?;
            self.tests.extend_from_within(start..);
            let half = 0.5 * interval.half;
            for middle in [interval.middle - half, interval.middle + half] {
                memory::push(&mut self.intervals, Interval { middle, half, tests, ..interval })?;
            }
        }
        Ok(())
    }
}

/// That of a geometry at an offset from its joint, by the corners of its box.
fn lever(geometry: &SharedGeometry, offset: &Frame) -> Lever {
    let Some(bounds) = geometry.bounds() else { return Lever::default() };
    let corners = (0..8).map(|bits: usize| {
        let corner = [0, 1, 2]
            .map(|axis| if bits >> axis & 1 == 0 { bounds.min[axis] } else { bounds.max[axis] });
        offset.step(corner.into()) + offset.0[3]
    });
    corners.fold(Lever::default(), |most, corner| Lever {
        length: most.length.max(corner.length()),
        radius: most.radius.max(from_axis(corner)),
    })
}

fn from_axis(point: Vec3<f64>) -> f64 {
    Vec3 { z: 0.0, ..point }.length()
}
