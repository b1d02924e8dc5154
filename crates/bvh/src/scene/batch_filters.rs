//! The filters of a batch of queries.

use super::object::Object;
use crate::filter::{EVERY_BIT, Filter, FilterStack};
use lanecast_core::{Error, ErrorKind, INVALID_ID, error};

impl Filter<'_> {
    /// Whether an object passes.
    #[inline(always)]
    pub fn sees(self, object: &Object) -> bool {
        self.passes(object.label())
    }
}

/// The filters of many queries: the scene's, narrowed by each query's own mask and group.
#[derive(Clone, Copy, Debug)]
pub struct Filters<'a> {
    scene: &'a FilterStack,
    /// The part of the filter that all the queries share.
    pub common: Filter<'a>,
    /// A mask for each query.
    pub masks: Option<&'a [u32]>,
    /// A group to ignore for each query.
    pub ignored: Option<&'a [u32]>,
}

impl<'a> Filters<'a> {
    /// Each query has only the scene's filters.
    #[inline]
    pub fn new(scene: &'a FilterStack) -> Self {
        Self { scene, common: scene.filter(), masks: None, ignored: None }
    }

    /// Gives each query a mask too.
    pub fn with_masks(mut self, masks: &'a [u32]) -> Self {
        // These take the place of the common mask, which must still hold.
        if self.common.condition.mask != EVERY_BIT {
            self.common.stack = Some(self.scene);
        }
        Self { masks: Some(masks), ..self }
    }

    /// Gives each query a group to ignore too.
    pub fn with_ignored(mut self, groups: &'a [u32]) -> Self {
        if self.common.condition.ignored != INVALID_ID {
            self.common.stack = Some(self.scene);
        }
        Self { ignored: Some(groups), ..self }
    }

    /// Each query's mask, if they were given any.
    #[inline]
    pub fn masks(&self) -> Option<&'a [u32]> {
        self.masks
    }

    /// Each query's group to ignore, if they were given any.
    #[inline]
    pub fn ignored(&self) -> Option<&'a [u32]> {
        self.ignored
    }

    /// The filter of one query.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Filter<'a> {
        let mut filter = self.common;
        if let Some(masks) = self.masks {
            filter.condition.mask = masks[index];
        }
        if let Some(groups) = self.ignored {
            filter.condition.ignored = groups[index];
        }
        filter
    }

    /// Whether the queries' filters may differ.
    #[inline(always)]
    pub fn vary(&self) -> bool {
        self.masks.is_some() || self.ignored.is_some()
    }

    /// The filters of the queries from `first` on.
    #[inline(always)]
    pub fn skip(self, first: usize) -> Self {
        let [masks, ignored] = [self.masks, self.ignored].map(|all| all.map(|all| &all[first..]));
        Self { masks, ignored, ..self }
    }

    /// Checks that there is one for each of `count` queries, which are called `name`.
    pub fn check(&self, count: usize, name: &str) -> Result<(), Error> {
        for (option, all) in [("masks", self.masks), ("groups to ignore", self.ignored)] {
            if let Some(number) = all.map(<[u32]>::len).filter(|&number| number != count) {
                let message = format!("there are {number} {option} but {count} {name}");
                return Err(error(ErrorKind::InvalidArgument, message));
            }
        }
        Ok(())
    }
}
