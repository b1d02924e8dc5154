//! Finding the rows of an image in a flat list of rays.
//!
//! Square tiles make far tighter packets than runs along one row. A wrong guess costs only speed.

use super::sizes::{PACKET, TILE};
use super::source::{Layout, Source};
use lanecast_simd::OCTET;

/// The ray that the others are compared with. It is some way into its row, so that a row that
/// goes full circle, as a lidar's does, ends farther from it than the next row passes.
const PROBE: usize = 16;
/// Longer rows are not looked for.
const LONGEST_ROW: usize = 16384;

/// How a batch's rays lie in rows.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// The number of rays from one to its neighbour in the next row; 1 if there are no rows.
    pub row_length: usize,
    /// Whether that neighbour is much the closer, as for a lidar of few beams in firing order.
    /// Tiles then take columns for their rows.
    pub is_transposed: bool,
}

impl Grid {
    /// Looks at the first rays.
    pub fn of(source: &Source<'_>) -> Self {
        let length = match source.layout {
            Layout::Pinhole(camera) => Some(camera.size[0] as usize),
            Layout::Sensor(sensor) => Some(sensor.size[0] as usize),
            _ => None,
        };
        let known = length.map(|length| Self { row_length: length.max(1), is_transposed: false });
        known.or_else(|| search(source)).unwrap_or(Self { row_length: 1, is_transposed: false })
    }

    /// How many rays a part should be a multiple of, so that it has whole tiles. Lower tiles are
    /// slower, and are taken only where threads would otherwise stand idle.
    pub fn part_unit(&self, count: usize, threads: impl FnOnce() -> usize) -> usize {
        let whole = TILE * self.row_length.max(TILE / 2);
        let is_enough = |threads| threads == 1 || count / whole >= 4 * threads;
        if count <= whole / 2 || is_enough(threads()) { whole } else { whole / 2 }
    }
}

fn search(source: &Source<'_>) -> Option<Grid> {
    // Under this, a batch is one packet whatever its rows.
    if source.count() < PACKET {
        return None;
    }
    let (probe, longest) = (source.ray(PROBE), (source.count() / 2).min(LONGEST_ROW));
    let is_parallel = source.ray(PROBE + 1).direction() == probe.direction();
    let distance = |offset: usize| -> f32 {
        let ray = source.ray(PROBE + offset);
        let (a, b) = match is_parallel {
            true => (ray.origin(), probe.origin()),
            false => (ray.direction(), probe.direction()),
        };
        (0..3).map(|i| (a[i] - b[i]) * (a[i] - b[i])).sum()
    };
    // Distances are squared. Along a row they rise.
    let step = distance(1);
    if !(2.0 * step < distance(2) && distance(2) < distance(3)) {
        return None;
    }
    // A packet gains only if rows are under 8 steps apart. The raster takes more, in a batch that can fill it.
    let apart: f32 = if source.count() < 4 * TILE * TILE { 8.0 } else { 32.0 };
    let (mut best, mut least, mut previous) = (None, apart * apart * step, step);
    let mut offset = 2;
    while offset <= longest {
        let current = distance(offset);
        if current < previous && current < least {
            (best, least) = (Some(offset), current);
        } else if best.is_some_and(|best| offset > best + 2 * PROBE + OCTET) {
            break;
        }
        previous = current;
        // From this far away, no row can come back that close within eight rays.
        offset += if current > (apart + 12.0) * (apart + 12.0) * step { 8 } else { 1 };
    }
    best.map(|row_length| Grid { row_length, is_transposed: 9.0 * least < step })
}
