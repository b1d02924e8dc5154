use super::geometry::Geometry;
use crate::space::{Origin, Transform};
use lanecast_bvh::filter::{Filter, FilterStack};
use lanecast_bvh::options::{QueryOptions, WalkOptions};
use lanecast_bvh::scene::SceneTree;
use lanecast_core::{Aabb, Backend, Quality};
use lanecast_dispatch::float_mode::in_default_briefly;
use lanecast_simd::Isa;
use std::{fmt, sync::Arc};

/// Objects that are ready for queries.
///
/// A scene that is shared never changes, so any number of threads may query it, and none can see it
/// half updated. [`edit`](Self::edit) makes the next one. A clone shares everything.
#[derive(Clone)]
pub struct Scene {
    pub(crate) tree: Arc<SceneTree>,
    pub(crate) isa: Option<Isa>,
    pub(crate) filters: FilterStack,
    pub(super) settings: Settings,
}

impl Scene {
    /// A box around all objects but planes; none if there are no such primitives. It may be loose
    /// around a turned instance.
    pub fn bounds(&self) -> Option<Aabb> {
        self.tree.bounds()
    }

    /// The same for one object; none if no object has the id.
    pub fn object_bounds(&self, id: u32) -> Option<Aabb> {
        in_default_briefly(|| self.tree.get(id)?.bounds())
    }

    /// Where the scene's zero lies in the user's frame.
    pub fn origin(&self) -> Origin {
        self.settings.origin
    }

    /// The ids of the objects, in order.
    pub fn ids(&self) -> impl Iterator<Item = u32> + '_ {
        self.tree.objects().map(|(id, _)| id)
    }

    /// An object's geometry, if there is one with the id.
    pub fn geometry(&self, id: u32) -> Option<&Geometry> {
        self.tree.get(id).map(|object| Geometry::from_shared(&object.geometry))
    }

    /// An object's transform, if there is one with the id.
    pub fn transform(&self, id: u32) -> Option<Transform> {
        self.tree
            .get(id)
            .map(|object| object.map.map_or(Transform::IDENTITY, |map| Transform(map.columns)))
    }

    /// An object's mask, if there is one with the id.
    pub fn mask(&self, id: u32) -> Option<u32> {
        self.tree.get(id).map(|object| object.mask)
    }

    /// The number to [ignore](crate::Filter::ignore) to leave an object out, if there is one with the
    /// id. That is its group. If it is in none, it is its id, or [`INVALID_ID`](crate::INVALID_ID) if
    /// a group has that number.
    pub fn group(&self, id: u32) -> Option<u32> {
        self.tree.get(id).map(|object| object.label().group)
    }

    /// The back end that queries use by default. It is never [`Backend::Auto`].
    pub fn backend(&self) -> Backend {
        Isa::backend(self.isa)
    }

    /// The memory that the scene's trees and placements take, beyond its geometries.
    pub fn tree_bytes(&self) -> usize {
        self.tree.bytes()
    }

    /// The filter of a query that adds none of its own.
    #[inline(always)]
    pub(crate) fn filter(&self) -> Filter<'_> {
        self.filters.filter()
    }

    /// The options that a query on many inputs starts with.
    #[inline]
    pub(crate) fn options(&self) -> QueryOptions<'_> {
        QueryOptions::new(&self.filters, self.isa)
    }

    /// The options of a query on one input.
    #[inline(always)]
    pub(crate) fn walk_options(&self) -> WalkOptions<'_> {
        WalkOptions { isa: self.isa, filter: self.filter() }
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene")
            .field("objects", &self.tree.objects().count())
            .field("backend", &self.backend())
            .finish_non_exhaustive()
    }
}

/// What an edit inherits.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Settings {
    pub quality: Quality,
    pub backend: Backend,
    pub threads: usize,
    pub origin: Origin,
}
