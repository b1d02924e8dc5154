//! Pairs of a triangle and a cell that it may cover. They are listed for many triangles, and then
//! drawn in one loop with no branch.

use super::cells::{Cells, Group};
use super::planes::Planes;
use super::projection::Projection;
use super::rectangle::{ACROSS, CELL, CELL_ROWS, CELLS, CellRanges, WHOLE, corner};
use super::triangles::{SLOTS, Triangles};
use lanecast_bvh::tree::TWIN_MASK;
use lanecast_core::Vec3;
use lanecast_simd::{Floats, Lanes, MAX_WIDTH, Mask, OCTET, Simd, set_bits};

/// The most pairs of one tile.
const PAIRS: usize = 1 << 15;
/// A triangle within two columns of cells and this many rows is paired with each of those cells.
const SMALL_ROWS: usize = 3;
const MAILBOXES: usize = 512;

const RAMP: [f32; MAX_WIDTH] =
    [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];

/// A slot, and a cell in the low bits, in the bits of an `f32` from [`WHOLE`] on.
#[derive(Clone, Copy)]
pub(super) struct Pair(pub u32);

impl Pair {
    pub const CELL_BITS: u32 = CELLS.ilog2();

    #[inline(always)]
    pub fn slot(self) -> usize {
        (self.0 >> Self::CELL_BITS) as usize % SLOTS
    }

    #[inline(always)]
    pub fn cell(self) -> usize {
        self.0 as usize % CELLS
    }
}

#[derive(bytemuck::Zeroable)]
pub(super) struct Pairs {
    list: [u32; PAIRS + MAX_WIDTH],
    /// For each cell, one more than the place of the last pair that was drawn there, or zero.
    latest: [u16; CELLS],
    /// For each pair, the same for the one before it.
    earlier: [u16; PAIRS],
    pub count: usize,
    /// How many of them have been drawn.
    pub drawn: usize,
    /// By id, the slot of a large triangle. A spatial split puts one in several leaves.
    mailboxes: [u16; MAILBOXES],
    /// The first slot of the tree that is being walked.
    pub first_slot: usize,
    /// How many triangles were large.
    pub large: usize,
}

impl Pairs {
    pub fn clear(&mut self) {
        (self.count, self.drawn, self.first_slot, self.large, self.latest) =
            (0, 0, 0, 0, [0; CELLS]);
    }

    /// Whether the pairs of another vector of triangles might not fit.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.count > PAIRS - MAX_WIDTH * CELLS
    }

    /// Lists the pairs of some of the triangles from a slot on, whose planes are set.
    #[inline(always)]
    pub fn add<S: Simd>(
        &mut self,
        s: S,
        view: &Projection,
        (triangles, planes, cells): (&Triangles, &Planes, &Cells),
        first: usize,
        lanes: u32,
    ) {
        let ranges = CellRanges::new(s, triangles.rectangles.get(s, first));
        let slots = s.load_from(&RAMP) + s.splat(first as f32);
        let corners = slots.mul_add(s.splat(CELLS as f32), s.splat(WHOLE)) | ranges.first;
        let is_small =
            ranges.across.le(s.splat(1.0)) & ranges.down.lt(s.splat((SMALL_ROWS * ACROSS) as f32));
        let (small, wide) = (lanes & is_small.bits(), s.splat(0.0).lt(ranges.across).bits());
        let mut count = self.count;
        for row in 0..SMALL_ROWS {
            let step = s.splat((row * ACROSS) as f32);
            let lanes = small & step.le(ranges.down).bits();
            count = self.append(s, count, corners + step, lanes);
            count = self.append(s, count, corners + step + s.splat(1.0), lanes & wide);
        }
        self.large += (lanes & !small).count_ones() as usize;
        for slot in set_bits::<MAX_WIDTH>(lanes & !small).map(|lane| first + lane) {
            if self.is_first_meeting(triangles, slot) {
                let covered = triangles.rectangle(slot).cells();
                count = self.add_large(s, view, (planes, cells), count, slot, covered);
            }
        }
        self.count = count;
    }

    #[inline(always)]
    fn append<S: Simd>(&mut self, s: S, count: usize, pairs: S::F, lanes: u32) -> usize {
        s.compress_into(pairs, lanes, bytemuck::cast_slice_mut(&mut self.list[count % PAIRS..]));
        count + lanes.count_ones() as usize
    }

    #[inline(always)]
    fn is_first_meeting(&mut self, triangles: &Triangles, slot: usize) -> bool {
        let id = triangles.ids.at(slot).to_bits();
        let mailbox = &mut self.mailboxes[id as usize % MAILBOXES];
        let earlier = usize::from(*mailbox);
        // Whatever an earlier tile left there is checked against this one's triangles.
        // A triangle may have come with another twin before.
        let is_known = (self.first_slot..slot).contains(&earlier)
            && triangles.ids.at(earlier).to_bits() == id
            && id & TWIN_MASK == 0;
        *mailbox = if is_known { earlier } else { slot } as u16;
        !is_known
    }

    /// Tests a triangle's edges and depth against a vector of cells at a time.
    #[inline(always)]
    fn add_large<S: Simd>(
        &mut self,
        s: S,
        view: &Projection,
        (planes, cells): (&Planes, &Cells),
        mut count: usize,
        slot: usize,
        covered: u64,
    ) -> usize {
        const HALF: [f32; 2] = [(OCTET - 1) as f32 / 2.0, (CELL_ROWS - 1) as f32 / 2.0];
        let [half_x, half_y] = [0, 1].map(|axis| s.splat(HALF[axis] + view.slack[axis]));
        let xs: [f32; MAX_WIDTH] = std::array::from_fn(|cell| corner(cell)[0] as f32 + HALF[0]);
        let ys: [f32; CELLS] = std::array::from_fn(|cell| corner(cell)[1] as f32 + HALF[1]);
        let (mut most, mut slopes) = ([half_x; 4], [half_x; 4]);
        for (i, Vec3 { x: a, y: b, z: c }) in planes.splat(s, slot).0.into_iter().enumerate() {
            let reach = a.abs().mul_add(half_x, b.abs().mul_add(half_y, c));
            (most[i], slopes[i]) = (a.mul_add(s.load_from(&xs), reach), b);
        }
        let pairs = s.load_from(&RAMP) + s.splat((slot * CELLS) as f32 + WHOLE);
        for first in (0..CELLS).step_by(S::WIDTH) {
            let (y, mut at) = (s.load_from(&ys[first..]), most);
            for (at, slope) in at.iter_mut().zip(slopes) {
                *at = slope.mul_add(y, *at);
            }
            let [u, v, w, depth] = at;
            let meets =
                s.splat(0.0).le(u.min(v).min(w)) & s.load_from(&cells.hidden[first..]).le(depth);
            let lanes = meets.bits() & (covered >> first) as u32;
            count = self.append(s, count, pairs + s.splat(first as f32), lanes);
        }
        count
    }

    /// Draws the pairs that are waiting.
    #[inline(always)]
    pub fn draw<S: Simd>(&mut self, s: S, planes: &Planes, cells: &mut Cells) {
        match (cells.is_any, cells.has_t_min) {
            (false, false) => self.draw_for::<S, false, false>(s, planes, cells),
            (false, true) => self.draw_for::<S, false, true>(s, planes, cells),
            (true, _) => self.draw_for::<S, true, true>(s, planes, cells),
        }
    }

    #[inline(always)]
    fn draw_for<S: Simd, const ANY: bool, const T_MIN: bool>(
        &mut self,
        s: S,
        planes: &Planes,
        cells: &mut Cells,
    ) {
        let mut changed = 0;
        for place in (self.drawn..self.count).map(|place| place % PAIRS) {
            let pair = f32::from_bits(self.list[place]);
            let (slot, cell) = (Pair(self.list[place]).slot(), Pair(self.list[place]).cell());
            self.earlier[place] = std::mem::replace(&mut self.latest[cell], place as u16 + 1);
            // All of these come before any store, which would have the planes loaded again.
            let (triangle, found) = (planes.splat(s, slot), &cells.cells[cell]);
            let mut values = [[s.splat(0.0); 2]; CELL / OCTET];
            for (index, value) in values.iter_mut().enumerate().take(CELL / S::WIDTH) {
                *value = triangle.at(found.x.get(s, index), found.y.get(s, index));
            }
            for (index, [edge, depth]) in values.into_iter().enumerate().take(CELL / S::WIDTH) {
                let mut may_hit = s.splat(0.0).le(edge);
                if T_MIN {
                    let least = depth - s.splat(planes.gaps.at(slot));
                    may_hit = may_hit.and_not(cells.is_too_near(s, Group { cell, index }, least));
                }
                let (found, mut depth) = (&mut cells.cells[cell], depth.zero_unless(may_hit));
                let best = found.best.get(s, index);
                if ANY {
                    // A hit that is well within the range hides all else.
                    let is_within = (best * s.splat(1.01)).lt(depth);
                    depth = is_within.select(s.splat(f32::INFINITY), depth);
                }
                // With `select`, this becomes a masked store, which is slow on AMD's CPUs.
                let (wins, old) = (best.lt(depth), found.candidate.get(s, index));
                found.candidate.set(
                    s,
                    index,
                    old.zero_unless(!wins).max(s.splat(pair).zero_unless(wins)),
                );
                found.second.set(s, index, found.second.get(s, index).max(depth.min(best)));
                found.best.set(s, index, depth.max(best));
            }
            changed |= 1 << cell;
        }
        self.drawn = self.count;
        cells.update_hidden(s, changed);
    }

    /// The pairs that were drawn in a cell, last first.
    #[inline(always)]
    pub fn of_cell(&self, cell: usize) -> impl Iterator<Item = Pair> {
        let place = |link: u16| Some(usize::from(link.checked_sub(1)?) % PAIRS);
        std::iter::successors(place(self.latest[cell]), move |&last| place(self.earlier[last]))
            .map(|place| Pair(self.list[place]))
    }
}
