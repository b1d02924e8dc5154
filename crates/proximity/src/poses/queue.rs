//! Items of several numbers each, packed so that every vector of them is full.

use lanecast_core::{Error, memory};
use lanecast_simd::{MAX_WIDTH, Simd};

/// The most items that it holds.
pub(super) const CAPACITY: usize = 256;
/// An odd number of cache lines, or the fields would compete for one set of the cache.
const STRIDE: usize = CAPACITY + MAX_WIDTH;

/// A row for each field.
#[derive(Default)]
pub(super) struct Queue<const N: usize> {
    rows: Vec<[f32; STRIDE]>,
    count: usize,
}

impl<const N: usize> Queue<N> {
    /// Empties it, and makes its room.
    pub fn prepare(&mut self) -> Result<(), Error> {
        self.count = 0;
        memory::resize(&mut self.rows, N, [0.0; STRIDE])
    }

    /// Starts it again, and says how many items there were. Each may be loaded, in order, and pushed again.
    #[inline(always)]
    pub fn restart(&mut self) -> usize {
        std::mem::take(&mut self.count)
    }

    /// Adds some lanes.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, s: S, fields: &[S::F; N], lanes: u32) {
        let end = self.count.min(CAPACITY);
        for (row, &field) in self.rows[..N].iter_mut().zip(fields) {
            s.compress_into(field, lanes, &mut row[end..]);
        }
        self.count += lanes.count_ones() as usize;
    }

    /// The items from one on. Lanes past the last hold old numbers.
    #[inline(always)]
    pub fn load<S: Simd>(&self, s: S, first: usize) -> [S::F; N] {
        let mut fields = [s.splat(0.0); N];
        for (field, row) in fields.iter_mut().zip(&self.rows[..N]) {
            *field = s.load_from(&row[first.min(CAPACITY)..]);
        }
        fields
    }
}
