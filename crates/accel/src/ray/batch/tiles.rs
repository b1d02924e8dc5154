//! Choosing which tiles of a part to cast as packets.
use super::source::Source;
use crate::bvh::layout::Tree;
use lanecast_core::{Ray, Vec3};
use std::ops::Range;

/// A packet is this many rows of this many rays.
pub const TILE: usize = 8;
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

/// Where a packet's rays are in a part.
#[derive(Clone, Copy)]
pub(crate) struct Tile {
    /// The first ray.
    pub first: usize,
    /// The step from one of its rows to the next.
    pub stride: usize,
}

impl Tile {
    /// The first ray of a row.
    #[inline(always)]
    pub fn row(self, y: usize) -> usize {
        self.first + y * self.stride
    }

    /// One of its rays, counted row by row.
    #[inline(always)]
    pub fn ray(self, ray: usize) -> usize {
        self.row(ray / TILE) + ray % TILE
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
        // What is too short for a band of whole rows is tiled as runs of 64.
        for row in [self.row_length, TILE] {
            while band + TILE * row <= self.rays.len() {
                for first in (band..).step_by(TILE).take(row / TILE) {
                    let outcome = if pause > 0 {
                        pause -= 1;
                        None
                    } else if went_well
                        || self.look_alike(tree, first, first + (TILE - 1) * (row + 1))
                    {
                        Some(cast(Tile { first, stride: row }))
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
                        loosen_columns(loose, first..first + TILE, row);
                    }
                }
                loosen_columns(loose, band + row / TILE * TILE..band + row, row);
                band += TILE * row;
            }
        }
        loose.extend(band as u32..self.rays.len() as u32);
    }

    /// One of its rays.
    #[inline(always)]
    pub fn ray(&self, index: usize) -> Ray {
        self.source.ray(self.rays.start + index)
    }

    /// A quick look at a tile's corners: within 25° of each other, and an eighth of the scene.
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

/// Lists some rays of a band's first row, and those below them.
#[inline(always)]
fn loosen_columns(loose: &mut Vec<u32>, columns: Range<usize>, row: usize) {
    for offset in (0..TILE).map(|y| y * row) {
        loose.extend((columns.start + offset) as u32..(columns.end + offset) as u32);
    }
}
