//! The walk through both levels of a scene: the planes, the shared tree, then each instance.

use super::instances::InstanceTree;
use super::object::Object;
use super::tree::SceneTree;
use crate::bvh::{
    filter::{Condition, Filter, FilterStack, Side},
    geometry_tree::GeometryTree,
    labels::Passing,
    layout::{Link, TreeRef},
    sieve::{Sieve, Skips},
};
use crate::seams::SeamEdges;
use crate::walk::stack::Child;
use crate::walk::visitor::{NodeTest, walk};
use lanecast_core::{Ray, SceneHit, TreeHit};
use lanecast_scalar::affine::Affine;
use lanecast_simd::{Isa, Simd8, vectorize};

/// A query on a whole scene. Its answer must not depend on the order of the visits.
pub(crate) trait SceneVisitor<'f> {
    /// What [`instance_test`](Self::instance_test) gives.
    type Test<S: Simd8>: NodeTest<S>;

    /// It is shown only what passes this.
    fn filter(&self) -> Filter<'f>;

    /// Its test on the tree over the instances.
    fn instance_test<S: Simd8>(&self, s: S, instances: &InstanceTree) -> Self::Test<S>;

    /// The entry in that test past which it wants nothing more.
    fn bound(&self) -> f32;

    /// Whether a near result lowers the bound, so that the nearest instance is worth looking for.
    #[inline(always)]
    fn narrows(&self) -> bool {
        true
    }

    fn visit_planes(&mut self, id: u32, planes: &Object);

    fn visit_tree(&mut self, tree: PlacedTree<'_>);
}

/// An object, and its geometry's own tree.
#[derive(Clone, Copy)]
pub(crate) struct Instance<'a> {
    pub id: u32,
    pub object: &'a Object,
    pub tree: &'a GeometryTree,
}

impl<'a> Instance<'a> {
    #[inline(always)]
    pub fn new((id, object): (u32, &'a Object)) -> Option<Self> {
        Some(Self { id, object, tree: object.geometry.tree()? })
    }

    #[inline(always)]
    pub fn placed(self, side: Side) -> PlacedTree<'a> {
        PlacedTree {
            geometry: self.tree,
            map: self.object.map.as_ref(),
            object: Some(self.id),
            seams: self.object.map.as_ref().and(self.object.geometry.seam_edges()),
            sieve: Sieve::of_side(side),
        }
    }
}

/// The shared tree, or an instance's.
#[derive(Clone, Copy)]
pub(crate) struct PlacedTree<'a> {
    pub geometry: &'a GeometryTree,
    /// None for the identity.
    pub map: Option<&'a Affine>,
    /// None for the shared tree, which holds many.
    pub object: Option<u32>,
    /// Only an instance that has a transform has them.
    pub seams: Option<&'a SeamEdges>,
    sieve: Sieve<'a>,
}

impl<'a> PlacedTree<'a> {
    /// A tree that is in no scene, as an object with this id.
    #[inline(always)]
    pub fn alone(geometry: &'a GeometryTree, map: Option<&'a Affine>, id: u32) -> Self {
        Self { geometry, map, object: Some(id), seams: None, sieve: Sieve::OPEN }
    }

    /// What the query sees of it.
    #[inline(always)]
    pub fn view(&self) -> TreeRef<'a> {
        self.geometry.tree.view().through(self.sieve)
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

    /// One of its hits, as the scene's.
    #[inline(always)]
    pub fn scene_hit(&self, hit: TreeHit) -> SceneHit {
        let (object, primitive) = self.locate(hit.id);
        SceneHit { crossing: hit.crossing, object, primitive }
    }
}

impl SceneTree {
    /// None if the filter leaves nothing of it. The result may point into `storage`.
    #[inline(always)]
    pub(crate) fn shared_tree<'a>(
        &'a self,
        filter: Filter<'a>,
        storage: &'a mut Option<Skips<'a>>,
    ) -> Option<PlacedTree<'a>> {
        let is_plain = filter.condition == Condition::NONE && filter.stack.is_none();
        let sieve = if is_plain && self.labels.shows_all() {
            Sieve::of_side(filter.side)
        } else if self.labels.some_share(filter.condition.mask) {
            self.shared_sieve(filter.condition, filter.side, filter.stack, storage)?
        } else {
            return None;
        };
        Some(PlacedTree { geometry: &self.shared, map: None, object: None, seams: None, sieve })
    }

    /// It takes a filter's fields apart, so that an unfiltered query need not store them.
    #[inline(never)]
    fn shared_sieve<'a>(
        &'a self,
        condition: Condition,
        side: Side,
        stack: Option<&'a FilterStack>,
        storage: &'a mut Option<Skips<'a>>,
    ) -> Option<Sieve<'a>> {
        match self.labels.passing(Filter { condition, side, stack }) {
            Passing::Nothing => None,
            passing => Some(Sieve::new(side, passing, &self.labels, storage)),
        }
    }

    /// Shows a visitor everything that it may want. This does not allocate.
    #[inline]
    pub(crate) fn visit<'f>(&self, isa: Option<Isa>, visitor: &mut impl SceneVisitor<'f>) {
        let filter = visitor.filter();
        for (id, planes) in self.plane_objects().filter(|own| filter.sees(own.1)) {
            visitor.visit_planes(id, planes);
        }
        if let Some(shared) = self.shared_tree(filter, &mut None) {
            visitor.visit_tree(shared);
        }
        if !self.instances.is_empty() {
            self.visit_instances(isa, visitor);
        }
    }

    /// The last part of [`visit`](Self::visit) alone.
    pub(crate) fn visit_instances<'f>(
        &self,
        isa: Option<Isa>,
        visitor: &mut impl SceneVisitor<'f>,
    ) {
        vectorize!(isa.unwrap_or(Isa::PORTABLE) => |s| walk_instances(s, self, visitor))
    }
}

#[inline(always)]
fn walk_instances<'f, S: Simd8>(s: S, scene: &SceneTree, visitor: &mut impl SceneVisitor<'f>) {
    let (tree, test) = (scene.instances.tree.view(), visitor.instance_test(s, &scene.instances));
    // Around a point, the walk's order is rough. So the instance with the nearest box goes first,
    // and its result rules out most others.
    let mut first = Link::END;
    if test.octant().is_none() && visitor.narrows() {
        walk(s, tree, &test, visitor.bound(), |Child { link, entry }| {
            first = link;
            entry.next_down()
        });
        visit_instance(scene, first, visitor);
    }
    walk(s, tree, &test, visitor.bound(), |Child { link, .. }| {
        if link != first {
            visit_instance(scene, link, visitor);
        }
        visitor.bound()
    });
}

#[inline(always)]
fn visit_instance<'f>(scene: &SceneTree, link: Link, visitor: &mut impl SceneVisitor<'f>) {
    if link != Link::END
        && let Some(instance) = scene.instance_at(link)
        && visitor.filter().sees(instance.object)
    {
        visitor.visit_tree(instance.placed(visitor.filter().side));
    }
}
