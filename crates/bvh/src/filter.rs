//! Which objects and faces a query sees.

use lanecast_core::INVALID_ID;
use lanecast_simd::{Filtered, Lanes, Mask, Simd};
use std::sync::Arc;

/// The mask of an object or a query that was given none.
pub(crate) const EVERY_BIT: u32 = u32::MAX;

/// The faces that a ray can hit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Zeroable)]
#[repr(u8)]
#[expect(missing_docs, reason = "the variants are the sides")]
pub enum Side {
    #[default]
    Both = 0,
    Front = 1,
    Back = 2,
    Neither = 3,
}

impl Side {
    /// Whether it takes a crossing of the front, or one of the back.
    #[inline(always)]
    pub fn takes(self, front: bool) -> bool {
        self.lanes(front.into()) & 1 != 0
    }

    /// The faces that both take.
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Both, side) | (side, Self::Both) => side,
            _ if self == other => self,
            _ => Self::Neither,
        }
    }

    /// The bits of the lanes that it takes, from those of the lanes that strike the front.
    #[inline(always)]
    pub fn lanes(self, front: u32) -> u32 {
        // Its low bit leaves out the backs, and its high bit the fronts.
        let [backs, fronts] = [self as u32 & 1, self as u32 >> 1].map(|bit| bit.wrapping_sub(1));
        front & fronts | !front & backs
    }

    /// Turns the sure hits on the other side into misses.
    #[inline(always)]
    pub fn sift<S: Simd>(self, s: S, filtered: Filtered<S>) -> Filtered<S> {
        if self == Self::Both {
            return filtered;
        }
        let other = filtered.hit & s.mask(!self.lanes(filtered.det.sign_bits()) & S::ALL);
        Filtered { miss: filtered.miss | other, hit: filtered.hit.and_not(other), ..filtered }
    }
}

/// What a filter looks at in an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label {
    /// A query sees the object only if their masks share a bit.
    pub mask: u32,
    /// The number that a query ignores to leave the object out, or [`INVALID_ID`] if none does.
    pub group: u32,
}

/// What one filter asks of an object's [`Label`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition {
    /// It must share a bit with the object's.
    pub mask: u32,
    /// A group, or [`INVALID_ID`].
    pub ignored: u32,
}

impl Condition {
    /// It passes every object whose mask is not zero.
    pub const NONE: Self = Self { mask: EVERY_BIT, ignored: INVALID_ID };

    #[inline(always)]
    fn passes(self, label: Label) -> bool {
        (self.mask & label.mask != 0)
            & ((self.ignored != label.group) | (self.ignored == INVALID_ID))
    }

    /// The condition that passes only what both do. None if they have two masks or two groups.
    #[inline]
    fn and(self, other: Self) -> Option<Self> {
        let either = |first: u32, second: u32, unset: u32| {
            if first == unset || first == second {
                Some(second)
            } else {
                (second == unset).then_some(first)
            }
        };
        Some(Self {
            mask: either(self.mask, other.mask, EVERY_BIT)?,
            ignored: either(self.ignored, other.ignored, INVALID_ID)?,
        })
    }
}

/// All the filters that were put on a scene. An object must pass each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FilterStack {
    first: Condition,
    /// The conditions that could not be merged into the first. Most scenes have none.
    others: Option<Arc<Vec<Condition>>>,
    side: Side,
}

impl FilterStack {
    /// No filter.
    pub const EMPTY: &'static Self =
        &Self { first: Condition::NONE, others: None, side: Side::Both };

    /// This stack with one more filter on it.
    #[inline]
    pub fn narrowed(&self, condition: Condition, side: Side) -> Self {
        let mut narrowed = Self { side: self.side.and(side), ..self.clone() };
        match self.first.and(condition) {
            Some(both) => narrowed.first = both,
            None if self.conditions().any(|known| known == condition) => {}
            None => Arc::make_mut(narrowed.others.get_or_insert_default()).push(condition),
        }
        narrowed
    }

    /// This stack, with both sides of each face.
    pub fn two_sided(self) -> Self {
        Self { side: Side::Both, ..self }
    }

    /// The filter of a query that adds none of its own.
    #[inline(always)]
    pub fn filter(&self) -> Filter<'_> {
        let stack = self.others.is_some().then_some(self);
        Filter { condition: self.first, side: self.side, stack }
    }

    /// What an object must pass.
    #[inline]
    pub fn conditions(&self) -> impl Iterator<Item = Condition> {
        let others = self.others.as_deref().map_or(&[][..], Vec::as_slice);
        std::iter::once(self.first).chain(others.iter().copied())
    }

    #[cold]
    #[inline(never)]
    fn passes(&self, label: Label) -> bool {
        self.conditions().all(|condition| condition.passes(label))
    }
}

/// The filter of one ray, point or sweep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Filter<'a> {
    /// What an object must pass.
    pub condition: Condition,
    /// The side of each face that rays hit. Other queries ignore it.
    pub side: Side,
    /// The scene's filters, which it must pass too, unless the condition covers them.
    pub stack: Option<&'a FilterStack>,
}

impl Filter<'_> {
    /// It sees every object whose mask is not zero.
    pub const NONE: Self = Self { condition: Condition::NONE, side: Side::Both, stack: None };

    /// Whether it sees an object with this label.
    #[inline(always)]
    pub fn passes(self, label: Label) -> bool {
        self.condition.passes(label) && self.stack.is_none_or(|stack| stack.passes(label))
    }

    /// What an object must pass. Some may come twice.
    #[inline]
    pub fn conditions(self) -> impl Iterator<Item = Condition> {
        let stacked = self.stack.into_iter().flat_map(FilterStack::conditions);
        std::iter::once(self.condition).chain(stacked)
    }
}
