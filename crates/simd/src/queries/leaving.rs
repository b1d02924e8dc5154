//! Points on triangles with no transform, and the rays that leave them. These are the twins of
//! [`lanecast_scalar::leaving`] for the usual case, and say which lanes are that.

use crate::triangle::{bounds, unit_normals};
use crate::{Fields, Lanes, Mask, RayLanes, Simd, Vec3Lanes};
use lanecast_core::Vec3;
use lanecast_scalar::exact::{TRUSTED, power_of_two};
use lanecast_scalar::leaving::{JUST_AFTER_ZERO, NOISE, ROUNDING};

type Mask64<S> = <<S as Simd>::D as Lanes>::Mask;

/// The points of some hits.
pub struct Landed<S: Simd> {
    /// Each is on its face, or rounded to its ray's side.
    pub points: Vec3<S::F>,
    /// The point stays where it is if no other primitive is within this, plus that one's allowance.
    pub radii: S::F,
    /// The bits of the lanes that have them. The others need the scalar code.
    pub done: u32,
}

/// A triangle in each lane.
struct Faces<S: Simd> {
    corners: [Vec3<S::D>; 3],
    ab: Vec3<S::D>,
    ac: Vec3<S::D>,
    normal: Vec3<S::D>,
    /// The sizes of the normal's terms.
    terms: Vec3<S::D>,
    bounds: [Vec3<S::D>; 2],
    allowance: Vec3<S::D>,
}

impl<S: Simd> Faces<S> {
    #[inline(always)]
    fn new(s: S, triangles: &impl Fields<S>) -> Self {
        let a = s.widen3(triangles.vector(s, 0));
        let (b, c) = (s.widen3(triangles.vector(s, 3)), s.widen3(triangles.vector(s, 6)));
        let (ab, ac, [low, high]) = (b - a, c - a, bounds(s, triangles));
        let (p, q, low, high) = (ab.abs(), ac.abs(), s.widen3(low), s.widen3(high));
        let terms = Vec3::new(p.y * q.z + p.z * q.y, p.z * q.x + p.x * q.z, p.x * q.y + p.y * q.x);
        let sizes = Vec3::new(high.x.max(-low.x), high.y.max(-low.y), high.z.max(-low.z));
        let least = sizes.norm_max() * s.splat64(NOISE) + s.splat64(power_of_two(-147));
        let allowance = sizes * s.splat64(ROUNDING) + Vec3::new(least, least, least);
        Self {
            corners: [a, b, c],
            ab,
            ac,
            normal: ab.cross(ac),
            terms,
            bounds: [low, high],
            allowance,
        }
    }

    /// Where the scalar code takes the normal as it is, and the triangle as having an area.
    #[inline(always)]
    fn is_plain(&self, s: S) -> Mask64<S> {
        let least = self.ab.dot(self.ab) * self.ac.dot(self.ac) * s.splat64(power_of_two(-60));
        (s.splat64(TRUSTED) * self.terms.norm1()).le(self.normal.norm1())
            & least.lt(self.normal.dot(self.normal))
    }

    /// The height of a point in units of the normal, and where that needs no exact arithmetic.
    #[inline(always)]
    fn height(&self, s: S, point: Vec3<S::D>) -> (S::D, Mask64<S>) {
        let step = point - self.corners[0];
        let height = self.normal.dot(step);
        (height, (self.terms.dot(step.abs()) * s.splat64(power_of_two(-46))).le(height.abs()))
    }

    /// The twin of the triangle's `project`.
    #[inline(always)]
    fn project(&self, point: Vec3<S::D>) -> Vec3<S::D> {
        let (normal, [low, high]) = (self.normal, self.bounds);
        let point = point - normal * (normal.dot(point - self.corners[0]) / normal.dot(normal));
        let a = self.corners[0];
        Vec3::new(
            low.x.eq(high.x).select(a.x, point.x),
            low.y.eq(high.y).select(a.y, point.y),
            low.z.eq(high.z).select(a.z, point.z),
        )
    }
}

/// The twin of `Landing::new` and `Landing::round_to_own_side`, for valid rays that hit at `t`.
#[inline(always)]
pub fn land<S: Simd>(s: S, rays: &RayLanes<S>, t: S::F, triangles: &impl Fields<S>) -> Landed<S> {
    let (faces, zero) = (Faces::new(s, triangles), s.splat64(0.0));
    let (normal, unsure) = unit_normals(s, faces.ab, faces.ac);
    let (normal, direction, t) = (s.widen3(normal), s.widen3(rays.direction), s.widen(t));
    let rate = normal.dot(direction);
    let side = rate.lt(zero).select(s.splat64(1.0), s.splat64(-1.0));

    let near = s.widen3(rays.origin) + direction * t;
    let most = t.abs() * s.splat64(power_of_two(-23)) + s.splat64(power_of_two(-149));
    let step = normal.dot(faces.project(near) - near) / rate;
    let exact = faces.project(near + direction * step.zero_unless(step.abs().le(most)));

    let allowance = faces.allowance.norm_max();
    let least = allowance * s.splat64(NOISE / ROUNDING / 64.0);
    let mut up = (faces.normal * side).to_array();
    for (up, size) in up.iter_mut().zip(exact.to_array()) {
        let length =
            size.abs() * s.splat64(power_of_two(-25)) + least + s.splat64(power_of_two(-151));
        *up = up.lt(zero).select(-length, length.zero_unless(zero.lt(*up)));
    }
    let up = Vec3::new(up[0], up[1], up[2]);
    let mut done =
        (faces.is_plain(s) & exact.norm1().lt(s.splat64(power_of_two(126)))).bits() & !unsure;
    let mut points = s.round3(exact);
    for factor in [1.0, 2.0, 4.0, 8.0] {
        let (height, is_sure) = faces.height(s, s.widen3(points));
        done &= is_sure.bits();
        let is_behind = (height * side).lt(zero).bits() & done;
        if is_behind == 0 {
            break;
        }
        let (moved, mask) = (s.round3(exact + up * s.splat64(factor)), s.mask(is_behind));
        points.x = mask.select(moved.x, points.x);
        points.y = mask.select(moved.y, points.y);
        points.z = mask.select(moved.z, points.z);
    }
    // This is above the length of the path that the scalar code checks, with its lift from the face.
    let path = direction.norm1() * t.abs() * s.splat64(power_of_two(-22))
        + allowance * s.splat64(power_of_two(-12));
    let radii = s.narrow(((exact - s.widen3(points)).norm1() + path) * s.splat64(1.01));
    Landed { points, radii, done }
}

/// The bits of the valid rays that pass their triangles, within `clearing`, or head away from them.
/// If nothing else is that near its origin, such a ray may start at the `t` that comes with it.
#[inline(always)]
pub fn leaves_within<S: Simd>(
    s: S,
    rays: &RayLanes<S>,
    triangles: &impl Fields<S>,
    clearing: f64,
) -> (u32, S::F) {
    let (faces, zero) = (Faces::new(s, triangles), s.splat64(0.0));
    let (origin, direction) = (s.widen3(rays.origin), s.widen3(rays.direction));
    let ((height, is_sure), rate) = (faces.height(s, origin), faces.normal.dot(direction));
    // Where this holds, rounding the normal changes the rate little.
    let is_steep = (faces.terms.dot(direction.abs()) * s.splat64(power_of_two(-18))).lt(rate.abs());
    let is_past = is_sure & (height.eq(zero) | (is_steep & zero.lt(height * rate)));

    // A later crossing is passed only if the origin has a foothold on the face.
    let tolerance = faces.normal.abs().dot(faces.allowance);
    let mut passes = is_steep
        & height.abs().le(tolerance * s.splat64(0.5))
        & (tolerance * direction.norm1() * s.splat64(2.0)).lt(rate.abs() * s.splat64(clearing));
    for i in 0..3 {
        let inward = faces.normal.cross(faces.corners[(i + 1) % 3] - faces.corners[i]);
        passes =
            passes & inward.abs().dot(faces.allowance).lt(inward.dot(origin - faces.corners[i]));
        let [x, low, high] =
            [origin.to_array()[i], faces.bounds[0].to_array()[i], faces.bounds[1].to_array()[i]];
        let room = x.abs() * s.splat64(ROUNDING);
        passes = passes & (low - room).le(x) & x.le(high + room);
    }
    let starts = s.narrow(s.splat64(clearing) / direction.norm1());
    let is_normal = s.splat(JUST_AFTER_ZERO).lt(starts) & starts.lt(s.splat(f32::MAX));
    ((faces.is_plain(s) & (passes | is_past)).bits() & is_normal.bits(), starts)
}
