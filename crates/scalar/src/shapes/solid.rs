//! Any convex solid as a [`Body`], by the narrow phase. It serves hulls, which have no formula.

use super::body::{Body, Motion, Nearest};
use crate::exact::power_of_two;
use crate::narrow::{Core, Frame, Separation, Shape, Want, advance_sphere, measure, separation};
use crate::{affine::Affine, hull::Hull};
use lanecast_core::Vec3;

/// A hull, in the scene's frame.
#[derive(Clone, Copy)]
pub struct HullBody<'a>(Shape<'a>);

impl<'a> HullBody<'a> {
    /// The hull under a map, if a moving sphere starts in it or touches it. Any other sphere meets its
    /// faces from outside, as it would those of a mesh.
    pub fn touched(hull: &'a Hull, map: Option<&Affine>, motion: &Motion<f64>) -> Option<Self> {
        let shape = Shape::hull(&Frame::of_object(map, Vec3::default()), hull);
        let ball = Shape { core: Core::Point(Vec3::default()), radius: motion.radius };
        let found = measure(&ball, &shape.moved(-motion.start), 0.0, Want::Flag)?;
        (found.gap <= 0.0).then_some(Self(shape))
    }

    fn separation(&self, point: Vec3<f64>) -> Separation {
        separation(&Core::Point(Vec3::default()).into(), &self.0.moved(-point))
    }
}

impl Body<f64> for HullBody<'_> {
    fn nearest(&self, point: Vec3<f64>) -> Nearest<f64> {
        let found = self.separation(point);
        Nearest { offset: found.normal * found.gap, uv: [0.0; 2] }
    }

    fn contains(&self, point: Vec3<f64>) -> bool {
        self.separation(point).gap < 0.0
    }

    fn entry(&self, motion: &Motion<f64>) -> f64 {
        advance_sphere(self, motion, self.0.size())
    }

    fn is_entered(&self, motion: &Motion<f64>) -> bool {
        let size = self.0.enclosure().half_extents().norm1();
        self.contains(motion.start + motion.step.normalized() * (size * power_of_two(-24)))
    }
}
