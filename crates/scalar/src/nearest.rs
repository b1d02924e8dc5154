//! The point of a surface that is nearest to another point.

use crate::exact::power_of_two;
use crate::real::Real;
use lanecast_core::{Aabb, Plane, Sphere, Triangle, Vec3};

/// The nearest point of one shape.
#[derive(Clone, Copy, Debug)]
pub struct Nearest<T> {
    /// The step from it to the query.
    pub offset: Vec3<T>,
    /// On a triangle, the weights of the second and third vertices.
    pub uv: [T; 2],
}

/// A shape in `f64`, or eight of one kind.
pub trait Body<T: Real>: Copy {
    /// The nearest point of its surface.
    fn nearest(&self, point: Vec3<T>) -> Nearest<T>;

    /// Whether a point is within it, and not just on it. Only solids have such points.
    #[inline(always)]
    fn contains(&self, point: Vec3<T>) -> T::Mask {
        point.x.lt(point.x)
    }
}

/// A triangle's vertices.
#[derive(Clone, Copy, Debug)]
pub struct Corners<T>(pub [Vec3<T>; 3]);
/// A sphere's centre and radius.
#[derive(Clone, Copy, Debug)]
pub struct Ball<T>(pub Vec3<T>, pub T);
/// A box's lowest and highest corners.
#[derive(Clone, Copy, Debug)]
pub struct Block<T>(pub Vec3<T>, pub Vec3<T>);
/// A plane's normal and offset.
#[derive(Clone, Copy, Debug)]
pub struct Flat<T>(pub Vec3<T>, pub T);

/// A shape that has an `f64` form.
pub trait Widen {
    /// That form.
    type Body: crate::sweep::Obstacle<f64>;
    /// The same shape in it.
    fn widen(&self) -> Self::Body;
}

macro_rules! widen {
    ($shape:ty, $body:ident, |$name:ident| $($field:expr),*) => {
        impl Widen for $shape {
            type Body = $body<f64>;

            #[inline(always)]
            fn widen(&self) -> Self::Body {
                let $name = self;
                $body($($field),*)
            }
        }
    };
}
widen!(Triangle, Corners, |t| [t.a, t.b, t.c].map(Vec3::from));
widen!(Sphere, Ball, |s| s.center.into(), s.radius.into());
widen!(Aabb, Block, |b| b.min.into(), b.max.into());
widen!(Plane, Flat, |p| p.normal.into(), p.offset.into());

impl<T: Real> Corners<T> {
    /// The normal, and its squared length; NaN for a sliver whose plane `f64` cannot fix. Its edges
    /// stand in for it, to 2⁻³⁰ of their length.
    #[inline(always)]
    pub fn normal(&self) -> (Vec3<T>, T) {
        let [a, b, c] = self.0;
        let (ab, ac) = (b - a, c - a);
        let normal = ab.cross(ac);
        let (square, zero) = (normal.dot(normal), a.x.like(0.0));
        let has_area = (ab.dot(ab) * ac.dot(ac) * zero.like(power_of_two(-60))).lt(square);
        (normal, T::select(has_area, square, zero.like(f64::NAN)))
    }
}

impl<T: Real> Body<T> for Corners<T> {
    /// The foot of the perpendicular if that is inside, and otherwise the nearest of the edges.
    #[inline(always)]
    fn nearest(&self, point: Vec3<T>) -> Nearest<T> {
        let ([a, b, c], zero, one) = (self.0, point.x.like(0.0), point.x.like(1.0));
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
}

/// How far along an edge the nearest point is, from 0 to 1, and the step from there.
#[inline(always)]
fn on_segment<T: Real>(from_start: Vec3<T>, edge: Vec3<T>) -> (T, Vec3<T>) {
    // An edge of no length gives a NaN, which drops out.
    let along =
        (from_start.dot(edge) / edge.dot(edge)).greater(edge.x.like(0.0)).lesser(edge.x.like(1.0));
    (along, from_start - edge * along)
}

impl<T: Real> Body<T> for Ball<T> {
    /// From the centre, the nearest point is taken to be the one along x.
    #[inline(always)]
    fn nearest(&self, point: Vec3<T>) -> Nearest<T> {
        let (out, zero) = (point - self.0, self.1.like(0.0));
        let length = out.dot(out).sqrt();
        let offset = T::select3(
            zero.lt(length),
            out * ((length - self.1) / length),
            Vec3::new(-self.1, zero, zero),
        );
        Nearest { offset, uv: [zero; 2] }
    }

    #[inline(always)]
    fn contains(&self, point: Vec3<T>) -> T::Mask {
        (point - self.0).dot(point - self.0).sqrt().lt(self.1)
    }
}

impl<T: Real> Body<T> for Block<T> {
    #[inline(always)]
    fn nearest(&self, point: Vec3<T>) -> Nearest<T> {
        let (low, high, zero) = (point - self.0, point - self.1, point.x.like(0.0));
        let outside =
            Vec3::new(beyond(low.x, high.x), beyond(low.y, high.y), beyond(low.z, high.z));
        let [x, y, z] = [
            Vec3::new(to_face(low.x, high.x), zero, zero),
            Vec3::new(zero, to_face(low.y, high.y), zero),
            Vec3::new(zero, zero, to_face(low.z, high.z)),
        ];
        let uv = [zero; 2];
        let inside = Nearest { offset: x, uv }
            .nearer(Nearest { offset: y, uv })
            .nearer(Nearest { offset: z, uv });
        Nearest::select(self.contains(point), inside, Nearest { offset: outside, uv })
    }

    #[inline(always)]
    fn contains(&self, p: Vec3<T>) -> T::Mask {
        let (min, max) = (self.0, self.1);
        min.x.lt(p.x)
            & min.y.lt(p.y)
            & min.z.lt(p.z)
            & p.x.lt(max.x)
            & p.y.lt(max.y)
            & p.z.lt(max.z)
    }
}

#[inline(always)]
fn beyond<T: Real>(above_low: T, above_high: T) -> T {
    above_low.lesser(above_high.greater(above_low.like(0.0)))
}

#[inline(always)]
fn to_face<T: Real>(above_low: T, above_high: T) -> T {
    T::select(above_low.le(-above_high), above_low, above_high)
}

impl<T: Real> Body<T> for Flat<T> {
    #[inline(always)]
    fn nearest(&self, point: Vec3<T>) -> Nearest<T> {
        let offset = self.0 * ((self.0.dot(point) + self.1) / self.0.dot(self.0));
        Nearest { offset, uv: [self.1.like(0.0); 2] }
    }
}

impl<T: Real> Nearest<T> {
    /// The squared distance.
    #[inline(always)]
    pub fn square(&self) -> T {
        self.offset.dot(self.offset)
    }

    #[inline(always)]
    fn nearer(self, other: Self) -> Self {
        Self::select(other.square().lt(self.square()), other, self)
    }

    #[inline(always)]
    fn select(mask: T::Mask, yes: Self, no: Self) -> Self {
        let uv = [T::select(mask, yes.uv[0], no.uv[0]), T::select(mask, yes.uv[1], no.uv[1])];
        Self { offset: T::select3(mask, yes.offset, no.offset), uv }
    }
}
