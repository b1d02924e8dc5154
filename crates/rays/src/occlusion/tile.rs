//! What is known of one tile's pixels, and casting their rays where the raster leaves a doubt.

use crate::batch::{Grid, Layout, Output, Source, TILE};
use crate::job::Job;
use crate::raster::depth::{BLOCK, BLOCKS, DepthBuffer, DepthView, TILE_SIZE};
use crate::worker::Worker;
use lanecast_bvh::options::QueryOptions;
use lanecast_bvh::scene::SceneTree;
use lanecast_core::paths::Path;
use lanecast_core::{Error, Ray, memory};
use lanecast_dispatch::interrupt;
use lanecast_scalar::occlusion::Footprint;
use lanecast_simd::{Simd8, set_bits};

const PIXELS: usize = BLOCK[0] * BLOCK[1];
/// The columns and rows of blocks in a *patch*, whose rays the raster casts as one tile of its own.
const PATCH: [usize; 2] = [TILE / BLOCK[0], TILE / BLOCK[1]];
/// A whole patch takes about as long as this many of its rays do apart.
const MANY_RAYS: u32 = 128;

/// A subject that is neither hidden nor seen yet.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    /// The first and the last column of its pixels in the tile, and the same for rows.
    pixels: [[u32; 2]; 2],
    near: f64,
    /// That of `near`.
    depth: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    Hidden,
    Seen,
    Open,
}

#[derive(bytemuck::Zeroable)]
pub(super) struct Pixels {
    /// By block, those whose rays have been cast.
    cast: [u32; BLOCKS],
    /// By block, those whose rays are to be cast next.
    wanted: [u32; BLOCKS],
    /// The z of each ray that has been cast.
    z: [[f64; PIXELS]; BLOCKS],
}

/// A batch of a tile's rays.
#[derive(Default)]
pub(super) struct Probes {
    rays: Vec<Ray>,
    /// Each one's block and pixel.
    places: Vec<[u16; 2]>,
    t: Vec<f32>,
}

/// One tile of the image.
pub(super) struct Tile<'a> {
    pub view: &'a DepthView<'a>,
    /// The column and row of its first pixel, and how many of each it has.
    pub first: [usize; 2],
    pub size: [usize; 2],
}

impl Tile<'_> {
    /// The one at an index, row by row.
    pub fn new<'a>(view: &'a DepthView<'a>, index: usize) -> Tile<'a> {
        let image = view.view.camera.size.map(|side| side as usize);
        let across = image[0].div_ceil(TILE_SIZE[0]);
        let first = [index % across * TILE_SIZE[0], index / across * TILE_SIZE[1]];
        Tile { view, first, size: [0, 1].map(|i| TILE_SIZE[i].min(image[i] - first[i])) }
    }

    /// None if the footprint is not in it.
    #[inline]
    pub fn candidate(&self, Footprint { pixels, near }: &Footprint) -> Option<Candidate> {
        let clip = |axis: usize| {
            let [low, high] = pixels[axis];
            let first = self.first[axis] as u32;
            let ends = [
                low.saturating_sub(first),
                high.checked_sub(first)?.min(self.size[axis] as u32 - 1),
            ];
            (ends[0] <= ends[1]).then_some(ends)
        };
        Some(Candidate { pixels: [clip(0)?, clip(1)?], near: *near, depth: self.view.depth(*near) })
    }
}

impl Pixels {
    pub fn clear(&mut self) {
        self.cast.fill(0);
        self.wanted.fill(0);
    }

    /// Judges a candidate by what is known. If that leaves it open, it asks for up to `budget` more rays.
    #[inline(always)]
    pub fn judge<S: Simd8>(
        &mut self,
        s: S,
        depths: &DepthBuffer,
        candidate: &Candidate,
        mut budget: u32,
    ) -> Verdict {
        let &Candidate { pixels: [[left, right], [top, bottom]], near, depth } = candidate;
        let [width, height] = BLOCK.map(|side| side as u32);
        let mut verdict = Verdict::Hidden;
        if near <= 0.0 {
            return Verdict::Seen;
        }
        for row in top / height..=bottom / height {
            let above = top.saturating_sub(row * height);
            let below = (row * height + height - 1).saturating_sub(bottom);
            let lines = (u32::MAX << (above * width)) & (u32::MAX >> (below * width));
            for column in set_bits::<TILE>(depths.showing(
                s,
                row as usize,
                [left / width, right / width],
                depth,
            )) {
                let block = (row as usize * TILE + column) % BLOCKS;
                let x = column as u32 * width;
                let line = (0xff << left.saturating_sub(x))
                    & (0xff >> (x + width - 1).saturating_sub(right));
                let open = depths.shown_pixels(s, block, depth) & lines & (line * 0x0101_0101);
                if set_bits::<PIXELS>(open & self.cast[block])
                    .any(|pixel| self.z[block][pixel] >= near)
                {
                    return Verdict::Seen;
                }
                let unknown = open & !self.cast[block];
                if unknown.count_ones() > budget {
                    set_bits::<PIXELS>(unknown)
                        .take(budget as usize)
                        .for_each(|pixel| self.wanted[block] |= 1 << pixel);
                    return Verdict::Open;
                } else if unknown != 0 {
                    self.wanted[block] |= unknown;
                    (budget, verdict) = (budget - unknown.count_ones(), Verdict::Open);
                }
            }
        }
        verdict
    }

    /// Casts the rays that were asked for.
    pub fn cast_wanted(
        &mut self,
        (scene, options): (&SceneTree, &QueryOptions<'_>),
        tile: &Tile<'_>,
        (depths, probes): (&mut DepthBuffer, &mut Probes),
    ) -> Result<(), Error> {
        let blocks = |corner: [usize; 2]| {
            (0..PATCH[0] * PATCH[1])
                .map(move |i| (corner[1] + i / PATCH[0]) * TILE + corner[0] + i % PATCH[0])
        };
        let count = [0, 1].map(|i| tile.size[i].div_ceil(TILE));
        let corners =
            (0..count[0] * count[1]).map(|i| [i % count[0] * PATCH[0], i / count[0] * PATCH[1]]);
        for corner in corners.clone() {
            if blocks(corner).map(|block| self.wanted[block].count_ones()).sum::<u32>() >= MANY_RAYS
            {
                Path::DepthPatch.count();
                let [columns, rows] = [0, 1]
                    .map(|i| corner[i] * BLOCK[i]..tile.size[i].min(corner[i] * BLOCK[i] + TILE));
                probes.start(columns.len() * rows.len())?;
                rows.for_each(|y| columns.clone().for_each(|x| probes.add(tile, x, y)));
                self.cast((scene, options), tile, (depths, probes), columns.len())?;
            }
        }
        probes.start(self.wanted.iter().map(|pixels| pixels.count_ones() as usize).sum())?;
        for block in corners.flat_map(blocks) {
            let [x, y] = [block % TILE * BLOCK[0], block / TILE * BLOCK[1]];
            set_bits::<PIXELS>(self.wanted[block])
                .for_each(|i| probes.add(tile, x + i % BLOCK[0], y + i / BLOCK[0]));
        }
        self.cast((scene, options), tile, (depths, probes), 1)
    }

    fn cast(
        &mut self,
        (scene, options): (&SceneTree, &QueryOptions<'_>),
        tile: &Tile<'_>,
        (depths, Probes { rays, places, t }): (&mut DepthBuffer, &mut Probes),
        row_length: usize,
    ) -> Result<(), Error> {
        memory::resize(t, rays.len(), 0.0)?;
        let job = Job {
            scene,
            source: Source { layout: Layout::Rays(rays), range: None },
            options: *options,
            is_leaving: false,
            accept: None,
            grid: Grid { row_length, is_transposed: false },
            // No ray reaches behind its origin.
            find_nearest: |_, _, _| None,
        };
        if !rays.is_empty() {
            Worker::default().closest(
                &job,
                0..rays.len(),
                Output { t, ..Output::default() },
                &mut [],
            );
        }
        interrupt::check()?;
        for ((ray, &t), place) in rays.iter().zip(&*t).zip(&*places) {
            let [block, pixel] = place.map(usize::from);
            let z = tile.view.view.z(ray, t);
            self.z[block][pixel] = z;
            self.cast[block] |= 1 << pixel;
            depths.raise(block, pixel, tile.view.depth(z).min(f32::MAX));
        }
        for block in places.iter().map(|place| usize::from(place[0])) {
            if std::mem::take(&mut self.wanted[block]) != 0 {
                depths.refresh(block);
            }
        }
        Ok(())
    }
}

impl Probes {
    fn start(&mut self, count: usize) -> Result<(), Error> {
        self.rays.clear();
        self.places.clear();
        memory::reserve(&mut self.rays, count).and(memory::reserve(&mut self.places, count))
    }

    #[inline]
    fn add(&mut self, tile: &Tile<'_>, x: usize, y: usize) {
        self.rays.push(tile.view.view.ray((tile.first[0] + x) as u32, (tile.first[1] + y) as u32));
        let block = y / BLOCK[1] * TILE + x / BLOCK[0];
        let pixel = y % BLOCK[1] * BLOCK[0] + x % BLOCK[0];
        self.places.push([block as u16, pixel as u16]);
    }
}
