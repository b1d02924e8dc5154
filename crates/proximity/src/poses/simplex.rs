//! The point of a tetrahedron that is nearest to zero, in lanes.

use lanecast_core::Vec3;
use lanecast_simd::{Floats, Lanes, Mask, Simd, Vec3Floats};

/// Keeps underflow from proving anything.
pub(super) const FLOOR: f32 = 1e-30;
/// The square of the error of a triple product of a tetrahedron, over the sixth power of its largest corner.
const VOLUME_ERROR: f32 = 1.0 / (1u64 << 38) as f32;

/// What is kept of a simplex.
pub(super) struct Reduced<S: Simd> {
    /// Its point that is nearest to zero, and the face that has that.
    pub way: Vec3<S::F>,
    pub face: [Vec3<S::F>; 3],
    /// Whether zero is well inside it.
    pub encloses: S::M,
}

/// Tries all three faces at the first point, which is the newest. Each point may be off by `slack`.
#[inline(always)]
pub(super) fn reduce<S: Simd>(s: S, [a, b, c, d]: [Vec3<S::F>; 4], slack: S::F) -> Reduced<S> {
    let size = a.fast_dot(a).max(b.fast_dot(b)).max(c.fast_dot(c).max(d.fast_dot(d)));
    let error = (size * size * size).mul_add(s.splat(2.0 * VOLUME_ERROR), s.splat(FLOOR));
    let slack = slack * slack * s.splat(2.0);
    let base = (d - b).fast_cross(c - b);
    let side = s.signs(base.fast_dot(b));
    let mut encloses =
        is_clear(s, base.fast_dot(b) ^ side, base.fast_dot(base).mul_add(slack, error));
    let mut best = (a, [a, b, c], s.splat(f32::INFINITY));
    for (second, third) in [(b, c), (c, d), (d, b)] {
        let (ab, ac) = (second - a, third - a);
        let normal = ab.fast_cross(ac);
        let square = normal.fast_dot(normal);
        encloses = encloses & is_clear(s, normal.fast_dot(a) ^ side, square.mul_add(slack, error));
        // The weights of a point inside the face or, failing that, on its first edge.
        let across = normal.fast_cross(a);
        let inverse = s.splat(1.0) / square;
        let (u, v) = (-across.fast_dot(ac) * inverse, across.fast_dot(ab) * inverse);
        let (zero, one) = (s.splat(0.0), s.splat(1.0));
        let is_inside = zero.lt(u) & zero.lt(v) & (u + v).lt(one);
        let on_edge = (-a.fast_dot(ab) / ab.fast_dot(ab)).max(zero).min(one);
        let nearest =
            along(along(a, ab, is_inside.select(u, on_edge)), ac, v.zero_unless(is_inside));
        let is_nearer = nearest.fast_dot(nearest).lt(best.2);
        best = (
            choose(is_nearer, nearest, best.0),
            [a, choose(is_nearer, second, best.1[1]), choose(is_nearer, third, best.1[2])],
            nearest.fast_dot(nearest).min(best.2),
        );
    }
    Reduced { way: best.0, face: best.1, encloses }
}

/// Whether a volume is positive, by more than the root of a bound.
#[inline(always)]
fn is_clear<S: Simd>(s: S, volume: S::F, bound: S::F) -> S::M {
    s.splat(0.0).lt(volume) & bound.lt(volume * volume)
}

/// A point, moved by a share of a step.
#[inline(always)]
pub(super) fn along<F: Floats>(point: Vec3<F>, step: Vec3<F>, share: F) -> Vec3<F> {
    Vec3::new(
        step.x.mul_add(share, point.x),
        step.y.mul_add(share, point.y),
        step.z.mul_add(share, point.z),
    )
}

#[inline(always)]
fn choose<F: Lanes>(mask: F::Mask, yes: Vec3<F>, no: Vec3<F>) -> Vec3<F> {
    Vec3::new(mask.select(yes.x, no.x), mask.select(yes.y, no.y), mask.select(yes.z, no.z))
}
