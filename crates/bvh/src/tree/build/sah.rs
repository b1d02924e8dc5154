//! Top-down building by the surface area heuristic: which kind of split each node gets.

use super::binary::{Forks, Planned, fits_leaf};
use super::binned::ObjectSplit;
use super::bounds::{Extent, Item};
use super::effort::Effort;
use super::sample::Sample;
use super::spatial::Sides;
use super::{bounds, spatial};
use crate::tree::link::{LEAF_SIZE, MAX_DEPTH};
use crate::tree::objects::{MAX_PRIMITIVES, Objects};
use lanecast_core::Error;
use lanecast_simd::{Simd8, vectorize};

/// From here down, items are halved. That takes as many levels as their number has bits (spatial
/// splits at most double it), less three for a leaf's eight, plus two to part the kinds.
pub(super) const MAX_SAH_DEPTH: usize = MAX_DEPTH - (2 * MAX_PRIMITIVES).ilog2() as usize;

/// Two leaves must have less than this share of one's area, to pay for a lane in their parent.
const WORTH_TWO_LEAVES: f64 = 0.85;

#[derive(Clone, Copy)]
pub(super) struct Builder<'a, S> {
    pub s: S,
    pub objects: &'a Objects,
    pub effort: &'a Effort,
}

/// How a node's items were parted.
enum Split {
    /// In place, at this index.
    Objects(usize),
    /// With some items on both sides.
    Space(Sides),
}

impl<S: Simd8> Builder<'_, S> {
    /// Builds a subtree at `depth`.
    pub fn build(self, forks: &mut Forks, items: &mut [Item], depth: usize) -> Planned {
        let extent = vectorize!(self.s, Extent::of(self.s, items));
        self.subtree(forks, items, &extent, self.effort.spare, depth)
    }

    /// Spatial splits may add `spare` items.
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
            Ok(Split::Objects(at)) => items.split_at_mut(*at),
            Ok(Split::Space(sides)) => (&mut items[..sides.first], &mut sides.second[..]),
            Err(error) => return forks.give_up(error.clone()),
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

    /// One leaf; or in place of a large one several, where their boxes are much smaller.
    fn leaves(
        self,
        forks: &mut Forks,
        items: &mut [Item],
        extent: &Extent,
        depth: usize,
    ) -> Planned {
        let mut sides = [*extent; 2];
        if items.len() > 1
            && depth < MAX_SAH_DEPTH
            && bounds::area(&extent.bounds) > self.effort.large_leaf
            && let Some(at) = vectorize!(self.s, self.split_leaf(items, &mut sides))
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

    /// Parts a leaf's items if that pays, with `extents` as for [`Self::split`].
    #[inline(always)]
    fn split_leaf(self, items: &mut [Item], extents: &mut [Extent; 2]) -> Option<usize> {
        let (s, extent) = (self.s, extents[0]);
        let split =
            ObjectSplit::find::<8>(s, &Sample::new(items, &extent, true), &extent).ok()??;
        let area = bounds::area(&split.sides[0]) + bounds::area(&split.sides[1]);
        if area >= WORTH_TWO_LEAVES * bounds::area(&extent.bounds) {
            return None;
        }
        let at = split.part(s, items);
        *extents = [Extent::of(s, &items[..at]), Extent::of(s, &items[at..])];
        Some(at)
    }

    /// Parts the items. `extents` holds theirs on entry, and the two sides' on return.
    #[inline(always)]
    fn split(
        self,
        items: &mut [Item],
        extents: &mut [Extent; 2],
        spare: usize,
        depth: usize,
    ) -> Result<Split, Error> {
        let (s, extent, count) = (self.s, extents[0], items.len());
        let at = if count <= LEAF_SIZE {
            part_kinds(items)
        } else if depth >= MAX_SAH_DEPTH {
            part_at_median(items, &extent)
        } else {
            let sample = Sample::new(items, &extent, self.effort.bins_all);
            let split = match count {
                ..64 => ObjectSplit::find::<8>(s, &sample, &extent),
                64..1024 => ObjectSplit::find::<16>(s, &sample, &extent),
                _ => ObjectSplit::find::<32>(s, &sample, &extent),
            }?;
            let (cost, overlap) = match &split {
                Some(split) => (split.cut.cost, split.overlap(s)),
                None => (f32::INFINITY, extent.bounds),
            };
            let objects = self.objects;
            if spare > 0
                && spatial::may_pay(s, &extent, &overlap, self.effort.least_overlap(count))
                && let Some(plane) =
                    vectorize!(s, spatial::find(s, objects, &sample, &extent, cost))?
                && let Some(sides) =
                    vectorize!(s, spatial::part(s, objects, items, plane, spare, extents))?
            {
                return Ok(Split::Space(sides));
            }
            match split {
                Some(split) => split.part(s, items),
                None => part_at_median(items, &extent),
            }
        };
        *extents = [Extent::of(s, &items[..at]), Extent::of(s, &items[at..])];
        Ok(Split::Objects(at))
    }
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
