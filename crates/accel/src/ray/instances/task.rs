//! A part of a batch, and the instances that it is cast at.

use crate::ray::batch::{Masks, Part};
use crate::scene::SceneTree;

pub(crate) struct Task<'a> {
    pub scene: &'a SceneTree,
    pub part: &'a Part<'a>,
    pub masks: Masks<'a>,
}

impl Task<'_> {
    #[inline(always)]
    pub fn mask(&self, index: usize) -> u32 {
        self.masks.get(self.part.rays.start + index)
    }
}
