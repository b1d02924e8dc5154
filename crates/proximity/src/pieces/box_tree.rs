//! A tree over plain boxes, for searches within one mesh and among a scene's meshes.

use crate::distance::PrunableMeasure;
use lanecast_bvh::boxes::holds;
use lanecast_bvh::tree::{Objects, Tree};
use lanecast_bvh::walk::{Child, PointTest, walk};
use lanecast_core::{Aabb, Error, Quality, Vec3, memory};
use lanecast_scalar::Primitives;
use lanecast_scalar::measure::Distance;
use lanecast_simd::{Isa, Portable, lanes_in};
use std::sync::Arc;

/// Up to this many boxes are quicker to scan than to put in a tree.
const FEW: usize = 8;

/// A tree over boxes. Its shape and the order of its visits are the same on every back end.
#[derive(Default)]
pub(crate) struct BoxTree {
    items: Vec<(u32, Aabb)>,
    tree: Option<Tree>,
}

impl BoxTree {
    /// Builds the tree on the calling thread, over finite boxes that each have a number of the
    /// caller's.
    pub fn new(items: impl IntoIterator<Item = (u32, Aabb)>) -> Result<Self, Error> {
        let items = memory::gather(items)?;
        if items.len() <= FEW {
            return Ok(Self { items, tree: None });
        }
        let boxes = Primitives::Boxes(memory::collect(items.iter().map(|item| item.1))?);
        let objects = Objects::new(vec![Arc::new(boxes)])?;
        let build = || Tree::build(Isa::PORTABLE, &objects, Quality::Fast);
        Ok(Self { items, tree: Some(lanecast_dispatch::install(1, build)??) })
    }

    /// Calls `found` with the number of each box that holds a point.
    #[inline]
    pub fn each_holding(
        &self,
        point: Vec3<f64>,
        mut found: impl FnMut(u32) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut outcome = Ok(());
        if !self.items.is_empty() {
            self.each_near(point, Vec3::default(), 0.0, &mut |number, bounds| {
                if outcome.is_ok() && holds(bounds, point) {
                    outcome = found(number);
                }
                0.0
            });
        }
        outcome
    }

    /// Calls `found` with each box within a distance of the one that has this centre and half size, and
    /// perhaps with others. That returns the distance from then on; a negative one ends the search.
    pub fn each_near(
        &self,
        center: Vec3<f64>,
        half: Vec3<f64>,
        mut distance: f64,
        found: &mut dyn FnMut(u32, &Aabb) -> f64,
    ) {
        let bound = |distance: f64| match distance {
            ..0.0 => f32::NEG_INFINITY,
            _ => Distance::bound(distance * distance, 1.0),
        };
        let first_bound = bound(distance);
        let mut offer = |(number, bounds): &(u32, Aabb)| {
            if distance >= 0.0 {
                distance = found(*number, bounds);
            }
            bound(distance)
        };
        let Some(tree) = self.tree.as_ref().map(Tree::view) else {
            return self.items.iter().for_each(|item| _ = offer(item));
        };
        let test = PointTest::around(Portable, center, half);
        walk(Portable, tree, &test, first_bound, |Child { link, .. }| {
            let leaf = tree.stored_leaf(link);
            let items = lanes_in(leaf.used()).map(|lane| &self.items[leaf.id(lane) as usize]);
            items.map(&mut offer).fold(first_bound, f32::min)
        });
    }
}
