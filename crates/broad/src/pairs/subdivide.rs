//! Cutting cells until each can be swept.

use super::cell::{Cell, prefetch, with_look_ahead};
use super::plan;
use super::plan::{Cuts, MAX_SLABS, Plan, SAMPLE};
use super::sort_and_sweep::Sweep;
use crate::sink::Sink;
use lanecast_core::{Aabb, Error, memory};
use lanecast_simd::{Isa, Simd8, vectorize};
use std::ops::Range;

/// No cell is cut more often than this.
const MAX_DEPTH: usize = 24;
/// A cut that leaves more than this share of the possible pairs has not helped.
const PROGRESS: f64 = 0.95;

/// A search for the overlapping pairs among valid boxes.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    /// The back end.
    pub isa: Isa,
    /// One set, whose pairs are (lower, higher); or two, whose pairs are (first, second).
    pub sets: &'a [&'a [Aabb]],
}

/// The members of each set in each slab.
#[derive(Clone, Debug, Default)]
pub struct Slabs([[Vec<u32>; MAX_SLABS]; 2]);

/// One of the first slabs.
#[derive(Clone, Copy)]
pub struct Slab<'a> {
    pub cuts: &'a Cuts,
    pub index: usize,
    /// The results of [`Search::deal_range`], in order.
    pub dealt: &'a [Slabs],
}

/// One thread's buffers, kept from one search to the next.
#[derive(Clone, Debug, Default)]
pub struct Scratch {
    members: [Vec<u32>; 2],
    levels: Vec<Slabs>,
    sweep: Sweep,
}

impl Search<'_> {
    /// Cuts for all of space, if it is worth any. Their slabs can be searched independently.
    pub fn first_cuts(&self) -> Option<Cuts> {
        let counts = [0, 1].map(|set| self.sets.get(set).map_or(0, |boxes| boxes.len()));
        let plan = (self.pairs(counts) > 0.0)
            .then(|| self.plan(counts, [f32::NEG_INFINITY; 3], |_, i| i))?;
        if let Plan::Cut(cuts) = plan { Some(cuts) } else { None }
    }

    /// Sorts the boxes of each set whose indices are in `range` into slabs.
    pub fn deal_range(
        &self,
        cuts: &Cuts,
        range: Range<usize>,
        slabs: &mut Slabs,
    ) -> Result<(), Error> {
        for (boxes, lists) in self.sets.iter().zip(&mut slabs.0) {
            let members = range.start as u32..range.end.min(boxes.len()) as u32;
            let members = members.map(|i| (i, i));
            vectorize!(self.isa => |s| deal(s, cuts, boxes, members, lists))?;
        }
        Ok(())
    }

    /// Searches one slab; or with none, all of space.
    pub fn run(
        &self,
        slab: Option<Slab<'_>>,
        scratch: &mut Scratch,
        sink: &mut Sink<'_>,
    ) -> Result<(), Error> {
        let Scratch { members, levels, sweep } = scratch;
        members.iter_mut().for_each(Vec::clear);
        for (set, (members, boxes)) in members.iter_mut().zip(self.sets).enumerate() {
            match slab {
                Some(Slab { index, dealt, .. }) => dealt
                    .iter()
                    .try_for_each(|part| memory::append(members, &part.0[set][index]))?,
                None => memory::extend(members, 0..boxes.len() as u32)?,
            }
        }
        let everywhere = [f32::NEG_INFINITY; 3];
        let low = slab.map_or(everywhere, |slab| slab_low(everywhere, slab.cuts, slab.index));
        levels.resize_with(MAX_DEPTH, Slabs::default);
        self.search(Cell { low, members: [&members[0], &members[1]] }, levels, sweep, sink)
    }

    fn search(
        &self,
        cell: Cell<'_>,
        levels: &mut [Slabs],
        sweep: &mut Sweep,
        sink: &mut Sink<'_>,
    ) -> Result<(), Error> {
        let counts = cell.members.map(<[u32]>::len);
        if self.pairs(counts) == 0.0 {
            return Ok(());
        }
        let axis =
            match (self.plan(counts, cell.low, |set, i| cell.members[set][i] as usize), levels) {
                (Plan::Cut(cuts), [slabs, deeper @ ..]) => {
                    for ((boxes, members), lists) in
                        self.sets.iter().zip(cell.members).zip(&mut slabs.0)
                    {
                        let members = with_look_ahead(members);
                        vectorize!(self.isa => |s| deal(s, &cuts, boxes, members, lists))?;
                    }
                    let members = |slab: usize| [0, 1].map(|set| &slabs.0[set][slab][..]);
                    let pairs =
                        (0..cuts.slabs()).map(|slab| self.pairs(members(slab).map(<[u32]>::len)));
                    if pairs.sum::<f64>() < PROGRESS * self.pairs(counts) {
                        return (0..cuts.slabs()).try_for_each(|slab| {
                            let cell = Cell {
                                low: slab_low(cell.low, &cuts, slab),
                                members: members(slab),
                            };
                            self.search(cell, deeper, sweep, sink)
                        });
                    }
                    cuts.axis
                }
                (Plan::Cut(Cuts { axis, .. }) | Plan::Sweep { axis }, _) => axis,
            };
        vectorize!(self.isa => |s| sweep.run(s, self.sets, &cell, axis, sink))
    }

    /// How many pairs this many boxes of each set could form.
    fn pairs(&self, [first, second]: [usize; 2]) -> f64 {
        first as f64
            * if self.sets.len() == 1 {
                first.saturating_sub(1) as f64 / 2.0
            } else {
                second as f64
            }
    }

    /// `index` maps a set and a position among its members to a box.
    fn plan(
        &self,
        counts: [usize; 2],
        low: [f32; 3],
        index: impl Fn(usize, usize) -> usize,
    ) -> Plan {
        let mut samples: [[Aabb; SAMPLE]; 2] = bytemuck::Zeroable::zeroed();
        for (side, sample) in samples.iter_mut().enumerate() {
            let set = side.min(self.sets.len() - 1);
            for (slot, i) in sample.iter_mut().zip(plan::sample(counts[set], side)) {
                *slot = self.sets[set][index(set, i)];
            }
        }
        let boxes = counts[..self.sets.len()].iter().sum();
        vectorize!(self.isa => |s| plan::plan(s.wide(), &samples, boxes, self.pairs(counts), low))
    }
}

fn slab_low(mut low: [f32; 3], cuts: &Cuts, slab: usize) -> [f32; 3] {
    if slab > 0 {
        low[cuts.axis] = cuts.planes[slab - 1];
    }
    low
}

/// Lists each box in every slab that it reaches.
#[inline(always)]
fn deal<S: Simd8>(
    s: S,
    cuts: &Cuts,
    boxes: &[Aabb],
    members: impl Iterator<Item = (u32, u32)>,
    lists: &mut [Vec<u32>; MAX_SLABS],
) -> Result<(), Error> {
    lists.iter_mut().for_each(Vec::clear);
    let axis = cuts.axis.min(2);
    for (member, later) in members {
        prefetch(s, boxes, later);
        let Aabb { min, max } = &boxes[member as usize];
        let mut slab = cuts.slab(s.wide(), min[axis]);
        memory::push(&mut lists[slab], member)?;
        // The last plane is infinite. A box that Python changed after its check may reach that too.
        while cuts.planes[slab] <= max[axis] && slab + 1 < MAX_SLABS {
            slab += 1;
            memory::push(&mut lists[slab], member)?;
        }
    }
    Ok(())
}
