//! Rays against triangles.

use crate::real::RealLanes;
use crate::shapes::kernel::{LARGEST_SIZE, ROUNDOFF, SMALLEST_SIZE, untrusted};
use crate::{
    Crossings, Fields, Filtered, Floats, Kernel, Lanes, MAX_WIDTH, Mask, OCTET, RayLanes, Simd,
    Simd8, Vec3Floats, Vec3Lanes, lanes_in,
};
use lanecast_core::{Ray, Triangle, Vec3};
use lanecast_scalar::triangle::TriangleBody;
use lanecast_scalar::triangle::determinants;
use lanecast_scalar::{Primitive, exact::TRUSTED};

impl Kernel for Triangle {
    type BodyLanes<S: Simd> = TriangleBody<RealLanes<S>>;

    #[inline(always)]
    fn widen_lanes<S: Simd>(s: S, shapes: &impl Fields<S>) -> Self::BodyLanes<S> {
        TriangleBody {
            a: RealLanes::vector(s, shapes.vector(s, 0)),
            b: RealLanes::vector(s, shapes.vector(s, 3)),
            c: RealLanes::vector(s, shapes.vector(s, 6)),
        }
    }

    #[inline(always)]
    fn filter<S: Simd>(s: S, rays: &RayLanes<S>, shapes: &impl Fields<S>) -> Filtered<S> {
        TriangleFilter::new(s, rays, shapes).finish(s, rays)
    }

    #[inline(always)]
    fn decide<S: Simd>(s: S, rays: &RayLanes<S>, shapes: &impl Fields<S>) -> Crossings<S> {
        let a = s.widen3(shapes.vector(s, 0));
        let (ab, ac) = (s.widen3(shapes.vector(s, 3)) - a, s.widen3(shapes.vector(s, 6)) - a);
        let (d, ao) = (s.widen3(rays.direction), s.widen3(rays.origin) - a);
        let (size_d, size_ab, size_ac, size_ao) = (d.norm1(), ab.norm1(), ac.norm1(), ao.norm1());
        let [det, u, v, t] = determinants(d, ao, ab, ac);

        let det_size = size_d * (size_ab * size_ac);
        let (u_size, v_size) = (size_d * size_ao * size_ac, size_d * size_ao * size_ab);
        let w = det - u - v;
        let unsure = untrusted(s, det, det_size)
            | untrusted(s, u, u_size)
            | untrusted(s, v, v_size)
            | untrusted(s, w, det_size + u_size + v_size)
            | untrusted(s, t, size_ao * (size_ab * size_ac));

        let (zero, scale) = (s.splat64(0.0), s.splat64(1.0) / det);
        let (u, v) = (u * scale, v * scale);
        let miss = det.eq(zero) | u.min(v).min(w * scale).lt(zero);
        let crossings = Crossings::in_range(s, rays, t * scale);
        Crossings {
            t: crossings.t,
            u: s.narrow(u) + s.splat(0.0),
            v: s.narrow(v) + s.splat(0.0),
            front: det.sign_bits(),
            hit: crossings.hit & !miss.bits(),
            unsure: unsure.bits(),
        }
    }

    /// The twin of the scalar `clear_hit`.
    #[inline(always)]
    fn decide_sure<S: Simd>(s: S, rays: &RayLanes<S>, shapes: &impl Fields<S>) -> Crossings<S> {
        clear_hits(s, rays, shapes).0
    }
}

/// [`Kernel::filter`] in two steps, for a caller that can skip the second.
pub struct TriangleFilter<S: Simd> {
    terms: Terms<S>,
    errors: Errors<S>,
    det: S::F,
}

impl<S: Simd> TriangleFilter<S> {
    /// The first step.
    #[inline(always)]
    pub fn new(s: S, rays: &RayLanes<S>, shapes: &impl Fields<S>) -> Self {
        let (a, d) = (shapes.vector(s, 0), rays.direction);
        let (ab, ac, oa) = (shapes.vector(s, 3) - a, shapes.vector(s, 6) - a, a - rays.origin);
        let normal = ab.fast_cross(ac);
        let moment = d.fast_cross(oa);
        let det = d.fast_dot(normal);
        let sign = s.signs(det);
        let (u, v) = (-ac.fast_dot(moment) ^ sign, ab.fast_dot(moment) ^ sign);
        let terms = Terms::new(det ^ sign, u, v, oa.fast_dot(normal) ^ sign);
        let errors = Errors::new(s, d.norm_max(), ab.norm1() + ac.norm1(), oa.norm1());
        Self { terms, errors, det }
    }

    /// The bits of the lanes whose whole line passes the triangle by.
    #[inline(always)]
    pub fn passes_by(&self) -> u32 {
        self.terms.passes_by(&self.errors).bits()
    }

    /// The second step, which looks at the range.
    #[inline(always)]
    pub fn finish(&self, s: S, rays: &RayLanes<S>) -> Filtered<S> {
        Filtered { det: self.det, ..self.terms.classify(s, rays, &self.errors) }
    }
}

/// What the formula gives if it hits and needs no refining, and the size of its `det`.
#[inline(always)]
fn clear_hits<S: Simd>(s: S, rays: &RayLanes<S>, shapes: &impl Fields<S>) -> (Crossings<S>, S::F) {
    let a = s.widen3(shapes.vector(s, 0));
    let (ab, ac) = (s.widen3(shapes.vector(s, 3)) - a, s.widen3(shapes.vector(s, 6)) - a);
    let [det, u, v, t] = determinants(s.widen3(rays.direction), s.widen3(rays.origin) - a, ab, ac);
    let scale = s.splat64(1.0) / det;
    let (t, u, v) = (s.narrow(t * scale), s.narrow(u * scale), s.narrow(v * scale));
    (Crossings { t, u, v, front: det.sign_bits(), hit: S::ALL, unsure: 0 }, s.narrow(det).abs())
}

/// For a direction whose 1-norm is 1, the least determinant of a weight that the scalar code surely trusts.
/// It takes the 1-norms of two edges and of the step from the origin to their vertex, and a value below the
/// size of their triple product. It is infinite if that product may not be trusted.
#[inline(always)]
pub fn trusted_weight<S: Simd>(s: S, [ab, ac, offset]: [S::F; 3], volume: S::F) -> S::F {
    // The margin covers the rounding of these sizes, and the floor their underflow.
    let (share, floor) = (s.splat(1.125 * TRUSTED as f32), s.splat(SMALLEST_SIZE * SMALLEST_SIZE));
    let area = ab * ac;
    let least = offset.mul_add(ab + ac, area).mul_add(share, floor);
    (area * offset)
        .mul_add(share, floor * s.splat(SMALLEST_SIZE))
        .lt(volume)
        .select(least, s.splat(f32::INFINITY))
}

/// The hits that are well inside their triangles, by each one's [`trusted_weight`], and in range. The other
/// lanes are not decided. No direction may be shorter than 2⁻⁴⁵.
#[inline(always)]
pub fn decide_clear<S: Simd>(
    s: S,
    rays: &RayLanes<S>,
    shapes: &impl Fields<S>,
    trusted: S::F,
) -> Crossings<S> {
    let (found @ Crossings { t, u, v, .. }, det) = clear_hits(s, rays, shapes);
    // The third weight is off by the rounding of the other two, and of this difference.
    let weight = (s.splat(1.0 - 4.0 * ROUNDOFF) - u - v).min(u.min(v));
    let is_inside = (trusted * rays.direction.norm1()).lt(weight * det);
    let is_in_range = s.splat(0.0).lt(t) & rays.t_min.le(t) & t.le(rays.t_max);
    Crossings { hit: (is_inside & is_in_range & t.lt(s.splat(f32::INFINITY))).bits(), ..found }
}

/// The scalar formula's determinants in `f32`, signed so that a hit has none below zero.
#[derive(Clone, Copy)]
pub(crate) struct Terms<S: Simd> {
    pub det: S::F,
    /// The least of the three vertices' weights.
    pub weight: S::F,
    pub t: S::F,
}

/// Bounds on the errors of [`Terms`]; NaN where a term may have overflowed.
pub(crate) struct Errors<S: Simd> {
    /// Of `u`, of `v`, and of `det - u - v`.
    pub weight: S::F,
    pub det: S::F,
    pub t: S::F,
}

impl<S: Simd> Errors<S> {
    /// Takes the direction's largest component, and the 1-norms of both edges together and of the
    /// step from the origin to the first vertex.
    ///
    /// The terms of a determinant sum to at most the product of its vectors' sizes, and each is
    /// rounded at most 7 times. Two more roundings give `w`. The other 7 of the 16 cover the
    /// rounding of these bounds, of the quotients in `classify`, and of the reported `t`. They also
    /// put each determinant of a sure hit above the 6 at which the scalar code trusts it.
    #[inline(always)]
    pub fn new(s: S, direction: S::F, edges: S::F, offset: S::F) -> Self {
        let floor = s.splat(SMALLEST_SIZE);
        let (direction, edges, offset) = (direction + floor, edges + floor, offset + floor);
        let reach = offset + edges;
        let unit = (s.splat(16.0 * ROUNDOFF) * edges)
            .nan_where(s.splat(LARGEST_SIZE).lt(reach + direction));
        // The product of the two edges' sizes is at most a quarter of the square of their sum.
        let area = unit * (edges * s.splat(0.25));
        Self { weight: unit * (direction * reach), det: area * direction, t: area * offset }
    }
}

impl<S: Simd> Terms<S> {
    /// From the four determinants.
    #[inline(always)]
    pub fn new(det: S::F, u: S::F, v: S::F, t: S::F) -> Self {
        Self { det, weight: u.min(v).min(det - u - v), t }
    }

    #[inline(always)]
    fn passes_by(&self, errors: &Errors<S>) -> S::M {
        self.weight.lt(-errors.weight)
    }

    /// If `det` is within its error its sign may be wrong, and the others' with it. The weights of
    /// a hit are then no larger than that error, which theirs includes, and `t_high` is NaN.
    #[inline(always)]
    pub(crate) fn classify(&self, s: S, rays: &RayLanes<S>, errors: &Errors<S>) -> Filtered<S> {
        let weight = self.weight;
        let det_low = self.det - errors.det;
        let t_low = (self.t - errors.t) / (self.det + errors.det);
        let t_high = ((self.t + errors.t) / det_low).nan_where(det_low.le(s.splat(0.0)));
        Filtered {
            miss: self.passes_by(errors) | rays.t_max.lt(t_low) | t_high.lt(rays.t_min),
            hit: errors.weight.lt(weight) & rays.t_min.lt(t_low) & t_high.lt(rays.t_max),
            t_low,
            t_high,
            det: self.det,
        }
    }
}

/// The least and the greatest corner of each triangle's box.
#[inline(always)]
pub fn bounds<S: Simd>(s: S, triangles: &impl Fields<S>) -> [Vec3<S::F>; 2] {
    let (a, b, c) = (triangles.vector(s, 0), triangles.vector(s, 3), triangles.vector(s, 6));
    [
        Vec3::new(a.x.min(b.x).min(c.x), a.y.min(b.y).min(c.y), a.z.min(b.z).min(c.z)),
        Vec3::new(a.x.max(b.x).max(c.x), a.y.max(b.y).max(c.y), a.z.max(b.z).max(c.z)),
    ]
}

/// The fields of the triangles that `triangle` gives for each lane.
#[inline(always)]
pub fn gather<'a, S: Simd>(
    s: S,
    triangle: impl Fn(usize) -> &'a Triangle,
) -> [S::F; Triangle::FIELDS] {
    let numbers = |lane: usize| -> &[f32; Triangle::FIELDS] { bytemuck::cast_ref(triangle(lane)) };
    let (mut rows, mut last) = ([s.splat(0.0); OCTET], [0.0; MAX_WIDTH]);
    for (lane, row) in rows.iter_mut().enumerate() {
        *row = s.join(
            #[inline(always)]
            |octet| {
                let numbers = numbers(octet * OCTET + lane);
                last[octet * OCTET + lane] = numbers[OCTET];
                s.eight().load_from(numbers)
            },
        );
    }
    let [ax, ay, az, bx, by, bz, cx, cy] = S::F::transpose(rows);
    [ax, ay, az, bx, by, bz, cx, cy, s.load_from(&last)]
}

/// The unit normals of triangles with these edges, and the bits of those that need exact arithmetic.
#[inline(always)]
pub(crate) fn unit_normals<S: Simd>(s: S, ab: Vec3<S::D>, ac: Vec3<S::D>) -> (Vec3<S::F>, u32) {
    let normal = ab.cross(ac);
    let unit = s.round3(normal * (s.splat64(1.0) / normal.dot(normal).sqrt()));
    (unit, normal.norm1().lt(s.splat64(TRUSTED) * ab.norm1() * ac.norm1()).bits())
}

/// Each triangle's unit normal.
#[inline(always)]
pub fn normals<S: Simd8>(s: S, triangles: &[Triangle; OCTET]) -> [[f32; 3]; OCTET] {
    let fields = gather(s, |lane| &triangles[lane]);
    let a = s.widen3(fields.vector(s, 0));
    let (ab, ac) = (s.widen3(fields.vector(s, 3)) - a, s.widen3(fields.vector(s, 6)) - a);
    let (unit, unsure) = unit_normals(s, ab, ac);
    let (x, y, z) = (unit.x.to_array(), unit.y.to_array(), unit.z.to_array());
    let mut normals = std::array::from_fn(|lane| [x[lane], y[lane], z[lane]]);
    for lane in lanes_in(unsure) {
        normals[lane] = triangles[lane].normal(&Ray::new([0.0; 3], [0.0; 3]), true);
    }
    normals
}
