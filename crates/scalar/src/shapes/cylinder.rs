//! Cylinders: a tube, between the planes of two caps.

use super::body::{Body, Motion, Nearest, Place};
use super::primitive::{Face, Primitive};
use super::span::{Bounds, Span, tube_excess, unit_normal};
use super::stretched::MaybeStretched;
use crate::narrow::{Core, Frame, Shape, advance_sphere};
use crate::real::{Real, divided, norm1, perpendicular};
use crate::{affine::Affine, exact::power_of_two};
use lanecast_core::{Aabb, Crossing, Cylinder, Ray, Vec3};

impl Primitive for Cylinder {
    const IS_SOLID: bool = true;

    type Body = CylinderBody<f64>;

    #[inline(always)]
    fn widen(&self) -> Self::Body {
        CylinderBody { a: self.a.into(), b: self.b.into(), radius: self.radius.into() }
    }

    #[inline]
    fn to_shape(&self, frame: &Frame) -> Shape<'static> {
        self.widen().to_shape(frame)
    }

    fn intersect(&self, ray: &Ray) -> Option<Crossing> {
        self.widen().span(ray.origin().into(), ray.direction().into()).first_in(ray)
    }

    /// On the rim, the normal is the cap's.
    fn normal(&self, ray: &Ray, front: bool) -> [f32; 3] {
        let (body, origin, direction) = (self.widen(), ray.origin().into(), ray.direction().into());
        let [side, cap] = body.parts(origin, direction).map(|part| part.end(front));
        let axis = body.b - body.a;
        let normal = if if front { cap >= side } else { cap <= side } {
            if (direction.dot(axis) < 0.0) == front { axis } else { -axis }
        } else if self.radius > 0.0 {
            body.locate(origin + direction * side).out
        } else {
            Vec3::default()
        };
        unit_normal(normal, ray, front)
    }

    #[inline(always)]
    fn bounds(&self) -> Aabb {
        self.widen().bounds().rounded()
    }

    fn farthest_from(&self, point: Vec3<f64>) -> f64 {
        let at = self.widen().locate(point);
        Vec3::new(at.distance + f64::from(self.radius), at.past_a.max(-at.past_b), 0.0).length()
    }

    fn normal_at(&self, point: Vec3<f64>) -> Vec3<f64> {
        let faces = self.widen().faces(point).into_iter();
        faces.max_by(|a, b| a.height.total_cmp(&b.height)).map_or(point, |face| face.normal)
    }

    fn faces(&self, point: [f32; 3]) -> impl Iterator<Item = Face> {
        self.widen().faces(point.into()).into_iter()
    }

    fn project(&self, point: Vec3<f64>, normal: Vec3<f64>) -> Vec3<f64> {
        let body @ CylinderBody { a, b, radius } = self.widen();
        let at = body.locate(point);
        let along = normal.dot(at.axis);
        if along.abs() > 0.5 * normal.length() {
            (if along > 0.0 { b } else { a }) + at.out * at.distance.min(radius)
        } else {
            point - at.out * (at.distance - radius) - at.axis * at.beyond_caps()
        }
    }

    /// It may also say so for a box whose bounding sphere it meets.
    fn meets_box(&self, center: Vec3<f64>, half: Vec3<f64>) -> bool {
        self.widen().faces(center).iter().all(|face| face.height <= half.length())
            && self.bounds().meets_box(center, half)
    }

    fn extent_from(&self, point: Vec3<f64>, direction: Vec3<f64>) -> f64 {
        let CylinderBody { a, b, radius } = self.widen();
        let across = direction.cross(b - a).length() / (b - a).length();
        direction.dot(a - point).max(direction.dot(b - point)) + across * radius
    }

    fn holds(&self, point: Vec3<f64>) -> bool {
        self.widen().faces(point).iter().all(|face| face.height <= 0.0)
    }
}

/// A cylinder in `f64`.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the fields are those of the shape")]
pub struct CylinderBody<T> {
    pub a: Vec3<T>,
    pub b: Vec3<T>,
    pub radius: T,
}

/// A point in a cylinder's own coordinates.
struct Located<T> {
    /// The unit axis.
    axis: Vec3<T>,
    /// The unit step away from the axis; any, for a point on it.
    out: Vec3<T>,
    /// From the axis.
    distance: T,
    /// Along the axis, from each end.
    past_a: T,
    past_b: T,
}

impl<T: Real> Located<T> {
    #[inline(always)]
    fn beyond_caps(&self) -> T {
        self.past_a.lesser(self.past_b.greater(self.past_b.like(0.0)))
    }

    #[inline(always)]
    fn is_within(&self, radius: T) -> T::Mask {
        let zero = radius.like(0.0);
        self.distance.lt(radius) & zero.lt(self.past_a) & self.past_b.lt(zero)
    }
}

impl<T: Real> CylinderBody<T> {
    /// The stretch of a line within it.
    #[inline(always)]
    pub fn span(&self, origin: Vec3<T>, direction: Vec3<T>) -> Span<T> {
        let [tube, slab] = self.parts(origin, direction);
        tube.intersection(slab).held_in(&self.bounds(), origin, direction)
    }

    #[inline(always)]
    fn parts(&self, origin: Vec3<T>, direction: Vec3<T>) -> [Span<T>; 2] {
        let (axis, from_a, from_b) = (self.b - self.a, origin - self.a, origin - self.b);
        [
            Span::tube(from_a, direction, axis, self.radius),
            Span::slab(from_a.dot(axis), from_b.dot(axis), direction.dot(axis)),
        ]
    }

    #[inline(always)]
    fn bounds(&self) -> Bounds<T> {
        let axis = self.b - self.a;
        let (x, y, z) = (axis.x * axis.x, axis.y * axis.y, axis.z * axis.z);
        let sines = Vec3::new((y + z).sqrt(), (z + x).sqrt(), (x + y).sqrt());
        Bounds::around(self.a, self.b, sines * (self.radius / (x + y + z).sqrt()))
    }

    #[inline(always)]
    fn locate(&self, point: Vec3<T>) -> Located<T> {
        let (axis, from_a) = (self.b - self.a, point - self.a);
        let axis = divided(axis, axis.dot(axis).sqrt());
        // Two cross products leave no rounding along the axis, which would matter close to it.
        let across = axis.cross(from_a.cross(axis));
        let distance = across.dot(across).sqrt();
        let is_off_axis = distance.like(0.0).lt(distance);
        let out = T::select3(is_off_axis, divided(across, distance), perpendicular(axis));
        Located {
            axis,
            out,
            distance,
            past_a: from_a.dot(axis),
            past_b: (point - self.b).dot(axis),
        }
    }
}

impl CylinderBody<f64> {
    /// The side and the caps, with the signs that [`span`](Self::span) goes by.
    fn faces(&self, point: Vec3<f64>) -> [Face; 3] {
        let (at, axis, from_a) = (self.locate(point), self.b - self.a, point - self.a);
        let side = match tube_excess(from_a, axis, self.radius) {
            0.0 => 0.0,
            excess => (at.distance - self.radius).abs().max(f64::MIN_POSITIVE).copysign(excess),
        };
        [
            Face { normal: at.out, height: side },
            Face { normal: -at.axis, height: -from_a.dot(axis) / axis.length() },
            Face { normal: at.axis, height: (point - self.b).dot(axis) / axis.length() },
        ]
    }

    /// Two radii at right angles, of unit length.
    fn spokes(&self) -> [Vec3<f64>; 2] {
        let axis = self.b - self.a;
        let first = perpendicular(axis);
        [first, divided(axis, axis.length()).cross(first)]
    }

    fn to_shape(self, frame: &Frame) -> Shape<'static> {
        let [x, y] = self.spokes().map(|spoke| spoke * self.radius);
        Core::Cylinder(frame.basis((self.a + self.b) * 0.5, [x, y, (self.b - self.a) * 0.5])).into()
    }
}

impl<T: Real> Body<T> for CylinderBody<T> {
    #[inline(always)]
    fn nearest(&self, point: Vec3<T>) -> Nearest<T> {
        let (at, zero) = (self.locate(point), point.x.like(0.0));
        let side = at.distance - self.radius;
        let cap = T::select(at.past_a.le(-at.past_b), at.past_a, at.past_b);
        let inside = T::select3((-side).le(cap.abs()), at.out * side, at.axis * cap);
        let outside = at.out * side.greater(zero) + at.axis * at.beyond_caps();
        Nearest { offset: T::select3(at.is_within(self.radius), inside, outside), uv: [zero; 2] }
    }

    #[inline(always)]
    fn contains(&self, point: Vec3<T>) -> T::Mask {
        self.locate(point).is_within(self.radius)
    }

    #[inline(always)]
    fn is_entered(&self, motion: &Motion<T>) -> T::Mask {
        let (at, zero) = (self.locate(motion.start), self.radius.like(0.0));
        let (along, out) = (motion.step.dot(at.axis), motion.step.dot(at.out));
        (at.distance.lt(self.radius) | out.lt(zero))
            & (zero.lt(at.past_a) | zero.lt(along))
            & (at.past_b.lt(zero) | along.lt(zero))
    }

    /// Grown by a radius, a rim is a torus, so there is no short formula.
    #[inline(always)]
    fn entry(&self, motion: &Motion<T>) -> T {
        advance_sphere(self, motion, norm1(self.a) + norm1(self.b) + self.radius)
    }
}

impl Place for CylinderBody<f64> {
    type Placed = MaybeStretched<Self>;

    /// It stays a cylinder however much it is stretched along its axis.
    fn place(&self, map: &Affine) -> Self::Placed {
        let (a, b) = (map.point(self.a), map.point(self.b));
        let ([x, y], axis) = (self.spokes().map(|spoke| map.step(spoke)), b - a);
        let (square, length) = (0.5 * (x.dot(x) + y.dot(y)), axis.length());
        let tilt = (x.dot(axis).abs() + y.dot(axis).abs()) / length * square.sqrt();
        let flaw = (x.dot(x) - square).abs() + x.dot(y).abs() + tilt;
        if flaw <= square * power_of_two(-44) {
            MaybeStretched::Same(Self { a, b, radius: self.radius * square.sqrt() })
        } else if let Some(scale) = map.uniform_scale().filter(|_| length > 0.0) {
            MaybeStretched::Same(Self { a, b, radius: self.radius * scale })
        } else {
            MaybeStretched::Stretched(self.to_shape(&Frame::of_object(Some(map), Vec3::default())))
        }
    }
}
