//! A tile's depths, block by block.

use super::window::Window;
use crate::batch::TILE;
use crate::raster::planes::PlaneLanes;
use crate::raster::projection::Projection;
use crate::raster::rectangle::Rectangle;
use crate::raster::triangles::cover;
use lanecast_core::Vec3;
use lanecast_simd::{Fields, Floats, Floats8, Lanes, Mask, OCTET, Simd8, lanes_in};

/// The columns and rows of pixels in a block. A set of them is a `u32`.
pub(crate) const BLOCK: [usize; 2] = [OCTET, 4];
/// The columns and rows of pixels in a tile.
pub(crate) const TILE_SIZE: [usize; 2] = [TILE * BLOCK[0], TILE * BLOCK[1]];
/// The blocks of a tile. They are numbered row by row.
pub(crate) const BLOCKS: usize = TILE * TILE;
const RAMP: [f32; OCTET] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];
/// On each axis, how far the outer pixels of a block are from its middle, in blocks.
const HALF: [f32; 2] = [0.5 - 0.5 / BLOCK[0] as f32, 0.5 - 0.5 / BLOCK[1] as f32];

#[derive(bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(crate) struct DepthBuffer {
    /// For each pixel, a depth that an occluder surely reaches.
    blocks: [[[f32; BLOCK[0]]; BLOCK[1]]; BLOCKS],
    /// The least of each block.
    least: [f32; BLOCKS],
}

impl DepthBuffer {
    /// Starts a tile of so many columns and rows of pixels.
    #[inline(always)]
    pub fn clear<S: Simd8>(&mut self, s: S, window: &Window, [width, height]: [usize; 2]) {
        let floor = s.splat(window.range[0]);
        let outside = s.splat(f32::INFINITY);
        let columns = width.div_ceil(BLOCK[0]);
        let is_inside = s.load(&RAMP).lt(s.splat((width - (columns - 1) * BLOCK[0]) as f32));
        for y in 0..height.next_multiple_of(BLOCK[1]) {
            let blocks = &mut self.blocks[y / BLOCK[1] * TILE..][..columns];
            let depths = if y < height { floor } else { outside };
            blocks.iter_mut().for_each(|block| block[y % BLOCK[1]] = depths.to_array());
            blocks[columns - 1][y % BLOCK[1]] = is_inside.select(depths, outside).to_array();
        }
        self.least.fill(window.range[0]);
    }

    /// Draws some lanes of triangles.
    #[inline(always)]
    pub(super) fn draw<S: Simd8>(
        &mut self,
        s: S,
        (window, view): (&Window, &Projection),
        triangles: &impl Fields<S>,
        lanes: u32,
    ) {
        let covered = cover(s, view, triangles);
        let (Some(blur), lanes @ 1..) = (window.blur, lanes & covered.any.bits()) else { return };
        let corners = [triangles.vector(s, 0), triangles.vector(s, 3), triangles.vector(s, 6)];
        let all = PlaneLanes::of(s, view, corners);
        let (planes, gaps) = all.lowered(s, blur);
        let mut terms = [[[0.0; OCTET]; 3]; 4];
        for (terms, plane) in terms.iter_mut().zip(planes) {
            *terms = [plane.x.to_array(), plane.y.to_array(), plane.z.to_array()];
        }
        let limits = (s.splat(window.range[1]) - gaps).to_array();
        let rectangles = covered.rectangles.to_bits();
        // The fronts of a closed mesh hide its backs.
        for side in [all.front, !all.front] {
            for lane in lanes_in(lanes & side & !all.doubtful) {
                let mut planes = planes;
                for (plane, [a, b, c]) in planes.iter_mut().zip(&terms) {
                    *plane = s.splat3([a[lane], b[lane], c[lane]]);
                }
                self.draw_one(s, &planes, s.splat(limits[lane]), Rectangle(rectangles[lane]));
            }
        }
    }

    /// Tests a triangle against a vector of blocks at a time. A depth over `limit` may be out of range.
    #[inline(always)]
    fn draw_one<S: Simd8>(
        &mut self,
        s: S,
        planes: &[Vec3<S::F>; 4],
        limit: S::F,
        rectangle: Rectangle,
    ) {
        let mut most = [limit; 4];
        for (most, plane) in most.iter_mut().zip(planes) {
            *most = plane
                .x
                .abs()
                .mul_add(s.splat(HALF[0]), plane.y.abs().mul_add(s.splat(HALF[1]), plane.z));
        }
        let [left, right, top, bottom] = rectangle.sides();
        let columns = span(left, right);
        for first in (left as usize / OCTET * OCTET..=right as usize).step_by(OCTET) {
            let xs = s.load(&RAMP) + s.splat(first as f32);
            let mut starts = most;
            for (start, plane) in starts.iter_mut().zip(planes) {
                *start = plane.x.mul_add(xs, *start);
            }
            for row in top as usize..=bottom as usize {
                let [edge, depth] = at(planes, &starts, s.splat(row as f32));
                let least = s.load_from(&self.least[row * TILE + first..]);
                for lane in
                    lanes_in((s.splat(0.0).le(edge) & least.lt(depth)).bits() & columns >> first)
                {
                    self.draw_block(s, planes, limit, [first + lane, row]);
                }
            }
        }
    }

    #[inline(always)]
    fn draw_block<S: Simd8>(
        &mut self,
        s: S,
        planes: &[Vec3<S::F>; 4],
        limit: S::F,
        [column, row]: [usize; 2],
    ) {
        let xs =
            s.load(&RAMP).mul_add(s.splat(1.0 / BLOCK[0] as f32), s.splat(column as f32 - HALF[0]));
        let (mut starts, mut least) = ([xs; 4], s.splat(f32::INFINITY));
        for (start, plane) in starts.iter_mut().zip(planes) {
            *start = plane.x.mul_add(xs, plane.z);
        }
        let block = (row * TILE + column) % BLOCKS;
        let top = s.splat(row as f32);
        for (y, line) in self.blocks[block].iter_mut().enumerate() {
            let [edge, depth] =
                at(planes, &starts, top + s.splat(y as f32 / BLOCK[1] as f32 - HALF[1]));
            let depths =
                depth.zero_unless(s.splat(0.0).le(edge) & depth.le(limit)).max(s.load(line));
            (*line, least) = (depths.to_array(), least.min(depths));
        }
        self.least[block] = least.least();
    }

    /// Whether something at a depth may be seen in some blocks.
    #[inline(always)]
    pub(super) fn shows<S: Simd8>(&self, s: S, rectangle: Rectangle, depth: f32) -> bool {
        let [left, right, top, bottom] = rectangle.sides();
        for row in top as usize..bottom as usize + 1 {
            if self.showing(s, row, [left, right], depth) != 0 {
                return true;
            }
        }
        false
    }

    /// The bits of the blocks in a row, from a first to a last, in which something at a depth may be seen.
    #[inline(always)]
    pub fn showing<S: Simd8>(&self, s: S, row: usize, [first, last]: [u32; 2], depth: f32) -> u32 {
        let least = &self.least[row % TILE * TILE..][..TILE];
        let mut columns = 0;
        for start in (0..TILE).step_by(OCTET) {
            columns |= s.load_from(&least[start..]).le(s.splat(depth)).bits() << start;
        }
        columns & span(first, last)
    }

    /// The bits of the boxes whose contents may be seen. See [`Window::project`].
    #[inline(always)]
    pub fn shown_boxes<S: Simd8>(
        &self,
        s: S,
        window: &Window,
        boxes: [Vec3<S::F>; 2],
        margin: f32,
    ) -> u32 {
        let found = window.project(s, boxes, margin);
        let rectangles = found.rectangles.to_bits();
        let depths = found.depths.to_array();
        let mut shown = 0;
        for lane in lanes_in(found.meets.bits()) {
            shown |= u32::from(self.shows(s, Rectangle(rectangles[lane]), depths[lane])) << lane;
        }
        shown
    }

    /// The pixels of a block at which something at a depth may be seen.
    #[inline(always)]
    pub fn shown_pixels<S: Simd8>(&self, s: S, block: usize, depth: f32) -> u32 {
        let mut pixels = 0;
        for (y, line) in self.blocks[block % BLOCKS].iter().enumerate() {
            pixels |= s.load(line).le(s.splat(depth)).bits() << (y * BLOCK[0]);
        }
        pixels
    }

    /// Notes that an occluder reaches a depth at one pixel of a block.
    #[inline]
    pub fn raise(&mut self, block: usize, pixel: usize, depth: f32) {
        let known = &mut self.blocks[block].as_flattened_mut()[pixel];
        *known = depth.max(*known);
    }

    /// Works out a block's least depth again.
    #[inline]
    pub fn refresh(&mut self, block: usize) {
        let lesser = |a: f32, &b: &f32| if b < a { b } else { a };
        self.least[block] = self.blocks[block].as_flattened().iter().fold(f32::INFINITY, lesser);
    }
}

/// The bits from a first to a last.
#[inline(always)]
fn span(first: u32, last: u32) -> u32 {
    (u32::MAX << first) & (u32::MAX >> (31 - last))
}

/// The least edge and the depth of a triangle in a row, from their values at the top of the tile.
#[inline(always)]
fn at<F: Floats>([u, v, w, depth]: &[Vec3<F>; 4], starts: &[F; 4], y: F) -> [F; 2] {
    let edge = u.y.mul_add(y, starts[0]).min(v.y.mul_add(y, starts[1]));
    [edge.min(w.y.mul_add(y, starts[2])), depth.y.mul_add(y, starts[3])]
}
