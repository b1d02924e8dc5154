//! Triangles seen from one origin. Each determinant is then linear in the direction, so most of
//! the filter's work is done once for all rays, as in a rasteriser.

use crate::triangle::{Errors, Terms};
use crate::{
    Fields, Filtered, Floats, Floats8, Lanes, Mask, OCTET, RayLanes, Simd, Simd8, Vec3Floats,
    Vec3Lanes,
};
use lanecast_core::Vec3;

/// Rays from one origin, with their directions in a box.
#[derive(Clone, Copy, Default)]
pub struct Fan {
    /// The shared origin.
    pub origin: [f32; 3],
    /// The least of each component of the directions.
    pub low: [f32; 3],
    /// The greatest of each component of the directions.
    pub high: [f32; 3],
}

/// The coefficients of eight triangles.
pub struct FanTriangles {
    det: [[f32; OCTET]; 3],
    /// For each vertex.
    weights: [[[f32; OCTET]; 3]; 3],
    t: [f32; OCTET],
    errors: [[f32; OCTET]; 3],
    /// The bits of the triangles that no ray of the fan can hit.
    pub missed: u32,
    /// Of those that are seen edge on, have next to no area or are huge, so that their side is in doubt.
    /// Only [`Edges::beside_either_side`] holds for them.
    pub doubtful: u32,
    /// Of the others that face the origin. [`classify`](Self::classify) does not tell.
    pub front: u32,
}

impl Fan {
    /// Sets up eight triangles for rays that have no negative `t` in range.
    #[inline(always)]
    pub fn prepare<S: Simd8>(&self, s: S, triangles: &impl Fields<S>) -> FanTriangles {
        let (low, high) = (s.splat3(self.low), s.splat3(self.high));
        let a = triangles.vector(s, 0);
        let (ab, ac) = (triangles.vector(s, 3) - a, triangles.vector(s, 6) - a);
        let oa = a - s.splat3(self.origin);
        let longest = low.norm_max().max(high.norm_max());
        let errors = Errors::<S>::new(s, longest, ab.norm1() + ac.norm1(), oa.norm1());

        // A hit ahead of the origin gives `det` the sign of `t`.
        let normal = ab.fast_cross(ac);
        let t = oa.fast_dot(normal);
        // The error is NaN where `t` may have overflowed.
        let (sign, in_doubt) = (s.signs(t), !errors.t.lt(t.abs()));
        let det = flipped(normal, sign);
        let (u, v) = (flipped(ac.fast_cross(oa), sign), flipped(oa.fast_cross(ab), sign));

        let w = det - u - v;
        let weight = greatest_dot(u, low, high).min(greatest_dot(v, low, high));
        let weight = weight.min(greatest_dot(w, low, high));
        FanTriangles {
            det: stored(det),
            weights: [stored(u), stored(v), stored(w)],
            t: t.abs().to_array(),
            errors: stored(Vec3::new(errors.weight, errors.det, errors.t)),
            missed: weight.lt(-errors.weight).and_not(in_doubt).bits(),
            doubtful: in_doubt.bits(),
            front: t.sign_bits(),
        }
    }
}

/// The first half of the filter, for one triangle in every lane.
pub struct Edges<S: Simd> {
    weights: [Vec3<S::F>; 3],
    least: S::F,
}

impl<S: Simd> Edges<S> {
    /// The least of the vertices' weights, for each direction.
    #[inline(always)]
    pub fn weight(&self, d: Vec3<S::F>) -> S::F {
        let [u, v, w] = self.weights;
        d.fast_dot(u).min(d.fast_dot(v)).min(d.fast_dot(w))
    }

    /// The rays that surely pass beside the triangle, from their [`weight`](Self::weight).
    #[inline(always)]
    pub fn beside(&self, weight: S::F) -> S::M {
        weight.lt(self.least)
    }

    /// The directions whose lines surely pass beside the triangle, as their weights differ in sign.
    #[inline(always)]
    pub fn beside_either_side(&self, d: Vec3<S::F>) -> S::M {
        let [u, v, w] = self.weights;
        let (u, v, w) = (d.fast_dot(u), d.fast_dot(v), d.fast_dot(w));
        self.beside(u.min(v).min(w)) & self.beside(-u.max(v).max(w))
    }
}

impl FanTriangles {
    /// The first half of the filter for one of them.
    #[inline(always)]
    pub fn edges<S: Simd>(&self, s: S, lane: usize) -> Edges<S> {
        let [u, v, w] = &self.weights;
        Edges {
            weights: [splat(s, u, lane), splat(s, v, lane), splat(s, w, lane)],
            least: s.splat(-self.errors[0][lane]),
        }
    }

    /// The second half of the filter.
    #[inline(always)]
    pub fn classify<S: Simd>(
        &self,
        s: S,
        lane: usize,
        weight: S::F,
        rays: &RayLanes<S>,
    ) -> Filtered<S> {
        let det = rays.direction.fast_dot(splat(s, &self.det, lane));
        let terms = Terms { det, weight, t: s.splat(self.t[lane]) };
        let Vec3 { x: weight, y: det, z: t } = splat(s, &self.errors, lane);
        terms.classify(s, rays, &Errors { weight, det, t })
    }
}

#[inline(always)]
fn flipped<F: Floats>(v: Vec3<F>, sign: F) -> Vec3<F> {
    Vec3::new(v.x ^ sign, v.y ^ sign, v.z ^ sign)
}

/// The greatest dot product of `v` with a vector in the box.
#[inline(always)]
fn greatest_dot<F: Floats>(v: Vec3<F>, low: Vec3<F>, high: Vec3<F>) -> F {
    (v.x * low.x).max(v.x * high.x)
        + (v.y * low.y).max(v.y * high.y)
        + (v.z * low.z).max(v.z * high.z)
}

#[inline(always)]
fn stored<F: Floats8>(v: Vec3<F>) -> [[f32; OCTET]; 3] {
    [v.x.to_array(), v.y.to_array(), v.z.to_array()]
}

#[inline(always)]
fn splat<S: Simd>(s: S, rows: &[[f32; OCTET]; 3], lane: usize) -> Vec3<S::F> {
    s.splat3([rows[0][lane], rows[1][lane], rows[2][lane]])
}
