//! Culling through an index.

use super::marks::{Marks, PreparedFrustum, set};
use crate::index::{FANOUT, Index};
use lanecast_core::{Aabb, Containment, Error, memory};
use lanecast_scalar::Rounded;
use lanecast_simd::overlap::RoundedLanes;
use lanecast_simd::{Isa, OCTET, Simd8, lanes_in, vectorize};

/// One view's walk down an index, which accepts or rejects whole subtrees.
pub(super) struct IndexCuller<'a> {
    /// The frustum.
    pub view: &'a PreparedFrustum,
    /// Each slot's box.
    pub bounds: &'a [Aabb],
    /// Each slot's shape, unless all are boxes.
    pub actual: Option<&'a [Rounded]>,
    /// For each eight slots.
    pub marks: &'a mut [Marks],
}

impl IndexCuller<'_> {
    /// Adds the marks of the index's slots. `waves` are buffers.
    pub fn run(&mut self, isa: Isa, index: &Index, waves: &mut [Vec<u32>; 2]) -> Result<(), Error> {
        // No wave is longer than the first level.
        for wave in waves.iter_mut() {
            wave.clear();
            memory::reserve(wave, index.levels.first().map_or(0, Vec::len))?;
        }
        let [wave, next] = waves;
        wave.extend((!index.slots.is_empty()).then_some(0));
        vectorize!(isa => |s| self.descend(s, index, wave, next));
        Ok(())
    }

    #[inline(always)]
    fn descend<S: Simd8>(&mut self, s: S, index: &Index, wave: &mut Vec<u32>, next: &mut Vec<u32>) {
        for (level, blocks) in index.levels.iter().enumerate().rev() {
            let run = FANOUT.pow(level as u32);
            let entries = index.slots.len().div_ceil(run);
            next.clear();
            for (i, &block) in wave.iter().enumerate() {
                blocks[wave[(i + 8).min(wave.len() - 1)] as usize].prefetch(s);
                let (first, lanes) = (block as usize * FANOUT, blocks[block as usize].lanes(s));
                let used = (1 << FANOUT.min(entries - first)) - 1;
                if level == 0 {
                    self.leaf(s, &lanes, used & lanes.valid(s), &index.slots[first..]);
                    continue;
                }
                let verdict = self.view.sides.filter::<_, false>(s, &lanes);
                for entry in lanes_in(used & verdict.inside).map(|lane| first + lane) {
                    self.accept(
                        &index.slots[entry * run..index.slots.len().min((entry + 1) * run)],
                    );
                }
                next.extend(
                    lanes_in(used & !(verdict.inside | verdict.outside))
                        .map(|lane| (first + lane) as u32),
                );
            }
            std::mem::swap(wave, next);
        }
    }

    #[inline(always)]
    fn accept(&mut self, slots: &[u32]) {
        let marks = &mut *self.marks;
        for &slot in slots {
            // A vacant entry's slot is past the end.
            let Some(marks) = marks.get_mut(slot as usize / OCTET) else { continue };
            *marks = (u16::from_le_bytes(*marks) | 0x101 << (slot as usize % OCTET)).to_le_bytes();
        }
    }

    #[inline(always)]
    fn leaf<S: Simd8>(&mut self, s: S, lanes: &RoundedLanes<S>, used: u32, slots: &[u32]) {
        let shape = |lane: usize| {
            let slot = slots[lane] as usize;
            self.actual.map_or_else(|| self.bounds[slot].into(), |actual| actual[slot])
        };
        let [visible, inside] =
            self.view.mark::<_, false, true>(s, lanes, used, self.actual.is_some(), shape);
        for lane in lanes_in(visible) {
            let (slot, class) =
                (slots[lane] as usize, [Containment::Intersecting, Containment::Inside]);
            set(&mut self.marks[slot / OCTET], slot, class[(inside >> lane & 1) as usize]);
        }
    }
}
