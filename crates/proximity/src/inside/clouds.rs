//! The inside test on many points in no order. Those in a box that meets no surface share one answer.

use super::classify::InsideTest;
use super::openings::Region;
use crate::cells::{Cell, Points};
use lanecast_bvh::near_point::NearPoint;
use lanecast_bvh::options::WalkOptions;
use lanecast_core::paths::Path;
use lanecast_core::{Error, memory};
use lanecast_dispatch::interrupt;
use lanecast_simd::{Isa, Simd8, vectorize};

/// Fewer points do not repay being sorted.
const FEWEST_SORTED: usize = 256;
/// Fewer do not repay a search of their box.
const FEWEST_IN_BOX: usize = 3;
/// The open pieces' sum may change by this much in a box, and must be as far from a half.
const ROOM: f32 = 0.25;
/// After so many empty boxes in a row were too near an opening, no more are tried.
const PATIENCE: usize = 256;

impl<'a> InsideTest<'a> {
    pub(super) fn test_cloud(
        &mut self,
        points: &[[f32; 3]],
        options: WalkOptions<'a>,
        flags: &mut [bool],
    ) -> Result<(), Error> {
        if points.len() < FEWEST_SORTED {
            return self.test_each(points, options, flags);
        }
        flags.fill(false);
        let isa = options.isa.unwrap_or(Isa::PORTABLE);
        vectorize!(isa => |s| self.test_cells(s, points, options, flags))
    }

    #[inline(always)]
    fn test_cells<S: Simd8>(
        &mut self,
        s: S,
        given: &[[f32; 3]],
        options: WalkOptions<'a>,
        flags: &mut [bool],
    ) -> Result<(), Error> {
        let mut points = Points::new(given)?;
        let (mut ranges, mut steps) = (Vec::new(), interrupt::Every::<16>::default());
        memory::push(&mut ranges, 0..points.count)?;
        let mut patience = PATIENCE;
        while let Some(range) = ranges.pop() {
            steps.check()?;
            if range.len() >= FEWEST_IN_BOX {
                let cell = points.cell(s, &range);
                let first = given[points.index(range.start)];
                if patience > 0
                    && let Some(is_inside) =
                        self.shared_answer(&cell, first, options, &mut patience)?
                {
                    Path::SharedBox.count();
                    range.for_each(|place| flags[points.index(place)] = is_inside);
                    continue;
                }
                let middle = points.split(s, &range, &cell);
                // Points that are all but equal cannot be parted.
                if range.start < middle && middle < range.end {
                    memory::extend(
                        &mut ranges,
                        [middle..range.end, range.start..middle].into_iter(),
                    )?;
                    continue;
                }
            }
            for index in range.map(|place| points.index(place)) {
                steps.check()?;
                flags[index] = self.encloses(given[index].into(), options)?;
            }
        }
        Ok(())
    }

    /// The answer at one point of a box, if it holds for all.
    #[inline(never)]
    fn shared_answer(
        &mut self,
        &Cell { center, half }: &Cell,
        point: [f32; 3],
        options: WalkOptions<'a>,
        patience: &mut usize,
    ) -> Result<Option<bool>, Error> {
        let (scene, half) = (self.scene(), half.map(f32::next_up));
        let near = NearPoint { point: center, radius: 0.0, filter: options.filter };
        let is_plane =
            &mut |id, _| scene.get(id).is_some_and(|object| object.geometry.bounds().is_none());
        let region = Region::Box(
            [0, 1, 2].map(|i| (center[i] - half[i]).next_down()),
            [0, 1, 2].map(|i| (center[i] + half[i]).next_up()),
        );
        if !scene.all_near(options.isa, near, half, is_plane) {
            return Ok(None);
        }
        if !self.keeps_answer(region, ROOM, options)? {
            *patience -= 1;
            return Ok(None);
        }
        *patience = PATIENCE;
        let verdict = self.verdict_at_free_point(point.into(), options)?;
        Ok((verdict.room() >= ROOM).then(|| verdict.is_inside()))
    }
}
