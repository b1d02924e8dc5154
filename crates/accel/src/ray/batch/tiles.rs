//! Choosing which tiles of a part to cast as packets.
use super::source::Source;
use crate::bvh::layout::Tree;
use lanecast_core::{Ray, Vec3};
use lanecast_simd::{MAX_WIDTH, OCTET, RayLanes, Simd};
use std::ops::Range;

/// The side of a square tile.
pub const TILE: usize = 8;
/// The rays in a packet.
pub(crate) const PACKET: usize = TILE * TILE;
/// A tile's rays come in octets, each of which lies in one row.
pub(crate) const TILE_OCTETS: usize = PACKET / OCTET;
/// After a packet fails, up to this many tiles are not tried.
const LONGEST_PAUSE: u32 = 32;

/// How a packet went.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Outcome {
    Cheap,
    Costly,
    /// There are no results.
    GaveUp,
}

/// Where a packet's rays are in a part. Its octets are counted column by column.
#[derive(Clone, Copy)]
pub(crate) struct Tile {
    first: usize,
    /// The step from one of its rows to the next.
    stride: usize,
    /// A power of two, up to [`TILE`].
    rows: usize,
}

impl Tile {
    /// The first rays of a part, in order.
    pub const FIRST: Self = Self { first: 0, stride: 0, rows: 1 };

    /// The first ray of an octet.
    #[inline(always)]
    pub fn octet(self, index: usize) -> usize {
        self.first
            + (index & (self.rows - 1)) * self.stride
            + (index >> self.rows.trailing_zeros()) * OCTET
    }

    /// The first ray of each octet in a group, which is one vector of rays.
    #[inline(always)]
    pub fn group<S: Simd>(self, group: usize) -> [usize; MAX_WIDTH / OCTET] {
        [self.octet(group * S::OCTETS), self.octet((group + 1) * S::OCTETS - 1)]
    }

    /// One of its rays.
    #[inline(always)]
    pub fn ray(self, ray: usize) -> usize {
        self.octet(ray / OCTET) + ray % OCTET
    }
}

/// The rays that one thread takes at a time. Their results are counted from the first.
#[derive(Clone)]
pub struct Part<'a> {
    /// The whole batch.
    pub source: &'a Source<'a>,
    /// Its [`row_length`](super::row_length).
    pub row_length: usize,
    /// These are best a whole number of rows of tiles.
    pub rays: Range<usize>,
}

impl Part<'_> {
    /// Calls `cast` with each tile that may make a good packet
    /// in a tree, and replaces `loose` with the rays that got no result.
    #[inline(always)]
    pub(crate) fn in_tiles(
        &self,
        tree: &Tree,
        loose: &mut Vec<u32>,
        mut cast: impl FnMut(Tile) -> Outcome,
    ) {
        loose.clear();
        let (mut pause, mut next_pause, mut went_well) = (0, 0, false);
        let mut band = 0;
        // What is too short for a band of square tiles gets flatter ones, and at last runs.
        for (rows, stride) in
            [(TILE, self.row_length), (4, self.row_length), (2, self.row_length), (1, PACKET)]
        {
            let width = PACKET / rows;
            while width <= stride && band + rows * stride <= self.rays.len() {
                for first in (band..).step_by(width).take(stride / width) {
                    let tile = Tile { first, stride, rows };
                    let outcome = if pause > 0 {
                        pause -= 1;
                        None
                    } else if went_well || self.looks_tight(tree, tile) {
                        Some(cast(tile))
                    } else {
                        Some(Outcome::GaveUp)
                    };
                    went_well = outcome == Some(Outcome::Cheap);
                    match outcome {
                        Some(Outcome::Cheap) => next_pause = 0,
                        Some(_) => {
                            (pause, next_pause) =
                                (next_pause, (2 * next_pause + 1).min(LONGEST_PAUSE))
                        }
                        None => {}
                    }
                    if matches!(outcome, None | Some(Outcome::GaveUp)) {
                        for start in (0..TILE_OCTETS).map(|i| tile.octet(i) as u32) {
                            loose.extend(start..start + OCTET as u32);
                        }
                    }
                }
                for row in (band..).step_by(stride).take(rows) {
                    loose.extend((row + stride / width * width) as u32..(row + stride) as u32);
                }
                band += rows * stride;
            }
        }
        loose.extend(band as u32..self.rays.len() as u32);
    }

    /// One of its rays.
    #[inline(always)]
    pub fn ray(&self, index: usize) -> Ray {
        self.source.ray(self.rays.start + index)
    }

    /// The rays of one group of a tile.
    #[inline(always)]
    pub fn lanes<S: Simd>(&self, s: S, tile: Tile, group: usize) -> RayLanes<S> {
        self.source.lanes(s, tile.group::<S>(group).map(|start| self.rays.start + start))
    }

    /// Its corners alone would pass a lidar's full circle.
    #[inline(always)]
    fn looks_tight(&self, tree: &Tree, tile: Tile) -> bool {
        self.look_alike(tree, tile.first, tile.ray(PACKET - 1))
            && self.look_alike(tree, tile.first, tile.ray(PACKET / 2))
    }

    /// Whether two rays are within 25° of each other, and an eighth of the scene.
    #[inline(always)]
    fn look_alike(&self, tree: &Tree, first: usize, last: usize) -> bool {
        let (a, b) = (self.ray(first), self.ray(last));
        let (u, v) = (Vec3::from(a.direction()), Vec3::from(b.direction()));
        let size =
            tree.bounds.map_or(f64::INFINITY, |b| (Vec3::from(b.max) - b.min.into()).norm1());
        u.dot(v) * u.dot(v).abs() > 0.82 * u.dot(u) * v.dot(v)
            && 8.0 * (Vec3::from(a.origin()) - b.origin().into()).norm1() <= size
    }
}
