//! Choosing which tiles of a part to cast as packets.

use super::region::Region;
use super::rows::Grid;
use super::sizes::{GROUPS, PACKET};
use super::source::Source;
use lanecast_core::paths::Path;
use lanecast_core::{Aabb, Ray, Vec3};
use lanecast_simd::{MAX_WIDTH, OCTET, RayLanes, Simd};
use std::ops::Range;

/// Fewer rays than this are not worth a packet.
const SMALLEST_PACKET: usize = 32;
/// After a tile fails, up to this many more are not tried.
const LONGEST_PAUSE: usize = 16;

/// How a tile went.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Outcome {
    Cheap,
    Costly,
    /// There are no results.
    GaveUp,
}

/// Where a packet's rays are in a part. They come in octets, each of which lies in one row, and
/// which are counted column by column.
#[derive(Clone, Copy)]
pub(crate) struct Tile {
    first: usize,
    /// The step from one ray of a row to the next.
    pub step: usize,
    /// The step from one of its rows to the next.
    stride: usize,
    /// A power of two, up to 16.
    rows: usize,
    /// Its rays, which make up whole groups.
    pub count: usize,
}

impl Tile {
    /// The first rays of a part, in order.
    #[inline(always)]
    pub fn run(count: usize) -> Self {
        Self { first: 0, step: 1, stride: 0, rows: 1, count }
    }

    /// How many groups it has.
    #[inline(always)]
    pub fn groups<S: Simd>(self) -> usize {
        (self.count / S::WIDTH).min(GROUPS)
    }

    /// The first ray of an octet.
    #[inline(always)]
    pub fn octet(self, index: usize) -> usize {
        self.first
            + (index & (self.rows - 1)) * self.stride
            + (index >> self.rows.trailing_zeros()) * OCTET * self.step
    }

    /// The first ray of each octet in a group, which is one vector of rays.
    #[inline(always)]
    pub fn group<S: Simd>(self, group: usize) -> [usize; MAX_WIDTH / OCTET] {
        [self.octet(group * S::OCTETS), self.octet((group + 1) * S::OCTETS - 1)]
    }

    /// One of its rays.
    #[inline(always)]
    pub fn ray(self, ray: usize) -> usize {
        self.octet(ray / OCTET) + ray % OCTET * self.step
    }
}

/// How long to go without tiles, which doubles while they fail. It lasts from one batch to the
/// next, as a small one has no time to learn.
#[derive(Default)]
pub(crate) struct Backoff {
    rays: usize,
    next: usize,
}

impl Backoff {
    /// If it is not, a tile of `count` rays counts towards it.
    #[inline(always)]
    pub fn is_over(&mut self, count: usize) -> bool {
        let left = self.rays;
        self.rays = left.saturating_sub(count);
        left == 0
    }

    /// Makes the next pause a little shorter.
    #[inline(always)]
    pub fn fade(&mut self) {
        self.next -= self.next.div_ceil(4);
    }

    #[inline(always)]
    pub fn begin(&mut self, count: usize, went_well: bool) {
        *self = match went_well {
            true => Self::default(),
            false => Self {
                rays: self.next,
                next: (2 * self.next + count).min(LONGEST_PAUSE * count.max(PACKET)),
            },
        };
    }
}

/// The rays that one thread takes at a time. Their results are counted from the first.
#[derive(Clone)]
pub struct Part<'a> {
    /// The whole batch.
    pub source: &'a Source<'a>,
    /// How its rays lie.
    pub grid: Grid,
    /// These are best a whole number of rows of tiles.
    pub rays: Range<usize>,
}

impl Part<'_> {
    /// Calls `cast` with each tile of some regions that may make a good packet in a tree with these
    /// bounds, and adds the rays that got no result to `loose`. `cast` may add some of its own.
    #[inline(always)]
    pub(crate) fn in_tiles<S: Simd>(
        &self,
        regions: &[Region],
        bounds: Option<Aabb>,
        pause: &mut Backoff,
        loose: &mut Vec<u32>,
        mut cast: impl FnMut(Tile, &mut Vec<u32>) -> Outcome,
    ) {
        let largest = GROUPS * S::WIDTH;
        let mut went_well = false;
        let most = if self.grid.is_transposed { OCTET } else { largest.isqrt() };
        for band in regions.iter().flat_map(|region| bands(region, most)) {
            let Tile { step, stride, rows, .. } = band;
            let (length, unit, mut column) =
                (band.count / rows, if rows == 1 { MAX_WIDTH } else { OCTET }, 0);
            let leave = |loose: &mut Vec<u32>, columns: Range<usize>| {
                for row in (0..rows).map(|row| band.first + row * stride) {
                    loose.extend(columns.clone().map(|column| (row + column * step) as u32));
                }
            };
            while let width = (largest / rows).min((length - column) / unit * unit)
                && width * rows >= SMALLEST_PACKET
            {
                let tile = self.one_fan(Tile {
                    first: band.first + column * step,
                    count: width * rows,
                    ..band
                });
                let width = tile.count / rows;
                let is_tried =
                    went_well || (self.looks_tight(bounds, tile) && pause.is_over(tile.count));
                let outcome = is_tried.then(
                    #[inline(always)]
                    || cast(tile, loose),
                );
                went_well = outcome == Some(Outcome::Cheap);
                if is_tried {
                    if step > 1 {
                        Path::TransposedTile.count();
                    }
                    pause.begin(tile.count, went_well);
                }
                if matches!(outcome, None | Some(Outcome::GaveUp)) {
                    leave(loose, column..column + width);
                }
                column += width;
            }
            leave(loose, column..length);
        }
    }

    /// Its whole rows as an image, and the run of rays after them.
    #[inline(always)]
    pub(crate) fn image(&self) -> (Region, Region) {
        let (Grid { row_length, is_transposed }, count) = (self.grid, self.rays.len());
        let whole = if row_length < OCTET { 0 } else { count / row_length };
        let image = match is_transposed && whole >= OCTET {
            true => {
                Region { first: 0, step: row_length, stride: 1, columns: whole, rows: row_length }
            }
            false => {
                Region { first: 0, step: 1, stride: row_length, columns: row_length, rows: whole }
            }
        };
        let first = image.count();
        (image, Region { first, step: 1, stride: 0, columns: count - first, rows: 1 })
    }

    /// One of its rays.
    #[inline(always)]
    pub fn ray(&self, index: usize) -> Ray {
        self.source.ray(self.rays.start + index)
    }

    /// The rays of one group of a tile.
    #[inline(always)]
    pub fn lanes<S: Simd>(&self, s: S, tile: Tile, group: usize) -> RayLanes<S> {
        self.source.lanes(s, tile.group::<S>(group).map(|start| self.rays.start + start), tile.step)
    }

    /// A run that begins with a fan ends with it, as in a batch of many small sensors.
    #[inline(always)]
    fn one_fan(&self, mut tile: Tile) -> Tile {
        let origin = |ray: usize| self.ray(tile.first + ray).origin().map(f32::to_bits);
        if tile.rows == 1 && tile.step == 1 && origin(0) == origin(SMALLEST_PACKET - 1) {
            while origin(0) != origin(tile.count - 1) {
                tile.count -= MAX_WIDTH;
            }
        }
        tile
    }

    /// It is the groups that must be tight, as the walk culls each by itself.
    #[inline(always)]
    fn looks_tight(&self, bounds: Option<Aabb>, tile: Tile) -> bool {
        self.look_alike(bounds, tile.first, tile.ray(SMALLEST_PACKET - 1))
            && self.look_alike(
                bounds,
                tile.ray(tile.count - SMALLEST_PACKET),
                tile.ray(tile.count - 1),
            )
    }

    /// Whether two rays are within 33° of each other, and an eighth of the scene.
    #[inline(always)]
    fn look_alike(&self, bounds: Option<Aabb>, first: usize, last: usize) -> bool {
        let (a, b) = (self.ray(first), self.ray(last));
        let (u, v) = (Vec3::from(a.direction()), Vec3::from(b.direction()));
        let size = bounds.map_or(f64::INFINITY, |b| (Vec3::from(b.max) - b.min.into()).norm1());
        u.dot(v) * u.dot(v).abs() > 0.7 * u.dot(u) * v.dot(v)
            && 8.0 * (Vec3::from(a.origin()) - b.origin().into()).norm1() <= size
    }
}

/// A region as long tiles of up to `most` rows. What is too short for so many gets flatter ones.
#[inline(always)]
fn bands(region: &Region, most: usize) -> impl Iterator<Item = Tile> {
    let (Region { step, stride, columns, .. }, mut row) = (*region, 0);
    std::iter::from_fn(move || {
        let rows = 1 << (region.rows - row).min(most).checked_ilog2()?;
        row += rows;
        Some(Tile { first: region.ray(0, row - rows), step, stride, rows, count: rows * columns })
    })
}
