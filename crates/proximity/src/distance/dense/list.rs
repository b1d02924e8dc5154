//! Lists of triangles that shrink with the box of their points. Each is stored after the one that it came from.

use super::bounds::{Rival, View};
use crate::cells::Cell;
use lanecast_core::{Error, Vec3, memory};
use lanecast_scalar::triangle::TriangleBody;
use lanecast_simd::{Floats, Lanes, Mask, OCTET, Simd8, first_lanes};
use std::ops::Range;

// The columns, after the nine of the corners.
const INDEX: usize = 9;
/// These are of the box that a list was last pruned for.
const WAY: usize = 10;
const LOWER: usize = 13;
const COLUMNS: usize = 14;

/// A triangle as the exact formula takes it.
pub(super) struct Candidate {
    pub triangle: TriangleBody<f64>,
    pub object: u32,
    pub primitive: u32,
}

#[derive(Default)]
pub(super) struct Lists {
    pub candidates: Vec<Candidate>,
    /// The corners are measured from this.
    pub origin: [f32; 3],
    /// It covers the rounding of that, for any point of the first box.
    pub slack: f32,
    columns: [Vec<f32>; COLUMNS],
}

impl Lists {
    /// Makes the first list, of all the candidates.
    pub fn start(&mut self) -> Result<Range<usize>, Error> {
        self.make_room(self.candidates.len())?;
        let origin = Vec3::<f64>::from(self.origin);
        for (index, Candidate { triangle: TriangleBody { a, b, c }, .. }) in
            self.candidates.iter().enumerate()
        {
            let corners =
                [(*a - origin).rounded(), (*b - origin).rounded(), (*c - origin).rounded()];
            for (column, &value) in self.columns.iter_mut().zip(corners.as_flattened()) {
                column[index] = value;
            }
            self.columns[INDEX][index] = f32::from_bits(index as u32);
        }
        Ok(0..self.candidates.len())
    }

    #[inline(always)]
    fn make_room(&mut self, end: usize) -> Result<(), Error> {
        if self.columns[COLUMNS - 1].len() < end + OCTET {
            self.columns
                .iter_mut()
                .try_for_each(|column| memory::resize(column, 2 * (end + OCTET), 0.0))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn lanes<S: Simd8>(&self, s: S, column: usize, first: usize) -> Vec3<S::F> {
        let [x, y, z] =
            [&self.columns[column], &self.columns[column + 1], &self.columns[column + 2]];
        Vec3::new(s.load_from(&x[first..]), s.load_from(&y[first..]), s.load_from(&z[first..]))
    }

    #[inline(always)]
    fn one<S: Simd8>(&self, s: S, column: usize, place: usize) -> Vec3<S::F> {
        s.splat3([
            self.columns[column][place],
            self.columns[column + 1][place],
            self.columns[column + 2][place],
        ])
    }

    #[inline(always)]
    pub fn candidate(&self, place: usize) -> &Candidate {
        &self.candidates[self.columns[INDEX][place].to_bits() as usize]
    }

    /// One triangle, as points see it.
    #[inline(always)]
    pub fn view<S: Simd8>(&self, s: S, place: usize, points: Vec3<S::F>) -> View<S> {
        let from = points - s.splat3(self.origin);
        View::new(
            s,
            [
                self.one(s, 0, place) - from,
                self.one(s, 3, place) - from,
                self.one(s, 6, place) - from,
            ],
            s.splat(self.slack),
        )
    }

    /// At most its distance from the ends of some steps from the centre of its box.
    #[inline(always)]
    pub fn lower<S: Simd8>(&self, s: S, place: usize, steps: Vec3<S::F>) -> S::F {
        s.splat(self.columns[LOWER][place]) - self.one(s, WAY, place).dot(steps)
    }

    /// Makes a list of those of another that may be nearest to a point of a cell, and within `most`.
    /// It also returns the index of a candidate that is near its centre.
    #[inline(always)]
    pub fn prune<S: Simd8>(
        &mut self,
        s: S,
        list: Range<usize>,
        cell: &Cell,
        most: f32,
    ) -> Result<(Range<usize>, Option<usize>), Error> {
        self.make_room(list.end + list.len() + OCTET)?;
        let center = s.splat3(cell.center) - s.splat3(self.origin);
        let far = s.splat(f32::INFINITY);
        let (mut least, mut best) = (far, [far; 6]);
        for first in list.clone().step_by(OCTET) {
            let corners = [
                self.lanes(s, 0, first) - center,
                self.lanes(s, 3, first) - center,
                self.lanes(s, 6, first) - center,
            ];
            let View { way, lower, upper, slack } = View::new(s, corners, s.splat(self.slack));
            // They are stored where the new list goes, which is packed no faster than they are read.
            for (column, values) in self.columns[WAY..].iter_mut().zip([way.x, way.y, way.z, lower])
            {
                values.store(&mut column[first + list.len()..]);
            }
            let is_nearer =
                (upper + slack).lt(least) & s.mask(first_lanes((list.end - first).min(OCTET)));
            least = is_nearer.select(upper + slack, least);
            let index = s.load_from(&self.columns[INDEX][first..]);
            for (best, values) in best.iter_mut().zip([way.x, way.y, way.z, upper, slack, index]) {
                *best = is_nearer.select(values, *best);
            }
        }
        let lane = least.eq(s.splat(least.least())).bits().trailing_zeros() as usize % OCTET;
        let mut numbers = [0.0; 6];
        for (number, values) in numbers.iter_mut().zip(best) {
            *number = values.to_array()[lane];
        }
        let [x, y, z, distance, slack, index] = numbers;
        let rival = Rival::new([x, y, z], distance, slack, cell.half, most);
        let mut end = list.end;
        for first in list.clone().step_by(OCTET) {
            let seen = first + list.len();
            let beaten =
                rival.beats(s, self.lanes(s, WAY, seen), s.load_from(&self.columns[LOWER][seen..]));
            let lanes = first_lanes((list.end - first).min(OCTET)) & !beaten;
            if lanes != 0 {
                for (index, column) in self.columns.iter_mut().enumerate() {
                    let values = s.load_from(&column[if index < WAY { first } else { seen }..]);
                    s.compress_into(values, lanes, &mut column[end..]);
                }
                end += lanes.count_ones() as usize;
            }
        }
        Ok((list.end..end, distance.is_finite().then_some(index.to_bits() as usize)))
    }
}
