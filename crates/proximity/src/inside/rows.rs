//! The inside test on many points, of which those that follow each other along an axis share it.
//!
//! One walk finds where a row may meet a surface. Between those places, one point's answer holds for as
//! far as no opening is near enough to change it.

use super::classify::InsideTest;
use super::stretches::find_stretches;
use lanecast_bvh::options::WalkOptions;
use lanecast_core::Error;
use lanecast_core::paths::Path;
use lanecast_dispatch::interrupt;
use lanecast_simd::{Isa, vectorize};

/// A shorter row does not repay its walk.
const SHORTEST_ROW: usize = 6;
/// Where an answer holds for no neighbour, so many more points are tested without asking that.
const PATIENCE: usize = 3;

impl<'a> InsideTest<'a> {
    /// [`encloses`](Self::encloses) for each point. One that is not finite is outside.
    pub fn encloses_each(
        &mut self,
        points: &[[f32; 3]],
        options: WalkOptions<'a>,
        flags: &mut [bool],
    ) -> Result<(), Error> {
        let (mut first, mut stretches) = (0, Vec::new());
        let mut steps = interrupt::Every::<16>::default();
        while first < points.len() {
            steps.check()?;
            let (length, axis) = row_at(&points[first..]);
            let (row, flags) = (&points[first..][..length], &mut flags[first..][..length]);
            first += length;
            if length < SHORTEST_ROW {
                self.test_each(row, options, flags)?;
                continue;
            }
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
        Ok(())
    }

    fn test_each(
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
        let Some(openings) = self.openings()?.filter(|_| !points.is_empty()) else {
            return self.test_each(points, options, flags);
        };
        let (mut first, mut count) = (0, points.len());
        while first < points.len() {
            let is_inside = self.encloses_free_point(points[first].into(), options)?;
            let slack = self.slack();
            count = count.min(points.len() - first);
            vectorize!(options.isa.unwrap_or(Isa::PORTABLE) => |s| {
                while count > 1 && !openings.keep_answer(s, [points[first], points[first + count - 1]], slack) {
                    count /= 2;
                }
            });
            flags[first..first + count].fill(is_inside);
            first += count;
            if count == 1 {
                let end = points.len().min(first + PATIENCE);
                self.test_each(&points[first..end], options, &mut flags[first..end])?;
                first = end;
                interrupt::check()?;
            } else {
                Path::SharedRow.count();
            }
            count *= 4;
        }
        Ok(())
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
