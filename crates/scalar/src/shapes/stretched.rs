//! A capsule or cylinder under a map, for distances and moving spheres.

use super::body::{Body, Motion, Nearest};
use crate::narrow::{Core, Separation, Shape, advance_sphere, separation};
use lanecast_core::Vec3;

/// A body under a map that may have changed its kind.
#[derive(Clone, Copy, Debug)]
pub enum MaybeStretched<B> {
    /// It is of the same kind.
    Same(B),
    /// It is not, and is measured as any convex shape is.
    Stretched(Shape<'static>),
}

impl<B: Body<f64>> Body<f64> for MaybeStretched<B> {
    fn nearest(&self, point: Vec3<f64>) -> Nearest<f64> {
        match self {
            Self::Same(body) => body.nearest(point),
            Self::Stretched(shape) => shape.nearest(point),
        }
    }

    fn contains(&self, point: Vec3<f64>) -> bool {
        match self {
            Self::Same(body) => body.contains(point),
            Self::Stretched(shape) => shape.contains(point),
        }
    }

    fn entry(&self, motion: &Motion<f64>) -> f64 {
        match self {
            Self::Same(body) => body.entry(motion),
            Self::Stretched(shape) => shape.entry(motion),
        }
    }

    fn contact_time(&self, motion: &Motion<f64>) -> f64 {
        match self {
            Self::Same(body) => body.contact_time(motion),
            Self::Stretched(shape) => shape.contact_time(motion),
        }
    }
}

fn from_point(shape: &Shape<'_>, point: Vec3<f64>) -> Separation {
    separation(&Core::Point(Vec3::default()).into(), &shape.moved(-point))
}

impl Body<f64> for Shape<'_> {
    fn nearest(&self, point: Vec3<f64>) -> Nearest<f64> {
        let Separation { gap, normal, .. } = from_point(self, point);
        Nearest { offset: normal * gap, uv: [0.0; 2] }
    }

    fn contains(&self, point: Vec3<f64>) -> bool {
        from_point(self, point).gap < 0.0
    }

    fn is_entered(&self, motion: &Motion<f64>) -> bool {
        from_point(self, motion.start).normal.dot(motion.step) < 0.0
    }

    fn entry(&self, motion: &Motion<f64>) -> f64 {
        advance_sphere(self, motion, self.size())
    }
}
