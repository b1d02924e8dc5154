//! The walk through both levels of a scene: the planes, the shared tree, then each instance.

use super::instances::InstanceTree;
use super::object::Object;
use super::placed_tree::PlacedTree;
use super::tree::SceneTree;
use crate::filter::{Condition, Filter, FilterStack, Side};
use crate::tree::{LeafFilter, Link, Passing, SkipRules};
use crate::walk::{Child, NodeTest, walk, walk_in_any_order};
use lanecast_simd::{Isa, Simd8, vectorize};

/// A query on a whole scene. Its answer must not depend on the order of the visits.
pub trait SceneVisitor<'f> {
    /// What [`instance_test`](Self::instance_test) gives.
    type Test<S: Simd8>: NodeTest<S>;

    /// The visitor is shown only the objects that pass this filter.
    fn filter(&self) -> Filter<'f>;

    /// The node test for the tree over the instances.
    fn instance_test<S: Simd8>(&self, s: S, instances: &InstanceTree) -> Self::Test<S>;

    /// The entry in that test past which it wants nothing more.
    fn bound(&self) -> f32;

    /// Whether a near result lowers the bound, so that the nearest instance is worth looking for. If not,
    /// the bound changes only by turning negative, which ends the search.
    #[inline(always)]
    fn narrows(&self) -> bool {
        true
    }

    /// Tests an object that is made of planes.
    fn visit_planes(&mut self, id: u32, planes: &Object);

    /// Searches the shared tree, or an instance's tree.
    fn visit_tree(&mut self, tree: PlacedTree<'_>);
}

impl SceneTree {
    /// The shared tree under a filter; none if nothing in it passes. The result may point into
    /// `storage`.
    #[inline(always)]
    pub fn shared_tree<'a>(
        &'a self,
        filter: Filter<'a>,
        storage: &'a mut Option<SkipRules<'a>>,
    ) -> Option<PlacedTree<'a>> {
        let is_plain = filter.condition == Condition::NONE && filter.stack.is_none();
        let leaf_filter = if is_plain && self.labels.shows_all() {
            LeafFilter::of_side(filter.side)
        } else if self.labels.some_share(filter.condition.mask) {
            self.shared_leaf_filter(filter.condition, filter.side, filter.stack, storage)?
        } else {
            return None;
        };
        Some(PlacedTree {
            geometry: &self.shared,
            map: None,
            object: None,
            seams: None,
            leaf_filter,
        })
    }

    /// It takes a filter's fields apart, so that an unfiltered query need not store them.
    #[inline(never)]
    fn shared_leaf_filter<'a>(
        &'a self,
        condition: Condition,
        side: Side,
        stack: Option<&'a FilterStack>,
        storage: &'a mut Option<SkipRules<'a>>,
    ) -> Option<LeafFilter<'a>> {
        match self.labels.passing(Filter { condition, side, stack }) {
            Passing::Nothing => None,
            passing => Some(LeafFilter::new(side, passing, &self.labels, storage)),
        }
    }

    /// Shows a visitor everything that it may want. This does not allocate.
    #[inline]
    pub fn visit<'f>(&self, isa: Option<Isa>, visitor: &mut impl SceneVisitor<'f>) {
        let filter = visitor.filter();
        for (id, planes) in self.plane_objects().filter(|(_, object)| filter.sees(object)) {
            visitor.visit_planes(id, planes);
        }
        if self.shared.tree.bounds().is_some()
            && let Some(shared) = self.shared_tree(filter, &mut None)
        {
            visitor.visit_tree(shared);
        }
        if !self.instances.is_empty() {
            self.visit_instances(isa, visitor);
        }
    }

    /// Visits only the instances.
    pub fn visit_instances<'f>(&self, isa: Option<Isa>, visitor: &mut impl SceneVisitor<'f>) {
        vectorize!(isa.unwrap_or(Isa::PORTABLE) => |s| walk_instances(s, self, visitor))
    }
}

#[inline(always)]
fn walk_instances<'f, S: Simd8>(s: S, scene: &SceneTree, visitor: &mut impl SceneVisitor<'f>) {
    let (tree, test) = (scene.instances.tree.view(), visitor.instance_test(s, &scene.instances));
    if !visitor.narrows() {
        let ahead = |link: Link| match link.is_node() {
            true => tree.prefetch(s, link),
            false => scene.objects.prefetch(s, link.item_id() as u32),
        };
        let bound = visitor.bound();
        return walk_in_any_order(s, (tree, Link::ROOT), &test, bound, ahead, |link| {
            visit_instance(scene, link, visitor);
            visitor.bound() >= 0.0
        });
    }
    // Around a point, the walk's order is rough. So the instance with the nearest box goes first,
    // and its result rules out most others.
    let mut first = Link::END;
    if test.octant().is_none() {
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
