//! A tree with what it was built over.

use super::build::TreePlan;
use super::dynamic::DynamicTree;
use super::layout::{Tree, TreeRef};
use super::objects::Objects;
use super::sole_objects::SoleObjects;
use crate::boxes::around;
use crate::collections::cache::Cache;
use crate::collections::lazy::Lazy;
use lanecast_core::{Aabb, Error, Quality, Vec3, memory};
use lanecast_scalar::real::Real;
use lanecast_scalar::{Primitive, Primitives, with_primitives};
use lanecast_simd::Isa;
use std::sync::{Arc, OnceLock};

/// A tree, and the primitives that its ids name.
pub struct GeometryTree {
    /// The primitives.
    pub objects: Objects,
    /// The tree.
    pub tree: Tree,
    radius: OnceLock<f64>,
    object_bounds: OnceLock<(Vec<u32>, Vec<Aabb>)>,
    object_tree: Lazy<DynamicTree>,
    sole_objects: Lazy<SoleObjects>,
    /// For the tree over its objects' boxes that `solid` queries make.
    pub cache: Cache,
}

impl GeometryTree {
    /// See [`Tree::build`].
    pub fn new(isa: Isa, objects: Objects, quality: Quality) -> Result<Arc<Self>, Error> {
        Ok(Self::of(Tree::build(isa, &objects, quality)?, objects))
    }

    /// The tree of the objects that a plan was made for, on the current rayon pool.
    pub(crate) fn from_plan(
        isa: Isa,
        plan: TreePlan,
        objects: Objects,
    ) -> Result<Arc<Self>, Error> {
        Ok(Self::of(plan.into_tree(isa, &objects)?, objects))
    }

    /// See [`Tree::refit`].
    pub fn refit(&self, isa: Isa, objects: Objects, threads: usize) -> Result<Arc<Self>, Error> {
        let refit = || self.tree.refit(isa, &self.objects, &objects);
        Ok(Self::of(lanecast_dispatch::install(threads, refit)??, objects))
    }

    fn of(tree: Tree, objects: Objects) -> Arc<Self> {
        let (radius, object_bounds, object_tree, sole_objects, cache) = Default::default();
        Arc::new(Self { tree, objects, radius, object_bounds, object_tree, sole_objects, cache })
    }

    /// The nodes that hold only one object.
    #[inline]
    pub fn sole_objects(&self) -> Result<&SoleObjects, Error> {
        self.sole_objects.get_or_make(|| SoleObjects::new(&self.tree, &self.objects))
    }

    /// The objects that it holds, and the box around each.
    #[inline]
    pub fn object_bounds(&self) -> &(Vec<u32>, Vec<Aabb>) {
        self.object_bounds.get_or_init(|| {
            (0..)
                .zip(self.objects.iter())
                .filter_map(|(id, (_, all))| Some((id, around(all)?)))
                .unzip()
        })
    }

    /// A tree over [those boxes](Self::object_bounds), whose items are their indices.
    pub fn object_tree(&self, isa: Isa) -> Result<TreeRef<'_>, Error> {
        let boxes = &self.object_bounds().1;
        let build = || {
            DynamicTree::new(isa, &memory::collect(0..boxes.len() as u32)?, memory::copy(boxes)?)
        };
        // The pool's threads may be waiting for this.
        self.object_tree
            .get_or_make(|| lanecast_dispatch::install(1, build)?)
            .map(DynamicTree::view)
    }

    /// Whether it has any primitives of an object.
    #[inline]
    pub fn holds(&self, object: u32) -> bool {
        (object as usize) < self.objects.count() && self.objects.primitives(object).count() > 0
    }

    /// The radius of a sphere that holds the primitives, about the middle of the tree's box.
    #[inline(always)]
    pub fn radius(&self, middle: impl FnOnce() -> Vec3<f64>) -> f64 {
        *self.radius.get_or_init(|| {
            let middle = middle();
            let farthest = |all: &Primitives| {
                if let Some(field) = all.height_field() {
                    let steps = field.vertices().map(|vertex| Vec3::from(vertex) - middle);
                    return steps.fold(0.0, |most: f64, step| step.dot(step).greater(most)).sqrt();
                }
                with_primitives!(all, |get| (0..all.count())
                    .map(|i| get(i).farthest_from(middle))
                    .fold(0.0, |most: f64, own| own.greater(most)))
            };
            self.objects.iter().map(|(_, all)| farthest(all)).fold(0.0, f64::max)
        })
    }
}
