//! The numbers that closest points and sphere casts minimise.

use crate::body::{Body, Motion};
use crate::{affine::Affine, hull::Hull, real::Real, solid::HullBody};
use lanecast_core::Vec3;

/// A number for each primitive. The least wins, and then the lowest id.
pub trait Measure {
    /// The greatest value that counts.
    const MOST: f64;

    /// The value for a body, of the same type as `like`.
    fn of<T: Real>(&self, body: &impl Body<T>, like: T) -> T;

    /// For a hull that must be taken as a solid and not face by face, its value, and the point whose
    /// nearest face stands for it.
    #[inline(always)]
    fn of_hull(&self, _: &Hull, _: Option<&Affine>) -> Option<(f64, Vec3<f64>)> {
        None
    }

    /// The value that is compared.
    #[inline(always)]
    fn reported(value: f64) -> f64 {
        value
    }

    /// A bound on the values that are reported as at most this.
    #[inline(always)]
    fn loosened(reported: f64) -> f64 {
        reported
    }
}

/// The squared distance from a point, which outside an instance has `f32` coordinates.
#[derive(Clone, Copy, Debug)]
pub struct Distance(pub Vec3<f64>);

impl Measure for Distance {
    const MOST: f64 = f64::MAX;

    #[inline(always)]
    fn of<T: Real>(&self, body: &impl Body<T>, like: T) -> T {
        body.nearest(like.like3(self.0)).square()
    }
}

/// The time of contact.
impl Measure for Motion<f64> {
    const MOST: f64 = 1.0;

    #[inline(always)]
    fn of<T: Real>(&self, body: &impl Body<T>, like: T) -> T {
        body.contact_time(&Motion {
            start: like.like3(self.start),
            step: like.like3(self.step),
            radius: like.like(self.radius),
        })
    }

    fn of_hull(&self, hull: &Hull, map: Option<&Affine>) -> Option<(f64, Vec3<f64>)> {
        HullBody::touched(hull, map, self).map(|body| (body.contact_time(self), self.start))
    }

    #[inline(always)]
    fn reported(time: f64) -> f64 {
        if time <= 1.0 { (time as f32).into() } else { f64::INFINITY }
    }

    #[inline(always)]
    fn loosened(reported: f64) -> f64 {
        (reported as f32).next_up().into()
    }
}
