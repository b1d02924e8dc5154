//! Finding the edges that rays pass near, in `f32` lanes and in an instance's frame.

use super::crossing::{Tolerance, resolves};
use crate::filter::Filter;
use crate::geometry::EdgeTree;
use crate::scene::{PlacedTree, SceneTree};
use crate::walk::{Beam, Child, walk};
use lanecast_core::{Aabb, Ray, SceneHit, Vec3};
use lanecast_scalar::affine::Affine;
use lanecast_simd::{Fields, Floats, Isa, Lanes, Mask, RayLanes, Simd, Simd8, Vec3Floats};
use lanecast_simd::{Vec3Lanes, lanes_in, vectorize};

/// Covers the rounding of the test below, as a share of the way from a ray's origin to an edge's far end.
const ROUNDING: f32 = 1.0 / (1 << 20) as f32;

/// In an instance's frame, how near a ray passes to each edge at which it may cross: a base, and a
/// share of its origin's longest axis there.
#[derive(Clone, Copy)]
pub struct Margin {
    /// The margin for a ray that starts at the instance's origin.
    pub base: f32,
    /// What it gains for each unit of the ray origin's largest coordinate.
    pub growth: f32,
}

impl Margin {
    /// The margin for a geometry with this transform and box.
    #[inline(always)]
    pub fn new(map: &Affine, bounds: Aabb) -> Self {
        let scale = map.reach(Vec3::new(1.0, 1.0, 1.0)).norm_max();
        let Tolerance { base, growth, .. } = Tolerance::new(map, bounds);
        // Twice for a crossing that is ahead of the edge or behind, and once for the ray's own rounding.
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
pub fn passes_by<S: Simd>(
    s: S,
    rays: &RayLanes<S>,
    [from, to]: [Vec3<S::F>; 2],
    margin: S::F,
) -> S::M {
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
    pub fn cross_seams(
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
            let leaf = tree.stored_leaf(link);
            let ends = [leaf.vector(s, 0), leaf.vector(s, 3)];
            let missed = passes_by(s, &rays, ends, s.splat(beam.margin)).bits();
            lanes_in(leaf.used() & !missed).for_each(|lane| found(leaf.id(lane)));
            f32::INFINITY
        },
    );
}
