//! A tile's rays, cell by cell, and what each has found.

use super::projection::{Fit, LARGEST_SCALE, MOST_SLACK, with_scale_error};
use super::rectangle::{CELL, CELLS, Rectangle, cells_in, corner};
use crate::batch::{Output, Part, Region, TILE};
use lanecast_core::Vec3;
use lanecast_simd::{Floats, Lanes, MAX_WIDTH, Mask, OCTET, RayLanes, Simd, Simd8, Vec3Floats};

/// What lies behind a whole cell by this share is hidden. A hit is proven only if its bound was no
/// looser, so a smaller share leaves more rays undecided.
const HIDING: f32 = 1.0 / 512.0;
/// Covers the roundings between a depth and a reported `t`.
const ROUNDING: f32 = 1.0 / (1 << 20) as f32;
/// Whatever is nearer than this may have a `t` that underflows, and nothing is as far as its inverse.
const GREATEST_DEPTH: f32 = (1u128 << 90) as f32;

/// A number for each ray of a cell.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(align(64))]
pub(super) struct Values([f32; CELL]);

impl Values {
    #[inline(always)]
    pub fn get<S: Simd>(&self, s: S, group: usize) -> S::F {
        s.load_from(&self.0[group * S::WIDTH % CELL..])
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, _: S, group: usize, lanes: S::F) {
        lanes.store(&mut self.0[group * S::WIDTH % CELL..]);
    }
}

/// What the walk reads and writes of a cell's rays.
#[derive(bytemuck::Zeroable)]
pub(super) struct Cell {
    pub x: Values,
    pub y: Values,
    /// The greatest depth yet, from the end of the range on.
    pub best: Values,
    /// The greatest of the others.
    pub second: Values,
    /// The pair that gave the best, or zero.
    pub candidate: Values,
}

/// The rest of a cell's rays.
#[derive(bytemuck::Zeroable)]
pub(super) struct CellRays {
    direction: [Values; 3],
    t_min: Values,
    t_max: Values,
    pub scale: Values,
}

#[derive(bytemuck::Zeroable)]
pub(super) struct Cells {
    pub cells: [Cell; CELLS],
    pub rays: [CellRays; CELLS],
    /// For each cell, the depth below which a thing is hidden from all its rays.
    pub hidden: [f32; CELLS],
    origin: [f32; 3],
    /// Whether any range starts after zero.
    pub has_t_min: bool,
    /// Whether any hit will do.
    pub is_any: bool,
}

/// A vector of a cell's rays.
#[derive(Clone, Copy)]
pub(super) struct Group {
    pub cell: usize,
    pub index: usize,
}

impl Group {
    /// The first ray of each of its octets, in the part.
    #[inline(always)]
    pub fn starts<S: Simd>(self, tile: &Region) -> [usize; MAX_WIDTH / OCTET] {
        let [x, y] = corner(self.cell);
        let first = tile.ray(x, y + self.index * S::OCTETS);
        [first, first + (S::OCTETS - 1) * tile.stride]
    }

    /// Starts to load as many rays of the next tile, after `done` of them.
    #[inline(always)]
    pub fn prefetch_next<S: Simd>(self, s: S, part: &Part<'_>, tile: &Region, done: usize) {
        let starts = match tile.step {
            1 => self.starts::<S>(tile).map(|start| start + tile.columns),
            // The tile's columns follow each other.
            _ => [0, OCTET].map(|octet| tile.ray(tile.columns, 0) + done + octet),
        };
        part.source.prefetch(s, &starts.map(|start| part.rays.start + start)[..S::OCTETS]);
    }

    /// One of its rays, in the part.
    #[inline(always)]
    pub fn ray<S: Simd>(self, tile: &Region, lane: usize) -> usize {
        self.starts::<S>(tile)[lane / OCTET] + lane % OCTET * tile.step
    }
}

impl Cells {
    /// Checks that a tile's rays are regular, start at its origin and lie near their pixels, and gives the
    /// most by which they are off. If `is_kept`, it takes them, and their ranges end at any `earlier` results.
    #[inline(always)]
    pub fn load<S: Simd>(
        &mut self,
        s: S,
        (part, tile): (&Part<'_>, &Region),
        fit: &Fit,
        is_kept: bool,
        earlier: Option<&Output<'_>>,
    ) -> Option<[f32; 2]> {
        let (origin, [to_x, to_y, to_z]) = (fit.origin, fit.to_tile);
        let (zero, one) = (s.splat(0.0), s.splat(1.0));
        let ramp = s.join(
            #[inline(always)]
            |_| s.eight().load(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]),
        );
        let rows = s.mask(S::ALL & !0xff).select(one, zero);
        let (mut is_sound, mut strays, mut t_min) = (s.mask(S::ALL), zero, zero);
        let (mut slack, mut done) = ([zero; 2], 0);
        for cell in cells_in(Rectangle::of_size(tile.columns, tile.rows).cells()) {
            let [column, row] = corner(cell);
            for index in 0..CELL / S::WIDTH {
                let starts = Group { cell, index }.starts::<S>(tile);
                let mut rays = part.source.lanes(s, starts.map(|i| part.rays.start + i), tile.step);
                let (o, first, d) = (rays.origin, s.splat3(origin), rays.direction);
                strays = strays | (o.x ^ first.x) | (o.y ^ first.y) | (o.z ^ first.z);

                let scale = d.fast_dot(s.splat3(to_z));
                let inverse = one / scale;
                let x = d.fast_dot(s.splat3(to_x)) * inverse;
                let y = d.fast_dot(s.splat3(to_y)) * inverse;
                let off_x = (x - (ramp + s.splat(column as f32))).abs();
                let off_y = (y - (rows + s.splat((row + index * S::OCTETS) as f32))).abs();
                slack = [slack[0].max(off_x), slack[1].max(off_y)];
                is_sound = is_sound
                    & (off_x + off_y).le(s.splat(MOST_SLACK))
                    & s.splat(1.0 / LARGEST_SCALE).le(scale)
                    & scale.le(s.splat(LARGEST_SCALE))
                    & zero.le(rays.t_min)
                    & rays.t_max.eq(rays.t_max);
                if !is_kept {
                    Group { cell, index }.prefetch_next(s, part, tile, done);
                    done += S::WIDTH;
                    continue;
                }

                t_min = t_min.max(rays.t_min);
                if let Some(earlier) = earlier {
                    rays.t_max = earlier.end_lanes(s, &starts, tile.step).min(rays.t_max);
                }
                let end = (rays.t_max.max(zero) * scale).min(s.splat(GREATEST_DEPTH));
                let end = s.splat(1.0 - ROUNDING) / end;
                let found = &mut self.cells[cell];
                found.x.set(s, index, x);
                found.y.set(s, index, y);
                found.best.set(s, index, end.min(s.splat(GREATEST_DEPTH)));
                found.second.set(s, index, zero);
                found.candidate.set(s, index, zero);
                let kept = &mut self.rays[cell];
                for (values, lanes) in kept.direction.iter_mut().zip(d.to_array()) {
                    values.set(s, index, lanes);
                }
                kept.t_min.set(s, index, rays.t_min);
                kept.t_max.set(s, index, rays.t_max);
                kept.scale.set(s, index, scale);
            }
            if is_sound.bits() != S::ALL {
                return None;
            }
        }
        if strays.to_array().as_ref().iter().any(|lane| lane.to_bits() != 0) {
            return None;
        }
        if is_kept {
            (self.origin, self.has_t_min) = (origin, t_min.greatest() > 0.0);
            self.update_hidden(s, u64::MAX >> (CELLS - tile.rows * TILE / CELL));
        }
        Some([slack[0].greatest(), slack[1].greatest()])
    }

    /// Works out again what some cells hide.
    #[inline(always)]
    pub fn update_hidden<S: Simd>(&mut self, s: S, mut changed: u64) {
        while changed != 0 {
            let first = changed.trailing_zeros() as usize % CELLS / OCTET * OCTET;
            let mut least = [s.splat(0.0); OCTET];
            for (least, cell) in least.iter_mut().zip(&self.cells[first..]) {
                *least = cell.best.get(s, 0).min(cell.best.get(s, CELL / S::WIDTH - 1));
            }
            let hidden = s.least_of_each(least) * s.eight().splat(1.0 - HIDING);
            hidden.store(&mut self.hidden[first..]);
            changed &= !(0xff << first);
        }
    }

    /// The cells from which something at this depth is not hidden.
    #[inline(always)]
    pub fn that_see<S: Simd>(&self, s: S, depth: f32) -> u64 {
        let mut cells = 0;
        for first in (0..CELLS).step_by(S::WIDTH) {
            let sees = s.load_from(&self.hidden[first..]).le(s.splat(depth));
            cells |= u64::from(sees.bits()) << first;
        }
        cells
    }

    /// A bound on the depth of all that was left out of a cell as hidden.
    #[inline(always)]
    pub fn left_out(&self, cell: usize) -> f32 {
        with_scale_error(self.hidden[cell])
    }

    /// A group's rays.
    #[inline(always)]
    pub fn ray_lanes<S: Simd>(&self, s: S, Group { cell, index }: Group) -> RayLanes<S> {
        let CellRays { direction: [x, y, z], t_min, t_max, .. } = &self.rays[cell];
        RayLanes {
            origin: s.splat3(self.origin),
            direction: Vec3::new(x.get(s, index), y.get(s, index), z.get(s, index)),
            t_min: t_min.get(s, index),
            t_max: t_max.get(s, index),
        }
    }

    /// The rays of a group for which whatever has at most `depth` is reported after `t`.
    #[inline(always)]
    pub fn is_after<S: Simd>(&self, s: S, group: Group, depth: S::F, t: S::F) -> S::M {
        let scale = self.rays[group.cell].scale.get(s, group.index);
        let z = t.mul_add(scale, s.splat(1.0 / GREATEST_DEPTH)).min(s.splat(GREATEST_DEPTH));
        (z * depth).lt(s.splat(1.0 - ROUNDING))
    }

    /// The rays of a group for which whatever has at least `depth` is reported before the range starts.
    #[inline(always)]
    pub fn is_too_near<S: Simd>(&self, s: S, Group { cell, index }: Group, depth: S::F) -> S::M {
        let CellRays { t_min, scale, .. } = &self.rays[cell];
        // No bound reaches a depth at which `t_min` could be subnormal.
        let depth = s.splat(GREATEST_DEPTH).min(depth);
        s.splat(1.0 + ROUNDING).lt(t_min.get(s, index) * scale.get(s, index) * depth)
    }
}
