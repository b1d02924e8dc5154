//! A tree over boxes that can move a little without a rebuild.
//!
//! It is implicit: entry `i` of one level bounds block `i`, of eight entries, on the level below.
//! So every subtree is a run of slots, and a batch of queries goes down a level at a time.

use crate::sink::{BLOCK_PAIRS, Sink};
use lanecast_bvh::boxes::{EMPTY, union};
use lanecast_bvh::parallel::{PARALLEL_ITEMS, join};
use lanecast_core::{Aabb, Error, memory};
use lanecast_dispatch::interrupt;
use lanecast_simd::overlap::{RoundedLanes, Solid};
use lanecast_simd::{Isa, Mask, OCTET, Rows, Simd8, Splat, lanes_in, vectorize};

/// The entries in a block, which are tested in one octet.
pub(crate) const FANOUT: usize = OCTET;
/// The slot of an entry that was vacated.
const VACANT: u32 = u32::MAX;
/// Visits taken together. Enough to overlap their trips to memory.
const WAVE: usize = 256;
/// The levels of an index of the most volumes.
const MOST_LEVELS: usize = 10;
/// The blocks that wait in the search for one box.
const MOST_WAITING: usize = 128;

/// Eight boxes, as rows.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Block([f32; 6 * FANOUT]);

impl Block {
    fn new(boxes: impl Iterator<Item = Aabb>) -> Self {
        let mut block = Self([0.0; 6 * FANOUT]);
        for (lane, aabb) in boxes.chain(std::iter::repeat(EMPTY)).take(FANOUT).enumerate() {
            block.set(lane, &aabb);
        }
        block
    }

    #[inline(always)]
    fn rows(&self) -> Rows<'_> {
        Rows { words: &self.0, count: FANOUT }
    }

    #[inline(always)]
    pub fn lanes<S: Simd8>(&self, s: S) -> RoundedLanes<S> {
        Aabb::lanes(s, &self.rows())
    }

    #[inline(always)]
    pub fn prefetch<S: Simd8>(&self, s: S) {
        (0..3).for_each(|line| s.prefetch(&self.0[16 * line]));
    }

    #[inline(always)]
    fn get(&self, lane: usize) -> Aabb {
        self.rows().shape(lane)
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, aabb: &Aabb) {
        Rows::write(&mut self.0, FANOUT, lane, aabb);
    }

    fn bounds(&self) -> Aabb {
        (0..FANOUT).fold(EMPTY, |all, lane| union(&all, &self.get(lane)))
    }
}

/// A tree over some of the caller's slots.
#[derive(Clone, Debug, Default)]
pub(crate) struct Index {
    /// The boxes themselves first. The last level has one block.
    pub(super) levels: Vec<Vec<Block>>,
    /// The slot of each entry of the first level.
    pub(super) slots: Vec<u32>,
    /// For each block of the first level, how far its boxes may roam.
    homes: Vec<Aabb>,
}

/// One thread's buffers for queries.
#[derive(Clone, Debug, Default)]
pub(crate) struct QueryBuffers {
    /// For each level, queries and the entries that they overlap.
    waves: Vec<Vec<[u32; 2]>>,
    pairs: Vec<[u32; 2]>,
}

impl Index {
    /// Indexes the given slots of `boxes`, on the current rayon pool.
    pub fn new(boxes: &[Aabb], slots: impl ExactSizeIterator<Item = u32>) -> Result<Self, Error> {
        let center = |b: &Aabb| {
            [0, 1, 2]
                .map(|axis| ordered((b.min[axis] * 0.25 + b.max[axis] * 0.25).to_bits() as i32))
        };
        let mut points = memory::collect(slots.map(|slot| (center(&boxes[slot as usize]), slot)))?;
        arrange(&mut points);
        interrupt::check()?;
        let slots = memory::collect(points.into_iter().map(|(_, slot)| slot))?;

        let block = |slots: &[u32]| Block::new(slots.iter().map(|&slot| boxes[slot as usize]));
        let mut levels = vec![memory::collect(slots.chunks(FANOUT).map(block))?];
        interrupt::check()?;
        let homes = memory::collect(levels[0].iter().map(|block| home(block.bounds())))?;
        while let Some(below) = levels.last().filter(|below| below.len() > 1) {
            let around = |blocks: &[Block]| Block::new(blocks.iter().map(Block::bounds));
            levels.push(memory::collect(below.chunks(FANOUT).map(around))?);
        }
        Ok(Self { levels, slots, homes })
    }

    /// The slot of each entry, until any is vacated.
    pub fn slots(&self) -> &[u32] {
        &self.slots
    }

    /// Gives an entry a new box, unless that has strayed far enough to slow queries down.
    #[inline]
    pub fn try_move(&mut self, entry: usize, aabb: &Aabb) -> bool {
        let home = &self.homes[entry / FANOUT];
        if union(home, aabb) != *home {
            return false;
        }
        self.levels[0][entry / FANOUT].set(entry % FANOUT, aabb);
        let mut entry = entry;
        for level in &mut self.levels[1..] {
            entry /= FANOUT;
            let old = level[entry / FANOUT].get(entry % FANOUT);
            if union(&old, aabb) == old {
                break;
            }
            level[entry / FANOUT].set(entry % FANOUT, &union(&old, aabb));
        }
        true
    }

    /// Gives an entry's box another slot.
    pub fn rename(&mut self, entry: usize, slot: u32) {
        self.slots[entry] = slot;
    }

    /// Empties an entry.
    pub fn vacate(&mut self, entry: usize) {
        self.levels[0][entry / FANOUT].set(entry % FANOUT, &EMPTY);
        self.slots[entry] = VACANT;
    }

    /// Hands the sink each query's position with each slot that it overlaps, in order of query.
    pub fn query(
        &self,
        isa: Isa,
        queries: &[Aabb],
        probe: &mut QueryBuffers,
        sink: &mut Sink<'_>,
    ) -> Result<(), Error> {
        if self.slots.is_empty() {
            return Ok(());
        }
        probe.waves.resize_with(self.levels.len().max(probe.waves.len()), Vec::new);
        probe.pairs.clear();
        let mut roots = [[0; 2]; WAVE];
        (0..queries.len()).step_by(WAVE).try_for_each(|start| {
            let roots = &mut roots[..WAVE.min(queries.len() - start)];
            (start..).zip(roots.iter_mut()).for_each(|(query, root)| root[0] = query as u32);
            self.descend(
                isa,
                queries,
                roots,
                &mut probe.waves[..self.levels.len()],
                &mut probe.pairs,
                sink,
            )
        })?;
        sink(&mut probe.pairs)
    }

    /// Calls `found` with each slot that one box overlaps. With so little work, nothing is set up.
    #[inline(always)]
    pub fn query_one<S: Simd8>(
        &self,
        s: S,
        query: &Aabb,
        mut found: impl FnMut(u32) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if self.slots.is_empty() {
            return Ok(());
        }
        let query = Aabb::lanes(s, &Splat(query));
        // Going level by level lets the trips to memory overlap.
        let mut waiting = [(0, 0); MOST_WAITING];
        waiting[0] = (self.levels.len() as u32 - 1, 0);
        let (mut next, mut end) = (0, 1);
        while next != end {
            // With little room left, the newest go first, which are the deepest.
            let (level, block) = if end - next < MOST_WAITING - MOST_LEVELS * FANOUT {
                next += 1;
                waiting[(next - 1) % MOST_WAITING]
            } else {
                end -= 1;
                waiting[end % MOST_WAITING]
            };
            let overlaps =
                query.cores_overlap(&self.levels[level as usize][block as usize].lanes(s)).bits();
            for entry in lanes_in(overlaps).map(|lane| block * FANOUT as u32 + lane as u32) {
                if level == 0 {
                    found(self.slots[entry as usize])?;
                } else {
                    self.levels[level as usize - 1][entry as usize].prefetch(s);
                    waiting[end % MOST_WAITING] = (level - 1, entry);
                    end += 1;
                }
            }
        }
        Ok(())
    }

    /// Takes visits to blocks of the highest level that `waves` has a buffer for.
    fn descend(
        &self,
        isa: Isa,
        queries: &[Aabb],
        visits: &[[u32; 2]],
        waves: &mut [Vec<[u32; 2]>],
        pairs: &mut Vec<[u32; 2]>,
        sink: &mut Sink<'_>,
    ) -> Result<(), Error> {
        let [lower @ .., next] = waves else {
            pairs.extend(visits.iter().map(|&[query, entry]| [query, self.slots[entry as usize]]));
            if pairs.len() < BLOCK_PAIRS {
                return Ok(());
            }
            sink(pairs)?;
            pairs.clear();
            return Ok(());
        };
        if visits.len() == WAVE {
            interrupt::check()?;
        }
        let blocks = &self.levels[lower.len()];
        next.clear();
        vectorize!(isa => |s| {
            let mut overlaps = [0; WAVE];
            for (overlaps, &[query, block]) in overlaps.iter_mut().zip(visits) {
                let query = Aabb::lanes(s, &Splat(&queries[query as usize]));
                *overlaps = query.cores_overlap(&blocks[block as usize].lanes(s)).bits();
            }
            for (overlaps, &[query, block]) in overlaps.into_iter().zip(visits) {
                let first = block * FANOUT as u32;
                next.extend(lanes_in(overlaps).map(|lane| [query, first + lane as u32]));
            }
        });
        next.chunks(WAVE)
            .try_for_each(|visits| self.descend(isa, queries, visits, lower, pairs, sink))
    }
}

/// Orders points so that each aligned run of 8, 64, 512 and so on is a cell of a k-d tree.
fn arrange(points: &mut [([i32; 3], u32)]) {
    if points.len() <= FANOUT || (points.len() >= PARALLEL_ITEMS && interrupt::check().is_err()) {
        return;
    }
    // A few dozen points show the longest axis well enough.
    let sample = points.iter().step_by(points.len().div_ceil(32));
    let (mut min, mut max) = ([i32::MAX; 3], [i32::MIN; 3]);
    for (point, _) in sample {
        for i in 0..3 {
            (min[i], max[i]) = (min[i].min(point[i]), max[i].max(point[i]));
        }
    }
    let [min, max] = [min, max].map(|keys| keys.map(|key| f32::from_bits(ordered(key) as u32)));
    let axis =
        (1..3).fold(0, |best, i| if max[i] - min[i] > max[best] - min[best] { i } else { best });
    let run = FANOUT.pow((points.len() - 1).ilog(FANOUT));
    let at = points.len().div_ceil(run) / 2 * run;
    points.select_nth_unstable_by_key(at, |(point, _)| point[axis]);
    let count = points.len();
    let (first, second) = points.split_at_mut(at);
    join(count, || arrange(first), || arrange(second));
}

/// Turns a float's bits into an integer in the order of [`f32::total_cmp`], and back.
#[inline(always)]
fn ordered(bits: i32) -> i32 {
    bits ^ (bits >> 31 & i32::MAX)
}

/// A block's box, grown on every side by half of its longest one.
fn home(Aabb { min, max }: Aabb) -> Aabb {
    let margin = (0..3).map(|axis| 0.5 * max[axis] - 0.5 * min[axis]).fold(0.0, f32::max);
    Aabb::new(min.map(|x| x - margin), max.map(|x| x + margin))
}
