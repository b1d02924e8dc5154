//! Capsules: two balls, and the tube between them.

use super::body::{Body, Motion, Nearest, Place, enter_ball, enter_cylinder};
use super::primitive::{Face, Primitive};
use super::span::{Bounds, Span, ball_excess, tube_excess, unit_normal};
use super::stretched::MaybeStretched;
use crate::affine::Affine;
use crate::narrow::{Frame, Shape};
use crate::real::{Real, perpendicular};
use lanecast_core::{Aabb, Capsule, Crossing, Ray, Vec3};

impl Primitive for Capsule {
    const IS_SOLID: bool = true;

    type Body = CapsuleBody<f64>;

    #[inline(always)]
    fn widen(&self) -> Self::Body {
        CapsuleBody { a: self.a.into(), b: self.b.into(), radius: self.radius.into() }
    }

    #[inline]
    fn to_shape(&self, frame: &Frame) -> Shape<'static> {
        Shape::capsule(frame, self.a.into(), self.b.into(), self.radius.into())
    }

    fn intersect(&self, ray: &Ray) -> Option<Crossing> {
        self.widen().span(ray.origin().into(), ray.direction().into()).first_in(ray)
    }

    fn normal(&self, ray: &Ray, front: bool) -> [f32; 3] {
        let (body, origin, direction) = (self.widen(), ray.origin().into(), ray.direction().into());
        let out = body.off_axis(origin + direction * body.span(origin, direction).end(front));
        unit_normal(if self.radius > 0.0 { out } else { Vec3::default() }, ray, front)
    }

    #[inline(always)]
    fn bounds(&self) -> Aabb {
        self.widen().bounds().rounded()
    }

    fn farthest_from(&self, point: Vec3<f64>) -> f64 {
        let CapsuleBody { a, b, radius } = self.widen();
        (a - point).length().max((b - point).length()) + radius
    }

    fn normal_at(&self, point: Vec3<f64>) -> Vec3<f64> {
        self.widen().off_axis(point)
    }

    fn faces(&self, point: [f32; 3]) -> impl Iterator<Item = Face> {
        let body = self.widen();
        std::iter::once(Face {
            normal: body.outward(point.into()).0,
            height: body.height(point.into()),
        })
    }

    fn project(&self, point: Vec3<f64>, _: Vec3<f64>) -> Vec3<f64> {
        point - self.widen().nearest(point).offset
    }

    /// It may also say so for a box whose bounding sphere it meets.
    fn meets_box(&self, center: Vec3<f64>, half: Vec3<f64>) -> bool {
        self.widen().height(center) <= half.length() && self.bounds().meets_box(center, half)
    }

    fn extent_from(&self, point: Vec3<f64>, direction: Vec3<f64>) -> f64 {
        let CapsuleBody { a, b, radius } = self.widen();
        direction.dot(a - point).max(direction.dot(b - point)) + direction.length() * radius
    }

    fn holds(&self, point: Vec3<f64>) -> bool {
        self.widen().height(point) <= 0.0
    }
}

/// A capsule in `f64`.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the fields are those of the shape")]
pub struct CapsuleBody<T> {
    pub a: Vec3<T>,
    pub b: Vec3<T>,
    pub radius: T,
}

impl<T: Real> CapsuleBody<T> {
    /// The stretch of a line within it.
    #[inline(always)]
    pub fn span(&self, origin: Vec3<T>, direction: Vec3<T>) -> Span<T> {
        let Self { a, b, radius } = *self;
        let (axis, from_a, from_b) = (b - a, origin - a, origin - b);
        Span::tube(from_a, direction, axis, radius)
            .intersection(Span::slab(from_a.dot(axis), from_b.dot(axis), direction.dot(axis)))
            .only_if(radius.like(0.0).lt(axis.dot(axis)))
            .union(Span::ball(from_a, direction, radius))
            .union(Span::ball(from_b, direction, radius))
            .held_in(&self.bounds(), origin, direction)
    }

    #[inline(always)]
    fn bounds(&self) -> Bounds<T> {
        Bounds::around(self.a, self.b, Vec3::new(self.radius, self.radius, self.radius))
    }

    /// The step to a point from the nearest one of the segment.
    #[inline(always)]
    fn off_axis(&self, point: Vec3<T>) -> Vec3<T> {
        let (axis, from_a, from_b) = (self.b - self.a, point - self.a, point - self.b);
        // Two cross products leave no rounding along the axis, which would matter close to it.
        let across = axis.cross(from_a.cross(axis)) * (point.x.like(1.0) / axis.dot(axis));
        let zero = point.x.like(0.0);
        let further = T::select3(zero.le(from_b.dot(axis)), from_b, across);
        T::select3(from_a.dot(axis).le(zero), from_a, further)
    }

    /// The direction of that step, which on the segment is any across it, and its length.
    #[inline(always)]
    fn outward(&self, point: Vec3<T>) -> (Vec3<T>, T) {
        let out = self.off_axis(point);
        let length = out.dot(out).sqrt();
        let unit = out * (length.like(1.0) / length);
        (T::select3(length.like(0.0).lt(length), unit, perpendicular(self.b - self.a)), length)
    }
}

impl CapsuleBody<f64> {
    /// The signed distance, with the sign that [`span`](Self::span) goes by.
    fn height(&self, point: Vec3<f64>) -> f64 {
        let Self { a, b, radius } = *self;
        let (axis, from_a, from_b) = (b - a, point - a, point - b);
        let over = |excess: f64, sum: f64| if excess == 0.0 { 0.0 } else { excess / sum };
        let ball = |from: Vec3<f64>| over(ball_excess(from, radius), from.length() + radius);
        let (ends, length) = (ball(from_a).min(ball(from_b)), axis.length());
        if length > 0.0 && from_a.dot(axis) >= 0.0 && from_b.dot(axis) <= 0.0 {
            let sum = (from_a.cross(axis).length() + radius * length) * length;
            return ends.min(over(tube_excess(from_a, axis, radius), sum));
        }
        ends
    }
}

impl<T: Real> Body<T> for CapsuleBody<T> {
    #[inline(always)]
    fn nearest(&self, point: Vec3<T>) -> Nearest<T> {
        let (out, length) = self.outward(point);
        Nearest { offset: out * (length - self.radius), uv: [length.like(0.0); 2] }
    }

    #[inline(always)]
    fn contains(&self, point: Vec3<T>) -> T::Mask {
        let out = self.off_axis(point);
        out.dot(out).sqrt().lt(self.radius)
    }

    #[inline(always)]
    fn entry(&self, motion: &Motion<T>) -> T {
        let grown = Motion { radius: motion.radius + self.radius, ..*motion };
        let (from_a, from_b) = (motion.start - self.a, motion.start - self.b);
        let ends =
            enter_ball(from_b, grown.step, grown.radius).lesser(self.radius.like(f64::INFINITY));
        let ends = enter_ball(from_a, grown.step, grown.radius).lesser(ends);
        enter_cylinder(from_a, &grown, self.b - self.a).lesser(ends)
    }

    /// A sphere moves closer when its centre nears the segment, which holds on the surface too.
    #[inline(always)]
    fn contact_time(&self, motion: &Motion<T>) -> T {
        let (zero, never) = (self.radius.like(0.0), self.radius.like(f64::INFINITY));
        let (out, reach) = (self.off_axis(motion.start), motion.radius + self.radius);
        let time =
            T::select(out.dot(out).le(reach * reach), zero, self.entry(motion).greater(zero));
        T::select(out.dot(motion.step).lt(zero) & time.le(zero.like(1.0)), time, never)
    }
}

impl Place for CapsuleBody<f64> {
    type Placed = MaybeStretched<Self>;

    fn place(&self, map: &Affine) -> Self::Placed {
        let (a, b) = (map.point(self.a), map.point(self.b));
        match map.uniform_scale().or((self.radius == 0.0).then_some(0.0)) {
            Some(scale) => MaybeStretched::Same(Self { a, b, radius: self.radius * scale }),
            None => {
                let frame = Frame::of_object(Some(map), Vec3::default());
                MaybeStretched::Stretched(Shape::capsule(&frame, self.a, self.b, self.radius))
            }
        }
    }
}
