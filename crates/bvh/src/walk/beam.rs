//! The node tests of rays, and of rays with a thickness.

use super::octant::Octant;
use super::visitor::NodeTest;
use crate::tree::{ARITY, Link, Node};
use lanecast_core::{Aabb, Ray};
use lanecast_scalar::aabb::may_hold_hit;
use lanecast_simd::slab::{BoxTest, Reciprocals, Slabs};
use lanecast_simd::{FARTHEST_ORIGIN, Floats, Lanes, Simd8, direction_signs, is_regular, slab};

/// The slab test of one ray, or of many in one octant.
#[derive(Clone, Copy)]
pub struct SlabTest<S: Simd8> {
    /// The ray, prepared for slab tests.
    pub slabs: Slabs<S>,
    /// The octant of its direction.
    pub octant: &'static Octant,
}

impl<S: Simd8> NodeTest<S> for SlabTest<S> {
    #[inline(always)]
    fn test(&self, s: S, node: &Node, bound: f32) -> BoxTest<S> {
        self.octant.test(s, node, &Slabs { t_max: s.splat(bound), ..self.slabs })
    }

    #[inline(always)]
    fn octant(&self) -> Option<&'static Octant> {
        Some(self.octant)
    }
}

/// A ray that meets every box that it passes within `margin` of.
#[derive(Clone, Copy)]
pub struct Beam {
    /// The beam's axis.
    pub ray: Ray,
    /// How much each box is grown on every side.
    pub margin: f32,
}

/// A beam's test: in lanes, unless it is too extreme for them.
pub struct BeamTest<S: Simd8> {
    beam: Beam,
    octant: &'static Octant,
    lanes: Option<SlabTest<S>>,
    reaches_behind: bool,
}

impl<S: Simd8> NodeTest<S> for BeamTest<S> {
    #[inline(always)]
    fn test(&self, s: S, node: &Node, bound: f32) -> BoxTest<S> {
        if let Some(lanes) = &self.lanes {
            if !self.reaches_behind {
                return lanes.test(s, node, bound);
            }
            let [near, far] = self.octant.face_lanes(s, node);
            return Slabs { t_max: s.splat(bound), ..lanes.slabs }.test_both_ways(near, far);
        }
        let entries = s.load(&self.beam.entries(node));
        BoxTest { meets: entries.le(s.splat(bound)), entries }
    }

    #[inline(always)]
    fn octant(&self) -> Option<&'static Octant> {
        Some(self.octant)
    }
}

impl Beam {
    /// Prepares the test of the beam against a node's children.
    #[inline(always)]
    pub fn node_test<S: Simd8>(self, s: S) -> BeamTest<S> {
        let octant = Octant::new(direction_signs(s.load(bytemuck::cast_ref(&self.ray))));
        let (t_min, reaches_behind) = (self.ray.t_min(), self.ray.t_min() < 0.0);
        let ahead = self.ray.with_range(if reaches_behind { 0.0 } else { t_min }, self.ray.t_max());
        let mut lanes = Self { ray: ahead, ..self }.slab_test(s);
        if let Some(test) = &mut lanes {
            test.slabs.t_min = s.splat(t_min);
        }
        BeamTest { beam: self, octant, lanes, reaches_behind }
    }

    /// The beam's slab test, unless it is too extreme for one or reaches behind its origin.
    #[inline(always)]
    pub fn slab_test<S: Simd8>(&self, s: S) -> Option<SlabTest<S>> {
        let (row, margin) = (s.load(bytemuck::cast_ref(&self.ray)), s.splat(self.margin));
        // Enough more that the sums cannot round inwards, with the sign of each direction.
        let margin = margin
            + ((margin + row.abs()) * s.splat(f32::EPSILON)).zero_unless(s.splat(0.0).lt(margin));
        let ahead = margin
            ^ (row.permute(s.load(&bytemuck::cast([3u32, 4, 5, 0, 0, 0, 0, 0]))) & s.splat(-0.0));
        let ([x, y, z, ..], [i, j, k, ..]) = ((row + ahead).to_array(), (row - ahead).to_array());
        let Reciprocals { near, far } = slab::reciprocals(s, row);
        let ([.., a, b, c, _, _], [.., u, v, w, _, _]) = (near.to_array(), far.to_array());
        let slabs = Slabs {
            near_origin: s.splat3([x, y, z]),
            far_origin: s.splat3([i, j, k]),
            inverse: Reciprocals { near: s.splat3([a, b, c]), far: s.splat3([u, v, w]) },
            t_min: s.splat(self.ray.t_min()),
            t_max: s.splat(self.ray.t_max()),
        };
        let test = SlabTest { slabs, octant: Octant::new(direction_signs(row)) };
        (is_regular(s, row) && self.margin <= FARTHEST_ORIGIN).then_some(test)
    }

    /// The scalar test of a node's children.
    #[cold]
    #[inline(never)]
    fn entries(&self, node: &Node) -> [f32; ARITY] {
        std::array::from_fn(|lane| match node.link(lane) {
            Link::END => f32::NAN,
            _ => self.entry(node.bounds(lane)),
        })
    }

    /// A `t` that is not after the beam's entry to a box, or NaN if it misses.
    fn entry(&self, Aabb { min, max }: Aabb) -> f32 {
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
