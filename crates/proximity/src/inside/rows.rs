//! The inside test on many points, of which those that follow each other along an axis share it.
//!
//! One walk finds where a row may meet a surface. Between those places, two points that agree answer for those
//! between them, unless an opening is near enough to change that.

use super::classify::{InsideTest, Verdict};
use super::openings::Region;
use super::stretches::find_stretches;
use lanecast_bvh::options::WalkOptions;
use lanecast_core::Error;
use lanecast_core::paths::Path;
use lanecast_dispatch::interrupt;
use lanecast_scalar::winding::Estimate;
use lanecast_simd::{Isa, vectorize};

/// A shorter row does not repay its walk.
const SHORTEST_ROW: usize = 6;
/// Before more points than this, it looks for an interrupt.
const LONG_STRETCH: usize = 32;

impl<'a> InsideTest<'a> {
    /// [`encloses`](Self::encloses) for each point. One that is not finite is outside.
    pub fn encloses_each(
        &mut self,
        points: &[[f32; 3]],
        options: WalkOptions<'a>,
        flags: &mut [bool],
    ) -> Result<(), Error> {
        if self.needs_nearest() {
            self.sheets.share()?;
        }
        let (mut first, mut loose, mut stretches) = (0, 0, Vec::new());
        let mut steps = interrupt::Every::<16>::default();
        while first < points.len() {
            steps.check()?;
            let (length, axis) = row_at(&points[first..]);
            let range = first..first + length;
            first = range.end;
            if length < SHORTEST_ROW {
                continue;
            }
            self.test_cloud(&points[loose..range.start], options, &mut flags[loose..range.start])?;
            loose = range.end;
            let (row, flags) = (&points[range.clone()], &mut flags[range]);
            let ends = [row[0], row[length - 1]];
            find_stretches(self.scene(), options, ends, &mut stretches)?;
            stretches.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
            let start = f64::from(ends[0][axis]);
            let scale = 1.0 / (f64::from(ends[1][axis]) - start);
            let share = |point: &[f32; 3]| (f64::from(point[axis]) - start) * scale;
            let mut done = 0;
            for &[from, to] in &stretches {
                let free = done + row[done..].partition_point(|point| share(point) < from);
                self.test_together(&row[done..free], options, &mut flags[done..free])?;
                done = free + row[free..].iter().take_while(|point| share(point) <= to).count();
                self.test_each(&row[free..done], options, &mut flags[free..done])?;
            }
            self.test_together(&row[done..], options, &mut flags[done..])?;
        }
        self.test_cloud(&points[loose..], options, &mut flags[loose..])
    }

    pub(super) fn test_each(
        &mut self,
        points: &[[f32; 3]],
        options: WalkOptions<'a>,
        flags: &mut [bool],
    ) -> Result<(), Error> {
        let mut steps = interrupt::Every::<16>::default();
        for (&point, flag) in points.iter().zip(flags) {
            steps.check()?;
            *flag = point.iter().all(|x| x.is_finite()) && self.encloses(point.into(), options)?;
        }
        Ok(())
    }

    /// For points of a row that are on no surface, and have none between them.
    fn test_together(
        &mut self,
        points: &[[f32; 3]],
        options: WalkOptions<'a>,
        flags: &mut [bool],
    ) -> Result<(), Error> {
        let (Some(openings), &[first, _, .., last]) = (self.openings()?, points) else {
            return self.test_each(points, options, flags);
        };
        let start = self.verdict_at_free_point(first.into(), options)?;
        let is_settled = match start {
            Verdict::Closed(_) => true,
            Verdict::Open(_) => !openings.has_open_pieces(),
            Verdict::Alone(_) => false,
        };
        if is_settled && self.keeps_answer(Region::Step(first, last), f32::INFINITY, options)? {
            Path::SharedRow.count();
            flags.fill(start.is_inside());
            return Ok(());
        }
        let end = self.verdict_at_free_point(last.into(), options)?;
        flags[0] = start.is_inside();
        flags[points.len() - 1] = end.is_inside();
        self.test_between(points, [start, end], options, flags)
    }

    /// The same for all but the first and the last, whose verdicts are known.
    fn test_between(
        &mut self,
        points: &[[f32; 3]],
        [start, end]: [Verdict; 2],
        options: WalkOptions<'a>,
        flags: &mut [bool],
    ) -> Result<(), Error> {
        let &[first, _, .., last] = points else { return Ok(()) };
        if let Some(room) = room_between(start, end)
            && self.keeps_answer(Region::Step(first, last), room, options)?
        {
            Path::SharedRow.count();
            flags.fill(start.is_inside());
            return Ok(());
        } else if points.len() > LONG_STRETCH {
            interrupt::check()?;
        }
        let middle = points.len() / 2;
        let verdict = self.verdict_at_free_point(points[middle].into(), options)?;
        flags[middle] = verdict.is_inside();
        self.test_between(&points[..=middle], [start, verdict], options, &mut flags[..=middle])?;
        self.test_between(&points[middle..], [verdict, end], options, &mut flags[middle..])
    }

    /// See [`Openings::keep_answer`](super::openings::Openings::keep_answer).
    pub(super) fn keeps_answer(
        &mut self,
        region: Region,
        room: f32,
        options: WalkOptions<'a>,
    ) -> Result<bool, Error> {
        let Some(openings) = self.openings()? else { return Ok(false) };
        let isa = options.isa.unwrap_or(Isa::PORTABLE);
        Ok(vectorize!(isa => |s| openings.keep_answer(s, region, room, &mut self.waiting)))
    }
}

/// How far the open pieces' sum may stray between two points that agree, and still give their answer.
fn room_between(start: Verdict, end: Verdict) -> Option<f32> {
    let side = |sum: Estimate| (sum.value > 0.5, sum.value < -0.5);
    match (start, end) {
        (Verdict::Closed(a), Verdict::Closed(b)) if a == b => Some(f32::INFINITY),
        (Verdict::Open(a), Verdict::Open(b)) if side(a) == side(b) => {
            Some(start.room().min(end.room()))
        }
        _ => None,
    }
}

/// How many of the first points step one way along an axis, and which axis that is.
fn row_at(points: &[[f32; 3]]) -> (usize, usize) {
    let [first, second, ..] = points else { return (1, 0) };
    let axis = (0..2).find(|&axis| first[axis] != second[axis]).unwrap_or(2);
    let sign = (second[axis] - first[axis]).signum();
    let others = [(axis + 1) % 3, (axis + 2) % 3];
    let follows = |pair: &&[[f32; 3]]| {
        let step = (pair[1][axis] - pair[0][axis]) * sign;
        (pair[1][others[0]] == first[others[0]])
            & (pair[1][others[1]] == first[others[1]])
            & (step > 0.0)
            & (step < f32::MAX)
    };
    // The whole row must be a step that `f32` holds.
    let is_moderate = |point: &[f32; 3]| point.iter().all(|x| x.abs() < 1e37);
    let length = 1 + points.windows(2).take_while(follows).count();
    (if is_moderate(first) && is_moderate(&points[length - 1]) { length } else { 1 }, axis)
}
