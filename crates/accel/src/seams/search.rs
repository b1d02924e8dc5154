//! Finding the edges that rays pass near, in `f32` lanes and in an instance's frame.

use super::crossing::{Tolerance, resolves};
use super::edges::{ALONG, EdgeTree, SeamEdges};
use crate::bvh::layout::{LEAF_SIZE, Link};
use crate::ray::RayColumns;
use crate::scene::{Filter, PlacedTree, SceneTree};
use crate::walk::{beam::Beam, stack::Child, stack::StackMemory, visitor::walk};
use lanecast_core::{Aabb, Ray, SceneHit, Vec3};
use lanecast_scalar::affine::Affine;
use lanecast_simd::slab::meet_box;
use lanecast_simd::{
    Fields, Floats, Isa, Lanes, Mask, RayLanes, Simd, Simd8, Vec3Floats, Vec3Lanes,
};
use lanecast_simd::{lanes_in, set_bits, vectorize};

/// Covers the rounding of the test below, as a share of the way from a ray's origin to an edge's far end.
const ROUNDING: f32 = 1.0 / (1 << 20) as f32;

/// In an instance's frame, how near a ray passes to each edge at which it may cross: a base, and a
/// share of its origin's longest axis there.
#[derive(Clone, Copy)]
pub(crate) struct Margin {
    base: f32,
    growth: f32,
}

impl Margin {
    #[inline(always)]
    pub fn new(map: &Affine, bounds: Aabb) -> Self {
        let scale = map.reach(Vec3::new(1.0, 1.0, 1.0)).norm_max();
        let Tolerance { base, growth, .. } = Tolerance::new(map, bounds);
        // Twice for a crossing that is ahead of the edge or behind, and once for the ray's own stray.
        let stretch = 3.0 * map.local_reach(Vec3::new(1.0, 1.0, 1.0)).norm_max();
        let growth = growth * scale;
        Self {
            base: (base * stretch) as f32 + f32::MIN_POSITIVE,
            growth: (growth * stretch) as f32,
        }
    }
}

/// The lanes in which a ray's line surely passes farther than a margin from an edge's.
#[inline(always)]
fn passes_by<S: Simd>(s: S, rays: &RayLanes<S>, [from, to]: [Vec3<S::F>; 2], margin: S::F) -> S::M {
    let (along, start) = (to - from, from - rays.origin);
    let across = rays.direction.fast_cross(along);
    let rounding = (start.norm1() + along.norm1()) * along.norm1() * s.splat(ROUNDING);
    let tiny = (start.norm1() + s.splat(1.0)) * s.splat(f32::MIN_POSITIVE);
    let most = margin.mul_add(across.norm1(), rounding.mul_add(rays.direction.norm1(), tiny));
    let volume = across.fast_dot(start).abs();
    most.lt(volume) & volume.lt(s.splat(f32::INFINITY))
}

impl SceneTree {
    /// Calls `found` with each crossing that a valid ray makes at a seam of one instance, some twice.
    /// `local` is the ray in its frame.
    #[inline(always)]
    pub(crate) fn cross_seams(
        &self,
        isa: Option<Isa>,
        placed: &PlacedTree<'_>,
        [ray, local]: [&Ray; 2],
        filter: Filter,
        found: &mut dyn FnMut(SceneHit),
    ) {
        if let Some(edges) = placed.seams.and_then(|all| all.for_direction(local.direction())) {
            self.search_edges(isa, (placed, edges), [ray, local], filter, found);
        }
    }

    #[inline(never)]
    fn search_edges(
        &self,
        isa: Option<Isa>,
        (placed, edges): (&PlacedTree<'_>, &EdgeTree),
        [ray, local]: [&Ray; 2],
        filter: Filter,
        found: &mut dyn FnMut(SceneHit),
    ) {
        let (Some(id), Some(map)) = (placed.object, placed.map) else { return };
        let Some(bounds) = placed.geometry.tree.bounds().filter(|_| local.is_valid()) else {
            return;
        };
        let Margin { base, growth } = Margin::new(map, bounds);
        let margin = base + growth * Vec3::from(local.origin()).norm_max() as f32;
        // Only so wide a margin can be past the ray's precision.
        let extent = (0..3).map(|i| bounds.max[i] - bounds.min[i]).fold(0.0, f32::max);
        if 64.0 * margin >= extent && !resolves(map, bounds, ray) {
            return;
        }
        let mut offer = |index: u32| {
            let primitive = edges.edges[index as usize].primitive;
            self.each_seam_crossing((id, primitive), ray, filter, found);
        };
        let beam = Beam { ray: *local, margin };
        vectorize!(isa.unwrap_or(Isa::PORTABLE) => |s| each_near(s, edges, beam, &mut offer));
    }
}

#[inline(always)]
fn each_near<S: Simd8>(s: S, edges: &EdgeTree, beam: Beam, found: &mut dyn FnMut(u32)) {
    let (tree, rays) = (edges.tree.view(), RayLanes::splat(s, &beam.ray));
    walk(
        s,
        tree,
        &beam.node_test(s),
        beam.ray.t_max(),
        #[inline(always)]
        |Child { link, .. }| {
            let leaf = tree.leaf(link);
            let ends = [leaf.vector(s, 0), leaf.vector(s, 3)];
            let missed = passes_by(s, &rays, ends, s.splat(beam.margin)).bits();
            lanes_in(leaf.used() & !missed).for_each(|lane| found(leaf.id(lane)));
            f32::INFINITY
        },
    );
}

/// Calls `found` with the group and the lane of each ray of a packet that may cross at a seam of an
/// instance, some twice. The rays are regular, and in its frame.
#[inline(always)]
pub(crate) fn near_in_packet<S: Simd>(
    s: S,
    (seams, margin): (&SeamEdges, Margin),
    rays: &RayColumns,
    found: &mut dyn FnMut(usize, usize),
) {
    let Some(edges) = seams.border.as_ref().or(seams.outer.as_ref()) else { return };
    for group in 0..rays.groups {
        let rays = rays.get(s, group);
        let mut wanted = s.splat(0.0).le(rays.t_max);
        if seams.border.is_none() {
            let sizes = rays.direction.abs();
            wanted =
                wanted & sizes.x.min(sizes.y).min(sizes.z).le(sizes.norm_max() * s.splat(ALONG));
        }
        if wanted.bits() != 0 {
            let near = near_in_group(s, edges, &rays, margin) & wanted.bits();
            set_bits::<{ lanecast_simd::MAX_WIDTH }>(near).for_each(|lane| found(group, lane));
        }
    }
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
            let node = tree.node(link);
            for lane in (0..LEAF_SIZE).filter(|&lane| node.link(lane) != Link::END) {
                let Aabb { min, max } = node.bounds(lane);
                let grown = Aabb::new(min.map(|x| x - margin), max.map(|x| x + margin));
                if meet_box(s, rays, &grown).bits() != 0 {
                    stack.push(node.link(lane), 0.0);
                }
            }
            continue;
        }
        let leaf = tree.leaf(link);
        for lane in lanes_in(leaf.used()) {
            let [from, to] = edges.edges[leaf.id(lane) as usize].ends;
            near |= !passes_by(s, rays, [s.splat3(from), s.splat3(to)], s.splat(margin)).bits();
        }
    }
    near
}
