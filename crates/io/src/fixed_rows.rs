//! Binary rows of one size that each hold a position, as in PLY, PCD and LAS.

use crate::error::Result;
use crate::memory::Grow;
use crate::number::{ByteOrder, Scalar};
use crate::window::Window;

#[derive(Clone, Copy)]
pub(crate) struct Coordinate {
    /// Where it is in its row.
    pub offset: usize,
    pub scalar: Scalar,
}

#[derive(Clone, Copy)]
pub(crate) struct FixedRows {
    pub stride: usize,
    pub coordinates: [Coordinate; 3],
    pub order: ByteOrder,
}

impl FixedRows {
    pub(crate) fn is_f32(&self) -> bool {
        self.coordinates.iter().all(|coordinate| coordinate.scalar == Scalar::F32)
    }

    #[inline]
    pub(crate) fn position(&self, row: &[u8]) -> [f64; 3] {
        let read = |axis: usize| {
            let Coordinate { offset, scalar } = self.coordinates[axis];
            scalar.read(&row[offset..], self.order).unwrap_or(f64::NAN)
        };
        [read(0), read(1), read(2)]
    }

    /// Adds the positions of `count` rows to `block`, and returns how many the stream had.
    pub(crate) fn read(
        &self,
        window: &mut Window,
        block: &mut Vec<[f64; 3]>,
        count: usize,
    ) -> Result<usize> {
        let mut found = 0;
        while found < count {
            let rows = window.rows(self.stride, count - found)?.chunks_exact(self.stride);
            if rows.len() == 0 {
                break;
            }
            found += rows.len();
            block.make_room(rows.len())?;
            block.extend(rows.map(|row| self.position(row)));
        }
        Ok(found)
    }
}
