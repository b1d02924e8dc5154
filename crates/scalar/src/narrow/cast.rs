//! When a shape that moves in a straight line comes within a margin of another.
//!
//! It advances to the plane that parts the two, again and again, so it never gets too far. That is
//! Newton's method on a convex function: van den Bergen, "Ray Casting against General Convex Objects
//! with Application to Continuous Collision Detection" (2004).

use super::pair::{Separation, Want, measure, separation};
use super::segment::Rod;
use super::shape::{Core, Shape};
use super::triangles::depth;
use crate::body::{Body, Motion};
use crate::real::{Real, norm1};
use crate::{exact::power_of_two, triangle::TriangleBody};
use lanecast_core::Vec3;

type V = Vec3<f64>;

/// A shape has arrived when what is left of the gap is under this share of the sizes and the travel.
/// Nearer than that, the plane would be mostly rounding.
pub const ARRIVED: f64 = power_of_two(-36);
/// Each step at least halves the way that is left.
const MOST_STEPS: usize = 64;

/// What is left of a gap at some time.
struct Approach<T> {
    gap: T,
    /// Its change for each unit of time.
    rate: T,
    /// A gap that counts as none.
    tolerance: T,
}

/// The time of arrival, or infinity if that is after `until`. It is zero only for a shape that has
/// arrived at the start. A lane that starts at infinity stays there.
#[inline(always)]
fn advance<T: Real>(mut time: T, until: f64, speed: T, approach: impl Fn(T) -> Approach<T>) -> T {
    let (zero, never, until) = (time.like(0.0), time.like(f64::INFINITY), time.like(until));
    let mut arrival = never;
    for _ in 0..MOST_STEPS {
        let Approach { gap, rate, tolerance } = approach(time);
        let next = T::select(rate.lt(zero), time - gap / rate, never);
        // A short last step takes out the tolerance.
        let is_short = ((next - time) * speed).le(tolerance * time.like(1024.0));
        let last = T::select(is_short & zero.lt(time) & zero.lt(gap), next, time);
        arrival = T::select(gap.le(tolerance), last, arrival).lesser(arrival);
        time = T::select(tolerance.lt(gap) & next.le(until), next, never);
        if !T::any(time.le(until)) {
            break;
        }
    }
    let time = arrival.lesser(time);
    T::select(time.le(until), time, never)
}

/// [`Body::entry`] for any convex body, whose coordinates have this size.
#[inline(always)]
pub(crate) fn advance_sphere<T: Real>(body: &impl Body<T>, motion: &Motion<T>, size: T) -> T {
    let (size, speed) = (size + norm1(motion.start) + motion.radius, norm1(motion.step));
    advance(
        size.like(0.0),
        1.0 + power_of_two(-40),
        speed,
        #[inline(always)]
        |time| {
            let center = motion.start + motion.step * time;
            let offset = body.nearest(center).offset;
            let distance = offset.dot(offset).sqrt();
            Approach {
                gap: T::select(body.contains(center), -distance, distance) - motion.radius,
                rate: offset.dot(motion.step) / distance,
                tolerance: (size + speed * time) * time.like(power_of_two(-47)),
            }
        },
    )
}

/// A shape that moves by `step` as time runs from 0 to 1.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the type's line names the fields")]
pub struct Cast<'a> {
    pub shape: &'a Shape<'a>,
    pub step: V,
    pub margin: f64,
}

impl Cast<'_> {
    /// When it comes within the margin of another shape; infinite if that is after `until`.
    pub fn time(&self, other: &Shape<'_>, until: f64) -> f64 {
        if let (Core::Triangle(triangle), Some(rod)) = (&other.core, Rod::new(self.shape)) {
            return self.rod_time(&rod, triangle, 0.0, until);
        }
        let (size, speed) = (self.shape.size() + other.size(), self.step.norm1());
        advance(0.0, until, speed, |time| {
            let tolerance = (size + speed * time) * ARRIVED;
            let reach = self.margin + speed * (until - time) + 2.0 * tolerance;
            match measure(&self.shape.moved(self.step * time), other, reach, Want::Distance) {
                Some(Separation { gap, normal, .. }) => {
                    Approach { gap: gap - self.margin, rate: normal.dot(self.step), tolerance }
                }
                None => Approach { gap: f64::INFINITY, rate: 0.0, tolerance },
            }
        })
    }

    /// The same against triangles, if it is this rod. `start` is zero, or infinity to leave one out.
    #[inline(always)]
    pub fn rod_time<T: Real>(
        &self,
        rod: &Rod,
        triangle: &TriangleBody<T>,
        start: T,
        until: f64,
    ) -> T {
        let (size, step) = (rod.size_with(triangle), start.like3(self.step));
        let (reach, speed) = (start.like(rod.radius + self.margin), start.like(self.step.norm1()));
        advance(
            start,
            until,
            speed,
            #[inline(always)]
            |time| {
                let closest = rod.closest(step * time, triangle);
                let distance = closest.square().sqrt();
                Approach {
                    gap: distance - reach,
                    rate: closest.offset.dot(step) / distance,
                    tolerance: (size + speed * time) * time.like(ARRIVED),
                }
            },
        )
    }

    /// For a face of a mesh that starts in contact, whether it comes closer to another shape than both it and
    /// the whole mesh start. `least_gap` is the mesh's, which is not below zero. Gliding over a seam does not.
    pub fn comes_closer(&self, other: &Shape<'_>, least_gap: f64, rounding: f64) -> bool {
        let gap = |time: f64| signed_gap(&self.shape.moved(self.step * time), other);
        let limit = gap(0.0).min(least_gap) - rounding;
        if let Core::Triangle(face) = &other.core {
            let normal = face.normal().0.normalized();
            let least =
                |way: V| way.dot(self.step).min(0.0) - self.shape.extent(-way) - face.extent(way);
            if least(normal) >= limit || least(-normal) >= limit {
                return false;
            }
        }
        // The gap is a convex function of time, so each step keeps its least.
        let [mut early, mut late] = [0.0, 1.0];
        while (late - early) * self.step.norm1() > rounding && late - early > power_of_two(-50) {
            let third = (late - early) / 3.0;
            let [first, second] = [gap(early + third), gap(late - third)];
            if first.min(second) < limit {
                return true;
            }
            (early, late) =
                if first <= second { (early, late - third) } else { (early + third, late) };
        }
        false
    }

    /// The other shape's nearest point at a time.
    #[inline]
    pub(super) fn point_at(&self, other: &Shape<'_>, time: f64) -> V {
        let moved = self.shape.moved(self.step * time);
        measure(&moved, other, f64::INFINITY, Want::Distance).map_or(V::default(), |own| own.point)
    }

    /// The point and normal at the time of arrival.
    pub fn arrival(&self, other: &Shape<'_>, time: f64) -> Separation {
        let at = |time: f64| {
            measure(&self.shape.moved(self.step * time), other, f64::INFINITY, Want::Distance)
        };
        let head_on =
            Separation { gap: 0.0, normal: -self.step.normalized(), point: self.step * time };
        let found = at(time).unwrap_or(head_on);
        let (speed, size) = (self.step.norm1(), self.shape.size() + other.size());
        let lead = (size + speed * time) * power_of_two(-30);
        if self.margin + self.shape.radius + other.radius > lead {
            return if found.normal.norm1() > 0.0 {
                found
            } else {
                Separation { normal: head_on.normal, ..found }
            };
        }
        // Cores that touch show no normal, so look from a little earlier.
        let earlier = at((time - lead / speed).max(0.0)).filter(|own| own.normal.norm1() > 0.0);
        Separation { normal: earlier.unwrap_or(head_on).normal, ..found }
    }
}

/// The distance or minus the depth, which two triangles have here too.
fn signed_gap(first: &Shape<'_>, second: &Shape<'_>) -> f64 {
    match (separation(first, second).gap, &first.core, &second.core) {
        (0.0, Core::Triangle(a), Core::Triangle(b)) => -depth(a, b),
        (gap, ..) => gap,
    }
}
