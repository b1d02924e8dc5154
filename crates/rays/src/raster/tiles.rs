//! Cutting a part into tiles, and leaving those that the raster does not suit.

use super::fit::Fit;
use super::rectangle::{CELL_ROWS, Rectangle};
use super::target::Target;
use super::walk::Walk;
use crate::batch::{Backoff, Outcome, Output, Part, Region, TILE};
use lanecast_core::Ray;
use lanecast_core::paths::Path;
use lanecast_dispatch::interrupt;
use lanecast_simd::{Isa, OCTET, Simd, Simd8, vectorize};

/// An image with fewer rows is left to packets.
const FEWEST_ROWS: usize = 8;
/// So is a tile of fewer rays, which would not repay its setting up.
const FEWEST_RAYS: usize = 384;

/// One thread's raster.
#[derive(Default)]
pub(crate) struct Raster {
    /// Its buffers are large, so it is made for the first tile.
    walk: Option<Walk>,
    /// In the shared tree, and among the instances.
    pauses: [Backoff; 2],
    /// The parts of the last cast that it did not take.
    pub left: Vec<Region>,
}

impl Raster {
    /// Casts the tiles of a part that suit it, at the target that `target` gives for each. It writes its
    /// results in the shared tree, and offers those on instances. Rays that it leaves singly go to `loose`,
    /// and are valid.
    pub fn cast<'a>(
        &mut self,
        isa: Isa,
        target: &dyn Fn(&Region) -> Option<Target<'a>>,
        part: &Part<'_>,
        out: &mut Output<'_>,
        loose: &mut Vec<u32>,
    ) {
        let (image, rest) = part.image();
        self.left.clear();
        if image.rows < FEWEST_ROWS || !vectorize!(isa => |s| has_permute(s)) {
            return self.left.extend([image, rest]);
        }
        // Which tiles are left depends on the pause, and a later batch should not allocate for that.
        self.left.reserve((image.columns / TILE + 3) * (image.rows / FEWEST_ROWS + 1));
        let mut row = 0;
        while row < image.rows {
            let (first, most) = (part.ray(image.ray(0, row)), (image.rows - row).min(TILE));
            // A tile ends where one frame of a sensor does.
            let is_other =
                |ray: Ray| ray.origin() != first.origin() && ray.direction() != first.direction();
            let rows = (1..most)
                .find(|&next| is_other(part.ray(image.ray(0, row + next))))
                .unwrap_or(most);
            if rows < FEWEST_ROWS {
                self.leave(image.crop(0..image.columns, row..row + rows));
            } else {
                self.cast_band(
                    isa,
                    target,
                    part,
                    image.crop(0..image.columns, row..row + rows),
                    out,
                    loose,
                );
            }
            row += rows;
        }
        self.left.push(rest);
    }

    fn cast_band<'a>(
        &mut self,
        isa: Isa,
        target: &dyn Fn(&Region) -> Option<Target<'a>>,
        part: &Part<'_>,
        band: Region,
        out: &mut Output<'_>,
        loose: &mut Vec<u32>,
    ) {
        let rows = band.rows / CELL_ROWS * CELL_ROWS;
        for column in (0..band.columns).step_by(TILE) {
            let end = band.columns.min(column + TILE);
            // A ragged tile takes a few of its neighbour's rays again.
            let start = end.saturating_sub((end - column).next_multiple_of(OCTET));
            let tile = band.crop(start..end, 0..rows);
            let is_cast = tile.columns.is_multiple_of(OCTET)
                && tile.count() >= FEWEST_RAYS
                && target(&tile)
                    .is_some_and(|target| self.cast_tile(isa, &target, part, &tile, out, loose));
            if !is_cast {
                self.leave(band.crop(column..end, 0..rows));
            }
        }
        self.leave(band.crop(0..band.columns, rows..band.rows));
    }

    /// Returns whether the tile has its results.
    fn cast_tile(
        &mut self,
        isa: Isa,
        target: &Target<'_>,
        part: &Part<'_>,
        tile: &Region,
        out: &mut Output<'_>,
        loose: &mut Vec<u32>,
    ) -> bool {
        let pause = &mut self.pauses[usize::from(matches!(target, Target::Instances(..)))];
        if !pause.is_over(tile.count()) || interrupt::check().is_err() {
            return false;
        }
        if self.walk.is_none() {
            self.walk = Walk::new();
        }
        let Some(walk) = &mut self.walk else { return false };
        let outcome = vectorize!(isa => |s| walk.cast(s.wide(), target, part, tile, out, loose));
        // A failure wastes more than a packet's does, so the pause starts longer and fades slowly.
        match outcome {
            Outcome::Cheap => pause.fade(),
            Outcome::Costly | Outcome::GaveUp => {
                (0..2).for_each(|_| pause.begin(2 * tile.count(), false))
            }
        }
        outcome != Outcome::GaveUp
    }

    /// Notes a region as left, as part of the last one if they make a rectangle.
    fn leave(&mut self, region: Region) {
        if region.count() > 0 && !self.left.last_mut().is_some_and(|last| last.absorb(&region)) {
            self.left.push(region);
        }
    }
}

impl Walk {
    #[inline(always)]
    fn cast<S: Simd>(
        &mut self,
        s: S,
        target: &Target<'_>,
        part: &Part<'_>,
        tile: &Region,
        out: &mut Output<'_>,
        loose: &mut Vec<u32>,
    ) -> Outcome {
        // This keeps the rest from being compiled for such a back end.
        if !S::HAS_PERMUTE {
            return Outcome::GaveUp;
        }
        let has_instances = matches!(target, Target::Instances(..));
        self.buffers.cells.is_any = !out.hit.is_empty();
        let earlier = has_instances.then_some(&*out);
        let Some(root) = target.root() else { return Outcome::GaveUp };
        let Some(fit) = Fit::new(part, tile, &root.bounds, root.growth) else {
            return Outcome::GaveUp;
        };
        let is_empty = Self::passes_by(s, &root, fit);
        let Some(view) =
            vectorize!(s, self.buffers.cells.load(s, (part, tile), &fit, !is_empty, earlier))
        else {
            return Outcome::GaveUp;
        };
        if is_empty {
            if !has_instances {
                out.clear_region(tile);
            }
            return Outcome::Cheap;
        }
        if !self.run(s, (target, &root), &view, Rectangle::of_size(tile.columns, tile.rows)) {
            return Outcome::GaveUp;
        }
        if has_instances { Path::InstanceRaster } else { Path::Raster }.count();
        let before = loose.len();
        if !vectorize!(s, self.resolve(s, target, (part, tile), out, loose)) {
            return Outcome::GaveUp;
        }
        if has_instances {
            vectorize!(s, self.find_seam_rays(s, target, tile, loose));
        }
        // Packets are better at long, thin triangles, whose rectangles are large.
        let (left, large) = (loose.len() - before, self.buffers.pairs.large);
        if (4 * left).max(3 * large) > tile.count() { Outcome::Costly } else { Outcome::Cheap }
    }
}

/// Without that instruction, packets are the quicker.
fn has_permute<S: Simd>(_: S) -> bool {
    S::HAS_PERMUTE
}
