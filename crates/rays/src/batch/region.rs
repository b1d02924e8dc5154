//! A rectangle of the image that a part's rays make.

use std::ops::Range;

/// Rows of rays, counted from the first of a part.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Region {
    pub first: usize,
    /// The step from one ray of a row to the next.
    pub step: usize,
    /// The step from one row to the next.
    pub stride: usize,
    pub columns: usize,
    pub rows: usize,
}

impl Region {
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.columns * self.rows
    }

    /// The ray in one of its columns and rows.
    #[inline(always)]
    pub fn ray(&self, column: usize, row: usize) -> usize {
        self.first + column * self.step + row * self.stride
    }

    /// Some of its columns and rows.
    #[inline(always)]
    pub fn crop(&self, columns: Range<usize>, rows: Range<usize>) -> Self {
        let first = self.ray(columns.start, rows.start);
        Self { first, columns: columns.len(), rows: rows.len(), ..*self }
    }

    /// Takes in the next region of the same image, if the two make a rectangle.
    pub fn absorb(&mut self, next: &Self) -> bool {
        if next.rows == self.rows && next.first == self.ray(self.columns, 0) && self.rows > 1 {
            self.columns += next.columns;
        } else if next.columns == self.columns && next.first == self.ray(0, self.rows) {
            self.rows += next.rows;
        } else {
            return false;
        }
        true
    }
}
