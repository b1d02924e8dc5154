//! A walk that hands each leaf to a visitor: for sphere casts, and whatever else is not a plain
//! closest or any hit.

use super::stack::Stack;
use super::walk::Octant;
use crate::tree::{Link, View};
use lanecast_core::{Aabb, Ray};
use lanecast_scalar::aabb::may_hold_hit;
use lanecast_simd::slab::{self, Reciprocals, Slabs};
use lanecast_simd::{Floats, LANES, Lanes, RayLanes, Simd};

/// A ray that meets every box that it passes within `margin` of.
#[derive(Clone, Copy)]
pub(crate) struct Beam {
    pub ray: Ray,
    pub margin: f32,
}

impl Beam {
    /// Calls `visit` with each leaf that the beam meets, roughly nearest first. That returns the
    /// `t` past which nothing more is wanted.
    #[inline(always)]
    pub fn walk<S: Simd>(
        &self,
        s: S,
        tree: View<'_>,
        stack: &mut Stack,
        mut visit: impl FnMut(Link) -> f32,
    ) {
        let row = s.load(bytemuck::cast_ref(&self.ray));
        let signs = row.bits() >> 3;
        let [near, far] = self.origins(signs);
        let is_regular = slab::is_regular(s, row) && self.margin <= slab::FARTHEST_ORIGIN;
        let rays = RayLanes::splat(s, &self.ray);
        let mut slabs = Slabs::new(&rays, &Reciprocals::new(s, rays.direction));
        (slabs.near_origin, slabs.far_origin) = (s.splat3(near), s.splat3(far));

        let (octant, mut t_max) = (Octant::new(signs), self.ray.t_max());
        let (mut link, mut top) = (Link::ROOT, 0);
        while link != Link::END {
            if link.is_node() {
                slabs.t_max = s.splat(t_max);
                let node = tree.node(link);
                let (meets, entries) = if is_regular {
                    octant.test(s, tree, link, &slabs)
                } else {
                    let entries = self.entries(tree, link);
                    (s.load(&entries).le(slabs.t_max), s.load(&entries))
                };
                let (lanes, count) = octant.sorted(s, node, meets);
                stack.write_links(top, s.load(&node.links).permute(lanes));
                stack.write_entries(top, entries.permute(lanes));
                top += count;
            } else {
                t_max = visit(link).min(t_max);
            }
            while top > 0 && stack.entry(top) > t_max {
                top -= 1;
            }
            (link, top) = (stack.link(top), top.saturating_sub(1));
        }
    }

    /// The origins that give the earliest entries and the latest exits.
    #[inline(always)]
    pub fn origins(&self, signs: u32) -> [[f32; 3]; 2] {
        let mut origins = [self.ray.origin(); 2];
        for (axis, x) in self.ray.origin().into_iter().enumerate() {
            // Enough more that the sums cannot round inwards.
            let margin = self.margin
                + if self.margin > 0.0 { (self.margin + x.abs()) * f32::EPSILON } else { 0.0 };
            let ahead = if signs >> axis & 1 == 0 { margin } else { -margin };
            (origins[0][axis], origins[1][axis]) = (x + ahead, x - ahead);
        }
        origins
    }

    /// The scalar node test: each child's entry, or NaN.
    #[cold]
    fn entries(&self, tree: View<'_>, link: Link) -> [f32; LANES] {
        let node = tree.node(link);
        std::array::from_fn(|lane| {
            let Aabb { min, max } = node.bounds(lane);
            let grown = Aabb::new(
                min.map(|x| (x - self.margin).next_down()),
                max.map(|x| (x + self.margin).next_up()),
            );
            match (node.link(lane), self.ray.is_valid() && self.margin.is_finite()) {
                (Link::END, _) => f32::NAN,
                (_, true) => may_hold_hit(&self.ray, &grown).unwrap_or(f32::NAN),
                (_, false) => self.ray.t_min(),
            }
        })
    }
}
