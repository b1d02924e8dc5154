//! Triangles as linear functions of a ray's coordinates: three edges, none of which is negative for a
//! ray that hits, and a depth that is at least the true one.

use super::central::Central;
use super::fit::{EXTENT, ROUNDOFF};
use super::parallel::Parallel;
use super::projection::{Lens, Projection};
use super::triangles::{Row, Triangles, project};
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
    /// What each edge was raised by.
    errors: [S::F; 3],
    /// The most by which the depth exceeds the true one.
    gap: S::F,
    /// For rays from one origin, their [`trusted_weight`].
    trusted: S::F,
    /// The bits of those that face the rays.
    pub front: u32,
    /// The bits of those that are seen edge on or have next to no area, so that their side is in doubt.
    pub doubtful: u32,
}

impl<S: Simd> PlaneLanes<S> {
    /// Sets up the triangles from a slot on.
    #[inline(always)]
    pub fn new(s: S, view: &Projection, all: &Triangles, first: usize) -> Self {
        let (a, b, c) = (all.vertex(s, first, 0), all.vertex(s, first, 1), all.vertex(s, first, 2));
        Self::of(s, view, [a, b, c])
    }

    /// Sets up some triangles.
    #[inline(always)]
    pub fn of(s: S, view: &Projection, [a, b, c]: [Vec3<S::F>; 3]) -> Self {
        match &view.lens {
            Lens::Central(lens) => Self::central(s, view, lens, [a, b, c]),
            Lens::Parallel(lens) => Self::parallel(s, view, lens, [a, b, c]),
        }
    }

    /// The converse, for those that are not doubtful: a ray for which no edge is negative surely hits, and its
    /// depth is at least the last plane's. That falls short by at most the second result. The ray's own
    /// coordinates may be off by `blur`.
    #[inline(always)]
    pub fn lowered(&self, s: S, blur: [f32; 2]) -> ([Vec3<S::F>; 4], S::F) {
        // The tenth to spare covers the rounding here.
        let ([u, v, w], twice) = (self.errors, s.splat(2.2));
        let mut drops = [u * twice, v * twice, w * twice, self.gap * s.splat(1.1)];
        let mut planes = self.planes;
        for (plane, drop) in planes.iter_mut().zip(&mut drops) {
            *drop = plane
                .x
                .abs()
                .mul_add(s.splat(blur[0]), plane.y.abs().mul_add(s.splat(blur[1]), *drop));
            plane.z = plane.z - *drop;
        }
        (planes, drops[3] * twice)
    }

    /// The determinants are taken in the tree's frame, where a face along its axes has exact zeros.
    #[inline(always)]
    fn central(s: S, view: &Projection, lens: &Central, [a, b, c]: [Vec3<S::F>; 3]) -> Self {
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

        let error = s.splat3(lens.error);
        let edge_errors = cross_terms(error, oa.abs());
        let u_error = ac.abs().fast_dot(edge_errors) + floor;
        let v_error = ab.abs().fast_dot(edge_errors) + floor;
        let det_error = error.fast_dot(normal_terms) + floor;
        let det = to_tile(s, lens, normal, sign);
        let u = to_tile(s, lens, ac.fast_cross(oa), sign);
        let v = to_tile(s, lens, oa.fast_cross(ab), sign);
        let mut planes = [u, v, det - u - v, det];
        let errors = [u_error, v_error, u_error + v_error + det_error, det_error];
        for (plane, error) in planes.iter_mut().zip(errors) {
            plane.z = plane.z + error;
        }
        planes[3] = planes[3] * factor;

        let greatest =
            (s.splat3(lens.size).fast_dot(normal.abs()) + det_error * s.splat(2.0)) * factor;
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
            loosen(s, &mut planes, is_clear, strip(s, view, [u, v], det, errors[2]), flat);
            gap = is_clear.select(gap, flat);
        }
        let trusted =
            trusted_weight(s, [ab.norm1(), ac.norm1(), oa.norm1()], volume.abs() - volume_error);
        let errors = [errors[0], errors[1], errors[2]];
        Self {
            planes,
            errors,
            gap,
            trusted,
            front: volume.sign_bits(),
            doubtful: (!is_clear).bits(),
        }
    }

    /// The determinants are those of the projected triangle, which each hit is within the lens's error of.
    #[inline(always)]
    fn parallel(s: S, view: &Projection, lens: &Parallel, [a, b, c]: [Vec3<S::F>; 3]) -> Self {
        let (a, b, c) = (project(s, view, a), project(s, view, b), project(s, view, c));
        let (ab, ac, error) = (b - a, c - a, s.splat3(lens.error));
        // No value here has more roundings than this share covers.
        let (share, zero) = (s.splat(20.0 * ROUNDOFF as f32), s.splat(0.0));
        let area = ab.x.mul_sub(ac.y, ab.y * ac.x);
        let area_error = (ab.x * ac.y)
            .abs()
            .mul_add(share, (ab.y * ac.x).abs().mul_add(share, s.splat(UNDERFLOW)));
        let sign = s.signs(area);
        let room = (a.abs() + s.splat3([EXTENT as f32; 3])) * share + error;
        let [u_error, v_error] = [
            ac.y.abs().mul_add(room.x, ac.x.abs() * room.y),
            ab.y.abs().mul_add(room.x, ab.x.abs() * room.y),
        ];
        let w_error = u_error + v_error + area_error;
        let u = Vec3::new(ac.y ^ sign, -ac.x ^ sign, a.y.mul_sub(ac.x, a.x * ac.y) ^ sign);
        let v = Vec3::new(-ab.y ^ sign, ab.x ^ sign, a.x.mul_sub(ab.y, a.y * ab.x) ^ sign);
        let det = Vec3::new(zero, zero, area.abs());

        let (factor, rise) = (s.splat(1.0) / area.abs(), ab.z.abs() + ac.z.abs());
        let slope_error =
            u_error.mul_add(ab.z.abs(), v_error.mul_add(ac.z.abs(), area_error * rise));
        let z_error = (a.z.abs() + s.splat(lens.far)).mul_add(share, error.z);
        let depth_error = slope_error.mul_add(factor * s.splat(1.01), z_error);
        let mut planes = [u, v, det - u - v, -(u * ab.z + v * ac.z) * factor];
        let raised = [u_error, v_error, w_error, s.splat(lens.far) - a.z + depth_error];
        for (plane, raised) in planes.iter_mut().zip(raised) {
            plane.z = plane.z + raised;
        }
        // The errors of the vertices cannot then have turned the triangle over.
        let is_clear = room.x.mul_add(room.y * s.splat(8.0), w_error * s.splat(4.0)).lt(area.abs());
        let mut gap = depth_error * s.splat(2.01);
        if is_clear.bits() != S::ALL {
            let flat = s.splat(lens.far) - a.z.min(b.z).min(c.z) + rise.mul_add(share, z_error);
            loosen(s, &mut planes, is_clear, strip(s, view, [u, v], det, w_error), flat);
            gap = is_clear.select(gap, (rise + z_error) * s.splat(2.01));
        }
        let front = if lens.is_mirrored { !area.sign_bits() } else { area.sign_bits() };
        let errors = [u_error, v_error, w_error];
        Self { planes, errors, gap, trusted: zero, front, doubtful: (!is_clear).bits() }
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

    /// One triangle's planes, in every lane.
    #[inline(always)]
    pub fn splat<S: Simd>(&self, s: S, slot: usize) -> TrianglePlanes<S> {
        let mut planes = [s.splat3([0.0; 3]); 4];
        for (plane, [a, b, c]) in planes.iter_mut().zip(&self.rows) {
            *plane = s.splat3([a.at(slot), b.at(slot), c.at(slot)]);
        }
        TrianglePlanes(planes)
    }
}

/// The edges and then the depth of one triangle.
pub(super) struct TrianglePlanes<S: Simd>(pub [Vec3<S::F>; 4]);

impl<S: Simd> TrianglePlanes<S> {
    /// For some rays, the least of the edges, and the depth.
    #[inline(always)]
    pub fn at(&self, x: S::F, y: S::F) -> [S::F; 2] {
        let mut values = [x; 4];
        for (value, plane) in values.iter_mut().zip(self.0) {
            *value = x.mul_add(plane.x, y.mul_add(plane.y, plane.z));
        }
        let [u, v, w, depth] = values;
        [u.min(v).min(w), depth]
    }
}

/// Gives the triangles that are not clear two edges, and one depth throughout.
#[inline(always)]
fn loosen<S: Simd>(
    s: S,
    planes: &mut [Vec3<S::F>; 4],
    is_clear: S::M,
    [first, second]: [Vec3<S::F>; 2],
    depth: S::F,
) {
    let zero = s.splat(0.0);
    let loose = [first, second, Vec3::new(zero, zero, zero), Vec3::new(zero, zero, depth)];
    for (plane, loose) in planes.iter_mut().zip(loose) {
        plane.x = is_clear.select(plane.x, loose.x);
        plane.y = is_clear.select(plane.y, loose.y);
        plane.z = is_clear.select(plane.z, loose.z);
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
fn to_tile<S: Simd>(s: S, lens: &Central, normal: Vec3<S::F>, sign: S::F) -> Vec3<S::F> {
    let [x, y, z] = lens.basis;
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
