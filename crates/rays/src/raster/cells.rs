//! A tile's rays, cell by cell, and what each has found.

use super::central::with_scale_error;
use super::fit::{Fit, LARGEST_SCALE, MOST_SLACK, TileView};
use super::rectangle::{CELL, CELLS, Rectangle, cells_in, corner};
use crate::batch::{Output, Part, Region, TILE};
use lanecast_core::Vec3;
use lanecast_simd::{
    Floats, Lanes, MAX_WIDTH, Mask, OCTET, RayLanes, Simd, Simd8, Vec3Floats, Vec3Lanes,
};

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
    /// Their directions, or if those are all the same, their origins.
    vectors: [Values; 3],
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
    /// The origin or the direction that all the rays have.
    shared: [f32; 3],
    pub is_parallel: bool,
    /// Whether a hit can come before its range.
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
    /// Checks that a tile's rays are regular, share what its corners do, and lie near their pixels.
    /// If `is_kept`, it takes them, and their ranges end at any `earlier` results.
    #[inline(always)]
    pub fn load<S: Simd>(
        &mut self,
        s: S,
        (part, tile): (&Part<'_>, &Region),
        fit: &Fit,
        is_kept: bool,
        earlier: Option<&Output<'_>>,
    ) -> Option<TileView> {
        let [to_x, to_y, to_z] = fit.to_tile;
        let shared = fit.parallel.map_or(fit.origin, |parallel| parallel.direction);
        let mut span = s.splat3([0.0; 3]);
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
                let (common, vectors) = match fit.parallel {
                    None => (rays.origin, rays.direction),
                    Some(_) => (rays.direction, rays.origin),
                };
                let first = s.splat3(shared);
                strays =
                    strays | (common.x ^ first.x) | (common.y ^ first.y) | (common.z ^ first.z);

                let (x, y, scale);
                if let Some(parallel) = &fit.parallel {
                    let step = vectors - s.splat3(fit.origin);
                    let sizes = step.abs();
                    span = Vec3::new(span.x.max(sizes.x), span.y.max(sizes.y), span.z.max(sizes.z));
                    (x, y) = (step.fast_dot(s.splat3(to_x)), step.fast_dot(s.splat3(to_y)));
                    scale = s.splat(parallel.far) - step.fast_dot(s.splat3(to_z));
                } else {
                    scale = vectors.fast_dot(s.splat3(to_z));
                    let inverse = one / scale;
                    x = vectors.fast_dot(s.splat3(to_x)) * inverse;
                    y = vectors.fast_dot(s.splat3(to_y)) * inverse;
                    is_sound = is_sound
                        & s.splat(1.0 / LARGEST_SCALE).le(scale)
                        & scale.le(s.splat(LARGEST_SCALE));
                }
                let off_x = (x - (ramp + s.splat(column as f32))).abs();
                let off_y = (y - (rows + s.splat((row + index * S::OCTETS) as f32))).abs();
                slack = [slack[0].max(off_x), slack[1].max(off_y)];
                is_sound = is_sound
                    & (off_x + off_y).le(s.splat(MOST_SLACK))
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
                let end = match fit.parallel {
                    None => {
                        s.splat(1.0 - ROUNDING)
                            / (rays.t_max.max(zero) * scale).min(s.splat(GREATEST_DEPTH))
                    }
                    Some(_) => parallel_depths(s, scale, rays.t_max.max(zero))[0].max(zero),
                };
                let found = &mut self.cells[cell];
                found.x.set(s, index, x);
                found.y.set(s, index, y);
                found.best.set(s, index, end.min(s.splat(GREATEST_DEPTH)));
                found.second.set(s, index, zero);
                found.candidate.set(s, index, zero);
                let kept = &mut self.rays[cell];
                for (values, lanes) in kept.vectors.iter_mut().zip(vectors.to_array()) {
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
            (self.shared, self.is_parallel) = (shared, fit.parallel.is_some());
            // Parallel rays have depths behind their origins too.
            self.has_t_min = self.is_parallel || t_min.greatest() > 0.0;
            self.update_hidden(s, u64::MAX >> (CELLS - tile.rows * TILE / CELL));
        }
        // The subtraction from a pixel was rounded too.
        let slack = [slack[0].greatest(), slack[1].greatest()].map(|slack| slack + 1e-4);
        Some(TileView {
            fit: *fit,
            slack,
            span: [span.x.greatest(), span.y.greatest(), span.z.greatest()],
        })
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
        let CellRays { vectors: [x, y, z], t_min, t_max, .. } = &self.rays[cell];
        let (shared, own) =
            (s.splat3(self.shared), Vec3::new(x.get(s, index), y.get(s, index), z.get(s, index)));
        let (origin, direction) = if self.is_parallel { (own, shared) } else { (shared, own) };
        RayLanes { origin, direction, t_min: t_min.get(s, index), t_max: t_max.get(s, index) }
    }

    /// The rays of a group for which whatever has at most `depth` is reported after `t`.
    #[inline(always)]
    pub fn is_after<S: Simd>(&self, s: S, group: Group, depth: S::F, t: S::F) -> S::M {
        let scale = self.rays[group.cell].scale.get(s, group.index);
        if self.is_parallel {
            return depth.lt(parallel_depths(s, scale, t)[0]) | depth.le(s.splat(0.0));
        }
        let z = t.mul_add(scale, s.splat(1.0 / GREATEST_DEPTH)).min(s.splat(GREATEST_DEPTH));
        (z * depth).lt(s.splat(1.0 - ROUNDING))
    }

    /// The rays of a group for which whatever has at least `depth` is reported before the range starts.
    #[inline(always)]
    pub fn is_too_near<S: Simd>(&self, s: S, Group { cell, index }: Group, depth: S::F) -> S::M {
        let CellRays { t_min, scale, .. } = &self.rays[cell];
        if self.is_parallel {
            return parallel_depths(s, scale.get(s, index), t_min.get(s, index))[1].lt(depth);
        }
        // No bound reaches a depth at which `t_min` could be subnormal.
        let depth = s.splat(GREATEST_DEPTH).min(depth);
        s.splat(1.0 + ROUNDING).lt(t_min.get(s, index) * scale.get(s, index) * depth)
    }
}

/// Values below and above the depth of whatever a parallel ray reports at `t`.
#[inline(always)]
fn parallel_depths<S: Simd>(s: S, start: S::F, t: S::F) -> [S::F; 2] {
    let margin = (start.abs() + t.abs()).mul_add(s.splat(ROUNDING), s.splat(1.0 / GREATEST_DEPTH));
    [start - t - margin, start - t + margin]
}
