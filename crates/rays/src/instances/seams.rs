//! Finds the rays of a packet that may cross an instance at a seam.

use crate::packet::RayColumns;
use lanecast_bvh::geometry::{ALONG, EdgeTree, SeamEdges};
use lanecast_bvh::seams::{Margin, passes_by};
use lanecast_bvh::tree::{LEAF_SIZE, Link};
use lanecast_bvh::walk::{Child, StackMemory};
use lanecast_core::Aabb;
use lanecast_simd::slab::meet_box;
use lanecast_simd::{Floats, Lanes, Mask, RayLanes, Simd, Vec3Lanes};
use lanecast_simd::{lanes_in, set_bits};

/// Calls `found` with the group and the lane of each ray of a packet that may cross at a seam of an
/// instance, some twice. The rays are regular, and in its frame.
#[inline(always)]
pub(crate) fn near_in_packet<S: Simd>(
    s: S,
    (seams, margin): (&SeamEdges, Margin),
    rays: &RayColumns,
    found: &mut dyn FnMut(usize, usize),
) {
    for group in 0..rays.groups {
        let near = near_seams(s, seams, margin, &rays.get(s, group));
        set_bits::<{ lanecast_simd::MAX_WIDTH }>(near).for_each(|lane| found(group, lane));
    }
}

/// The bits of the rays of one group that may cross at a seam.
#[inline(always)]
pub(crate) fn near_seams<S: Simd>(
    s: S,
    seams: &SeamEdges,
    margin: Margin,
    rays: &RayLanes<S>,
) -> u32 {
    let Some(edges) = seams.border.as_ref().or(seams.outer.as_ref()) else { return 0 };
    let mut wanted = s.splat(0.0).le(rays.t_max);
    if seams.border.is_none() {
        let sizes = rays.direction.abs();
        wanted = wanted & sizes.x.min(sizes.y).min(sizes.z).le(sizes.norm_max() * s.splat(ALONG));
    }
    if wanted.bits() == 0 { 0 } else { near_in_group(s, edges, rays, margin) & wanted.bits() }
}

/// The bits of the rays that may pass near an edge.
#[inline(always)]
fn near_in_group<S: Simd>(s: S, edges: &EdgeTree, rays: &RayLanes<S>, margin: Margin) -> u32 {
    let margin = margin.base + margin.growth * rays.origin.norm_max().greatest();
    let (tree, mut near) = (edges.tree.view(), 0);
    let mut memory = StackMemory::new();
    let mut stack = memory.stack();
    stack.push(Link::ROOT, 0.0);
    while let Some(Child { link, .. }) = stack.pop(0.0) {
        if link.is_node() {
            let node = tree.stored_node(link);
            for lane in (0..LEAF_SIZE).filter(|&lane| node.link(lane) != Link::END) {
                let Aabb { min, max } = node.bounds(lane);
                let grown = Aabb::new(min.map(|x| x - margin), max.map(|x| x + margin));
                if meet_box(s, rays, &grown).bits() != 0 {
                    stack.push(node.link(lane), 0.0);
                }
            }
            continue;
        }
        let leaf = tree.stored_leaf(link);
        for lane in lanes_in(leaf.used()) {
            let [from, to] = edges.edges[leaf.id(lane) as usize].ends;
            near |= !passes_by(s, rays, [s.splat3(from), s.splat3(to)], s.splat(margin)).bits();
        }
    }
    near
}
