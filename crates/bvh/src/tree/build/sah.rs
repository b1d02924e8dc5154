//! Top-down splitting by the binned surface area heuristic: Wald, "On Fast Construction of
//! SAH-based Bounding Volume Hierarchies" (2007).

use super::binary::{Forks, Planned, fits_leaf};
use super::bounds::{Extent, Item};
use super::cut::Cut;
use super::{bounds, cut, spatial};
use crate::tree::link::{LEAF_SIZE, MAX_DEPTH};
use crate::tree::objects::{MAX_PRIMITIVES, Objects};
use lanecast_core::Error;
use lanecast_simd::{Floats8, Lanes, Mask, Simd8, vectorize};

/// From here down, items are halved. That takes as many levels as their number has bits (spatial
/// splits at most double it), less three for a leaf's eight, plus two to part the kinds.
pub(super) const MAX_SAH_DEPTH: usize = MAX_DEPTH - (2 * MAX_PRIMITIVES).ilog2() as usize;

/// Two leaves must have less than this share of one's area, to pay for a lane in their parent.
const WORTH_TWO_LEAVES: f64 = 0.85;

#[derive(Clone, Copy)]
pub(super) struct Builder<'a, S> {
    pub s: S,
    pub objects: &'a Objects,
    /// Whether to split primitives and small leaves.
    pub is_thorough: bool,
}

/// How a node's items were parted.
enum Split {
    /// In place, at this index.
    Objects(usize),
    /// Into two new lists, with some items in both.
    Space([Vec<Item>; 2]),
    /// Not at all.
    Failed(Error),
}

impl<S: Simd8> Builder<'_, S> {
    /// Builds a subtree at `depth`. Spatial splits may add as many items as there are.
    pub fn build(self, forks: &mut Forks, items: &mut [Item], depth: usize) -> Planned {
        let spare = if self.is_thorough { items.len() } else { 0 };
        let extent = vectorize!(self.s, Extent::of(self.s, items));
        self.subtree(forks, items, &extent, spare, depth)
    }

    fn subtree(
        self,
        forks: &mut Forks,
        items: &mut [Item],
        extent: &Extent,
        spare: usize,
        depth: usize,
    ) -> Planned {
        if fits_leaf(items) {
            return self.leaves(forks, items, extent, depth);
        }
        let count = items.len();
        let mut extents = [*extent; 2];
        let mut split = vectorize!(self.s, self.split(items, &mut extents, spare, depth));
        let (first, second) = match &mut split {
            Split::Objects(at) => items.split_at_mut(*at),
            Split::Space([first, second]) => (&mut first[..], &mut second[..]),
            Split::Failed(error) => return forks.give_up(error.clone()),
        };
        let total = first.len() + second.len();
        let spare = spare + count - total;
        let first_spare = (spare as u64 * first.len() as u64 / total as u64) as usize;
        forks.fork(
            count,
            |forks| self.subtree(forks, first, &extents[0], first_spare, depth + 1),
            |forks| self.subtree(forks, second, &extents[1], spare - first_spare, depth + 1),
        )
    }

    /// One leaf; or for a thorough build several, where their boxes are much smaller.
    fn leaves(
        self,
        forks: &mut Forks,
        items: &mut [Item],
        extent: &Extent,
        depth: usize,
    ) -> Planned {
        let mut sides = [*extent; 2];
        if self.is_thorough
            && items.len() > 1
            && depth < MAX_SAH_DEPTH
            && let Some((at, _)) =
                vectorize!(self.s, cut_objects::<S, 8>(self.s, items, extent, &mut sides))
            && bounds::area(&sides[0].bounds) + bounds::area(&sides[1].bounds)
                < WORTH_TWO_LEAVES * bounds::area(&extent.bounds)
        {
            let (first, second) = items.split_at_mut(at);
            return forks.fork(
                LEAF_SIZE,
                |forks| self.leaves(forks, first, &sides[0], depth + 1),
                |forks| self.leaves(forks, second, &sides[1], depth + 1),
            );
        }
        Planned::leaf(items, items.len(), extent.bounds)
    }

    /// Parts the items. `extents` holds theirs on entry, and the two sides' on return.
    #[inline(always)]
    fn split(
        self,
        items: &mut [Item],
        extents: &mut [Extent; 2],
        spare: usize,
        depth: usize,
    ) -> Split {
        let (s, extent) = (self.s, extents[0]);
        let at = match items.len() {
            ..=LEAF_SIZE => Some(part_kinds(items)),
            _ if depth >= MAX_SAH_DEPTH => None,
            count => {
                let cut = match count {
                    ..64 => cut_objects::<S, 8>(s, items, &extent, extents),
                    64..1024 => cut_objects::<S, 16>(s, items, &extent, extents),
                    _ => cut_objects::<S, 32>(s, items, &extent, extents),
                };
                if spare > 0 && spatial::may_pay(s, &extent, extents) {
                    let cost = cut.map_or(f32::INFINITY, |(_, cost)| cost);
                    let sides =
                        vectorize!(s, spatial::split(s, self.objects, items, &extent, cost, spare));
                    match sides {
                        Ok(Some(sides)) => {
                            *extents = [Extent::of(s, &sides[0]), Extent::of(s, &sides[1])];
                            return Split::Space(sides);
                        }
                        Ok(None) => {}
                        Err(error) => return Split::Failed(error),
                    }
                }
                if let Some((at, _)) = cut {
                    return Split::Objects(at);
                }
                None
            }
        };
        let at = at.unwrap_or_else(|| part_at_median(items, &extent));
        *extents = [Extent::of(s, &items[..at]), Extent::of(s, &items[at..])];
        Split::Objects(at)
    }
}

/// Maps centres to `N` equal bins on each axis.
struct Bins<S: Simd8, const N: usize> {
    start: S::F,
    scale: S::F,
}

impl<S: Simd8, const N: usize> Bins<S, N> {
    #[inline(always)]
    fn new(s: S, extent: &Extent) -> Self {
        let start = s.load(&extent.centers);
        let width = -start.swap_halves() - start;
        let scale = (s.splat(N as f32) / width).min(s.splat(f32::MAX));
        Self { start, scale: scale.zero_unless(s.mask(0b111)) }
    }

    /// The bin on each axis, with a fraction.
    #[inline(always)]
    fn position(&self, s: S, center: S::F) -> S::F {
        ((center - self.start) * self.scale).min(s.splat(N as f32 - 0.5))
    }
}

/// Parts the items at the cheapest cut, and gives its index and cost, unless their centres coincide.
#[inline(always)]
fn cut_objects<S: Simd8, const N: usize>(
    s: S,
    items: &mut [Item],
    extent: &Extent,
    sides: &mut [Extent; 2],
) -> Option<(usize, f32)> {
    let bins = Bins::<S, N>::new(s, extent);
    let (mut boxes, mut counts) = ([[bounds::empty(s); N]; 3], [[0; N]; 3]);
    for item in items.iter() {
        let item = s.load(&item.0);
        let indices = bins.position(s, bounds::center(s, item)).to_integers();
        for axis in 0..3 {
            let bin = indices[axis] as usize % N;
            boxes[axis][bin] = item.min(boxes[axis][bin]);
            counts[axis][bin] += 1;
        }
    }
    let (mut cut, unit) = (Cut::NONE, cut::unit(&extent.bounds));
    for axis in 0..3 {
        cut::cheapest(s, &boxes[axis], [&counts[axis]; 2], axis, unit, &mut cut);
    }
    if cut.cost == f32::INFINITY {
        return None;
    }

    // Lomuto's partition, which needs no branch.
    let (axis, border) = (1 << cut.axis, s.splat(cut.bin as f32));
    let mut at = 0;
    for i in 0..items.len() {
        let item = items[i];
        let center = bounds::center(s, s.load(&item.0));
        let is_first = bins.position(s, center).lt(border).bits() & axis != 0;
        items[i] = items[at];
        items[at] = item;
        at += usize::from(is_first);
    }
    *sides = [Extent::of(s, &items[..at]), Extent::of(s, &items[at..])];
    Some((at, cut.cost))
}

/// Parts the items near the middle of their longest axis, with whole leaves on the first side.
#[inline(never)]
fn part_at_median(items: &mut [Item], extent: &Extent) -> usize {
    let (axis, at) =
        (bounds::longest_axis(&extent.centers), items.len().div_ceil(2 * LEAF_SIZE) * LEAF_SIZE);
    items.select_nth_unstable_by(at, |a, b| a.center(axis).total_cmp(&b.center(axis)));
    at
}

/// Parts one kind of item from the others.
#[inline(never)]
fn part_kinds(items: &mut [Item]) -> usize {
    items.sort_unstable_by_key(Item::kind);
    items.partition_point(|item| item.kind() == items[0].kind())
}
