//! What a tile is cast at, and the trees that it entered there.

use lanecast_bvh::filter::{Filter, Side};
use lanecast_bvh::scene::{PlacedTree, SceneTree};
use lanecast_bvh::tree::{LeafFilter, Link, Tree, TreeRef};
use lanecast_core::{Aabb, Vec3};
use lanecast_simd::{RayLanes, Simd, affine};

/// One level of a scene.
#[derive(Clone, Copy)]
pub(crate) enum Target<'a> {
    Shared(&'a Tree, LeafFilter<'a>),
    Instances(&'a SceneTree, Filter<'a>),
}

/// An instance that a tile entered.
#[derive(Clone, Copy)]
pub(super) struct Entered {
    /// Its link in the tree over the instances.
    pub item: Link,
    /// The tile's origin in its frame.
    pub origin: [f32; 3],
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

    /// Its first tree, that one's bounds, and how much its boxes must grow for rays from an origin. None if
    /// that has no bound.
    #[inline(always)]
    pub(super) fn root(&self, origin: [f32; 3]) -> Option<(TreeRef<'a>, Option<Aabb>, f32)> {
        let instances = match *self {
            Self::Shared(tree, filter) => {
                return Some((tree.view().through(filter), tree.bounds(), 0.0));
            }
            Self::Instances(scene, _) => &scene.instances,
        };
        let margin = instances.growth * Vec3::from(origin).norm_max();
        // No direction of a tile is as short as this.
        let is_bounded = instances.min_speed < 1e-12 && margin < 1e9;
        is_bounded
            .then(|| (instances.tree.view(), instances.tree.bounds(), (margin as f32).next_up()))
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
            rays.direction = affine::local_rays(s, map, &rays).direction;
            rays.origin = s.splat3(entered.origin);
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
