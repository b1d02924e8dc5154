//! The stretch of a line within a ball, a tube or a slab, of which capsules and cylinders are made.
//!
//! Each root's sign follows from one number for the origin, which `Primitive::faces` reports too.
//! So the two agree on which side of a surface a ray starts.

use super::range;
use crate::exact::power_of_two;
use crate::real::{Real, norm1};
use lanecast_core::{Aabb, Crossing, Ray, Vec3};

/// From one `t` to another. An empty one runs from infinity to minus infinity.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the fields are the two ends")]
pub struct Span<T> {
    pub entry: T,
    pub exit: T,
}

impl<T: Real> Span<T> {
    /// In a ball, for a line that starts at `from`, measured from the centre.
    #[inline(always)]
    pub(super) fn ball(from: Vec3<T>, direction: Vec3<T>, radius: T) -> Self {
        let (a, moment) = (direction.dot(direction), from.cross(direction));
        let root = (a * (radius * radius) - moment.dot(moment)).sqrt();
        Self::roots(a, from.dot(direction), ball_excess(from, radius), root)
    }

    /// In an endless cylinder, likewise from a point of its axis.
    #[inline(always)]
    pub(super) fn tube(from: Vec3<T>, direction: Vec3<T>, axis: Vec3<T>, radius: T) -> Self {
        let (rate, zero) = (direction.cross(axis), radius.like(0.0));
        let (a, c, moment) = (rate.dot(rate), tube_excess(from, axis, radius), from.dot(rate));
        // Under the root, the axis would make an eighth power, which could leave the range of `f64`.
        let root = (a * (radius * radius) - moment * moment).sqrt() * axis.dot(axis).sqrt();
        let across = Self::roots(a, from.cross(axis).dot(rate), c, root);
        Self::select(zero.lt(a), across, Self::endless(zero).only_if(c.le(zero)))
    }

    /// Between two parallel planes, from the origin's height above each.
    #[inline(always)]
    pub(super) fn slab(above_low: T, above_high: T, rate: T) -> Self {
        let (scale, zero) = (rate.like(-1.0) / rate, rate.like(0.0));
        let along = Self::endless(zero).only_if(zero.le(above_low) & above_high.le(zero));
        Self::select(
            zero.lt(rate.abs()),
            Self::sorted(above_low * scale, above_high * scale),
            along,
        )
    }

    /// Where `a t² + 2 b t + c` is not above zero. `root` is that of the discriminant, or NaN.
    #[inline(always)]
    fn roots(a: T, b: T, c: T, root: T) -> Self {
        let zero = a.like(0.0);
        let q = T::select(b.lt(zero), root, -root) - b;
        let (near, far) = (T::select(zero.lt(c.abs()), c / q, zero), q / a);
        // Only a discriminant that is all rounding can make the near root the far one.
        Self::sorted(near, far).only_if(near.abs().le((far + far).abs()))
    }

    #[inline(always)]
    pub(super) fn intersection(self, other: Self) -> Self {
        let both =
            Self { entry: self.entry.greater(other.entry), exit: self.exit.lesser(other.exit) };
        both.only_if(both.is_met())
    }

    /// For parts of one convex shape.
    #[inline(always)]
    pub(super) fn union(self, other: Self) -> Self {
        Self { entry: self.entry.lesser(other.entry), exit: self.exit.greater(other.exit) }
    }

    /// Holds it within a box. The formulas are not exact, and a tree finds only hits in the shape's box.
    #[inline(always)]
    pub(super) fn held_in(self, bounds: &Bounds<T>, origin: Vec3<T>, direction: Vec3<T>) -> Self {
        let (low, high) = (origin - bounds.min, origin - bounds.max);
        let within = Self::slab(low.x, high.x, direction.x)
            .intersection(Self::slab(low.y, high.y, direction.y))
            .intersection(Self::slab(low.z, high.z, direction.z));
        let entry = self.entry.greater(within.entry).lesser(within.exit);
        let exit = self.exit.greater(within.entry).lesser(within.exit);
        Self { entry, exit }.only_if(self.is_met() & within.is_met())
    }

    #[inline(always)]
    fn is_met(self) -> T::Mask {
        self.entry.le(self.exit)
    }

    #[inline(always)]
    pub(super) fn only_if(self, condition: T::Mask) -> Self {
        let Self { entry, exit } = Self::endless(self.entry);
        Self::select(condition, self, Self { entry: exit, exit: entry })
    }

    #[inline(always)]
    fn endless(like: T) -> Self {
        Self { entry: like.like(f64::NEG_INFINITY), exit: like.like(f64::INFINITY) }
    }

    #[inline(always)]
    fn sorted(a: T, b: T) -> Self {
        Self { entry: a.lesser(b), exit: b.greater(a) }
    }

    #[inline(always)]
    fn select(mask: T::Mask, yes: Self, no: Self) -> Self {
        Self {
            entry: T::select(mask, yes.entry, no.entry),
            exit: T::select(mask, yes.exit, no.exit),
        }
    }
}

impl Span<f64> {
    /// The first end that lies in a ray's range.
    #[inline(always)]
    pub(super) fn first_in(self, ray: &Ray) -> Option<Crossing> {
        range::entry_or_exit(ray, self.entry, self.exit)
    }

    pub(super) fn end(self, front: bool) -> f64 {
        if front { self.entry } else { self.exit }
    }
}

/// The squared distance from the centre, less the squared radius.
#[inline(always)]
pub(super) fn ball_excess<T: Real>(from: Vec3<T>, radius: T) -> T {
    from.dot(from) - radius * radius
}

/// The same from an axis, times the square of its length.
#[inline(always)]
pub(super) fn tube_excess<T: Real>(from: Vec3<T>, axis: Vec3<T>, radius: T) -> T {
    from.cross(axis).dot(from.cross(axis)) - radius * radius * axis.dot(axis)
}

/// A box in `f64`.
pub(super) struct Bounds<T> {
    min: Vec3<T>,
    max: Vec3<T>,
}

impl<T: Real> Bounds<T> {
    /// Around a segment and so much more on each axis, with room for the rounding of a formula.
    #[inline(always)]
    pub fn around(a: Vec3<T>, b: Vec3<T>, reach: Vec3<T>) -> Self {
        let room = (norm1(b - a) + norm1(reach)) * a.x.like(power_of_two(-40));
        // Without this, a large coordinate could swallow the reach, and leave the box flat.
        let rounding = Vec3::new(a.x.abs(), a.y.abs(), a.z.abs()) * a.x.like(power_of_two(-50));
        let reach = reach + (Vec3::new(room, room, room) + rounding);
        Self {
            min: Vec3::new(a.x.lesser(b.x), a.y.lesser(b.y), a.z.lesser(b.z)) - reach,
            max: Vec3::new(a.x.greater(b.x), a.y.greater(b.y), a.z.greater(b.z)) + reach,
        }
    }
}

impl Bounds<f64> {
    /// Rounded outwards, but stopping at the largest `f32`.
    #[inline(always)]
    pub fn rounded(&self) -> Aabb {
        let down = |x: f64| {
            let near = x as f32;
            let low = if f64::from(near) > x { near.next_down() } else { near };
            low.max(f32::MIN)
        };
        Aabb::new(self.min.to_array().map(down), self.max.to_array().map(|x| -down(-x)))
    }
}

/// The unit form of a crossing's normal. Where rounding leaves none, it faces the ray.
pub(super) fn unit_normal(normal: Vec3<f64>, ray: &Ray, front: bool) -> [f32; 3] {
    let facing = Vec3::from(ray.direction()) * if front { -1.0 } else { 1.0 };
    let is_known = normal.dot(normal).is_normal();
    if is_known { normal } else { facing }.normalized().rounded()
}
