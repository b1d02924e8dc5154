//! One thread's share of a batch: packets where they pay, and the wavefront for the rest.

use super::packet::{Outcome, Packet};
use super::wavefront::Wavefront;
use super::{Output, Source};
use crate::Tree;
use lanecast_core::{Ray, Vec3};
use lanecast_simd::{Isa, LANES, Simd, vectorize};
use std::ops::Range;

/// A packet is this many rows of this many rays.
pub const TILE: usize = LANES;

/// Fewer rays than this do not repay setting up a wavefront.
const SMALLEST_WAVEFRONT: usize = 64;
/// After a packet fails, up to this many tiles are not tried.
const LONGEST_PAUSE: u32 = 32;

/// One thread's buffers for casting parts of batches.
#[derive(Default)]
pub struct Caster {
    wavefront: Option<Wavefront>,
    loose: Vec<u32>,
}

impl Caster {
    /// Casts one part of a source, which comes with its [`row_length`](super::row_length), and returns
    /// how many rays were invalid. A part is best a whole number of rows of tiles, and `out` starts
    /// with it.
    pub fn cast<const ANY: bool>(
        &mut self,
        (tree, isa): (&Tree, Option<Isa>),
        (source, row_length): (&Source<'_>, usize),
        part: Range<usize>,
        out: &mut Output<'_>,
    ) -> usize {
        let Self { wavefront, loose } = self;
        Pass { tree, isa, source, row_length, wavefront, loose }.cast::<ANY>(part, out)
    }
}

struct Pass<'a> {
    tree: &'a Tree,
    isa: Option<Isa>,
    source: &'a Source<'a>,
    row_length: usize,
    wavefront: &'a mut Option<Wavefront>,
    /// The rays that no packet took, counted from the start of the part.
    loose: &'a mut Vec<u32>,
}

impl Pass<'_> {
    fn cast<const ANY: bool>(&mut self, part: Range<usize>, out: &mut Output<'_>) -> usize {
        let Some(isa) = self.isa.filter(|_| part.len() >= SMALLEST_WAVEFRONT) else {
            return self.one_by_one::<ANY>(part.start, 0..part.len(), out);
        };
        self.loose.clear();
        vectorize!(isa => |s| self.packets::<_, ANY>(s, part.clone(), out));
        if self.loose.len() < SMALLEST_WAVEFRONT {
            return self.one_by_one::<ANY>(part.start, self.loose.iter().map(|&i| i as usize), out);
        }
        let (tree, source) = (self.tree.view(), (self.source, part.start));
        vectorize!(isa => |s| {
            let wavefront = self.wavefront.get_or_insert_with(|| Wavefront::new(s));
            wavefront.cast::<_, ANY>(s, tree, source, self.loose, out)
        })
    }

    fn one_by_one<const ANY: bool>(
        &self,
        start: usize,
        indices: impl Iterator<Item = usize>,
        out: &mut Output<'_>,
    ) -> usize {
        let mut invalid = 0;
        for index in indices {
            let ray = self.source.ray(start + index);
            invalid += usize::from(!ray.is_valid());
            out.set::<ANY>(index, &self.tree.cast::<ANY>(self.isa, &ray).0);
        }
        invalid
    }

    /// Casts the tiles that make good packets, and lists the other rays as loose.
    #[inline(always)]
    fn packets<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        part: Range<usize>,
        out: &mut Output<'_>,
    ) {
        let (mut packet, tree) = (Packet::new(s), self.tree.view());
        let (mut pause, mut next_pause, mut went_well) = (0, 0, false);
        let mut band = 0;
        // What is too short for a band of whole rows is tiled as runs of 64.
        for row in [self.row_length, TILE] {
            while band + TILE * row <= part.len() {
                for first in (band..).step_by(TILE).take(row / TILE) {
                    let index = part.start + first;
                    let outcome = if pause > 0 {
                        pause -= 1;
                        None
                    } else if went_well || self.look_alike(index, index + (TILE - 1) * (row + 1)) {
                        Some(packet.cast::<ANY>(s, tree, self.source, index, row))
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
                    match outcome {
                        Some(Outcome::Cheap | Outcome::Dear) => {
                            packet.write::<ANY>(s, tree, out, first, row)
                        }
                        _ => self.loosen_columns(first..first + TILE, row),
                    }
                }
                self.loosen_columns(band + row / TILE * TILE..band + row, row);
                band += TILE * row;
            }
        }
        self.loose.extend(band as u32..part.len() as u32);
    }

    /// Lists some rays of a band's first row as loose, and those below them.
    #[inline(always)]
    fn loosen_columns(&mut self, columns: Range<usize>, row: usize) {
        for offset in (0..TILE).map(|y| y * row) {
            self.loose.extend((columns.start + offset) as u32..(columns.end + offset) as u32);
        }
    }

    /// A quick look at a tile's corners: within 25° of each other, and an eighth of the scene.
    #[inline(always)]
    fn look_alike(&self, first: usize, last: usize) -> bool {
        let (a, b): (Ray, Ray) = (self.source.ray(first), self.source.ray(last));
        let (u, v) = (Vec3::from(a.direction()), Vec3::from(b.direction()));
        let size =
            self.tree.bounds.map_or(f64::INFINITY, |b| (Vec3::from(b.max) - b.min.into()).norm1());
        u.dot(v) * u.dot(v).abs() > 0.82 * u.dot(u) * v.dot(v)
            && 8.0 * (Vec3::from(a.origin()) - b.origin().into()).norm1() <= size
    }
}
