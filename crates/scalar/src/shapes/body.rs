//! Shapes in `f64`, for distances and moving spheres. These formulas have no branches, so one text
//! serves a single shape and lanes of them.
//!
//! A moving sphere's centre is cast as a ray at the shape grown by the radius. That is a union of
//! slabs, cylinders and balls. Each gives the time at which the ray enters it, or NaN, and the
//! earliest wins.

use crate::affine::Affine;
use crate::exact::power_of_two;
use crate::real::Real;
use lanecast_core::Vec3;

/// The nearest point of one shape.
#[derive(Clone, Copy, Debug)]
pub struct Nearest<T> {
    /// The step from it to the query.
    pub offset: Vec3<T>,
    /// On a triangle, the weights of the second and third vertices.
    pub uv: [T; 2],
}

/// A sphere that moves by `step` as time runs from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub struct Motion<T> {
    /// Its centre at time 0.
    pub start: Vec3<T>,
    /// Its whole movement.
    pub step: Vec3<T>,
    /// Its radius.
    pub radius: T,
}

/// A shape in `f64`, or one of the same kind in each lane.
pub trait Body<T: Real>: Copy {
    /// The nearest point of its surface.
    fn nearest(&self, point: Vec3<T>) -> Nearest<T>;

    /// Whether a point is within it, and not just on it. Only solids have such points.
    #[inline(always)]
    fn contains(&self, point: Vec3<T>) -> T::Mask {
        point.x.lt(point.x)
    }

    /// When a sphere that starts clear first touches it; infinite or NaN if never. Rounding may put
    /// a time just below zero.
    fn entry(&self, motion: &Motion<T>) -> T;

    /// Whether a centre that starts on its surface moves into it. Only solids can be entered.
    #[inline(always)]
    fn is_entered(&self, motion: &Motion<T>) -> T::Mask {
        motion.radius.lt(motion.radius)
    }

    /// The time of contact, from 0 to 1, or infinity.
    ///
    /// A sphere that starts in contact hits at once if it moves closer, and otherwise never: the
    /// distance to a convex shape that does not fall at first never falls.
    #[inline(always)]
    fn contact_time(&self, motion: &Motion<T>) -> T {
        let (zero, never) = (motion.radius.like(0.0), motion.radius.like(f64::INFINITY));
        let (nearest, is_within) = (self.nearest(motion.start), self.contains(motion.start));
        let rate = nearest.offset.dot(motion.step);
        let closes = T::select(is_within, -rate, rate).lt(zero)
            | (nearest.square().le(zero) & self.is_entered(motion));
        let touches = is_within | nearest.square().sqrt().le(motion.radius);
        let time = T::select(touches, zero, self.entry(motion).lesser(never).greater(zero));
        T::select(closes & time.le(zero.like(1.0)), time, never)
    }
}

/// A body that can be put in the scene's frame, where distances are measured.
pub trait Place: Body<f64> {
    /// What it becomes.
    type Placed: Body<f64>;
    /// The body under a map.
    fn place(&self, map: &Affine) -> Self::Placed;
}

impl<T: Real> Nearest<T> {
    /// The squared distance.
    #[inline(always)]
    pub fn square(&self) -> T {
        self.offset.dot(self.offset)
    }

    #[inline(always)]
    pub(crate) fn nearer(self, other: Self) -> Self {
        Self::select(other.square().lt(self.square()), other, self)
    }

    #[inline(always)]
    pub(crate) fn select(mask: T::Mask, yes: Self, no: Self) -> Self {
        let uv = [T::select(mask, yes.uv[0], no.uv[0]), T::select(mask, yes.uv[1], no.uv[1])];
        Self { offset: T::select3(mask, yes.offset, no.offset), uv }
    }
}

/// When a point that starts at `from`, measured from a centre, comes within `radius` of it.
#[inline(always)]
pub(crate) fn enter_ball<T: Real>(from: Vec3<T>, step: Vec3<T>, radius: T) -> T {
    let (moment, rate) = (from.cross(step), from.dot(step));
    let root = (step.dot(step) * (radius * radius) - moment.dot(moment)).sqrt();
    when(rate.lt(radius.like(0.0)), (from.dot(from) - radius * radius) / (root - rate))
}

/// The same for the side of a cylinder along `edge`.
#[inline(always)]
pub(crate) fn enter_cylinder<T: Real>(from: Vec3<T>, motion: &Motion<T>, edge: Vec3<T>) -> T {
    // Crossed with the edge, both lose their part along it, and scale by its length.
    let (square, zero) = (edge.dot(edge), edge.x.like(0.0));
    let (across, step) = (from.cross(edge), motion.step.cross(edge));
    let length = square.sqrt();
    let radius = motion.radius * length;
    // As for a ball, but with the edge's length outside the root. Under it, the eighth power of a
    // length would leave the range of `f64`.
    let (moment, rate) = (from.dot(step), across.dot(step));
    let root = (step.dot(step) * (motion.radius * motion.radius) - moment * moment).sqrt() * length;
    let time = when(rate.lt(zero), (across.dot(across) - radius * radius) / (root - rate));
    let along = (from + motion.step * time).dot(edge);
    when(zero.le(along) & along.le(square) & is_outside(across.dot(across), radius * radius), time)
}

/// When a point at a signed `height`, which changes by `rate`, comes within `radius` of zero.
#[inline(always)]
pub(crate) fn enter_slab<T: Real>(height: T, rate: T, radius: T) -> T {
    when(
        (height * rate).lt(rate.like(0.0)) & is_outside(height.abs(), radius),
        (height.abs() - radius) / rate.abs(),
    )
}

/// Whether a start is outside an endless slab or cylinder. It leans to yes, so that no sphere is
/// too far to touch at the start and yet too near to enter.
#[inline(always)]
fn is_outside<T: Real>(distance: T, radius: T) -> T::Mask {
    (radius * radius.like(1.0 - power_of_two(-30))).le(distance)
}

/// The time if the condition holds, and otherwise NaN.
#[inline(always)]
pub(crate) fn when<T: Real>(condition: T::Mask, time: T) -> T {
    T::select(condition, time, time.like(f64::NAN))
}
