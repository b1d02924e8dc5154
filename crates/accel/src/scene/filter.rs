//! Which objects and faces a query sees.

use super::object::{EVERY_BIT, Object};
use crate::bvh::{
    geometry_tree::GeometryTree,
    sieve::{Side, Sieve},
};
use lanecast_core::{Error, ErrorKind, INVALID_ID, error};

/// The filter of one ray, point or sweep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Filter {
    /// It must share a bit with an object's.
    pub mask: u32,
    /// A group, or [`INVALID_ID`].
    pub ignored: u32,
    /// Only rays have one.
    pub side: Side,
}

impl Filter {
    /// It sees every object whose mask is not zero.
    pub const NONE: Self = Self { mask: EVERY_BIT, ignored: INVALID_ID, side: Side::Both };

    /// The same, with another mask.
    #[inline(always)]
    pub fn with_mask(self, mask: u32) -> Self {
        Self { mask, ..self }
    }

    /// Whether an object passes.
    #[inline(always)]
    pub fn sees(self, object: &Object) -> bool {
        (self.mask & object.mask != 0)
            & ((self.ignored != object.group) | (self.ignored == INVALID_ID))
    }

    /// What it leaves of the shared tree, whose objects have every bit and are their own groups.
    #[inline(always)]
    pub(crate) fn sieve(self, shared: &GeometryTree) -> Option<Sieve> {
        let mut sieve = Sieve::new(self.side);
        if shared.holds(self.ignored) {
            let (first, count) = shared.objects.ids(self.ignored);
            sieve = sieve.skipping(first, count);
        }
        (self.mask != 0).then_some(sieve)
    }
}

/// The filters of many queries.
#[derive(Clone, Copy, Debug)]
pub struct Filters<'a> {
    /// What they have in common.
    pub common: Filter,
    /// One for each, in place of its mask.
    pub masks: Option<&'a [u32]>,
    /// One for each, in place of its ignored group.
    pub ignored: Option<&'a [u32]>,
}

impl From<Filter> for Filters<'_> {
    fn from(common: Filter) -> Self {
        Self { common, masks: None, ignored: None }
    }
}

impl Filters<'_> {
    /// That of one query.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Filter {
        let mask = self.masks.map_or(self.common.mask, |masks| masks[index]);
        Filter {
            mask,
            ignored: self.ignored.map_or(self.common.ignored, |all| all[index]),
            ..self.common
        }
    }

    /// Whether they may differ.
    #[inline(always)]
    pub fn vary(&self) -> bool {
        self.masks.is_some() || self.ignored.is_some()
    }

    /// Those from `first` on.
    #[inline(always)]
    pub(crate) fn skip(self, first: usize) -> Self {
        let [masks, ignored] = [self.masks, self.ignored].map(|all| all.map(|all| &all[first..]));
        Self { masks, ignored, ..self }
    }

    /// Checks that there is one for each of `count` queries, which are called `name`.
    pub fn check(&self, count: usize, name: &str) -> Result<(), Error> {
        for (own, all) in [("masks", self.masks), ("groups to ignore", self.ignored)] {
            if let Some(number) = all.map(<[u32]>::len).filter(|&number| number != count) {
                let message = format!("there are {number} {own} but {count} {name}");
                return Err(error(ErrorKind::InvalidArgument, message));
            }
        }
        Ok(())
    }
}
