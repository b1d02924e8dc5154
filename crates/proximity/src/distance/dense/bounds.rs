//! Bounds on the distances from all the points of a box to a triangle, in `f32` lanes.
//!
//! Any unit vector gives a lower bound, and any point of a triangle an upper one. So the nearest point
//! that suggests both need not be accurate, and only their own rounding counts.

use lanecast_core::Vec3;
use lanecast_simd::{Floats, Lanes, Mask, Simd8, Vec3Floats, Vec3Lanes};

/// As a share of the sizes of the numbers, this covers the 20 or so roundings on the way to a bound.
pub(super) const ROUNDING: f32 = 1.0 / (1 << 19) as f32;

/// Triangles, as one point sees them.
#[derive(Clone, Copy)]
pub(super) struct View<S: Simd8> {
    /// The unit vector towards each. It is NaN on the triangle.
    pub way: Vec3<S::F>,
    /// All of it is at least this far along that.
    pub lower: S::F,
    /// Some point of it is at most this far that way.
    pub upper: S::F,
    /// How far that point may be off the triangle.
    pub slack: S::F,
}

impl<S: Simd8> View<S> {
    /// The corners are measured from the point, and may be off by `slack`.
    #[inline(always)]
    pub fn new(s: S, [a, b, c]: [Vec3<S::F>; 3], slack: S::F) -> Self {
        let (zero, one) = (s.splat(0.0), s.splat(1.0));
        let (ab, ac) = (b - a, c - a);
        let (bb, bc, cc) = (ab.fast_dot(ab), ab.fast_dot(ac), ac.fast_dot(ac));
        let (to_b, to_c) = (-a.fast_dot(ab), -a.fast_dot(ac));
        let scale = one / bb.mul_sub(cc, bc * bc);
        let (u, v) = (cc.mul_sub(to_b, bc * to_c) * scale, bb.mul_sub(to_c, bc * to_b) * scale);
        let is_over = zero.lt(u) & zero.lt(v) & (u + v).lt(one);
        let third = c - b;
        let on_border = nearer(
            nearer(a + ab * clamped(s, to_b / bb), a + ac * clamped(s, to_c / cc)),
            b + third * clamped(s, -b.fast_dot(third) / third.fast_dot(third)),
        );
        let nearest = select(is_over, a + ab * u + ac * v, on_border);
        let upper = nearest.fast_dot(nearest).sqrt();
        let way = nearest * (one / upper);
        let slack = (a.norm1() + ab.norm1() + ac.norm1()).mul_add(s.splat(ROUNDING), slack);
        let lower = way.fast_dot(a) + way.fast_dot(ab).min(way.fast_dot(ac)).min(zero) - slack;
        // A length that is lost to underflow would leave that vector too long.
        Self { way, lower: lower.nan_where(upper.lt(s.splat(1e-18))), upper, slack }
    }
}

/// From 0 to 1. NaN gives 0.
#[inline(always)]
fn clamped<S: Simd8>(s: S, share: S::F) -> S::F {
    share.min(s.splat(1.0)).zero_unless(s.splat(0.0).lt(share))
}

#[inline(always)]
fn nearer<F: Floats>(a: Vec3<F>, b: Vec3<F>) -> Vec3<F> {
    select(b.fast_dot(b).lt(a.fast_dot(a)), b, a)
}

#[inline(always)]
fn select<F: Floats>(mask: F::Mask, yes: Vec3<F>, no: Vec3<F>) -> Vec3<F> {
    Vec3::new(mask.select(yes.x, no.x), mask.select(yes.y, no.y), mask.select(yes.z, no.z))
}

/// What a triangle must beat to be the nearest to some point of a box.
///
/// A point of the scene lies at the distance d along the unit vector g from the centre. A step s from the
/// centre ends at most d + |s| from it, and at most d − g·s + |s|² / 2d.
#[derive(Clone, Copy)]
pub(super) struct Rival {
    way: [f32; 3],
    half: [f32; 3],
    /// The second bound, without its term in g.
    curved: f32,
    /// The first, or the distance past which nothing counts.
    flat: f32,
}

impl Rival {
    /// `slack` covers how far that point may be from the scene.
    #[inline(always)]
    pub fn new(way: [f32; 3], distance: f32, slack: f32, half: [f32; 3], most: f32) -> Self {
        let square = half[0] * half[0] + half[1] * half[1] + half[2] * half[2];
        let padded = |bound: f32| {
            bound * (1.0 + ROUNDING) + slack + ROUNDING * (half[0] + half[1] + half[2])
        };
        let curved = padded(distance + square / (2.0 * distance));
        Self { way, half, curved, flat: padded((distance + square.sqrt()).min(most)) }
    }

    /// The bits of the triangles that are farther from every point of the box.
    #[inline(always)]
    pub fn beats<S: Simd8>(&self, s: S, way: Vec3<S::F>, lower: S::F) -> u32 {
        let half = s.splat3(self.half);
        let by_tangent =
            s.splat(self.curved).lt(lower - (way - s.splat3(self.way)).abs().fast_dot(half));
        (by_tangent | s.splat(self.flat).lt(lower - way.abs().fast_dot(half))).bits()
    }
}
