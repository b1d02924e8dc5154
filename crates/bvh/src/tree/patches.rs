//! The lowest nodes and the leaves of a height field's tree, which are made as they are read.
//!
//! A leaf is 2 × 2 cells, and a *patch* is a node over 4 × 2 leaves. Its line holds only their least and
//! greatest heights. Those lines follow the tree's stored ones, so a reader's check of its bounds is all
//! that other trees pay. A link to a leaf has its patch's line, and its lane in place of a count.

use super::link::{ARITY, ID_BIAS, LEAF_SIZE, Line, Link};
use super::node::Node;
use lanecast_core::{Error, Triangle, memory};
use lanecast_scalar::Kind;
use lanecast_scalar::height_field::{CORNERS, HeightField};
use lanecast_simd::{Floats, Isa, Kernel, Lanes, Mask, OCTET, Rows, Simd8, vectorize};
use std::sync::Arc;

/// The rows and columns of cells in a patch.
pub(super) const PATCH: [usize; 2] = [4, 8];
/// The bits of a leaf's lane that are its column.
const COLUMN_BITS: u32 = 2;
const ROWS: usize = 1 + Triangle::FIELDS;

/// A row of ids, and one for each field of a triangle.
pub type LeafRows = [[f32; LEAF_SIZE]; ROWS];

/// A node or a leaf that is not stored.
#[repr(align(32))]
pub struct Made<T>(pub(super) T);

/// A reader's room for a node.
pub type NodeRoom = Option<Made<Node>>;
/// A reader's room for a leaf: its rows, and their length.
pub type LeafRoom = Option<Made<(LeafRows, usize)>>;

/// How a height field's patches lie in its tree.
pub(super) struct Patches {
    pub field: Arc<HeightField>,
    isa: Isa,
    /// The field's, within its bounds and padded to whole patches and vectors.
    xs: Vec<f32>,
    ys: Vec<f32>,
    /// The line of the first.
    pub first_line: usize,
    /// How many there are in a row.
    across: u32,
}

impl Patches {
    pub fn new(isa: Isa, field: &Arc<HeightField>, first_line: usize) -> Result<Self, Error> {
        let padded = |all: &[f32], axis: usize| {
            let [low, high] = field.bounds().map_or([0.0; 2], |all| [all.min[axis], all.max[axis]]);
            let at = |index: usize| all[index.min(all.len() - 1)].clamp(low, high);
            memory::collect((0..all.len() + 2 * OCTET).map(at))
        };
        let xs = padded(field.xs(), 0)?;
        let ys = padded(field.ys(), 1)?;
        let across = Self::count(field)[1] as u32;
        Ok(Self { field: field.clone(), isa, xs, ys, first_line, across })
    }

    /// How many rows and columns of them a field has.
    pub fn count(field: &HeightField) -> [usize; 2] {
        [(field.ys().len() - 1).div_ceil(PATCH[0]), (field.xs().len() - 1).div_ceil(PATCH[1])]
    }

    /// What the line of a patch holds.
    pub fn line(&self, line: usize) -> Line {
        let mut ranges = [[f32::INFINITY; ARITY], [f32::NEG_INFINITY; ARITY]];
        for lane in 0..ARITY {
            let cell = self.first_cell(line, lane);
            let [low, high] = &mut ranges;
            let mut include = |z: f32| {
                low[lane] = if z < low[lane] { z } else { low[lane] };
                high[lane] = if z > high[lane] { z } else { high[lane] };
            };
            match self.samples(cell) {
                Some(rows) if rows.iter().all(|row| row[..3].iter().all(|z| !z.is_nan())) => {
                    rows.iter().for_each(|row| row[..3].iter().for_each(|&z| include(z)));
                }
                _ => self.triangles(cell).for_each(|index| {
                    let Triangle { a, b, c } = self.field.triangle(index);
                    [a, b, c].iter().for_each(|corner| include(corner[2]));
                }),
            }
        }
        bytemuck::cast(ranges)
    }

    /// Makes the node of a patch, from what its line holds.
    #[inline(always)]
    pub fn node<'r>(&self, link: Link, ranges: &Line, room: &'r mut NodeRoom) -> &'r Node {
        vectorize!(self.isa => |s| &room.insert(Made(self.make_node(s, link, ranges))).0)
    }

    #[inline(always)]
    pub fn make_node<S: Simd8>(&self, s: S, link: Link, ranges: &Line) -> Node {
        let [row, column] = self.first_cell(link.line(), 0);
        let heights = self.field.heights();
        let columns = self.field.xs().len();
        for row in row..=row + PATCH[0] {
            s.prefetch(heights.as_ptr().wrapping_add(row * columns + column + PATCH[1] / 2));
        }
        let low = s.load_from(ranges);
        let high = s.load_from(&ranges[ARITY..]);
        let is_used = low.le(high);
        let mut node = Node::EMPTY;
        let across = [0, 2, 4, 6, 0, 2, 4, 6];
        let down = [0, 0, 0, 0, 2, 2, 2, 2];
        for (side, end) in [f32::INFINITY, f32::NEG_INFINITY].into_iter().enumerate() {
            let x = pick(s, s.load_from(&self.xs[column + 2 * side..]), across);
            let y = pick(s, s.load_from(&self.ys[row + 2 * side..]), down);
            node.faces[0][side] = is_used.select(x, s.splat(end)).to_array();
            node.faces[1][side] = is_used.select(y, s.splat(end)).to_array();
        }
        node.faces[2] = [low.to_array(), high.to_array()];
        let first = s.splat(f32::from_bits(Link::leaf(link.line(), Kind::Triangles, 1).0));
        let links = first | s.load(&bytemuck::cast([0u32, 1, 2, 3, 4, 5, 6, 7]));
        node.links = is_used.select(links, s.load(&node.links)).to_array();
        node.order = const { grid_order(COLUMN_BITS) };
        node
    }

    /// Makes a leaf, and gives its rows and their length.
    #[inline(always)]
    pub fn leaf<'r>(&self, link: Link, room: &'r mut LeafRoom) -> (&'r [f32], usize) {
        let Made((rows, count)) = vectorize!(self.isa => |s| match self.whole_leaf(s, link) {
            Some(rows) => room.insert(Made((rows, LEAF_SIZE))),
            None => room.insert(Made(self.partial_leaf(link))),
        });
        (rows.as_flattened(), *count)
    }

    /// The usual leaf, which has no hole and is not at the field's edge.
    #[inline(always)]
    pub fn whole_leaf<S: Simd8>(&self, s: S, link: Link) -> Option<LeafRows> {
        // A lane's bits are its cell's row, its cell's column, and which triangle of that it is.
        const fn steps(corner: usize, axis: usize, per_cell: [u32; 2]) -> [u32; LEAF_SIZE] {
            let (mut all, mut lane) = ([0; LEAF_SIZE], 0);
            while lane < LEAF_SIZE {
                let to_cell =
                    (lane as u32 >> 2) * per_cell[0] + (lane as u32 >> 1 & 1) * per_cell[1];
                (all[lane], lane) = (to_cell + CORNERS[lane % 2][corner][axis] as u32, lane + 1);
            }
            all
        }
        const fn corner(corner: usize) -> [[u32; LEAF_SIZE]; 4] {
            let [x, y] = [steps(corner, 1, [0, 1]), steps(corner, 0, [1, 0])];
            [x, y, steps(corner, 1, [4, 1]), steps(corner, 0, [0, 0])]
        }
        let cell = self.first_cell(link.line(), link.count() - 1);
        let [first, second, third] = self.samples(cell)?;
        let upper = s.load(&bytemuck::cast([*first, *second]));
        let lower = s.load(&bytemuck::cast([*second, *third]));
        if (upper.eq(upper) & lower.eq(lower)).bits() & 0x77 != 0x77 {
            return None;
        }
        let xs = s.load_from(&self.xs[cell[1]..]);
        let ys = s.load_from(&self.ys[cell[0]..]);
        let first_id = self.field.index(cell, 0);
        let row_step = self.field.index([1, 0], 0);
        let mut rows = [[0.0; LEAF_SIZE]; ROWS];
        for (lane, id) in rows[0].iter_mut().enumerate() {
            *id = f32::from_bits(
                (first_id as u32 + (lane / 4 * row_step + lane % 4) as u32) | ID_BIAS,
            );
        }
        for (i, [x, y, z, is_lower]) in
            const { [corner(0), corner(1), corner(2)] }.into_iter().enumerate()
        {
            let is_lower = s.mask(is_lower[0] * 0x55 + is_lower[1] * 0xaa);
            rows[1 + 3 * i] = pick(s, xs, x).to_array();
            rows[2 + 3 * i] = pick(s, ys, y).to_array();
            rows[3 + 3 * i] = is_lower.select(pick(s, lower, z), pick(s, upper, z)).to_array();
        }
        Some(rows)
    }

    #[cold]
    #[inline(never)]
    fn partial_leaf(&self, link: Link) -> (LeafRows, usize) {
        let cell = self.first_cell(link.line(), link.count() - 1);
        let (mut rows, count) = ([[0.0; LEAF_SIZE]; ROWS], self.triangles(cell).count());
        let (ids, fields) = rows.as_flattened_mut().split_at_mut(count);
        for (lane, index) in self.triangles(cell).enumerate() {
            ids[lane] = f32::from_bits(index as u32 | ID_BIAS);
            Rows::write(fields, count, lane, &self.field.triangle(index));
        }
        (rows, count)
    }

    /// The row and the column of the first cell of a leaf.
    #[inline(always)]
    fn first_cell(&self, line: usize, lane: usize) -> [usize; 2] {
        let patch = (line - self.first_line) as u32;
        let row = (patch / self.across) as usize;
        let column = (patch % self.across) as usize;
        [
            row * PATCH[0] + 2 * (lane >> COLUMN_BITS),
            column * PATCH[1] + 2 * (lane % (1 << COLUMN_BITS)),
        ]
    }

    /// The three rows of a leaf's samples, each with a spare one, unless it is at the field's edge.
    #[inline(always)]
    fn samples(&self, [row, column]: [usize; 2]) -> Option<[&[f32; 4]; 3]> {
        let heights = self.field.heights();
        let columns = self.field.xs().len();
        let from = |row: usize| heights.get(row * columns + column..)?.first_chunk();
        (column + 2 < columns).then_some([from(row)?, from(row + 1)?, from(row + 2)?])
    }

    /// The indices of a leaf's triangles.
    fn triangles(&self, [row, column]: [usize; 2]) -> impl Iterator<Item = usize> {
        let all =
            (0..LEAF_SIZE).map(move |lane| ([row + lane / 4, column + lane / 2 % 2], lane % 2));
        let present = all.filter(|&(cell, which)| self.field.is_in_cell(cell, which));
        present.map(|(cell, which)| self.field.index(cell, which))
    }
}

#[inline(always)]
fn pick<S: Simd8>(s: S, lanes: S::F, indices: [u32; OCTET]) -> S::F {
    lanes.permute(s.load(&bytemuck::cast(indices)))
}

/// [`Node::order`] for children in a grid, where the low bits of a lane are its column.
pub(super) const fn grid_order(column_bits: u32) -> [f32; ARITY] {
    let (columns, mut order, mut step) = ((1 << column_bits) - 1, [0.0f32; ARITY], 0);
    while step < 8 * ARITY as u32 {
        let place = step / 8;
        let octant = step % 8;
        // The last column is the farthest from a ray that goes up in x, and likewise the last row.
        let across = if octant & 1 == 0 { columns } else { 0 };
        let down = if octant & 2 == 0 { (ARITY as u32 - 1) ^ columns } else { 0 };
        let word = order[place as usize].to_bits() | (place ^ across ^ down) << (4 * octant);
        (order[place as usize], step) = (f32::from_bits(word), step + 1);
    }
    order
}
