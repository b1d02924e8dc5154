//! Triangles. The ray test is that of Möller and Trumbore, "Fast, Minimum Storage Ray/Triangle
//! Intersection" (1997), with exact signs, so that no ray slips between two neighbours.

use super::body::{Body, Motion, Nearest, Place, enter_ball, enter_cylinder, enter_slab, when};
use super::primitive::{Face, Primitive};
use super::range;
use crate::exact::{Sum, power_of_two, refine};
use crate::narrow::{Core, Frame, Shape};
use crate::{affine::Affine, real::Real, winding};
use lanecast_core::{Aabb, Crossing, Ray, Triangle, Vec3};
use std::ops::{Add, Mul, Neg, Sub};

impl Primitive for Triangle {
    type Body = TriangleBody<f64>;

    #[inline(always)]
    fn widen(&self) -> Self::Body {
        TriangleBody { a: self.a.into(), b: self.b.into(), c: self.c.into() }
    }

    #[inline(always)]
    fn to_shape(&self, frame: &Frame) -> Shape<'static> {
        Core::Triangle(frame.triangle(&self.widen())).into()
    }

    #[inline(always)]
    fn intersect(&self, ray: &Ray) -> Option<Crossing> {
        let (a, b, c) = (Vec3::from(self.a), Vec3::from(self.b), Vec3::from(self.c));
        let d = Vec3::from(ray.direction());
        let (ab, ac, ao) = (b - a, c - a, Vec3::from(ray.origin()) - a);
        let (size_d, size_ab, size_ac, size_ao) = (d.norm1(), ab.norm1(), ac.norm1(), ao.norm1());
        let [det, u, v, t] = determinants(d, ao, ab, ac);
        let det_size = size_d * (size_ab * size_ac);
        let det = refine(det, det_size, || volume(ray, self.a, self.b, self.c));
        if det == 0.0 {
            return None; // The ray is parallel to the plane, or the triangle has no area.
        }
        let (u_size, v_size) = (size_d * size_ao * size_ac, size_d * size_ao * size_ab);
        let u = refine(u, u_size, || volume(ray, ray.origin(), self.c, self.a));
        let v = refine(v, v_size, || volume(ray, ray.origin(), self.a, self.b));
        let w_size = det_size + u_size + v_size;
        let w = refine(det - u - v, w_size, || volume(ray, ray.origin(), self.b, self.c));

        let scale = 1.0 / det;
        if (u * scale < 0.0) | (v * scale < 0.0) | (w * scale < 0.0) {
            return None;
        }
        let t = refine(t, size_ao * (size_ab * size_ac), || depth(ray, self));
        range::crossing(ray, t * scale, [u * scale, v * scale], det < 0.0)
    }

    #[inline(always)]
    fn normal(&self, _: &Ray, _: bool) -> [f32; 3] {
        let a = Vec3::from(self.a);
        let (ab, ac) = (Vec3::from(self.b) - a, Vec3::from(self.c) - a);
        let mut normal = ab.cross(ac);
        if normal.norm1() < crate::exact::TRUSTED * ab.norm1() * ac.norm1() {
            normal = exact_normal(self);
        }
        normal.normalized().rounded()
    }

    #[inline(always)]
    fn bounds(&self) -> Aabb {
        let (Self { a, b, c }, lesser) = (self, |x: f32, y: f32| if x < y { x } else { y });
        let min = [0, 1, 2].map(|i| lesser(lesser(a[i], b[i]), c[i]));
        Aabb::new(min, [0, 1, 2].map(|i| -lesser(lesser(-a[i], -b[i]), -c[i])))
    }

    #[inline(always)]
    fn farthest_from(&self, point: Vec3<f64>) -> f64 {
        let TriangleBody { a, b, c } = self.widen();
        let (a, b, c) = (a - point, b - point, c - point);
        a.dot(a).greater(b.dot(b)).greater(c.dot(c)).sqrt()
    }

    fn normal_at(&self, _: Vec3<f64>) -> Vec3<f64> {
        self.widen().normal().0
    }

    #[inline]
    fn faces(&self, point: [f32; 3]) -> impl Iterator<Item = Face> {
        let TriangleBody { a, b, c } = self.widen();
        let (ab, ac, step) = (b - a, c - a, Vec3::from(point) - a);
        let (mut normal, (p, q)) = (ab.cross(ac), (ab.abs(), ac.abs()));
        // By axis, so that a face across one axis needs no exact arithmetic.
        let terms = Vec3::new(p.y * q.z + p.z * q.y, p.z * q.x + p.x * q.z, p.x * q.y + p.y * q.x);
        let (mut height, size) = (normal.dot(step), terms.dot(step.abs()));
        if point == self.b || point == self.c {
            height = 0.0;
        } else if height.abs() < size * power_of_two(-46) {
            height = -depth(&Ray::new(point, [0.0; 3]), self).value();
        }
        if normal.norm1() < crate::exact::TRUSTED * terms.norm1() {
            normal = exact_normal(self);
        }
        std::iter::once(Face { normal, height })
    }

    #[inline]
    fn project(&self, point: Vec3<f64>, _: Vec3<f64>) -> Vec3<f64> {
        let body = self.widen();
        let (normal, square) = body.normal();
        let offset = match square.is_nan() {
            true => body.nearest(point).offset,
            false => normal * (normal.dot(point - body.a) / square),
        };
        // A coordinate that the whole triangle shares is exact.
        let (Self { a, b, c }, point) = (self, (point - offset).to_array());
        let [x, y, z] =
            [0, 1, 2].map(|i| if a[i] == b[i] && a[i] == c[i] { a[i].into() } else { point[i] });
        Vec3::new(x, y, z)
    }

    /// The triangle is shrunk about the centre of its incircle.
    fn inset(&self, point: Vec3<f64>, distance: f64) -> Vec3<f64> {
        let TriangleBody { a, b, c } = self.widen();
        let [at_a, at_b, at_c] = [c - b, a - c, b - a].map(Vec3::length);
        let perimeter = at_a + at_b + at_c;
        let center = a + ((b - a) * at_b + (c - a) * at_c) * (1.0 / perimeter);
        let scale = 1.0 - distance * perimeter / (b - a).cross(c - a).length();
        if scale > 0.0 {
            let [a, b, c] = [a, b, c].map(|corner| center + (corner - center) * scale);
            point - TriangleBody { a, b, c }.nearest(point).offset
        } else {
            center
        }
    }

    /// The 13 separating axes of Akenine-Möller, "Fast 3D Triangle-Box Overlap Testing" (2001).
    fn meets_box(&self, center: Vec3<f64>, half: Vec3<f64>) -> bool {
        let TriangleBody { a, b, c } = self.widen();
        let (edges, corners) = ([b - a, c - b, a - c], [a - center, b - center, c - center]);
        let overlaps = |axis: Vec3<f64>| {
            let (reach, [p, q, r]) = (axis.abs().dot(half), corners.map(|corner| axis.dot(corner)));
            (p <= reach || q <= reach || r <= reach) && (p >= -reach || q >= -reach || r >= -reach)
        };
        let units = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(Vec3::from);
        overlaps(edges[0].cross(edges[1]))
            && units
                .iter()
                .all(|&unit| overlaps(unit) && edges.iter().all(|&edge| overlaps(unit.cross(edge))))
    }

    #[inline]
    fn extent_from(&self, point: Vec3<f64>, direction: Vec3<f64>) -> f64 {
        let [a, b, c] = [self.a, self.b, self.c].map(|own| direction.dot(Vec3::from(own) - point));
        a.greater(b).greater(c)
    }

    fn holds(&self, point: Vec3<f64>) -> bool {
        winding::touches(self, point)
    }

    fn winding(&self, point: Vec3<f64>) -> f64 {
        winding::of_triangle(self, point)
    }
}

/// By Cramer's rule, the hit is at `t / det`, and the second and third vertices weigh `u / det`
/// and `v / det`. Gives `[det, u, v, t]`, for numbers or for lanes of them.
#[inline(always)]
pub fn determinants<T>(d: Vec3<T>, ao: Vec3<T>, ab: Vec3<T>, ac: Vec3<T>) -> [T; 4]
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T> + Neg<Output = T>,
{
    let (normal, moment) = (ab.cross(ac), d.cross(ao));
    [d.dot(normal), ac.dot(moment), -ab.dot(moment), -ao.dot(normal)]
}

/// What `intersect` gives for a hit that is in range and needs no refining.
#[inline(always)]
pub fn clear_hit(ray: &Ray, triangle: &Triangle) -> Crossing {
    let a = Vec3::from(triangle.a);
    let (ab, ac) = (Vec3::from(triangle.b) - a, Vec3::from(triangle.c) - a);
    let [det, u, v, t] = determinants(ray.direction().into(), Vec3::from(ray.origin()) - a, ab, ac);
    let scale = 1.0 / det;
    Crossing {
        t: (t * scale) as f32,
        uv: [(u * scale) as f32, (v * scale) as f32],
        front: det < 0.0,
    }
}

/// Whether a ray that hits a triangle does so exactly on an edge or vertex.
pub fn on_border(ray: &Ray, &Triangle { a, b, c }: &Triangle) -> bool {
    [(a, b), (b, c), (c, a)].into_iter().any(|(from, to)| meets_line(ray, from, to))
}

/// Whether a ray's line lies in one plane with the line through two points.
fn meets_line(ray: &Ray, from: [f32; 3], to: [f32; 3]) -> bool {
    let (o, d) = (ray.origin(), ray.direction());
    let ([p, q], mut value, mut magnitude) = ([from, to].map(|p| Step::new(o, p)), 0.0, 0.0);
    let is_sum = |a: f64, b: f64, sum: f64| (sum - a == b) & (sum - b == a) & (a + b == sum);
    // Points on a lattice have so few bits that nothing is rounded.
    let mut is_exact = true;
    for (i, j, k) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
        let (left, right) = (p[j].along * q[k].along, p[k].along * q[j].along);
        let (minor, factor) = (left - right, f64::from(d[i]));
        let is_short = p[j].is_short & q[k].is_short & p[k].is_short & q[j].is_short;
        let is_few = is_short & is_sum(minor, right, left) & (f64::from(minor as f32) == minor);
        is_exact &=
            (factor == 0.0) | is_few & is_sum(value, factor * minor, value + factor * minor);
        value += factor * minor;
        magnitude += factor.abs() * if is_short { minor.abs() } else { left.abs() + right.abs() };
    }
    value.abs() <= magnitude * power_of_two(-48)
        && if is_exact || magnitude == 0.0 { value } else { volume(ray, o, from, to).value() }
            == 0.0
}

/// A difference of two `f32`.
struct Step {
    along: f64,
    /// Whether it is an `f32`, so that the product of two is exact in `f64`.
    is_short: bool,
}

impl Step {
    #[inline(always)]
    fn new(from: [f32; 3], to: [f32; 3]) -> [Self; 3] {
        [0, 1, 2].map(|i| {
            let (from, to, short) = (from[i], to[i], to[i] - from[i]);
            let is_short = (to - short == from) & (short + from == to);
            Self { along: f64::from(to) - f64::from(from), is_short }
        })
    }
}

#[cold]
fn exact_normal(&Triangle { a, b, c }: &Triangle) -> Vec3<f64> {
    let along = |axis| volume(&Ray::new([0.0; 3], axis), a, b, c).value();
    Vec3::new(along([1.0, 0.0, 0.0]), along([0.0, 1.0, 0.0]), along([0.0, 0.0, 1.0]))
}

/// `direction · ((q - p) × (r - p))`, multiplied out so that nothing is rounded.
fn volume(ray: &Ray, p: [f32; 3], q: [f32; 3], r: [f32; 3]) -> Sum {
    let mut sum = Sum::ZERO;
    for (from, to) in [(p, q), (q, r), (r, p)] {
        sum.add_determinant(ray.direction(), from, to);
    }
    sum
}

/// `(a - origin) · ((b - a) × (c - a))`, multiplied out likewise.
fn depth(ray: &Ray, &Triangle { a, b, c }: &Triangle) -> Sum {
    let mut sum = Sum::ZERO;
    sum.add_determinant(a, b, c);
    for (from, to) in [(a, b), (b, c), (c, a)] {
        sum.add_determinant(ray.origin(), to, from);
    }
    sum
}

/// A triangle in `f64`.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the fields are those of the shape")]
pub struct TriangleBody<T> {
    pub a: Vec3<T>,
    pub b: Vec3<T>,
    pub c: Vec3<T>,
}

impl<T: Real> Body<T> for TriangleBody<T> {
    /// The foot of the perpendicular if that is inside, and otherwise the nearest of the edges.
    #[inline(always)]
    fn nearest(&self, point: Vec3<T>) -> Nearest<T> {
        let (Self { a, b, c }, zero, one) = (*self, point.x.like(0.0), point.x.like(1.0));
        let (ab, ac, ap) = (b - a, c - a, point - a);
        let (along_ab, off_ab) = on_segment(ap, ab);
        let (along_ac, off_ac) = on_segment(ap, ac);
        let (along_bc, off_bc) = on_segment(point - b, c - b);
        let edge = Nearest { offset: off_ab, uv: [along_ab, zero] }
            .nearer(Nearest { offset: off_ac, uv: [zero, along_ac] })
            .nearer(Nearest { offset: off_bc, uv: [one - along_bc, along_bc] });

        let (normal, square) = self.normal();
        let (scale, turned) = (one / square, normal.cross(ap));
        let (u, v) = (ac.dot(turned) * scale, -ab.dot(turned) * scale);
        let face = Nearest { offset: normal * (normal.dot(ap) * scale), uv: [u, v] };
        Nearest::select(zero.lt(u) & zero.lt(v) & (u + v).lt(one), face, edge)
    }

    #[inline(always)]
    fn entry(&self, motion: &Motion<T>) -> T {
        let (Self { a, b, c }, (normal, square)) = (*self, self.normal());
        let (height, rate) = (normal.dot(motion.start - a), normal.dot(motion.step));
        let mut face = enter_slab(height, rate, motion.radius * square.sqrt());
        let mut time = face.like(f64::INFINITY);
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let (start, edge) = (motion.start - from, to - from);
            // The slack closes the seam between two faces, where a radius is too small to.
            let (inward, travel) = (normal.cross(edge), motion.step * face);
            let slack =
                sizes(inward).dot(sizes(start) + sizes(travel)) * face.like(power_of_two(-46));
            face = when((-slack).le(inward.dot(start + travel)), face);
            time = enter_cylinder(start, motion, edge)
                .lesser(enter_ball(start, motion.step, motion.radius).lesser(time));
        }
        // Past the tip of a needle, that slack reaches far. No contact lies outside its box.
        let reach = sizes(motion.start) + sizes(motion.step);
        let room = motion.radius
            + (reach.x + reach.y + reach.z + motion.radius) * face.like(power_of_two(-22));
        let [a, b, c, center] = [
            a.to_array(),
            b.to_array(),
            c.to_array(),
            (motion.start + motion.step * face).to_array(),
        ];
        for i in 0..3 {
            let (low, high) = (a[i].lesser(b[i]).lesser(c[i]), a[i].greater(b[i]).greater(c[i]));
            let room = room + (high - low) * face.like(power_of_two(-46));
            face = when((low - room).le(center[i]) & center[i].le(high + room), face);
        }
        face.lesser(time)
    }
}

impl Place for TriangleBody<f64> {
    type Placed = Self;

    fn place(&self, map: &Affine) -> Self {
        Self { a: map.point(self.a), b: map.point(self.b), c: map.point(self.c) }
    }
}

impl TriangleBody<f64> {
    /// The angle that it takes up around a point: a corner's, half a turn on an edge, and a whole one on
    /// its face. It is zero if the point is more than `tolerance` away.
    pub fn angle_at(&self, point: Vec3<f64>, tolerance: f64) -> f64 {
        let Self { a, b, c } = *self;
        let corners = [[a, b, c], [b, c, a], [c, a, b]];
        let is_near = |offset: Vec3<f64>| offset.length() <= tolerance;
        if !is_near(self.nearest(point).offset) {
            0.0
        } else if let Some(&[a, b, c]) = corners.iter().find(|own| is_near(point - own[0])) {
            libm::atan2((b - a).cross(c - a).length(), (b - a).dot(c - a))
        } else if corners.iter().any(|&[a, b, _]| is_near(on_segment(point - a, b - a).1)) {
            std::f64::consts::PI
        } else {
            std::f64::consts::TAU
        }
    }
}

impl<T: Real> TriangleBody<T> {
    /// The normal, and its squared length; NaN for a sliver whose plane `f64` cannot fix. Its edges
    /// stand in for it, to 2⁻³⁰ of their length.
    #[inline(always)]
    pub fn normal(&self) -> (Vec3<T>, T) {
        let Self { a, b, c } = *self;
        let (ab, ac) = (b - a, c - a);
        let normal = ab.cross(ac);
        let (square, zero) = (normal.dot(normal), a.x.like(0.0));
        let has_area = (ab.dot(ab) * ac.dot(ac) * zero.like(power_of_two(-60))).lt(square);
        (normal, T::select(has_area, square, zero.like(f64::NAN)))
    }
}

/// How far along an edge the nearest point is, from 0 to 1, and the step from there.
#[inline(always)]
fn on_segment<T: Real>(from_start: Vec3<T>, edge: Vec3<T>) -> (T, Vec3<T>) {
    // An edge of no length gives a NaN, which drops out.
    let along =
        (from_start.dot(edge) / edge.dot(edge)).greater(edge.x.like(0.0)).lesser(edge.x.like(1.0));
    (along, from_start - edge * along)
}

#[inline(always)]
fn sizes<T: Real>(v: Vec3<T>) -> Vec3<T> {
    Vec3::new(v.x.abs(), v.y.abs(), v.z.abs())
}
