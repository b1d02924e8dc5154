//! A walk that hands each leaf to a visitor: for sphere casts, and whatever else is not a plain
//! closest or any hit.

use super::stack::Stack;
use super::walk::Octant;
use crate::tree::{Link, View};
use lanecast_core::{Aabb, Ray};
use lanecast_scalar::aabb::may_hold_hit;
use lanecast_simd::slab::{self, Reciprocals, Slabs};
use lanecast_simd::{Floats, Lanes, Simd};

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
        let (mut slabs, mut t_max) = (self.slabs(s), self.ray.t_max());
        let octant = Octant::new(s.load(bytemuck::cast_ref(&self.ray)).bits() >> 3);
        let (mut link, mut top) = (Link::ROOT, 0);
        while link != Link::END {
            if link.is_node() {
                let node = tree.node(link);
                let (meets, entries) = if let Some(slabs) = &mut slabs {
                    slabs.t_max = s.splat(t_max);
                    octant.test(s, tree, link, slabs)
                } else {
                    let entry = |lane| {
                        if node.link(lane) == Link::END {
                            f32::NAN
                        } else {
                            self.entry(node.bounds(lane))
                        }
                    };
                    let entries = s.load(&std::array::from_fn(entry));
                    (entries.le(s.splat(t_max)), entries)
                };
                top += octant.push(s, node, (meets, entries), stack, top);
            } else {
                t_max = visit(link).min(t_max);
            }
            while top > 0 && stack.entry(top) > t_max {
                top -= 1;
            }
            (link, top) = (stack.link(top), top.saturating_sub(1));
        }
    }

    /// The beam's slab test, unless it is too extreme for one.
    #[inline(always)]
    pub fn slabs<S: Simd>(&self, s: S) -> Option<Slabs<S>> {
        let (row, margin) = (s.load(bytemuck::cast_ref(&self.ray)), s.splat(self.margin));
        // Enough more that the sums cannot round inwards, with the sign of each direction.
        let margin =
            margin + (((margin + row.abs()) * s.splat(f32::EPSILON)) & s.splat(0.0).lt(margin));
        let ahead = margin
            ^ (row.permute(s.load(&bytemuck::cast([3u32, 4, 5, 0, 0, 0, 0, 0]))) & s.splat(-0.0));
        let ([x, y, z, ..], [i, j, k, ..]) = ((row + ahead).to_array(), (row - ahead).to_array());
        let Reciprocals { near, far } = slab::reciprocals(s, row);
        let ([.., a, b, c, _, _], [.., u, v, w, _, _]) = (near.to_array(), far.to_array());
        (slab::is_regular(s, row) && self.margin <= slab::FARTHEST_ORIGIN).then_some(Slabs {
            near_origin: s.splat3([x, y, z]),
            far_origin: s.splat3([i, j, k]),
            inverse: Reciprocals { near: s.splat3([a, b, c]), far: s.splat3([u, v, w]) },
            t_min: s.splat(self.ray.t_min()),
            t_max: s.splat(self.ray.t_max()),
        })
    }

    /// The scalar test: a `t` that is not after the beam's entry to a box, or NaN if it misses.
    #[cold]
    pub fn entry(&self, Aabb { min, max }: Aabb) -> f32 {
        if !(self.ray.is_valid() && self.margin.is_finite()) {
            return self.ray.t_min();
        }
        let grown = Aabb::new(
            min.map(|x| (x - self.margin).next_down()),
            max.map(|x| (x + self.margin).next_up()),
        );
        may_hold_hit(&self.ray, &grown).unwrap_or(f32::NAN)
    }
}
