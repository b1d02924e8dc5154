//! The middle step for triangles: what the filter leaves open is settled in `f64` lanes.
//!
//! The scalar formula takes an exact sum for each determinant that is too near zero to trust. Here
//! such a one gets a sharper estimate and a bound on its error, which is zero for most ties. A lane
//! is settled if every value within the bounds gives the same answer.

use crate::shapes::kernel::untrusted;
use crate::{Crossings, Fields, Lanes, Mask, RayLanes, Simd, Vec3Lanes, vectorize};
use lanecast_core::Vec3;
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::triangle::determinants;

/// The share of its magnitude that bounds an estimate's error. It is twice what eight roundings, the
/// scalar code's rounding of its exact sum, and the quotients of both come to.
const ERROR: f64 = power_of_two(-48);

/// What the scalar formula gives in the `wanted` lanes, apart from those that it calls unsure. If
/// `is_any`, only whether they hit.
#[inline(always)]
pub fn settle<S: Simd>(
    s: S,
    rays: &RayLanes<S>,
    triangles: &impl Fields<S>,
    wanted: u32,
    is_any: bool,
) -> Crossings<S> {
    let (a, b, c) = (triangles.vector(s, 0), triangles.vector(s, 3), triangles.vector(s, 6));
    let (o, d, first) = (rays.origin, s.widen3(rays.direction), s.widen3(a));
    let (ab, ac, ao) = (s.widen3(b) - first, s.widen3(c) - first, s.widen3(o) - first);
    let (size_d, size_ab, size_ac, size_ao) = (d.norm1(), ab.norm1(), ac.norm1(), ao.norm1());
    let [det, u, v, t] = determinants(d, ao, ab, ac);
    let det_size = size_d * (size_ab * size_ac);
    let (u_size, v_size) = (size_d * size_ao * size_ac, size_d * size_ao * size_ab);

    // Only the sign of the third weight matters, and that is sure long before its value is.
    let (w, error) = (det - u - v, (det_size + u_size + v_size) * s.splat64(ERROR));
    let mut open = wanted & !(u.min(v).min(w).lt(-error) & error.lt(u.max(v).max(w))).bits();
    if open == 0 {
        return Crossings::misses(s);
    }

    let zero = s.splat64(0.0);
    let (doubts_det, doubts_t) =
        (untrusted(s, det, det_size), untrusted(s, t, size_ao * (size_ab * size_ac)));
    let (doubts_u, doubts_v, doubts_w) =
        (untrusted(s, u, u_size), untrusted(s, v, v_size), w.abs().le(error));
    let (mut det, mut t) = (Bounded::exact(s, det), Bounded::exact(s, t));
    let (mut u, mut v, mut w) = (Bounded::exact(s, u), Bounded::exact(s, v), Bounded::exact(s, w));
    if (doubts_det | doubts_t).bits() & open != 0 {
        let normal = Cross::new(s, &Step::new(s, a, b), &Step::new(s, a, c));
        det.replace(doubts_det, normal.dot(s, d));
        t.replace(doubts_t, normal.dot(s, first - s.widen3(o)));
        t.replace(is_at(s, o, b) | is_at(s, o, c), Bounded::exact(s, zero));
    }
    // The ray is parallel to the plane, or the triangle has no area.
    open &= !det.is_zero(s).bits();
    if open == 0 {
        return Crossings::misses(s);
    }
    if (doubts_u | doubts_v | doubts_w).bits() & open != 0 {
        let (oa, ob, oc) = (Step::new(s, o, a), Step::new(s, o, b), Step::new(s, o, c));
        let mut volumes = [Bounded::exact(s, zero); 3];
        for (axis, along) in d.to_array().into_iter().enumerate() {
            // Rays along an axis, as at a height map, need one component of three.
            if !along.eq(zero).bits() & open != 0 {
                for (sum, (p, q)) in volumes.iter_mut().zip([(&oc, &oa), (&oa, &ob), (&ob, &oc)]) {
                    sum.add(along, cross(s, p, q, axis));
                }
            }
        }
        u.replace(doubts_u, volumes[0]);
        v.replace(doubts_v, volumes[1]);
        w.replace(doubts_w, volumes[2]);
    }

    if !(det.has_sign() & t.has_sign() & u.has_sign() & v.has_sign() & w.has_sign()).bits() & open
        != 0
    {
        let found = on_lattice_out_of_line(s, rays, [a, b, c]);
        let doubts = [doubts_det, doubts_u, doubts_v, doubts_w, doubts_t];
        for (i, term) in [&mut det, &mut u, &mut v, &mut w, &mut t].into_iter().enumerate() {
            term.replace(doubts[i] & found[i].0, found[i].1);
        }
        open &= !det.is_zero(s).bits();
    }

    let is_positive = u.error.lt(u.value) | v.error.lt(v.value) | w.error.lt(w.value);
    let is_negative = u.value.lt(-u.error) | v.value.lt(-v.error) | w.value.lt(-w.error);
    let has_det = det.error.lt(det.value.abs());
    let has_signs = has_det & u.has_sign() & v.has_sign() & w.has_sign() & t.has_sign();

    let scale = s.splat64(1.0) / det.value;
    let [t_low, t_high] = t.quotient(scale, det.error);
    let (low, high) = (Crossings::in_range(s, rays, t_low), Crossings::in_range(s, rays, t_high));
    let is_behind = t_high.lt(zero).bits() & s.splat(0.0).le(rays.t_min).bits();
    let is_outside = (high.t.lt(rays.t_min) | rays.t_max.lt(low.t)).bits() | is_behind;
    open &= !((is_positive & is_negative).bits() | (has_det.bits() & is_outside));

    let mut found = Crossings { front: det.value.sign_bits(), ..low };
    found.hit &= open & high.hit & has_signs.bits();
    if !is_any {
        let ([u_low, u_high], [v_low, v_high]) =
            (u.quotient(scale, det.error), v.quotient(scale, det.error));
        (found.u, found.v) = (s.narrow(u_low) + s.splat(0.0), s.narrow(v_low) + s.splat(0.0));
        found.hit &=
            (low.t.eq(high.t) & found.u.eq(s.narrow(u_high)) & found.v.eq(s.narrow(v_high))).bits();
    }
    Crossings { unsure: open & !found.hit, ..found }
}

/// The bits of the lanes where the scalar formula's `t` is the same for every order of the corners.
#[inline(always)]
pub fn is_firm<S: Simd>(s: S, rays: &RayLanes<S>, triangles: &impl Fields<S>) -> u32 {
    let (a, d) = (s.widen3(triangles.vector(s, 0)), s.widen3(rays.direction));
    let (ab, ac) = (s.widen3(triangles.vector(s, 3)) - a, s.widen3(triangles.vector(s, 6)) - a);
    let ao = s.widen3(rays.origin) - a;
    let [det, _, _, t] = determinants(d, ao, ab, ac);
    // No edge is longer than these two together, and no corner farther than that from the first.
    let edges = ab.norm1() + ac.norm1();
    let unit = edges * edges * s.splat64(2.0 * ERROR);
    let (t, det_error) =
        (Bounded::<S> { value: t, error: unit * (ao.norm1() + edges) }, unit * d.norm1());
    let [low, high] = t.quotient(s.splat64(1.0) / det, det_error);
    s.narrow(low).eq(s.narrow(high)).bits() & (det_error.lt(det.abs()) & t.has_sign()).bits()
}

/// `[det, u, v, w, t]`, each with the lanes where it is known.
type Terms<S> = [(<<S as Simd>::D as Lanes>::Mask, Bounded<S>); 5];

/// One copy serves every caller of [`settle`].
#[inline(always)]
fn on_lattice_out_of_line<S: Simd>(s: S, rays: &RayLanes<S>, corners: [Vec3<S::F>; 3]) -> Terms<S> {
    vectorize!(s, on_lattice(s, rays, corners))
}

/// The terms, in the lanes where only their last step is rounded. Points on a lattice
/// have so few bits that this is so even for a slanting ray, whose terms cancel.
#[inline(always)]
fn on_lattice<S: Simd>(s: S, rays: &RayLanes<S>, [a, b, c]: [Vec3<S::F>; 3]) -> Terms<S> {
    let (o, d) = (rays.origin, Step::new(s, s.splat3([0.0; 3]), rays.direction));
    let (oa, ob, oc) = (Step::new(s, o, a), Step::new(s, o, b), Step::new(s, o, c));
    let (ab, ac, zero) = (Step::new(s, a, b), Step::new(s, a, c), s.splat64(0.0));
    let mut all = [(zero.eq(zero), Bounded::exact(s, zero)); 5];
    let triples = [[&d, &ab, &ac], [&d, &oc, &oa], [&d, &oa, &ob], [&d, &ob, &oc], [&oa, &ab, &ac]];
    for ((is_exact, sum), [r, p, q]) in all.iter_mut().zip(triples) {
        for (i, j, k) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
            let (left, right) = (p.along[j] * q.along[k], p.along[k] * q.along[j]);
            let (minor, factor) = (left - right, r.along[i]);
            let is_short = (p.is_short[j] & q.is_short[k])
                & (p.is_short[k] & q.is_short[j])
                & (r.is_short[i] & is_sum(minor, right, left))
                & s.widen(s.narrow(minor)).eq(minor);
            let total = sum.value + factor * minor;
            *is_exact = *is_exact & (is_short | factor.eq(zero));
            if i == 1 {
                *is_exact = *is_exact & is_sum(sum.value, factor * minor, total);
            }
            *sum = Bounded { value: total, error: total.abs() * s.splat64(ERROR) };
        }
    }
    all
}

/// Where `a + b` is exactly `sum`, given that one of the three was rounded from the other two.
#[inline(always)]
fn is_sum<D: Lanes>(a: D, b: D, sum: D) -> D::Mask {
    (sum - a).eq(b) & (sum - b).eq(a) & (a + b).eq(sum)
}

#[inline(always)]
fn is_at<S: Simd>(s: S, p: Vec3<S::F>, q: Vec3<S::F>) -> <S::D as Lanes>::Mask {
    (s.widen3(p) - s.widen3(q)).norm1().eq(s.splat64(0.0))
}

/// Numbers that are within `error` of those that the scalar formula uses.
#[derive(Clone, Copy)]
struct Bounded<S: Simd> {
    value: S::D,
    error: S::D,
}

impl<S: Simd> Bounded<S> {
    #[inline(always)]
    fn exact(s: S, value: S::D) -> Self {
        Self { value, error: s.splat64(0.0) }
    }

    #[inline(always)]
    fn replace(&mut self, lanes: <S::D as Lanes>::Mask, other: Self) {
        self.value = lanes.select(other.value, self.value);
        self.error = lanes.select(other.error, self.error);
    }

    /// Adds a multiple of another.
    #[inline(always)]
    fn add(&mut self, factor: S::D, other: Self) {
        self.value = self.value + factor * other.value;
        self.error = self.error + factor.abs() * other.error;
    }

    #[inline(always)]
    fn is_zero(&self, s: S) -> <S::D as Lanes>::Mask {
        (self.value.abs() + self.error).eq(s.splat64(0.0))
    }

    /// An exact zero counts as a sign.
    #[inline(always)]
    fn has_sign(&self) -> <S::D as Lanes>::Mask {
        (self.error + self.error).le(self.value.abs())
    }

    /// The bounds of a quotient, from the reciprocal of a divisor that exceeds its error.
    #[inline(always)]
    fn quotient(&self, scale: S::D, divisor_error: S::D) -> [S::D; 2] {
        let middle = self.value * scale;
        let spread = (self.error + middle.abs() * divisor_error) * scale.abs();
        [middle - spread, middle + spread]
    }
}

/// The difference of two points.
struct Step<S: Simd> {
    along: [S::D; 3],
    /// For each axis, where it is an `f32`, so that the product of two is exact in `f64`.
    is_short: [<S::D as Lanes>::Mask; 3],
}

impl<S: Simd> Step<S> {
    #[inline(always)]
    fn new(s: S, from: Vec3<S::F>, to: Vec3<S::F>) -> Self {
        let (x, y, z) = (
            Self::on_axis(s, from.x, to.x),
            Self::on_axis(s, from.y, to.y),
            Self::on_axis(s, from.z, to.z),
        );
        Self { along: [x.0, y.0, z.0], is_short: [x.1, y.1, z.1] }
    }

    /// Of the two ways back from a difference, that from the larger number is exact (Dekker, 1971).
    #[inline(always)]
    fn on_axis(s: S, from: S::F, to: S::F) -> (S::D, <S::D as Lanes>::Mask) {
        let short = to - from;
        let lost = (to - short - from).abs() + (short + from - to).abs();
        (s.widen(to) - s.widen(from), s.widen(lost).eq(s.splat64(0.0)))
    }
}

/// One component of a cross product. The difference of two exact products is rounded only once.
#[inline(always)]
fn cross<S: Simd>(s: S, p: &Step<S>, q: &Step<S>, axis: usize) -> Bounded<S> {
    let (i, j) = ((axis + 1) % 3, (axis + 2) % 3);
    let (left, right) = (p.along[i] * q.along[j], p.along[j] * q.along[i]);
    let is_exact = (p.is_short[i] & q.is_short[j]) & (p.is_short[j] & q.is_short[i]);
    let magnitude = is_exact.select((left - right).abs(), left.abs() + right.abs());
    Bounded { value: left - right, error: magnitude * s.splat64(ERROR) }
}

/// A whole cross product.
struct Cross<S: Simd>([Bounded<S>; 3]);

impl<S: Simd> Cross<S> {
    #[inline(always)]
    fn new(s: S, p: &Step<S>, q: &Step<S>) -> Self {
        Self([cross(s, p, q, 0), cross(s, p, q, 1), cross(s, p, q, 2)])
    }

    #[inline(always)]
    fn dot(&self, s: S, other: Vec3<S::D>) -> Bounded<S> {
        let mut sum = Bounded::exact(s, s.splat64(0.0));
        for (factor, own) in other.to_array().into_iter().zip(self.0) {
            sum.add(factor, own);
        }
        sum
    }
}
