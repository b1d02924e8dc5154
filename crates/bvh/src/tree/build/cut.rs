//! The surface area heuristic over a row of bins.

use super::bounds;
use super::bounds::Bounds;
use crate::tree::link::LEAF_SIZE;
use lanecast_core::Vec3;
use lanecast_simd::{Floats, Lanes, Mask, OCTET, Simd8};

/// A place to cut, and what it would cost.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    /// Each side's area times the number of leaves that it needs, summed.
    pub cost: f32,
    pub axis: usize,
    /// The first bin of the second side.
    pub bin: usize,
}

impl Cut {
    pub const NONE: Self = Self { cost: f32::INFINITY, axis: 0, bin: 0 };
}

/// A factor that brings a node's lengths near 1, so that areas neither overflow nor vanish.
#[inline(always)]
pub(super) fn unit(bounds: &Bounds) -> f32 {
    let [x, y, z] = bounds::extents(bounds);
    let longest = x.max(y).max(z);
    // A point's lengths are zero in any unit, but its coordinates must not overflow.
    let farthest = bounds[0].abs().max(bounds[1].abs()).max(bounds[2].abs());
    (1.0 / longest.max(f64::from(farthest) * 1e-30).max(1e-37)) as f32
}

/// Lowers `best` to the cheapest cut between `N` bins along one axis.
///
/// `starts` and `ends` count the items that begin and end in each bin.
#[inline(always)]
pub(super) fn cheapest<S: Simd8, const N: usize>(
    s: S,
    boxes: &[S::F; N],
    [starts, ends]: [&[u32; N]; 2],
    axis: usize,
    unit: f32,
    best: &mut Cut,
) {
    // Entry i of each array is for the cut just before bin i.
    let (mut before, mut after) = ([bounds::empty(s); N], [bounds::empty(s); N]);
    let (mut leaves_before, mut leaves_after) = ([0.0; N], [0.0; N]);
    let (mut low, mut high) = (bounds::empty(s), bounds::empty(s));
    let (mut low_count, mut high_count) = (0, 0);
    for i in 1..N {
        (low, high) = (low.min(boxes[i - 1]), high.min(boxes[N - i]));
        (low_count, high_count) = (low_count + starts[i - 1], high_count + ends[N - i]);
        (before[i], after[N - i]) = (low, high);
        (leaves_before[i], leaves_after[N - i]) = (leaves(low_count), leaves(high_count));
    }
    for block in 0..N / OCTET {
        let first = areas(s, &before.as_chunks().0[block], unit);
        let second = areas(s, &after.as_chunks().0[block], unit);
        let cost = first * s.load(&leaves_before.as_chunks().0[block])
            + second * s.load(&leaves_after.as_chunks().0[block]);
        // An empty side has an infinite area and no leaves, which makes a NaN.
        let cost = cost.min(s.splat(f32::INFINITY));
        let least = cost.least();
        let bin = block * OCTET + cost.eq(s.splat(least)).bits().trailing_zeros() as usize;
        *best = std::hint::select_unpredictable(
            least < best.cost,
            Cut { cost: least, axis, bin },
            *best,
        );
    }
}

#[inline(always)]
fn leaves(items: u32) -> f32 {
    ((items + LEAF_SIZE as u32 - 1) as i32 >> LEAF_SIZE.ilog2()) as f32
}

#[inline(always)]
fn areas<S: Simd8>(s: S, boxes: &[S::F; OCTET], unit: f32) -> S::F {
    let ([x, y, z, _, neg_x, neg_y, neg_z, _], unit) = (S::F::transpose(*boxes), s.splat(unit));
    let Vec3 { x, y, z } = Vec3::new(x, y, z) * unit + Vec3::new(neg_x, neg_y, neg_z) * unit;
    x.mul_add(y + z, y * z)
}
