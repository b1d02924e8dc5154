//! The side and the primitives that a query skips in one tree.

use super::labels::{IdRun, Labels, Passing};
use super::link::{ID_MASK, LEAF_SIZE, Link};
use crate::filter::Side;

/// The rules that a [`LeafFilter`] points to. A query keeps them on its stack.
#[derive(Clone, Copy)]
pub struct SkipRules<'a> {
    side: Side,
    passing: Passing<'a>,
    /// The tree's. Only [`Passing::ByLabel`] needs them.
    labels: Option<&'a Labels>,
}

impl SkipRules<'_> {
    const fn only(side: Side) -> Self {
        Self { side, passing: Passing::AllBut(IdRun::EMPTY), labels: None }
    }

    /// The lanes whose labels fail. It is out of line to keep the loops over leaves small.
    #[cold]
    #[inline(never)]
    fn failing_lanes(&self, biased_ids: &[f32]) -> u32 {
        let (Passing::ByLabel(filter), Some(labels)) = (self.passing, self.labels) else {
            return u32::MAX;
        };
        let ids = biased_ids.iter().map(|id| id.to_bits() & ID_MASK);
        let mut lanes = 0;
        labels.for_each_label(ids, |lane, label| lanes |= u32::from(!filter.passes(label)) << lane);
        lanes
    }

    #[cold]
    #[inline(never)]
    fn skips_node(&self, node: Link) -> bool {
        matches!(
            (self.passing, self.labels),
            (Passing::ByLabel(filter), Some(labels)) if !labels.may_pass_under(node, filter)
        )
    }
}

/// The side and the primitives that a query skips in one tree. It fits in one register, which is
/// zero if nothing is skipped.
#[derive(Clone, Copy)]
pub struct LeafFilter<'a>(Option<&'a SkipRules<'a>>);

impl<'a> LeafFilter<'a> {
    /// The filter that skips nothing.
    pub const NONE: Self = Self(None);

    /// The filter that passes one side of every primitive.
    #[inline(always)]
    pub fn of_side(side: Side) -> Self {
        static SIDES: [SkipRules<'static>; 3] = [
            SkipRules::only(Side::Front),
            SkipRules::only(Side::Back),
            SkipRules::only(Side::Neither),
        ];
        Self(SIDES.get((side as usize).wrapping_sub(1)))
    }

    /// The filter that passes one side of some primitives. It may point into `storage`.
    #[inline(always)]
    pub fn new(
        side: Side,
        passing: Passing<'a>,
        labels: &'a Labels,
        storage: &'a mut Option<SkipRules<'a>>,
    ) -> Self {
        match passing {
            Passing::AllBut(IdRun::EMPTY) => Self::of_side(side),
            _ => Self(Some(storage.insert(SkipRules { side, passing, labels: Some(labels) }))),
        }
    }

    /// Whether the filter skips nothing.
    #[inline(always)]
    pub fn skips_nothing(self) -> bool {
        self.0.is_none()
    }

    /// The side of each face that passes.
    #[inline(always)]
    pub fn side(self) -> Side {
        self.0.map_or(Side::Both, |skips| skips.side)
    }

    /// The lanes that it skips, of the first `count` in a leaf. The other bits mean nothing.
    #[inline(always)]
    pub fn skipped_lanes(self, biased_ids: &[f32; LEAF_SIZE], count: usize) -> u32 {
        let Some(skips) = self.0 else { return 0 };
        match skips.passing {
            Passing::AllBut(IdRun::EMPTY) => 0,
            Passing::AllBut(run) => (0..LEAF_SIZE).fold(0, |lanes, lane| {
                lanes | u32::from(run.contains(biased_ids[lane].to_bits() & ID_MASK)) << lane
            }),
            _ => skips.failing_lanes(&biased_ids[..count]),
        }
    }

    /// Whether it is known to skip everything under a node.
    #[inline(always)]
    pub fn skips_node(self, node: Link) -> bool {
        self.0.is_some_and(|skips| {
            matches!(skips.passing, Passing::ByLabel(_)) && skips.skips_node(node)
        })
    }
}
