//! Splits by objects, with the binned surface area heuristic: Wald, "On Fast Construction of
//! SAH-based Bounding Volume Hierarchies" (2007).

use super::bounds::{self, Bounds, Extent, Item};
use super::cut::{self, Cut};
use super::sample::Sample;
use lanecast_core::Error;
use lanecast_simd::{Floats, Floats8, Lanes, Mask, Simd8};

/// A way to part items by their centres.
pub(super) struct ObjectSplit<S: Simd8> {
    bins: Bins<S>,
    pub cut: Cut,
    /// The boxes around the sample's items on each side.
    pub sides: [Bounds; 2],
}

impl<S: Simd8> ObjectSplit<S> {
    /// The cheapest cut between `N` bins on any axis, unless the sample's centres coincide.
    #[inline(always)]
    pub fn find<const N: usize>(
        s: S,
        sample: &Sample<'_>,
        extent: &Extent,
    ) -> Result<Option<Self>, Error> {
        let bins = Bins::new(s, extent, N);
        let (mut boxes, mut counts) = ([[bounds::empty(s); N]; 3], [[0; N]; 3]);
        let last = s.splat(N as f32 - 0.5);
        sample.for_each(
            s,
            #[inline(always)]
            |item, weight| {
                let item = s.load(&item.0);
                let indices = bins.position(s, item).min(last).to_integers();
                for axis in 0..3 {
                    let bin = indices[axis] as usize % N;
                    boxes[axis][bin] = item.min(boxes[axis][bin]);
                    counts[axis][bin] += weight;
                }
            },
        )?;
        let (mut cut, unit) = (Cut::NONE, cut::unit(&extent.bounds));
        for axis in 0..3 {
            cut::cheapest(s, &boxes[axis], [&counts[axis]; 2], axis, unit, &mut cut);
        }
        if cut.cost == f32::INFINITY {
            return Ok(None);
        }
        let (mut first, mut second) = (bounds::empty(s), bounds::empty(s));
        for (bin, &bounds) in boxes[cut.axis].iter().enumerate() {
            let is_first = s.splat(bin as f32).lt(s.splat(cut.bin as f32));
            first = bounds.nan_where(!is_first).min(first);
            second = bounds.nan_where(is_first).min(second);
        }
        Ok(Some(Self { bins, cut, sides: [first.to_array(), second.to_array()] }))
    }

    /// The box that the sides share.
    #[inline(always)]
    pub fn overlap(&self, s: S) -> Bounds {
        s.load(&self.sides[0]).max(s.load(&self.sides[1])).to_array()
    }

    /// Puts the first side's items first, and returns their number.
    #[inline(always)]
    pub fn part(&self, s: S, items: &mut [Item]) -> usize {
        let (axis, border) = (1 << self.cut.axis, s.splat(self.cut.bin as f32));
        bounds::partition(
            items,
            #[inline(always)]
            |item| self.bins.position(s, s.load(&item.0)).lt(border).bits() & axis != 0,
        )
    }
}

/// Maps centres to equal bins on each axis.
struct Bins<S: Simd8> {
    start: S::F,
    scale: S::F,
}

impl<S: Simd8> Bins<S> {
    #[inline(always)]
    fn new(s: S, extent: &Extent, count: usize) -> Self {
        let start = s.load(&extent.centers);
        let width = -start.swap_halves() - start;
        let scale = (s.splat(count as f32) / width).min(s.splat(f32::MAX));
        Self { start, scale: scale.zero_unless(s.mask(0b111)) }
    }

    /// The bin of a box's centre on each axis, with a fraction.
    #[inline(always)]
    fn position(&self, s: S, bounds: S::F) -> S::F {
        (bounds::center(s, bounds) - self.start) * self.scale
    }
}
