//! A grid of heights, and the mesh that it stands for.

use lanecast_core::{Aabb, Error, ErrorKind, Triangle, error};

/// Sample `[i, j]` is at `(xs[j], ys[i])`. The cell from there to `[i + 1, j + 1]` has the triangles
/// `2 × (i × (columns - 1) + j)` and the next. One with a NaN corner is a *hole*, which keeps its index.
#[derive(Debug)]
pub struct HeightField {
    xs: Vec<f32>,
    ys: Vec<f32>,
    /// Row by row.
    heights: Vec<f32>,
    has_holes: bool,
    bounds: Option<Aabb>,
}

/// For the two triangles of a cell, the row and column of each corner. Both face up.
pub const CORNERS: [[[usize; 2]; 3]; 2] = [[[0, 0], [0, 1], [1, 1]], [[0, 0], [1, 1], [1, 0]]];

impl HeightField {
    /// Takes the x of each column and the y of each row, in rising order.
    pub fn new(xs: Vec<f32>, ys: Vec<f32>, heights: Vec<f32>) -> Result<Self, Error> {
        let refuse = |message: String| Err(error(ErrorKind::InvalidGeometry, message));
        let is_axis = |all: &[f32]| all.len() > 1 && all.is_sorted() && all[0] >= f32::MIN;
        if !(is_axis(&xs) && is_axis(&ys) && xs.len().checked_mul(ys.len()) == Some(heights.len()))
        {
            return refuse("the samples of a height field do not make a grid".into());
        } else if xs[xs.len() - 1].max(ys[ys.len() - 1]) > f32::MAX {
            return refuse("the height field reaches past the largest f32".into());
        }
        let ([low, high], has_holes) = range(&heights);
        if low == f32::NEG_INFINITY || high == f32::INFINITY {
            let at = heights.iter().position(|z| z.is_infinite()).unwrap_or(0);
            let row = at / xs.len();
            let column = at % xs.len();
            return refuse(format!("height [{row}, {column}] is infinite; a hole is NaN"));
        }
        let whole = Aabb::new([xs[0], ys[0], low], [xs[xs.len() - 1], ys[ys.len() - 1], high]);
        let mut field = Self { xs, ys, heights, has_holes, bounds: Some(whole) };
        if has_holes {
            field.bounds = field.vertices().map(|v| Aabb::new(v, v)).reduce(|a, b| {
                let min = [0, 1, 2].map(|i| a.min[i].min(b.min[i]));
                Aabb::new(min, [0, 1, 2].map(|i| a.max[i].max(b.max[i])))
            });
        }
        Ok(field)
    }

    /// The x of each column.
    #[inline(always)]
    pub fn xs(&self) -> &[f32] {
        &self.xs
    }

    /// The y of each row.
    #[inline(always)]
    pub fn ys(&self) -> &[f32] {
        &self.ys
    }

    /// The samples, row by row.
    #[inline(always)]
    pub fn heights(&self) -> &[f32] {
        &self.heights
    }

    /// The box around its triangles, unless all are holes.
    #[inline]
    pub fn bounds(&self) -> Option<Aabb> {
        self.bounds
    }

    /// The number of triangles, with the holes.
    #[inline]
    pub fn count(&self) -> usize {
        2 * (self.xs.len() - 1) * (self.ys.len() - 1)
    }

    /// Whether there is a triangle at an index, and not a hole.
    #[inline]
    pub fn has(&self, index: usize) -> bool {
        index < self.count() && (!self.has_holes || self.is_in_cell(self.cell(index), index % 2))
    }

    /// Whether a cell, which may be outside the grid, has its first or its second triangle.
    #[inline]
    pub fn is_in_cell(&self, [row, column]: [usize; 2], which: usize) -> bool {
        let columns = self.xs.len();
        let is_known =
            |&[i, j]: &[usize; 2]| !self.heights[(row + i) * columns + column + j].is_nan();
        row < self.ys.len() - 1 && column < columns - 1 && CORNERS[which].iter().all(is_known)
    }

    /// The index of one of a cell's triangles.
    #[inline(always)]
    pub fn index(&self, [row, column]: [usize; 2], which: usize) -> usize {
        2 * (row * (self.xs.len() - 1) + column) + which
    }

    /// The row and the column of the cell that a triangle is in.
    #[inline(always)]
    pub fn cell(&self, index: usize) -> [usize; 2] {
        let cell = index as u32 / 2;
        let across = self.xs.len() as u32 - 1;
        [(cell / across) as usize, (cell % across) as usize]
    }

    /// The two xs of a cell, its two ys, and its two rows of heights.
    #[inline(always)]
    pub fn numbers(&self, [row, column]: [usize; 2]) -> [[f32; 2]; 4] {
        let first = row * self.xs.len() + column;
        let columns = self.xs.len();
        let pair = |all: &[f32], at: usize| all[at..at + 2].as_chunks().0[0];
        [
            pair(&self.xs, column),
            pair(&self.ys, row),
            pair(&self.heights, first),
            pair(&self.heights, first + columns),
        ]
    }

    /// The indices of the samples at a triangle's corners.
    #[inline]
    pub fn face(&self, index: usize) -> [u32; 3] {
        let [row, column] = self.cell(index);
        CORNERS[index % 2].map(|[i, j]| ((row + i) * self.xs.len() + column + j) as u32)
    }

    /// The position of a sample. A NaN gives a height of zero.
    #[inline]
    pub fn vertex(&self, sample: u32) -> [f32; 3] {
        let columns = self.xs.len() as u32;
        self.point((sample / columns) as usize, (sample % columns) as usize)
    }

    /// The triangle at an index. That of a hole is finite, and means nothing.
    #[inline(always)]
    pub fn triangle(&self, index: usize) -> Triangle {
        let [row, column] = self.cell(index);
        let [a, b, c] = CORNERS[index % 2];
        Triangle {
            a: self.point(row + a[0], column + a[1]),
            b: self.point(row + b[0], column + b[1]),
            c: self.point(row + c[0], column + c[1]),
        }
    }

    /// The position of each sample that some triangle uses.
    pub fn vertices(&self) -> impl Iterator<Item = [f32; 3]> {
        let is_used = |row: usize, column: usize| {
            let uses = |which: usize| {
                let cell = |[i, j]: [usize; 2]| [row.wrapping_sub(i), column.wrapping_sub(j)];
                CORNERS[which].into_iter().any(|corner| self.is_in_cell(cell(corner), which))
            };
            !self.has_holes || uses(0) || uses(1)
        };
        (0..self.ys.len()).flat_map(move |row| {
            let columns = (0..self.xs.len()).filter(move |&column| is_used(row, column));
            columns.map(move |column| self.point(row, column))
        })
    }

    /// Each edge that only one triangle has, as that triangle's index and the corner that it starts at.
    pub fn border(&self) -> impl Iterator<Item = (u32, u32)> {
        /// For each edge of a cell's triangles, the step to the cell whose other triangle shares it.
        const ACROSS: [[[isize; 2]; 3]; 2] = [[[-1, 0], [0, 1], [0, 0]], [[0, 0], [1, 0], [0, -1]]];
        let rows = self.ys.len() - 1;
        let columns = self.xs.len() - 1;
        let cells = (0..rows).flat_map(move |row| {
            let is_inner = !self.has_holes && 0 < row && row + 1 < rows;
            let step = if is_inner { columns.max(2) - 1 } else { 1 };
            (0..columns).step_by(step).map(move |column| [row, column])
        });
        let triangles = cells.flat_map(|cell| [(cell, 0), (cell, 1)]);
        triangles.filter(|&(cell, which)| self.is_in_cell(cell, which)).flat_map(
            move |(cell, which)| {
                let is_alone = move |&corner: &u32| {
                    let step = ACROSS[which][corner as usize];
                    !self
                        .is_in_cell([0, 1].map(|i| cell[i].wrapping_add_signed(step[i])), 1 - which)
                };
                (0..3).filter(is_alone).map(move |corner| (self.index(cell, which) as u32, corner))
            },
        )
    }

    #[inline(always)]
    fn point(&self, row: usize, column: usize) -> [f32; 3] {
        let height = self.heights[row * self.xs.len() + column];
        [self.xs[column], self.ys[row], if height.is_nan() { 0.0 } else { height }]
    }
}

/// The least and the greatest of the heights that are numbers, and whether any is not.
fn range(heights: &[f32]) -> ([f32; 2], bool) {
    // Many at a time make a loop that runs in lanes.
    const LANES: usize = 16;
    let (mut low, mut high) = ([f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]);
    let mut gaps = [0u32; LANES];
    let mut include = |some: &[f32]| {
        for (i, &z) in some.iter().enumerate() {
            low[i] = if z < low[i] { z } else { low[i] };
            high[i] = if z > high[i] { z } else { high[i] };
            gaps[i] |= u32::from(z.is_nan());
        }
    };
    let (blocks, rest) = heights.as_chunks::<LANES>();
    blocks.iter().for_each(|block| include(block));
    include(rest);
    let least = low.into_iter().fold(f32::INFINITY, f32::min);
    ([least, high.into_iter().fold(f32::NEG_INFINITY, f32::max)], gaps != [0; LANES])
}
