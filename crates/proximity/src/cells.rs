//! Points in columns, which are sorted into ever smaller boxes.

use lanecast_core::{Error, Vec3, memory};
use lanecast_simd::{Floats, Lanes, Mask, OCTET, Simd8, first_lanes};
use std::ops::Range;

/// A box around some points.
#[derive(Clone, Copy)]
pub(crate) struct Cell {
    pub center: [f32; 3],
    pub half: [f32; 3],
}

impl Cell {
    #[inline(always)]
    pub fn radius(&self) -> f32 {
        Vec3::<f64>::from(self.half).length() as f32
    }
}

pub(crate) struct Points {
    /// x, y, z and the bits of the index, each with room to load a vector at its end.
    columns: [Vec<f32>; 4],
    spare: [Vec<f32>; 4],
    pub count: usize,
}

impl Points {
    /// Takes those that are finite.
    pub fn new(points: &[[f32; 3]]) -> Result<Self, Error> {
        let column = || memory::zeroed(points.len() + OCTET);
        let columns = || Ok::<_, Error>([column()?, column()?, column()?, column()?]);
        let mut all = Self { columns: columns()?, spare: columns()?, count: 0 };
        for (index, &[x, y, z]) in (0..).zip(points) {
            for (column, value) in all.columns.iter_mut().zip([x, y, z, f32::from_bits(index)]) {
                column[all.count] = value;
            }
            all.count += usize::from(x.is_finite() & y.is_finite() & z.is_finite());
        }
        Ok(all)
    }

    #[inline(always)]
    pub fn index(&self, place: usize) -> usize {
        self.columns[3][place].to_bits() as usize
    }

    /// The points from a place on. Lanes past `end` repeat the first.
    #[inline(always)]
    pub fn load<S: Simd8>(&self, s: S, first: usize, end: usize) -> Vec3<S::F> {
        let used = s.mask(first_lanes((end - first).min(OCTET)));
        let [x, y, z, _] = &self.columns;
        let (x, y, z) = (&x[first..], &y[first..], &z[first..]);
        Vec3::new(
            used.select(s.load_from(x), s.splat(x[0])),
            used.select(s.load_from(y), s.splat(y[0])),
            used.select(s.load_from(z), s.splat(z[0])),
        )
    }

    #[inline(always)]
    pub fn cell<S: Simd8>(&self, s: S, range: &Range<usize>) -> Cell {
        let mut low = self.load(s, range.start, range.end);
        let mut high = low;
        for first in range.clone().step_by(OCTET).skip(1) {
            let next = self.load(s, first, range.end);
            low = Vec3::new(low.x.min(next.x), low.y.min(next.y), low.z.min(next.z));
            high = Vec3::new(high.x.max(next.x), high.y.max(next.y), high.z.max(next.z));
        }
        let mut cell = Cell { center: [0.0; 3], half: [0.0; 3] };
        for (axis, (low, high)) in low.to_array().into_iter().zip(high.to_array()).enumerate() {
            let (low, high) = (low.least(), high.greatest());
            cell.center[axis] = 0.5 * low + 0.5 * high;
            cell.half[axis] = (high - cell.center[axis]).max(cell.center[axis] - low);
        }
        cell
    }

    /// Puts the points before the middle of the longest side first, and returns where the others start.
    #[inline(always)]
    pub fn split<S: Simd8>(
        &mut self,
        s: S,
        range: &Range<usize>,
        Cell { center, half }: &Cell,
    ) -> usize {
        let axis = (1..3).fold(0, |best, axis| if half[axis] > half[best] { axis } else { best });
        let mut before = 0;
        // Each vector is stored whole, so what follows the range is put back afterwards.
        let mut kept = [s.splat(0.0); 4];
        for (kept, column) in kept.iter_mut().zip(&self.columns) {
            *kept = s.load_from(&column[range.end..]);
        }
        let mut later = 0;
        for first in range.clone().step_by(OCTET) {
            let used = first_lanes((range.end - first).min(OCTET));
            let lanes =
                used & s.load_from(&self.columns[axis][first..]).lt(s.splat(center[axis])).bits();
            for (column, spare) in self.columns.iter_mut().zip(&mut self.spare) {
                let values = s.load_from(&column[first..]);
                s.compress_into(values, lanes, &mut column[range.start + before..]);
                s.compress_into(values, used & !lanes, &mut spare[later..]);
            }
            before += lanes.count_ones() as usize;
            later += (used & !lanes).count_ones() as usize;
        }
        for ((column, spare), kept) in self.columns.iter_mut().zip(&self.spare).zip(kept) {
            column[range.start + before..range.end].copy_from_slice(&spare[..later]);
            kept.store(&mut column[range.end..]);
        }
        range.start + before
    }
}
