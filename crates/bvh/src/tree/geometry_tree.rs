//! A tree with what it was built over.

use super::layout::Tree;
use super::objects::Objects;
use super::sole_objects::SoleObjects;
use crate::boxes::around;
use crate::collections::cache::Cache;
use crate::collections::lazy::Lazy;
use lanecast_core::{Aabb, Error, Quality, Vec3};
use lanecast_scalar::affine::Affine;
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
    sole_objects: Lazy<SoleObjects>,
    /// For the tree over its objects' boxes that `solid` queries make.
    pub cache: Cache,
}

impl GeometryTree {
    /// See [`Tree::build`].
    pub fn new(isa: Isa, objects: Objects, quality: Quality) -> Result<Arc<Self>, Error> {
        Ok(Self::of(Tree::build(isa, &objects, quality)?, objects))
    }

    /// See [`Tree::refit`].
    pub fn refit(&self, objects: Objects) -> Result<Arc<Self>, Error> {
        Ok(Self::of(self.tree.refit(&self.objects, &objects)?, objects))
    }

    fn of(tree: Tree, objects: Objects) -> Arc<Self> {
        let (radius, object_bounds, sole_objects, cache) = Default::default();
        Arc::new(Self { tree, objects, radius, object_bounds, sole_objects, cache })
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

    /// Whether it has any primitives of an object.
    #[inline]
    pub fn holds(&self, object: u32) -> bool {
        (object as usize) < self.objects.count() && self.objects.primitives(object).count() > 0
    }

    /// The corners of a box around the tree under a map. A turned box is loose, so the result is also
    /// held within the image of a bounding sphere, which is not.
    pub fn placed_bounds(&self, bounds: &Aabb, map: &Affine) -> [Vec3<f64>; 2] {
        // A box that stops at the largest `f32` may hold a sphere that reaches twice as far.
        let min = Vec3::from(bounds.min).map(|x| if x == f32::MIN.into() { 2.0 * x } else { x });
        let max = Vec3::from(bounds.max).map(|x| if x == f32::MAX.into() { 2.0 * x } else { x });
        let middle = (min + max) * 0.5;
        let radius = *self.radius.get_or_init(|| {
            let farthest = |all: &Primitives| {
                with_primitives!(all, |get| (0..all.count())
                    .map(|i| get(i).farthest_from(middle))
                    .fold(0.0, f64::max))
            };
            self.objects.iter().map(|(_, all)| farthest(all)).fold(0.0, f64::max)
        });
        let [x, y, z, _] = map.columns.map(|column| Vec3::from(column).map(|x| x * x));
        let (round, square) = ((x + y + z).map(f64::sqrt) * radius, map.reach((max - min) * 0.5));
        let half = Vec3::new(round.x.min(square.x), round.y.min(square.y), round.z.min(square.z));
        [map.point(middle) - half, map.point(middle) + half]
    }
}
