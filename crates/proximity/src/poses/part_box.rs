//! The test of a part's own box against the nodes and the leaves of a tree.

use super::block::{PartShape, padded};
use super::convex::{Columns, SLACK, place, turn};
use super::simplex::along;
use crate::bodies::bounds_of;
use lanecast_bvh::tree::{Leaf, Node};
use lanecast_bvh::walk::{NodeTest, Octant};
use lanecast_core::Vec3;
use lanecast_scalar::Kind;
use lanecast_scalar::affine::Affine;
use lanecast_simd::slab::BoxTest;
use lanecast_simd::{Fields, Floats, Lanes, Mask, Simd8, Vec3Floats, Vec3Lanes};

/// A turned box, as a tree sees it. Each test keeps whatever gives a NaN.
pub(super) struct PartBox {
    /// The centre and the half sides of a box around it, in the tree's frame.
    center: [f32; 3],
    reach: [f32; 3],
    /// The images in its own frame of the tree's axes.
    axes: [[f32; 3]; 3],
    half: [f32; 3],
}

impl PartBox {
    /// For a part at a pose, with its slack, that grows by a distance.
    #[inline(always)]
    pub fn new(
        shape: &PartShape<'_>,
        (pose, slack): &(Columns, f32),
        distance: f32,
        map: Option<&Affine>,
    ) -> Self {
        let [x, y, z, _] = *pose;
        let inverse = [[x[0], y[0], z[0]], [x[1], y[1], z[1]], [x[2], y[2], z[2]], [0.0; 3]];
        let mut center = place(pose, shape.center);
        let mut growth = padded(distance) + slack;
        let mut axes = [inverse[0], inverse[1], inverse[2]];
        let mut rows = axes;
        let mut stretches = [1.0; 3];
        if let Some(map) = map {
            let local = map.local_point(center.into());
            growth += SLACK * map.reach(local.abs()).norm1() as f32;
            center = local.rounded();
            for i in 0..3 {
                axes[i] = turn(&inverse, map.columns[i]);
                rows[i] = turn(&inverse, map.inverse[i].rounded());
                stretches[i] = map.inverse[i].norm1() as f32;
            }
        }
        let (mut reach, mut half) = ([0.0; 3], [0.0; 3]);
        for i in 0..3 {
            let sum = rows[i][0].abs() * shape.half[0]
                + rows[i][1].abs() * shape.half[1]
                + rows[i][2].abs() * shape.half[2];
            reach[i] = sum + growth * stretches[i];
            half[i] = shape.half[i] + growth;
        }
        Self { center, reach, axes, half }
    }

    /// A step from its centre, in its own frame.
    #[inline(always)]
    fn local<S: Simd8>(&self, s: S, step: Vec3<S::F>) -> Vec3<S::F> {
        let [x, y, z] = self.axes;
        along(along(s.splat3(x) * step.x, s.splat3(y), step.y), s.splat3(z), step.z)
    }

    #[inline(always)]
    fn boxes<S: Simd8>(&self, s: S, [low, high]: [Vec3<S::F>; 2]) -> BoxTest<S> {
        let (low, high) = (low - s.splat3(self.center), high - s.splat3(self.center));
        let gap = Vec3::new(low.x.max(-high.x), low.y.max(-high.y), low.z.max(-high.z));
        // Both are twice their true size.
        let middle = self.local(s, low + high).abs();
        let sides = (high - low) * s.splat(1.0 + SLACK);
        let mut reach = s.splat3(self.half) * s.splat(2.0);
        for (axis, side) in self.axes.into_iter().zip(sides.to_array()) {
            reach = along(reach, s.splat3(axis).abs(), side);
        }
        let is_outside = exceeds(gap, s.splat3(self.reach)) | exceeds(middle, reach);
        let zero = s.splat(0.0);
        let entries = gap.x.max(zero) + gap.y.max(zero) + gap.z.max(zero);
        BoxTest { meets: !is_outside, entries }
    }

    /// The bits of a leaf's primitives that may meet it.
    #[inline(always)]
    pub fn primitives<S: Simd8>(&self, s: S, leaf: &Leaf<'_>) -> u32 {
        let boxes = match leaf.kind() {
            Kind::Triangles => return self.triangles(s, leaf) & leaf.used(),
            Kind::Boxes => [leaf.vector(s, 0), leaf.vector(s, 3)],
            Kind::Spheres => {
                let (center, radius) = (leaf.vector(s, 0), leaf.field(s, 3) * s.splat(1.0 + SLACK));
                [
                    center - Vec3::new(radius, radius, radius),
                    center + Vec3::new(radius, radius, radius),
                ]
            }
            _ => bounds_of(s, leaf),
        };
        self.boxes(s, boxes).meets.bits() & leaf.used()
    }

    /// Its own axes and each triangle's normal are tried as separating axes.
    #[inline(always)]
    fn triangles<S: Simd8>(&self, s: S, leaf: &Leaf<'_>) -> u32 {
        let center = s.splat3(self.center);
        let steps =
            [leaf.vector(s, 0) - center, leaf.vector(s, 3) - center, leaf.vector(s, 6) - center];
        let [a, b, c] = [self.local(s, steps[0]), self.local(s, steps[1]), self.local(s, steps[2])];
        let largest = self.axes.as_flattened().iter().fold(0.0, |sum, x| sum + x.abs());
        let size = (steps[0].norm1() + steps[1].norm1() + steps[2].norm1()) * s.splat(largest);
        let error = size * s.splat(SLACK / 8.0);
        let half = s.splat3(self.half) + Vec3::new(error, error, error);
        let gap =
            Vec3::new(from_zero(a.x, b.x, c.x), from_zero(a.y, b.y, c.y), from_zero(a.z, b.z, c.z));
        let (ab, ac) = (b - a, c - a);
        let normal = ab.fast_cross(ac);
        let rounding = (ab.norm1() * ac.norm1() * (a.norm1() + half.norm1()))
            .mul_add(s.splat(SLACK / 8.0), s.splat(1e-30));
        let is_off_plane = (normal.abs().fast_dot(half) + rounding).lt(normal.fast_dot(a).abs());
        (!(exceeds(gap, half) | is_off_plane)).bits()
    }
}

impl<S: Simd8> NodeTest<S> for PartBox {
    #[inline(always)]
    fn test(&self, s: S, node: &Node, _: f32) -> BoxTest<S> {
        let boxes @ [low, high] = node.boxes(s);
        let BoxTest { meets, entries } = self.boxes(s, boxes);
        BoxTest { meets: meets & low.x.le(high.x), entries }
    }

    #[inline(always)]
    fn octant(&self) -> Option<&'static Octant> {
        None
    }
}

/// How far three numbers all are on one side of zero.
#[inline(always)]
fn from_zero<F: Lanes>(a: F, b: F, c: F) -> F {
    a.min(b).min(c).max(-a.max(b).max(c))
}

#[inline(always)]
fn exceeds<F: Lanes>(a: Vec3<F>, b: Vec3<F>) -> F::Mask {
    b.x.lt(a.x) | b.y.lt(a.y) | b.z.lt(a.z)
}
