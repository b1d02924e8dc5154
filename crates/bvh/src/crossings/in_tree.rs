//! Each crossing of one ray with a tree, over any range.

use super::in_leaf::each_triangle;
use crate::tree::{Link, Node, TreeRef};
use crate::walk::{Beam, BeamTest, Child, NodeTest, Octant, walk};
use lanecast_core::paths::Path;
use lanecast_core::{Ray, TreeHit};
use lanecast_scalar::triangle::clear_hit;
use lanecast_scalar::{Kind, crossings, with_kind};
use lanecast_simd::slab::BoxTest;
use lanecast_simd::{Kernel, Lanes, Mask, RayLanes, Simd8, is_regular, lanes_in, vectorize};

/// Calls `found` with each crossing of a valid ray. That gives the `t` past which it wants no more.
/// Unless `in_lanes`, the scalar formula tests every primitive that the ray comes to.
#[inline(never)]
pub fn each_crossing<S: Simd8>(
    s: S,
    tree: TreeRef<'_>,
    ray: &Ray,
    in_lanes: bool,
    found: &mut dyn FnMut(TreeHit) -> f32,
) {
    vectorize!(s, {
        let ahead = ray.with_range(ray.t_min().max(0.0), ray.t_max());
        let can_filter = in_lanes && is_regular(s, s.load(bytemuck::cast_ref(&ahead)));
        walk(
            s,
            tree,
            &SkipFlatBoxes::new(s, tree, ray),
            ray.t_max(),
            #[inline(always)]
            |Child { link, .. }| {
                let mut bound = f32::INFINITY;
                let found = |hit: TreeHit| {
                    if tree.side().takes(hit.crossing.front) {
                        bound = found(hit).min(bound);
                    }
                };
                in_leaf(s, tree, link, ray, can_filter, found);
                bound
            },
        )
    })
}

/// Calls `found` with each crossing of a leaf, on either side. If `can_filter`, the ray must be regular from zero on.
#[inline(always)]
pub fn in_leaf<S: Simd8>(
    s: S,
    tree: TreeRef<'_>,
    link: Link,
    ray: &Ray,
    can_filter: bool,
    mut found: impl FnMut(TreeHit),
) {
    let room = &mut None;
    let leaf = tree.leaf(link, room);
    let mut lanes = leaf.used();
    if can_filter {
        let mut rays = RayLanes::splat(s, ray);
        let sure = with_kind!(leaf.kind(), |Shape| {
            rays.t_min = s.splat(ray.t_min().max(0.0));
            let ahead = Shape::filter(s, &rays, &leaf);
            let mut missed = ahead.miss.bits();
            // The filters take no negative `t`, so what lies behind is ahead of the reversed ray.
            if ray.t_min() < 0.0 {
                Path::BothWays.count();
                rays.direction = s.splat3(ray.direction().map(|d| -d));
                (rays.t_min, rays.t_max) =
                    (s.splat((-ray.t_max()).max(0.0)), s.splat(-ray.t_min()));
                missed &= Shape::filter(s, &rays, &leaf).miss.bits();
            }
            lanes &= !missed;
            lanes & ahead.hit.bits()
        });
        if leaf.kind() == Kind::Triangles {
            for lane in lanes_in(sure) {
                found(TreeHit { crossing: clear_hit(ray, &leaf.shape(lane)), id: leaf.id(lane) });
            }
            if lanes & !sure != 0 {
                vectorize!(s, each_triangle(s, tree, link, lanes & !sure, ray, false, found));
            }
            return;
        }
    }
    with_kind!(leaf.kind(), |Shape| {
        for lane in lanes_in(lanes) {
            for crossing in crossings(&leaf.shape::<Shape>(lane), ray) {
                found(TreeHit { crossing, id: leaf.id(lane) });
            }
        }
    });
}

/// A ray's node test that also rules out each box that is flat on an axis along which the ray does
/// not move. The ray would lie in the plane of any triangle there.
struct SkipFlatBoxes<S: Simd8> {
    beam: BeamTest<S>,
    /// The bits of those axes.
    axes: u32,
}

impl<S: Simd8> SkipFlatBoxes<S> {
    #[inline(always)]
    fn new(s: S, tree: TreeRef<'_>, ray: &Ray) -> Self {
        let mut axes = (0..3).fold(0, |bits, i| bits | u32::from(ray.direction()[i] == 0.0) << i);
        if axes != 0 && !tree.flats_are_triangles() {
            axes = 0;
        }
        Self { beam: Beam { ray: *ray, margin: 0.0 }.node_test(s), axes }
    }
}

impl<S: Simd8> NodeTest<S> for SkipFlatBoxes<S> {
    #[inline(always)]
    fn test(&self, s: S, node: &Node, bound: f32) -> BoxTest<S> {
        let mut test = self.beam.test(s, node, bound);
        for axis in lanes_in(self.axes) {
            let [low, high] = &node.faces[axis % 3];
            test.meets = test.meets.and_not(s.load(low).eq(s.load(high)));
        }
        test
    }

    #[inline(always)]
    fn octant(&self) -> Option<&'static Octant> {
        self.beam.octant()
    }
}
