//! A tree in its place in a scene: the shared tree, or an instance's.

use super::object::Object;
use crate::filter::Side;
use crate::geometry::SeamEdges;
use crate::tree::{GeometryTree, LeafFilter, TreeRef};
use lanecast_core::{Ray, SceneHit, TreeHit};
use lanecast_scalar::affine::Affine;

/// An object, and its geometry's own tree.
#[derive(Clone, Copy)]
pub struct Instance<'a> {
    /// The object's id.
    pub id: u32,
    /// The object, with its transform and label.
    pub object: &'a Object,
    /// The tree of its geometry.
    pub tree: &'a GeometryTree,
}

impl<'a> Instance<'a> {
    /// None if the object's geometry has no tree.
    #[inline(always)]
    pub fn new((id, object): (u32, &'a Object)) -> Option<Self> {
        Some(Self { id, object, tree: object.geometry.tree()? })
    }

    /// The instance's tree, for a query that takes one side of each face.
    #[inline(always)]
    pub fn placed(self, side: Side) -> PlacedTree<'a> {
        PlacedTree {
            geometry: self.tree,
            map: self.object.map.as_ref(),
            object: Some(self.id),
            seams: self.object.map.as_ref().and(self.object.geometry.seam_edges()),
            leaf_filter: LeafFilter::of_side(side),
        }
    }
}

/// The shared tree, or an instance's.
#[derive(Clone, Copy)]
pub struct PlacedTree<'a> {
    /// The tree and its primitives.
    pub geometry: &'a GeometryTree,
    /// The transform from the tree's frame to the scene's; none for the identity.
    pub map: Option<&'a Affine>,
    /// The instance's id; none for the shared tree, which holds many objects.
    pub object: Option<u32>,
    /// The seam edges, which only an instance with a transform has.
    pub seams: Option<&'a SeamEdges>,
    /// What the query skips in it.
    pub leaf_filter: LeafFilter<'a>,
}

impl<'a> PlacedTree<'a> {
    /// A tree that is in no scene, as an object with this id.
    #[inline(always)]
    pub fn alone(geometry: &'a GeometryTree, map: Option<&'a Affine>, id: u32) -> Self {
        Self { geometry, map, object: Some(id), seams: None, leaf_filter: LeafFilter::NONE }
    }

    /// The tree with the query's filter applied.
    #[inline(always)]
    pub fn view(&self) -> TreeRef<'a> {
        self.geometry.tree.view().through(self.leaf_filter)
    }

    /// A ray in its frame.
    #[inline(always)]
    pub fn local_ray(&self, ray: &Ray) -> Ray {
        match self.map {
            Some(map) => map.local_ray(ray),
            None => *ray,
        }
    }

    /// The object and primitive that one of its ids stands for.
    #[inline(always)]
    pub fn locate(&self, id: u32) -> (u32, u32) {
        self.object.map_or_else(|| self.geometry.objects.locate(id), |object| (object, id))
    }

    /// Converts a hit in this tree to a hit in the scene.
    #[inline(always)]
    pub fn scene_hit(&self, hit: TreeHit) -> SceneHit {
        let (object, primitive) = self.locate(hit.id);
        SceneHit { crossing: hit.crossing, object, primitive }
    }
}
