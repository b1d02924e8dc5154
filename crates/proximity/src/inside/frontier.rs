//! A scene's winding number from rays and borders, refined only until it is clear of a half.
//!
//! The sum is over a cut through the trees of multipoles. Each pass opens the children whose errors
//! are over a threshold, and then lowers that. Opening an instance casts a ray in its own frame.

use super::ray_count::{CountedRay, Direction, RayCount};
use crate::winding::{BorderTree, MultipoleTree, Node, is_past_half};
use lanecast_core::Vec3;
use lanecast_scalar::winding::Estimate;
use lanecast_simd::winding::{BLOCK, Edges, EstimateLanes, Viewpoint, precise_sum};
use lanecast_simd::{Floats, Isa, Lanes, Mask, Simd, Simd8, set_bits, vectorize};

/// Closer than this to a half, multipoles and `f32` lanes decide nothing, as back ends differ in them.
const MARGIN: f64 = 1e-6;
/// The margin for a sum over the whole border in `f64`. It covers the rounding in adding up the
/// parts.
const PRECISE_MARGIN: f64 = 1e-12;
/// The error that each multipole may have in the first pass.
const FIRST_THRESHOLD: f32 = 0.05;
/// The share of that which is left after each pass.
const THRESHOLD_STEP: f32 = 0.25;

/// The working memory of a sum.
#[derive(Default)]
pub(crate) struct Frontier<'a> {
    parts: Vec<Part<'a>>,
    nodes: Vec<Opened<'a>>,
    /// The blocks of edges that were opened but not summed in `f64`, each with its part.
    blocks: Vec<(&'a Edges, usize)>,
    crossings: i32,
    /// The last sum that decided, unless that took every edge.
    pub sum: Option<Estimate>,
}

/// A tree, and the point in its frame.
struct Part<'a> {
    tree: &'a MultipoleTree,
    view: Viewpoint,
    /// The reciprocals of the ray's direction. The tree over the instances has no ray.
    ray: Option<[f32; 3]>,
    edges: &'a [Edges],
}

/// A node, with what its children add.
struct Opened<'a> {
    node: &'a Node,
    part: usize,
    /// The bits of the children that have not been opened in turn.
    unopened: u32,
    values: [f32; BLOCK],
    errors: [f32; BLOCK],
}

impl<'a> Frontier<'a> {
    /// Whether one cracked piece winds around the origin of a ray, which has been counted through it.
    /// None if the ray passes too near an edge, or the sum is too close to a half.
    pub fn decide_piece(
        &mut self,
        rays: &mut RayCount<'a>,
        ray: &CountedRay,
        border: &'a BorderTree,
    ) -> Option<bool> {
        self.parts.clear();
        self.crossings = 0;
        self.add_ray(ray, &rays.direction, border);
        self.decide(rays, &[], ray.origin)
    }

    /// Whether the open pieces together wind around the origin of the ray that was cast through the
    /// meshes with no transform. None if that is too close to tell.
    pub fn decide_open(&mut self, rays: &mut RayCount<'a>, ray: &CountedRay) -> Option<bool> {
        let (scene, interior) = (rays.scene, rays.view.interior);
        self.parts.clear();
        self.crossings = 0;
        let Some(count) = rays.view.cut.as_ref().map(|cut| cut.open.len()) else {
            self.add_ray(ray, &rays.direction, &interior.border);
            return self.decide(rays, &interior.open, ray.origin);
        };
        self.crossings = ray.count;
        for index in 0..count {
            let id = rays.view.cut.as_ref()?.open[index];
            if scene.get(id)?.map.is_some() {
                self.add_instance(rays, id, ray.origin)?;
            } else {
                let border = rays.view.border_of(scene, id)?;
                self.add_ray(&CountedRay { count: 0, ..*ray }, &rays.direction, border);
            }
        }
        self.decide(rays, &[], ray.origin)
    }

    /// Sums the parts that have been added, and the scene's open instances unless `open` is empty.
    fn decide(&mut self, rays: &mut RayCount<'a>, open: &[u32], point: Vec3<f64>) -> Option<bool> {
        let interior = rays.view.interior;
        let (borders, crossings) = (self.parts.len(), self.crossings);
        if !open.is_empty() {
            let view = Viewpoint::new(point, Vec3::default());
            self.parts.push(Part { tree: &interior.open_tree, view, ray: None, edges: &[] });
        } else if borders == 0 {
            return self.judge(self.counted());
        }
        let isa = rays.isa.unwrap_or(Isa::PORTABLE);
        vectorize!(isa => |s| self.refine(s.wide(), rays, point)).or_else(|| {
            self.sum = None;
            // Every edge, in an order that does not depend on what was opened.
            self.parts.truncate(borders);
            self.crossings = crossings;
            open.iter().try_for_each(|&id| self.add_instance(rays, id, point))?;
            let sums = self.parts.iter().map(|part| precise_sum(rays.isa, part.edges, &part.view));
            is_past_half(sums.fold(self.counted(), |a, b| a + b), PRECISE_MARGIN)
        })
    }

    #[inline(always)]
    fn judge(&mut self, sum: Estimate) -> Option<bool> {
        self.sum = Some(sum);
        is_past_half(sum, MARGIN)
    }

    fn counted(&self) -> Estimate {
        Estimate { value: self.crossings.into(), error: 0.0 }
    }

    fn add_instance(&mut self, rays: &mut RayCount<'a>, id: u32, point: Vec3<f64>) -> Option<()> {
        let border = rays.view.border_of(rays.scene, id)?;
        let ray = rays.cast_placed(id, point)?;
        self.add_ray(&ray, &rays.direction, border);
        Some(())
    }

    /// Adds a ray's count, and a part for the border if there is one.
    #[inline]
    fn add_ray(&mut self, ray: &CountedRay, direction: &Direction, border: &'a BorderTree) {
        self.crossings += ray.count;
        if !border.is_empty() {
            let Direction { unit, reciprocals, .. } = direction.with_signs(ray.signs);
            let (view, ray) = (Viewpoint::new(ray.origin, unit * -1.0), Some(reciprocals));
            self.parts.push(Part { tree: &border.tree, view, ray, edges: &border.edges });
        }
    }

    #[inline(always)]
    fn refine<S: Simd>(&mut self, s: S, rays: &mut RayCount<'a>, point: Vec3<f64>) -> Option<bool> {
        self.nodes.clear();
        self.blocks.clear();
        for part in 0..self.parts.len() {
            self.open_node(s, part, 0);
        }
        let (mut edges, mut precise) = (EstimateLanes::zero(s), Estimate::default());
        let mut threshold = FIRST_THRESHOLD;
        loop {
            let first_block = self.blocks.len();
            let far = self.open_over(s, threshold, rays, point)?;
            let mut needs_precision = true;
            if rays.isa.is_some() {
                for &(block, part) in &self.blocks[first_block..] {
                    edges.add_edges(s, block, &self.parts[part].view);
                }
                let near = edges.total(s);
                let answer = self.judge(self.counted() + far + precise + near);
                if answer.is_some() {
                    return answer;
                }
                needs_precision = near.error.is_nan() || near.error > far.error;
            }
            if needs_precision {
                for (block, part) in self.blocks.drain(..) {
                    let block = std::slice::from_ref(block);
                    precise = precise + precise_sum(rays.isa, block, &self.parts[part].view);
                }
                edges = EstimateLanes::zero(s);
                let answer = self.judge(self.counted() + far + precise);
                if answer.is_some() || !precise.error.is_finite() {
                    return answer;
                }
            }
            if far.error < MARGIN {
                return None;
            }
            threshold *= THRESHOLD_STEP;
        }
    }

    /// Opens each child whose error is not within a threshold, and gives the sum of the others.
    #[inline(always)]
    fn open_over<S: Simd>(
        &mut self,
        s: S,
        threshold: f32,
        rays: &mut RayCount<'a>,
        point: Vec3<f64>,
    ) -> Option<Estimate> {
        let (mut far, mut next) = (EstimateLanes::zero(s), 0);
        while let Some(opened) = self.nodes.get_mut(next) {
            let (node, part, mut over) = (opened.node, opened.part, opened.unopened);
            for lane in (0..BLOCK).step_by(S::WIDTH) {
                let (values, errors) =
                    (s.load_from(&opened.values[lane..]), s.load_from(&opened.errors[lane..]));
                let stays = errors.le(s.splat(threshold)) & s.mask(over >> lane & S::ALL);
                far.add(s, values.zero_unless(stays), errors.zero_unless(stays));
                over &= !(stays.bits() << lane);
            }
            opened.unopened &= !over;
            for lane in set_bits::<BLOCK>(over & !node.leaves) {
                self.open_node(s, part, node.links[lane]);
            }
            for lane in set_bits::<BLOCK>(over & node.leaves) {
                let (&Part { ray, edges, .. }, link) = (&self.parts[part], node.links[lane]);
                if ray.is_some() {
                    self.blocks.push((&edges[link as usize], part));
                } else {
                    self.add_instance(rays, link, point)?;
                    self.open_node(s, self.parts.len() - 1, 0);
                }
            }
            next += 1;
        }
        Some(far.total(s))
    }

    #[inline(always)]
    fn open_node<S: Simd>(&mut self, s: S, part: usize, index: u32) {
        let Part { tree, view, ray, .. } = &self.parts[part];
        let node = &tree.nodes[index as usize];
        let (mut values, mut errors) = ([0.0; BLOCK], [0.0; BLOCK]);
        for lane in (0..BLOCK).step_by(S::WIDTH) {
            if node.used >> lane != 0 {
                let [value, error] = node.children.estimate(s, lane, view, *ray);
                value.store(&mut values[lane..]);
                error.store(&mut errors[lane..]);
            }
        }
        self.nodes.push(Opened { node, part, unopened: node.used, values, errors });
    }
}
