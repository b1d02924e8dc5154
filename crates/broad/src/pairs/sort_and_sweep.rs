//! Sort and sweep in one cell: each box meets those that start within its span on one axis.

use super::cell::{Cell, prefetch, with_look_ahead};
use crate::sink::{BLOCK_PAIRS, Sink};
use lanecast_bvh::collections::sort;
use lanecast_bvh::collections::sort::{float_key, radix_sort};
use lanecast_core::{Aabb, Error, memory};
use lanecast_dispatch::interrupt::Every;
use lanecast_simd::{Floats, Lanes, Mask, OCTET, Simd, Simd8};

/// Boxes tested between two looks at whether a span has ended. Most spans end within one stride.
const fn stride<S: Simd>() -> usize {
    (3 * OCTET).next_multiple_of(S::WIDTH)
}
const LONGEST_STRIDE: usize = u32::BITS as usize;

#[derive(Clone, Debug, Default)]
pub(super) struct Sweep {
    sets: [Sorted; 2],
    rows: Vec<[f32; OCTET]>,
    keys: [Vec<[u32; 2]>; 2],
    /// A box, the start of a stride, and the bits of the boxes in it that overlap.
    meetings: Vec<[u32; 3]>,
    pairs: Vec<[u32; 2]>,
}

/// One set's boxes in order along the axis, followed by a stride of NaN.
#[derive(Clone, Debug, Default)]
struct Sorted {
    /// The low faces, the high faces, the indices, and the bits of the axes on which a box starts
    /// before the cell does.
    columns: [Vec<f32>; 8],
    count: usize,
}

const INDEX: usize = 6;
const EARLY: usize = 7;

impl Sweep {
    #[inline(always)]
    pub fn run<S: Simd8>(
        &mut self,
        s: S,
        sets: &[&[Aabb]],
        cell: &Cell<'_>,
        axis: usize,
        sink: &mut Sink<'_>,
    ) -> Result<(), Error> {
        for (set, boxes) in sets.iter().enumerate() {
            self.sort(s, set, boxes, cell, axis)?;
        }
        let passes: &[[usize; 2]] = if sets.len() == 1 { &[[0, 0]] } else { &[[0, 1], [1, 0]] };
        for &pass in passes {
            self.sweep(s.wide(), pass, axis, sink)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn sort<S: Simd8>(
        &mut self,
        s: S,
        set: usize,
        boxes: &[Aabb],
        cell: &Cell<'_>,
        axis: usize,
    ) -> Result<(), Error> {
        let (members, [keys, spare]) = (cell.members[set], &mut self.keys);
        let (count, padded) = (members.len(), members.len().next_multiple_of(OCTET));
        memory::resize(&mut self.rows, count + 1, [0.0; OCTET])?;
        self.rows[count] = [f32::NAN; OCTET];
        memory::resize(keys, padded, [0; 2])?;
        memory::resize(spare, padded, [0; 2])?;
        let slots = self.rows.iter_mut().zip(keys.iter_mut());
        for (place, ((member, later), (row, key))) in
            with_look_ahead(members).zip(slots).enumerate()
        {
            prefetch(s, boxes, later);
            let Aabb { min, max } = boxes[member as usize];
            *row = [min[0], min[1], min[2], max[0], max[1], max[2], f32::from_bits(member), 0.0];
            *key = [float_key(boxes[member as usize].min[axis]), place as u32];
        }
        if radix_sort(&mut keys[..count], &mut spare[..count], |key| key[0])?
            == sort::Sorted::InSpare
        {
            std::mem::swap(keys, spare);
        }
        keys[count..].fill([0, count as u32]);

        let sorted = &mut self.sets[set];
        sorted.count = count;
        for column in &mut sorted.columns {
            memory::resize(column, padded + LONGEST_STRIDE, 0.0)?;
            column[padded..].fill(f32::NAN);
        }
        for (block, keys) in keys.as_chunks::<OCTET>().0.iter().enumerate() {
            let mut lanes = [s.splat(0.0); OCTET];
            for (lanes, key) in lanes.iter_mut().zip(keys) {
                *lanes = s.load(&self.rows[key[1] as usize]);
            }
            let mut lanes = S::F::transpose(lanes);
            lanes[EARLY] = s.splat(0.0);
            for axis in 0..3 {
                let early = s
                    .splat(f32::from_bits(1 << axis))
                    .zero_unless(lanes[axis].lt(s.splat(cell.low[axis])));
                lanes[EARLY] = lanes[EARLY] | early;
            }
            for (column, lanes) in sorted.columns.iter_mut().zip(lanes) {
                column.as_chunks_mut().0[block] = lanes.to_array();
            }
        }
        Ok(())
    }

    /// Finds the pairs in which a box of set `from` starts first, and one of set `to` second.
    #[inline(always)]
    fn sweep<S: Simd>(
        &mut self,
        s: S,
        [from, to]: [usize; 2],
        axis: usize,
        sink: &mut Sink<'_>,
    ) -> Result<(), Error> {
        let Self { sets, meetings, pairs, .. } = self;
        let (a, b) = (&sets[from], &sets[to]);
        let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
        let order = [axis, u, v, u + 3, v + 3, axis + 3];
        let [starts, u_mins, v_mins, u_maxes, v_maxes, ends] =
            order.map(|column| &a.columns[column][..a.count]);
        let others = order.map(|column| &b.columns[column][..b.count + stride::<S>()]);
        // Room for a block, and for one box that meets every other.
        memory::resize(meetings, BLOCK_PAIRS + b.count / stride::<S>() + 1, [0; 3])?;

        let (mut found, mut first, mut boxes) = (0, 0, Every::<512>::default());
        for i in 0..a.count {
            if from == to {
                first = i + 1;
            } else {
                // Boxes that start together are paired in the first pass only.
                while others[0][first] < starts[i] || (from > to && others[0][first] == starts[i]) {
                    first += 1;
                }
            }
            let (u_min, v_min) = (s.splat(u_mins[i]), s.splat(v_mins[i]));
            let (u_max, v_max, end) = (s.splat(u_maxes[i]), s.splat(v_maxes[i]), s.splat(ends[i]));
            let mut start = first;
            loop {
                let mut bits = 0;
                let ahead = |column: usize| &others[column][start..start + stride::<S>()];
                let columns = [ahead(0), ahead(1), ahead(2), ahead(3), ahead(4)];
                for k in (0..stride::<S>()).step_by(S::WIDTH) {
                    let meets = s.load_from(&columns[0][k..]).le(end)
                        & (s.load_from(&columns[1][k..]).le(u_max)
                            & u_min.le(s.load_from(&columns[3][k..])))
                        & (s.load_from(&columns[2][k..]).le(v_max)
                            & v_min.le(s.load_from(&columns[4][k..])));
                    bits |= meets.bits() << k;
                }
                meetings[found] = [i as u32, start as u32, bits];
                found += usize::from(bits != 0);
                start += stride::<S>();
                let goes_on = others[0][start - 1] <= ends[i];
                if !goes_on {
                    break;
                }
            }
            if found >= BLOCK_PAIRS || i + 1 == a.count {
                report(&meetings[..found], [a, b], [from, to], pairs, sink)?;
                found = 0;
            }
            boxes.check()?;
        }
        Ok(())
    }
}

/// Hands the pairs that belong to this cell to the sink.
#[inline(always)]
fn report(
    meetings: &[[u32; 3]],
    sets: [&Sorted; 2],
    [from, to]: [usize; 2],
    pairs: &mut Vec<[u32; 2]>,
    sink: &mut Sink<'_>,
) -> Result<(), Error> {
    let [(a_index, a_early), (b_index, b_early)] =
        sets.map(|set| (&set.columns[INDEX], &set.columns[EARLY]));
    for meetings in meetings.chunks(BLOCK_PAIRS) {
        pairs.clear();
        for &[i, start, mut bits] in meetings {
            let (a, early) = (a_index[i as usize].to_bits(), a_early[i as usize].to_bits());
            while bits != 0 {
                let j = (start + bits.trailing_zeros()) as usize;
                bits &= bits - 1;
                let b = b_index[j].to_bits();
                let in_order = (from < to) | ((from == to) & (a < b));
                memory::push(pairs, std::hint::select_unpredictable(in_order, [a, b], [b, a]))?;
                // If both start early on one axis, the pair is an earlier cell's.
                pairs.truncate(pairs.len() - usize::from(early & b_early[j].to_bits() != 0));
            }
        }
        sink(pairs)?;
    }
    Ok(())
}
