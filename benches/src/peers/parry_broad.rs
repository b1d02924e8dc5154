//! parry3d's `Bvh` as a broad phase, with each choice that can affect its speed.

use lanecast::{Aabb, Plane, Ray};
use parry3d::bounding_volume::Aabb as TheirAabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhNode, BvhWorkspace, TraversalAction};
use parry3d::query;

use super::plain::is_in_view;

pub const STRATEGIES: [BvhBuildStrategy; 2] = [BvhBuildStrategy::Binned, BvhBuildStrategy::Ploc];

/// parry detects changes only with a margin above zero. This one rounds away, so pairs stay exact.
const LEAST_MARGIN: f32 = f32::MIN_POSITIVE;

#[derive(Clone, Copy, Debug)]
pub enum Refit {
    /// The whole tree, which it also puts in order.
    Full,
    InPlace,
    /// Only the paths above the boxes that moved.
    Partial,
}

#[derive(Clone, Copy, Debug)]
pub enum Walk {
    Traverse,
    Leaves,
}

#[derive(Default)]
pub struct Tree {
    bvh: Bvh,
    workspace: BvhWorkspace,
    moved_before: Vec<u32>,
    pub pairs: Vec<[u32; 2]>,
}

fn convert(aabb: &Aabb) -> TheirAabb {
    TheirAabb::new(aabb.min.into(), aabb.max.into())
}

impl Tree {
    pub fn build(&mut self, strategy: BvhBuildStrategy, boxes: &[Aabb]) {
        self.bvh = Bvh::from_iter(strategy, boxes.iter().map(convert).enumerate());
    }

    /// A tree that is in order, with nothing marked as changed.
    pub fn settled(strategy: BvhBuildStrategy, boxes: &[Aabb]) -> Self {
        let mut tree = Self::default();
        tree.build(strategy, boxes);
        (0..2).for_each(|_| tree.bvh.refit(&mut tree.workspace));
        tree
    }

    pub fn find_pairs<const CHANGED_ONLY: bool>(&mut self) {
        self.pairs.clear();
        let mut push = |a, b| self.pairs.push([a, b]);
        self.bvh.traverse_bvtt_single_tree::<CHANGED_ONLY>(&mut self.workspace, &mut push);
    }

    /// With `changed_only`, it lists only the pairs in which a box moved.
    pub fn frame(&mut self, ids: &[u32], boxes: &[Aabb], refit: Refit, changed_only: bool) {
        let margin = if changed_only { LEAST_MARGIN } else { 0.0 };
        self.update(ids, boxes.iter().copied(), refit, margin);
        if changed_only { self.find_pairs::<true>() } else { self.find_pairs::<false>() }
    }

    pub fn update(
        &mut self,
        ids: &[u32],
        boxes: impl Iterator<Item = Aabb>,
        refit: Refit,
        margin: f32,
    ) {
        for (&id, aabb) in ids.iter().zip(boxes) {
            let _ = self.bvh.insert_or_update_partially(convert(&aabb), id, margin);
        }
        match refit {
            Refit::Full => self.bvh.refit(&mut self.workspace),
            Refit::InPlace => self.bvh.refit_without_opt(),
            Refit::Partial => {
                self.bvh.refit_partial(&self.moved_before, ids);
                ids.clone_into(&mut self.moved_before);
            }
        }
    }

    /// Adds the boxes that overlap one.
    pub fn query(&self, aabb: &Aabb, found: &mut Vec<u32>) {
        found.extend(self.bvh.intersect_aabb(&convert(aabb)));
    }

    /// The boxes that a ray meets.
    pub fn along(&self, ray: &Ray) -> impl Iterator<Item = u32> {
        let (t_max, ray) =
            (ray.t_max(), query::Ray::new(ray.origin().into(), ray.direction().into()));
        self.bvh.leaves(move |node| node.cast_ray(&ray, t_max) < t_max)
    }

    pub fn cull(&self, walk: Walk, planes: &[Plane; 6], visible: &mut Vec<u32>) {
        let seen = |node: &BvhNode| is_in_view(planes, &Aabb::new(node.mins(), node.maxs()));
        visible.clear();
        match walk {
            Walk::Leaves => visible.extend(self.bvh.leaves(seen)),
            Walk::Traverse => self.bvh.traverse(|node| {
                if !seen(node) {
                    return TraversalAction::Prune;
                }
                visible.extend(node.leaf_data());
                TraversalAction::Continue
            }),
        }
    }
}
