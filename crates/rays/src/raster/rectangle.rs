//! A tile's cells, and the rectangles of pixels that boxes and triangles cover.

use crate::batch::TILE;
use lanecast_simd::{Floats, Lanes, OCTET, Simd};

/// A cell is an octet of columns in this many rows.
pub(super) const CELL_ROWS: usize = 2;
/// The rays of a cell.
pub(super) const CELL: usize = OCTET * CELL_ROWS;
/// The cells in a row. They are numbered row by row.
pub(super) const ACROSS: usize = TILE / OCTET;
pub(super) const CELLS: usize = TILE * TILE / CELL;
// The packed form below relies on these, and a set of cells is a `u64`.
const _: () = assert!(TILE == 32 && CELL_ROWS == 2 && CELLS == 64);

/// Added to a whole number below it, this leaves that number in the low bits of an `f32`.
pub(super) const WHOLE: f32 = (1 << 23) as f32;

/// The column and row of a cell's first ray.
#[inline(always)]
pub(super) fn corner(cell: usize) -> [usize; 2] {
    [cell % ACROSS * OCTET, cell / ACROSS * CELL_ROWS]
}

/// The cells of a set, in order.
#[inline(always)]
pub(super) fn cells_in(mut cells: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let cell = (cells != 0).then_some(cells.trailing_zeros() as usize % CELLS);
        cells &= cells.wrapping_sub(1);
        cell
    })
}

/// A rectangle of pixels. Its left, right, top and bottom take five bits each, lowest first.
#[derive(Clone, Copy)]
pub(super) struct Rectangle(pub u32);

impl Rectangle {
    /// The bits above its own are free.
    pub const BITS: u32 = 20;

    /// That of a whole tile.
    pub fn of_size(columns: usize, rows: usize) -> Self {
        Self(((columns - 1) << 5 | (rows - 1) << 15) as u32)
    }

    /// The first cell of its top row of cells, and of its bottom one.
    #[inline(always)]
    pub fn rows(self) -> [usize; 2] {
        [self.0 >> 9 & 0x3c, self.0 >> 14 & 0x3c].map(|cell| cell as usize)
    }

    /// The cells that it touches.
    #[inline(always)]
    pub fn cells(self) -> u64 {
        let columns: u64 = (2 << (self.0 >> 8 & 3)) - (1 << (self.0 >> 3 & 3));
        let [top, bottom] = self.rows();
        (columns * (u64::MAX / 15)) & (u64::MAX << top) & (u64::MAX >> (CELLS - ACROSS - bottom))
    }

    /// Its left, right, top and bottom.
    #[inline(always)]
    pub fn sides(self) -> [u32; 4] {
        [self.0 & 31, self.0 >> 5 & 31, self.0 >> 10 & 31, self.0 >> 15 & 31]
    }

    /// The number of its pixels.
    #[inline(always)]
    pub fn area(self) -> u32 {
        let [left, right, top, bottom] = self.sides();
        (right + 1 - left) * (bottom + 1 - top)
    }
}

/// Which pixels can have their rays within a range of coordinates.
#[derive(Clone, Copy)]
pub(super) struct PixelGrid {
    /// The last column and row.
    pub last: [f32; 2],
    /// On each axis, half a pixel less the most that a ray lies from its own.
    pub inset: [f32; 2],
}

/// A [`Rectangle`] in each lane.
pub(super) struct Covered<S: Simd> {
    pub rectangles: S::F,
    /// The lanes whose rectangles have any pixel. The others mean nothing.
    pub any: S::M,
    /// The numbers of their pixels.
    pub areas: S::F,
}

impl PixelGrid {
    /// The pixels between two corners in each lane. A NaN stands for the edge of the tile.
    #[inline(always)]
    pub fn cover<S: Simd>(&self, s: S, low: [S::F; 2], high: [S::F; 2]) -> Covered<S> {
        // Adding this rounds to a whole number.
        let rounder = s.splat(1.5 * WHOLE);
        let (mut first, mut last) = (low, high);
        for axis in 0..2 {
            let inset = s.splat(self.inset[axis]);
            first[axis] = (low[axis] + inset).max(s.splat(0.0)) + rounder - rounder;
            last[axis] = (high[axis] - inset).min(s.splat(self.last[axis])) + rounder - rounder;
        }
        let across = last[0].mul_add(s.splat(32.0), first[0] + s.splat(WHOLE));
        let down = last[1].mul_add(s.splat(32.0), first[1]);
        let one = s.splat(1.0);
        Covered {
            rectangles: down.mul_add(s.splat(1024.0), across),
            any: first[0].le(last[0]) & first[1].le(last[1]),
            areas: (last[0] - first[0] + one) * (last[1] - first[1] + one),
        }
    }
}

/// The cells of a [`Rectangle`] in each lane.
pub(super) struct CellRanges<S: Simd> {
    /// The top left one, as bits.
    pub first: S::F,
    /// How many more columns there are.
    pub across: S::F,
    /// The step in cells from the top row to the bottom one.
    pub down: S::F,
}

impl<S: Simd> CellRanges<S> {
    #[inline(always)]
    pub fn new(s: S, rectangles: S::F) -> Self {
        let (column, row) = (s.splat(f32::from_bits(3)), s.splat(f32::from_bits(0x3c)));
        let (left, right) =
            (rectangles.shift_right(3) & column, rectangles.shift_right(8) & column);
        let (top, bottom) = (rectangles.shift_right(9) & row, rectangles.shift_right(14) & row);
        let whole = s.splat(WHOLE);
        Self {
            first: left | top,
            across: (right | whole) - (left | whole),
            down: (bottom | whole) - (top | whole),
        }
    }
}
