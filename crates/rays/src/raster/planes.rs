//! Triangles as linear functions of a ray's coordinates: three edges, none of which is negative for a
//! ray that hits, and a depth that is at least the true one.

use super::projection::{Projection, ROUNDOFF};
use super::triangles::{Row, Triangles};
use lanecast_core::Vec3;
use lanecast_simd::triangle::trusted_weight;
use lanecast_simd::{Floats, Lanes, Mask, Simd, Vec3Floats, Vec3Lanes};

/// Added to each bound. It covers underflow, times any length that a tile takes.
const UNDERFLOW: f32 = 1.0 / (1u128 << 100) as f32;
/// A triangle whose depth has larger terms is taken as edge on, so that no value overflows.
const LARGEST_TERM: f32 = (1u128 << 60) as f32;

/// The edges and then the depth of some triangles. A vector stands for `x × X + y × Y + z`.
#[derive(Clone, Copy)]
pub(super) struct PlaneLanes<S: Simd> {
    pub planes: [Vec3<S::F>; 4],
    /// The most by which the depth exceeds the true one.
    gap: S::F,
    /// See [`trusted_weight`].
    trusted: S::F,
    /// The bits of those that face the origin.
    pub front: u32,
    /// The bits of those that are seen edge on or have next to no area, so that their side is in doubt.
    pub doubtful: u32,
}

impl<S: Simd> PlaneLanes<S> {
    /// Sets up the triangles from a slot on.
    #[inline(always)]
    pub fn new(s: S, view: &Projection, all: &Triangles, first: usize) -> Self {
        let (a, b, c) = (all.vertex(s, first, 0), all.vertex(s, first, 1), all.vertex(s, first, 2));
        let (oa, ab, ac) = (a - s.splat3(view.origin), b - a, c - a);
        let (normal, normal_terms) = (ab.fast_cross(ac), cross_terms(ab.abs(), ac.abs()));
        let floor = s.splat(UNDERFLOW);

        // A hit ahead of the origin gives each edge's determinant the sign of this volume. It has
        // eight roundings.
        let volume = oa.fast_dot(normal);
        let volume_error =
            oa.abs().fast_dot(normal_terms).mul_add(s.splat(10.0 * ROUNDOFF as f32), floor);
        let sign = s.signs(volume);
        let factor = s.splat(1.0) / (volume.abs() - volume_error);

        let error = s.splat3(view.error);
        let edge_errors = cross_terms(error, oa.abs());
        let u_error = ac.abs().fast_dot(edge_errors) + floor;
        let v_error = ab.abs().fast_dot(edge_errors) + floor;
        let det_error = error.fast_dot(normal_terms) + floor;
        let det = to_tile(s, view, normal, sign);
        let u = to_tile(s, view, ac.fast_cross(oa), sign);
        let v = to_tile(s, view, oa.fast_cross(ab), sign);
        let mut planes = [u, v, det - u - v, det];
        let errors = [u_error, v_error, u_error + v_error + det_error, det_error];
        for (plane, error) in planes.iter_mut().zip(errors) {
            plane.z = plane.z + error;
        }
        planes[3] = planes[3] * factor;

        let greatest =
            (s.splat3(view.size).fast_dot(normal.abs()) + det_error * s.splat(2.0)) * factor;
        let mut gap = volume_error.mul_add(greatest, det_error) * factor * s.splat(2.01);
        let is_clear =
            (volume_error * s.splat(8.0)).lt(volume.abs()) & greatest.lt(s.splat(LARGEST_TERM));
        if is_clear.bits() != S::ALL {
            let (least, to_z) = (s.splat(f32::INFINITY), s.splat3(view.to_tile[2]));
            let mut nearest = least;
            for vertex in [a, b, c] {
                let step = vertex - s.splat3(view.origin);
                let error =
                    to_z.abs().fast_dot(step.abs()).mul_add(s.splat(5.0 * ROUNDOFF as f32), floor);
                nearest = nearest.min(to_z.fast_dot(step) - error);
            }
            let flat = s.splat(1.001) / nearest.max(s.splat(0.0));
            let zero = s.splat(0.0);
            let [first, second] = strip(s, view, [u, v], det, errors[2]);
            let loose = [first, second, Vec3::new(zero, zero, zero), Vec3::new(zero, zero, flat)];
            for (plane, loose) in planes.iter_mut().zip(loose) {
                plane.x = is_clear.select(plane.x, loose.x);
                plane.y = is_clear.select(plane.y, loose.y);
                plane.z = is_clear.select(plane.z, loose.z);
            }
            gap = is_clear.select(gap, flat);
        }
        let trusted =
            trusted_weight(s, [ab.norm1(), ac.norm1(), oa.norm1()], volume.abs() - volume_error);
        Self { planes, gap, trusted, front: volume.sign_bits(), doubtful: (!is_clear).bits() }
    }
}

/// The planes of a tile's triangles, by slot.
#[derive(bytemuck::Zeroable)]
pub(super) struct Planes {
    pub rows: [[Row; 3]; 4],
    pub gaps: Row,
    pub trusted: Row,
}

impl Planes {
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, first: usize, lanes: &PlaneLanes<S>) {
        for (rows, plane) in self.rows.iter_mut().zip(lanes.planes) {
            for (row, terms) in rows.iter_mut().zip(plane.to_array()) {
                row.set(first, terms);
            }
        }
        self.gaps.set(first, lanes.gap);
        self.trusted.set(first, lanes.trusted);
    }

    /// For one triangle and some rays, the least of its edges, and its depth.
    #[inline(always)]
    pub fn at<S: Simd>(&self, s: S, slot: usize, x: S::F, y: S::F) -> [S::F; 2] {
        let mut values = [x; 4];
        for (value, [a, b, c]) in values.iter_mut().zip(&self.rows) {
            *value =
                x.mul_add(s.splat(a.at(slot)), y.mul_add(s.splat(b.at(slot)), s.splat(c.at(slot))));
        }
        let [u, v, w, depth] = values;
        [u.min(v).min(w), depth]
    }
}

/// Two edges that enclose a triangle of either side, from its weights, their sum `det`, and a bound on
/// the error of each. The weights of a hit have one sign, so none is larger than their sum, which is
/// small for a triangle that is seen edge on.
#[inline(always)]
fn strip<S: Simd>(
    s: S,
    view: &Projection,
    [u, v]: [Vec3<S::F>; 2],
    det: Vec3<S::F>,
    error: S::F,
) -> [Vec3<S::F>; 2] {
    let [x, y] = [0, 1].map(|axis| view.grid.last[axis] + view.slack[axis]);
    let most = det.abs().fast_dot(s.splat3([x, y, 1.0])) + error * s.splat(3.0);
    let is_steeper = (v.x.abs() + v.y.abs()).lt(u.x.abs() + u.y.abs());
    let x = is_steeper.select(u.x, v.x);
    let y = is_steeper.select(u.y, v.y);
    let z = is_steeper.select(u.z, v.z);
    [Vec3::new(x, y, most + z), Vec3::new(-x, -y, most - z)]
}

/// The linear function of a ray's coordinates that a normal gives, with its sign flipped by `sign`.
#[inline(always)]
fn to_tile<S: Simd>(s: S, view: &Projection, normal: Vec3<S::F>, sign: S::F) -> Vec3<S::F> {
    let [x, y, z] = view.basis;
    Vec3::new(
        normal.fast_dot(s.splat3(x)) ^ sign,
        normal.fast_dot(s.splat3(y)) ^ sign,
        normal.fast_dot(s.splat3(z)) ^ sign,
    )
}

/// The sums of the terms of a cross product, from its vectors' sizes.
#[inline(always)]
fn cross_terms<F: Floats>(a: Vec3<F>, b: Vec3<F>) -> Vec3<F> {
    Vec3::new(a.y.mul_add(b.z, a.z * b.y), a.z.mul_add(b.x, a.x * b.z), a.x.mul_add(b.y, a.y * b.x))
}
