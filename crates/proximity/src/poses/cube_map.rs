//! A convex shape's farthest point in any direction, as one load from a table.

use lanecast_core::{Error, Vec3, memory};
use lanecast_simd::{Floats, Lanes, Mask, OCTET, Simd, Vec3Lanes};

type V = Vec3<f64>;

/// The cells along each side of a face. It is even, so that a box's edges lie between cells.
const SIDE: usize = 48;
const CELLS: usize = 6 * SIDE * SIDE;
/// A cell is loaded as an octet, with the next.
const NUMBERS: usize = 4 * CELLS + 4;
/// Adding this leaves a whole number in the low bits.
const WHOLE: f32 = (1 << 23) as f32;

/// For each cell of directions on a cube, a point that is nearly the farthest, and its excess.
pub(super) struct CubeMap(Box<[f32; NUMBERS]>);

/// No point of the whole shape has a dot product with the direction that passes this one's by over `excess`.
pub(super) struct Support<F> {
    pub point: Vec3<F>,
    pub excess: F,
}

impl CubeMap {
    /// `farthest` gives the points, and `extent` the whole shape's greatest dot product with a direction.
    pub fn new(farthest: impl Fn(V) -> V, extent: impl Fn(V) -> f64) -> Result<Self, Error> {
        let mut numbers = memory::with_capacity(NUMBERS)?;
        for face in 0..6 {
            let corners = memory::collect((0..(SIDE + 1) * (SIDE + 1)).map(|index| {
                let direction = direction(face, index / (SIDE + 1), index % (SIDE + 1));
                (direction, farthest(direction), extent(direction))
            }))?;
            for cell in 0..SIDE * SIDE {
                let first = cell + cell / SIDE;
                let around = [0, 1, SIDE + 1, SIDE + 2].map(|step| &corners[first + step]);
                // The excess is a convex function of the direction, so it is greatest at a corner.
                let excess = |point: V| {
                    around
                        .iter()
                        .map(|(way, _, extent)| extent - way.dot(point))
                        .fold(0.0, f64::max)
                };
                let choices = around.map(|&(_, point, _)| (point, excess(point)));
                let (point, excess) =
                    choices.into_iter().fold(choices[0], |a, b| if b.1 < a.1 { b } else { a });
                numbers.extend([point.x, point.y, point.z, excess].map(|x| x as f32));
            }
        }
        numbers.extend([0.0; 4]);
        numbers.try_into().map(Self).map_err(|_| memory::refused::<f32>(NUMBERS))
    }

    /// The map of a shape by its own points.
    pub fn of(farthest: impl Fn(V) -> V) -> Result<Self, Error> {
        Self::new(&farthest, |way| way.dot(farthest(way)))
    }

    /// The mean of its cells' excesses.
    pub fn mean_excess(&self) -> f32 {
        self.0.iter().skip(3).step_by(4).sum::<f32>() / CELLS as f32
    }

    /// The bits of each direction's cell, and its largest component. One that is not finite gets some cell.
    #[inline(always)]
    pub fn locate<S: Simd>(s: S, way: Vec3<S::F>) -> [S::F; 2] {
        let size = way.abs();
        let major = size.norm_max();
        let is_x = size.x.eq(major);
        let is_z = size.z.eq(major).and_not(is_x);
        let is_negative = is_x.select(way.x, is_z.select(way.z, way.y)).lt(s.splat(0.0));
        let face = is_z.select(s.splat(4.0), s.splat(2.0)).zero_unless(!is_x)
            + s.splat(1.0).zero_unless(is_negative);
        let scale = s.splat(0.5 * SIDE as f32) / major;
        let row = cell(s, is_x.select(way.y, way.x), scale);
        let column = cell(s, is_z.select(way.y, way.z), scale);
        let side = s.splat(SIDE as f32);
        [face.mul_add(side, row).mul_add(side, column) + s.splat(WHOLE), major]
    }

    /// The numbers from a cell on.
    #[inline(always)]
    pub fn at(&self, cell: f32) -> &[f32] {
        &self.0[4 * (cell.to_bits() as u16 as usize).min(CELLS - 1)..]
    }

    /// The support in each lane's own map, for directions that were [located](Self::locate).
    #[inline(always)]
    pub fn support<'a, S: Simd>(
        s: S,
        map: impl Fn(usize) -> &'a Self,
        [cells, major]: [S::F; 2],
    ) -> Support<S::F> {
        let cells = cells.to_array();
        let mut rows = [major; OCTET];
        for (lane, row) in rows.iter_mut().enumerate() {
            *row = s.join(
                #[inline(always)]
                |octet| {
                    let lane = octet * OCTET + lane;
                    s.eight().load_from(map(lane).at(cells[lane]))
                },
            );
        }
        let [x, y, z, excess, ..] = S::F::transpose(rows);
        Support { point: Vec3::new(x, y, z), excess: excess * major }
    }
}

/// The row or the column of a coordinate, as a whole number.
#[inline(always)]
fn cell<S: Simd>(s: S, coordinate: S::F, scale: S::F) -> S::F {
    let place = coordinate.mul_add(scale, s.splat(0.5 * SIDE as f32 - 0.5));
    place.max(s.splat(0.0)).min(s.splat(SIDE as f32 - 1.0)) + s.splat(WHOLE) - s.splat(WHOLE)
}

/// The direction of a corner between cells.
fn direction(face: usize, row: usize, column: usize) -> V {
    let [u, v] = [row, column].map(|index| 2.0 * index as f64 / SIDE as f64 - 1.0);
    let major = [1.0, -1.0][face % 2];
    [Vec3::new(major, u, v), Vec3::new(u, major, v), Vec3::new(u, v, major)][face / 2]
}
