//! A packet's walk. One slab test serves all its rays at a node. A second picks the groups that may
//! meet each child, and only the rays of those are tested one by one.

use super::bundle::{PacketRays, signed};
use super::columns::RayColumns;
use super::cost::PacketCost;
use super::interval_test::IntervalTest;
use crate::batch::GROUPS;
use lanecast_bvh::tree::{ARITY, Link, TreeRef};
use lanecast_bvh::walk::{Child, Children, Octant, StackMemory};
use lanecast_core::Vec3;
use lanecast_simd::fan::Fan;
use lanecast_simd::slab::{Reciprocals, Slabs};
use lanecast_simd::{Floats, Mask, Simd, lanes_in, set_bits, vectorize};

/// If more groups than this may meet a node, a hit by one of them opens it for all, with no more
/// tests.
const CROWD: u32 = 8;

/// A leaf that some rays meet.
pub(crate) struct NodeHit<'a> {
    pub link: Link,
    /// The bits of the groups that they are in.
    pub groups: u32,
    /// How many they are.
    pub count: u32,
    /// For each of those groups, the bits of the rays, unless they are a fan.
    pub lanes: &'a [u32; GROUPS],
    pub rays: &'a mut RayColumns,
    /// The sign bits of this pass's directions.
    pub signs: u32,
    pub fan: Option<&'a Fan>,
    pub cost: &'a mut PacketCost,
}

/// The result of visiting a [`NodeHit`].
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Visit {
    Missed,
    /// Some ranges may now end sooner.
    Shortened,
    GaveUp,
}

impl PacketRays {
    /// Calls `visit` with each leaf that some ray meets, and returns whether it got to the end. If
    /// `PADDED`, boxes grow by `growth` for each unit of the rays' origins.
    #[inline(always)]
    pub fn walk<S: Simd, const PADDED: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        growth: f64,
        cost: &mut PacketCost,
        mut visit: impl FnMut(NodeHit<'_>) -> Visit,
    ) -> bool {
        // The slab test needs one sign on each axis, so each octant has a pass of its own.
        let mut subset = self.mixed;
        loop {
            let signs = self.negative | subset;
            if (self.mixed == 0 || self.begin_pass(s, signs))
                && !vectorize!(s, self.pass::<S, PADDED>(s, tree, growth, signs, cost, &mut visit))
            {
                return false;
            }
            if self.mixed != 0 {
                self.end_pass(s);
            }
            if subset == 0 {
                return true;
            }
            subset = (subset - 1) & self.mixed;
        }
    }

    /// Walks the tree with the rays that are not idle, whose directions have these sign bits.
    #[inline(always)]
    fn pass<S: Simd, const PADDED: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        growth: f64,
        signs: u32,
        total: &mut PacketCost,
        visit: &mut impl FnMut(NodeHit<'_>) -> Visit,
    ) -> bool {
        let (octant, eight, mut cost) = (Octant::new(signs), s.eight(), *total);
        let (mut intervals, mut ahead) =
            (IntervalTest::of(s, &self.rays, self.origin, signs), [0.0; 3]);
        if PADDED {
            let Some(room) = intervals.room(growth) else { return false };
            ahead = signed(room, signs);
            intervals.pad(s, ahead);
        }
        cost.add_tree(self.rays.groups);
        // It holds a parent's line and a lane in place of a link, as the groups need the child's box.
        let mut memory = StackMemory::new();
        let (mut stack, mut link) = (memory.stack(), Link::ROOT);
        loop {
            if cost.nodes.is_interrupted() {
                return false;
            }
            let room = &mut None;
            let node = tree.node(link, room);
            let test = octant.test(eight, node, &intervals.slabs);
            let (lanes, count) = octant.sorted_lanes(eight, node, test.meets);
            let links = lanes & eight.splat(f32::from_bits(ARITY as u32 - 1))
                | eight.splat(f32::from_bits(link.0));
            stack.push_all(Children { links, entries: test.entries.permute(lanes), count });
            for lane in lanes_in(test.meets.bits()) {
                tree.prefetch(eight, node.link(lane));
            }

            link = loop {
                let Some(Child { link: place, .. }) = stack.pop(intervals.farthest()) else {
                    *total = cost;
                    return true;
                };
                let room = &mut None;
                let (parent, lane) = (tree.node(place, room), place.0 as usize % ARITY);
                let (link, [near, far]) = (parent.link(lane), octant.faces(parent));
                let near = s.splat3([near[0][lane], near[1][lane], near[2][lane]]);
                let far = s.splat3([far[0][lane], far[1][lane], far[2][lane]]);
                let groups = intervals.groups_in(near, far);
                if groups == 0 {
                    continue;
                } else if cost.should_give_up() {
                    return false;
                }
                let is_crowd = link.is_node() && groups.count_ones() > CROWD;
                let mut asked = if is_crowd { middle(groups) } else { groups };
                let (groups, count) = loop {
                    cost.add_box_test(asked.count_ones());
                    let (met, count) =
                        self.rays_in::<S, PADDED>(s, &intervals, asked, [near, far], ahead);
                    if asked == groups {
                        break (met, count);
                    } else if met != 0 {
                        break (groups, count * groups.count_ones());
                    }
                    asked = groups;
                };
                if link.is_node() {
                    cost.add_node(count);
                    if groups != 0 {
                        break link;
                    }
                    continue;
                }
                cost.add_leaf(count);
                if groups != 0 {
                    let (rays, fan, cost) = (&mut self.rays, intervals.fan.as_ref(), &mut cost);
                    let lanes = &self.met;
                    match visit(NodeHit { link, groups, count, lanes, rays, signs, fan, cost }) {
                        Visit::Missed => {}
                        Visit::Shortened => intervals.shorten(s, &self.rays),
                        Visit::GaveUp => return false,
                    }
                }
            };
        }
    }

    /// The bits of the groups in which some ray meets a box, and how many rays do.
    #[inline(always)]
    fn rays_in<S: Simd, const PADDED: bool>(
        &mut self,
        s: S,
        intervals: &IntervalTest<S>,
        groups: u32,
        faces @ [near, far]: [Vec3<S::F>; 2],
        ahead: [f32; 3],
    ) -> (u32, u32) {
        match intervals.fan {
            Some(_) => self.rays_from::<S, false>(
                s,
                groups,
                intervals.relative(near, far),
                #[inline(always)]
                |_| [s.splat3([0.0; 3]); 2],
            ),
            None => self.rays_from::<S, true>(
                s,
                groups,
                faces,
                #[inline(always)]
                |origin| {
                    if PADDED {
                        [origin + s.splat3(ahead), origin - s.splat3(ahead)]
                    } else {
                        [origin; 2]
                    }
                },
            ),
        }
    }

    /// As `rays_in`, where `origins` maps the rays' origins to those that the near and the far
    /// faces are measured from. If `KEEP`, it records which rays meet the box.
    #[inline(always)]
    fn rays_from<S: Simd, const KEEP: bool>(
        &mut self,
        s: S,
        groups: u32,
        [near, far]: [Vec3<S::F>; 2],
        origins: impl Fn(Vec3<S::F>) -> [Vec3<S::F>; 2],
    ) -> (u32, u32) {
        let (mut met, mut count) = (0, 0);
        for group in set_bits::<GROUPS>(groups) {
            let rays = self.rays.get(s, group);
            let inverse = Reciprocals {
                near: self.inverse.near.get(s, group),
                far: self.inverse.far.get(s, group),
            };
            let [near_origin, far_origin] = origins(rays.origin);
            let meets = Slabs { near_origin, far_origin, ..Slabs::new(&rays, &inverse) }
                .test(near, far)
                .meets
                .bits();
            if KEEP {
                self.met[group % GROUPS] = meets;
            }
            (met, count) = (met | u32::from(meets != 0) << group, count + meets.count_ones());
        }
        (met, count)
    }
}

/// The index of a group from about the middle of those in `groups`.
#[inline(always)]
fn middle(groups: u32) -> u32 {
    let upper = groups & u32::MAX << ((groups.trailing_zeros() + (groups | 1).ilog2()) / 2);
    upper & upper.wrapping_neg()
}
