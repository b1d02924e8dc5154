//! Choosing, from a sample of a cell's boxes, whether to sweep it or where to cut it.

use lanecast_core::Aabb;
use lanecast_simd::{Lanes, Mask, Simd};

/// Boxes sampled from each set.
pub(super) const SAMPLE: usize = 64;
pub(super) const MAX_SLABS: usize = 32;
/// A larger cell outgrows the second cache.
const LARGEST_SWEEP: usize = 4096;
/// Cutting a smaller cell costs more than any sweep of it.
const SMALLEST_CUT: usize = 256;
/// A sweep that looks at more neighbours of each box than this is slower than another cut.
const MOST_NEIGHBOURS: f64 = 32.0;
/// The share of the boxes that may lie across a cut, and so be copied.
const COPIED: f64 = 0.15;

pub(super) enum Plan {
    Sweep { axis: usize },
    Cut(Cuts),
}

/// Planes across one axis. Slab `i` runs from plane `i - 1` up to, but not including, plane `i`.
#[derive(Clone, Copy, Debug)]
pub struct Cuts {
    pub(super) axis: usize,
    /// In order, then infinities.
    pub(super) planes: [f32; MAX_SLABS],
    slabs: usize,
}

impl Cuts {
    /// How many slabs there are.
    pub fn slabs(&self) -> usize {
        self.slabs
    }

    /// The slab that holds a coordinate.
    #[inline(always)]
    pub(super) fn slab<S: Simd>(&self, s: S, x: f32) -> usize {
        let mut below = 0;
        for (i, planes) in self.planes.chunks_exact(S::WIDTH).enumerate() {
            below |= s.load_from(planes).le(s.splat(x)).bits() << (i * S::WIDTH);
        }
        below.count_ones() as usize % MAX_SLABS
    }
}

/// The positions of a sample among `count`, scattered so that a lattice cannot fool it.
pub(super) fn sample(count: usize, set: usize) -> impl Iterator<Item = usize> {
    (set * SAMPLE..(set + 1) * SAMPLE).map(move |i| {
        let mixed = (i as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mixed = (mixed ^ mixed >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        (((mixed >> 32) * count as u64) >> 32) as usize
    })
}

/// Plans for `boxes` boxes that could form `pairs` pairs, in a cell that starts at `low`.
#[inline(always)]
pub(super) fn plan<S: Simd>(
    s: S,
    samples: &[[Aabb; SAMPLE]; 2],
    boxes: usize,
    pairs: f64,
    low: [f32; 3],
) -> Plan {
    // For each axis, how many sampled pairs overlap on it.
    let mut overlaps = [0; 3];
    for (axis, overlaps) in overlaps.iter_mut().enumerate() {
        let (min, max) = (samples[1].map(|b| b.min[axis]), samples[1].map(|b| b.max[axis]));
        for a in &samples[0] {
            for (min, max) in min.chunks_exact(S::WIDTH).zip(max.chunks_exact(S::WIDTH)) {
                let meets = s.load_from(min).le(s.splat(a.max[axis]))
                    & s.splat(a.min[axis]).le(s.load_from(max));
                *overlaps += meets.bits().count_ones();
            }
        }
    }
    let axis = (0..3).min_by_key(|&axis| overlaps[axis]).unwrap_or(0);
    let chance = f64::from(overlaps[axis]) / (SAMPLE * SAMPLE) as f64;
    if boxes < SMALLEST_CUT
        || (boxes <= LARGEST_SWEEP && pairs * chance <= MOST_NEIGHBOURS * boxes as f64)
    {
        return Plan::Sweep { axis };
    }

    // A box covers about half as much of the axis as its chance of overlapping another.
    let wanted = ((2.0 * COPIED / chance) as usize).min(boxes / SMALLEST_CUT).clamp(2, MAX_SLABS);
    let mut starts = samples.map(|sample| sample.map(|b| b.min[axis]));
    let starts = starts.as_flattened_mut();
    starts.sort_unstable_by(f32::total_cmp);
    let mut cuts = Cuts { axis, planes: [f32::INFINITY; MAX_SLABS], slabs: 1 };
    let mut previous = low[axis].max(starts[0]);
    for quantile in 1..wanted {
        // Past a pile of equal starts, the next one that differs.
        if let Some(&plane) =
            starts[quantile * starts.len() / wanted..].iter().find(|&&x| x > previous)
        {
            (cuts.planes[cuts.slabs - 1], previous) = (plane, plane);
            cuts.slabs += 1;
        }
    }
    if cuts.slabs > 1 { Plan::Cut(cuts) } else { Plan::Sweep { axis } }
}
