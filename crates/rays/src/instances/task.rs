//! A part of a batch, and the instances that it is cast at.

use crate::batch::Part;
use lanecast_bvh::filter::Filter;
use lanecast_bvh::scene::{Filters, SceneTree};
use lanecast_simd::Isa;

pub(crate) struct Task<'a> {
    pub scene: &'a SceneTree,
    pub isa: Option<Isa>,
    pub part: &'a Part<'a>,
    pub filters: Filters<'a>,
}

impl Task<'_> {
    #[inline(always)]
    pub fn filter(&self, index: usize) -> Filter<'_> {
        self.filters.get(self.part.rays.start + index)
    }

    /// The filter of some rays, if they all have the same.
    #[inline(always)]
    pub fn common_filter(&self, mut rays: impl Iterator<Item = usize>) -> Option<Filter<'_>> {
        let first = self.filter(rays.next()?);
        (!self.filters.vary() || rays.all(|ray| self.filter(ray) == first)).then_some(first)
    }
}
