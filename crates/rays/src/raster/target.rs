//! What a tile is cast at, and the trees that it entered there.

use super::fit::TileView;
use super::projection::Projection;
use lanecast_bvh::filter::{Filter, Side};
use lanecast_bvh::scene::{PlacedTree, SceneTree};
use lanecast_bvh::tree::{LeafFilter, Link, Tree, TreeRef};
use lanecast_core::Aabb;
use lanecast_simd::{RayLanes, Simd, affine};

/// One level of a scene.
#[derive(Clone, Copy)]
pub(crate) enum Target<'a> {
    Shared(&'a Tree, LeafFilter<'a>),
    Instances(&'a SceneTree, Filter<'a>),
}

/// The tree that a walk starts in.
pub(super) struct Root<'a> {
    pub tree: TreeRef<'a>,
    pub bounds: Aabb,
    /// How much its boxes must grow for each unit of a ray's origin.
    pub growth: f64,
}

impl Root<'_> {
    /// A tile's rays as the tree sees them, and how much its boxes grow for them.
    pub fn project(&self, tile: &TileView) -> Option<(Projection, f32)> {
        let margin = ((self.growth * tile.origin_size()) as f32).next_up();
        let grown =
            Aabb::new(self.bounds.min.map(|x| x - margin), self.bounds.max.map(|x| x + margin));
        Some((tile.project(None, &grown)?, if self.growth == 0.0 { 0.0 } else { margin }))
    }
}

/// An instance that a tile entered.
#[derive(Clone, Copy)]
pub(super) struct Entered {
    /// Its link in the tree over the instances.
    pub item: Link,
    /// The cells whose rays may cross it at a seam.
    pub seam_cells: u64,
}

/// A tree of the target, and some rays in its frame.
pub(super) struct LocalRays<'a, S: Simd> {
    pub tree: TreeRef<'a>,
    /// The instance, if it is one.
    pub placed: Option<PlacedTree<'a>>,
    pub rays: RayLanes<S>,
}

impl<'a> Target<'a> {
    /// The side of each face that rays hit.
    #[inline(always)]
    pub(super) fn side(&self) -> Side {
        match self {
            Self::Shared(_, filter) => filter.side(),
            Self::Instances(_, filter) => filter.side,
        }
    }

    /// None if it is empty, or a tile's rays may be too slow for it.
    #[inline(always)]
    pub(super) fn root(&self) -> Option<Root<'a>> {
        match *self {
            Self::Shared(tree, filter) => Some(Root {
                tree: tree.view().through(filter),
                bounds: tree.bounds()?,
                growth: 0.0,
            }),
            Self::Instances(SceneTree { instances, .. }, _) => {
                let root = Root {
                    tree: instances.tree.view(),
                    bounds: instances.tree.bounds()?,
                    growth: instances.growth,
                };
                (instances.min_speed < 1e-12).then_some(root)
            }
        }
    }

    /// Takes some rays to one of the trees that were entered. The shared tree has no entry.
    #[inline(always)]
    pub(super) fn local<S: Simd>(
        &self,
        s: S,
        entered: Option<&Entered>,
        mut rays: RayLanes<S>,
    ) -> Option<LocalRays<'a, S>> {
        let (scene, filter) = match *self {
            Self::Shared(tree, filter) => {
                return Some(LocalRays { tree: tree.view().through(filter), placed: None, rays });
            }
            Self::Instances(scene, filter) => (scene, filter),
        };
        let entered = entered?;
        let placed = scene.instance_at(entered.item)?.placed(filter.side);
        if let Some(map) = placed.map {
            rays = affine::local_rays(s, map, &rays);
        }
        Some(LocalRays { tree: placed.view(), placed: Some(placed), rays })
    }
}

impl<S: Simd> LocalRays<'_, S> {
    /// The instance's id, or zero.
    #[inline(always)]
    pub fn object(&self) -> u32 {
        self.placed.and_then(|placed| placed.object).unwrap_or(0)
    }
}
