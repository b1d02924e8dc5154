//! Planes.

use super::body::{Body, Motion, Nearest, Place};
use super::primitive::{Face, Primitive};
use super::range;
use crate::exact::{Sum, refine};
use crate::narrow::{Core, Frame, Shape};
use crate::{affine::Affine, real::Real};
use lanecast_core::{Aabb, Crossing, Plane, Ray, Vec3};

impl Primitive for Plane {
    type Body = PlaneBody<f64>;

    #[inline(always)]
    fn widen(&self) -> Self::Body {
        PlaneBody { normal: self.normal.into(), offset: self.offset.into() }
    }

    #[inline]
    fn to_shape(&self, frame: &Frame) -> Shape<'static> {
        let PlaneBody { normal, offset } = self.widen();
        let foot = normal * (-offset / normal.dot(normal));
        Core::Plane { point: frame.point(foot), normal: frame.normal(normal) }.into()
    }

    #[inline]
    fn intersect(&self, ray: &Ray) -> Option<Crossing> {
        let slope = height(self.normal, 0.0, ray.direction());
        if slope == 0.0 {
            return None; // Parallel, even if it lies in the plane.
        }
        let start = height(self.normal, self.offset, ray.origin());
        range::crossing(ray, -start / slope, [0.0; 2], slope < 0.0)
    }

    fn normal(&self, _: &Ray, _: bool) -> [f32; 3] {
        Vec3::from(self.normal).normalized().rounded()
    }

    fn bounds(&self) -> Aabb {
        Aabb::new([f32::MIN; 3], [f32::MAX; 3])
    }

    fn farthest_from(&self, _: Vec3<f64>) -> f64 {
        f64::INFINITY
    }

    fn normal_at(&self, _: Vec3<f64>) -> Vec3<f64> {
        self.normal.into()
    }

    fn faces(&self, point: [f32; 3]) -> impl Iterator<Item = Face> {
        let height = height(self.normal, self.offset, point);
        std::iter::once(Face { normal: self.normal.into(), height })
    }

    /// It solves for one coordinate, which is precise however close to zero the point is.
    fn project(&self, point: Vec3<f64>, _: Vec3<f64>) -> Vec3<f64> {
        let (n, mut p) = (self.normal.map(f64::from), point.to_array());
        let i = (0..3).max_by(|&i, &j| n[i].abs().total_cmp(&n[j].abs())).unwrap_or(0);
        let (j, k) = ((i + 1) % 3, (i + 2) % 3);
        p[i] = -(n[j] * p[j] + n[k] * p[k] + f64::from(self.offset)) / n[i];
        Vec3::new(p[0], p[1], p[2])
    }

    fn meets_box(&self, center: Vec3<f64>, half: Vec3<f64>) -> bool {
        let PlaneBody { normal, offset } = self.widen();
        (normal.dot(center) + offset).abs() <= normal.abs().dot(half)
    }

    fn extent_from(&self, point: Vec3<f64>, direction: Vec3<f64>) -> f64 {
        match direction.cross(self.normal.into()).norm1() {
            0.0 => -direction.dot(self.widen().nearest(point).offset),
            _ => f64::INFINITY,
        }
    }

    /// A plane has no inside.
    fn holds(&self, _: Vec3<f64>) -> bool {
        false
    }

    fn coordinate_sizes(&self, point: Vec3<f64>) -> Vec3<f64> {
        point.abs()
    }
}

/// `normal · point + offset`, with the right sign.
#[inline]
pub fn height(normal: [f32; 3], offset: f32, point: [f32; 3]) -> f64 {
    let (n, p) = (Vec3::from(normal), Vec3::from(point));
    let magnitude = n.abs().dot(p.abs()) + f64::from(offset).abs();
    refine(n.dot(p) + f64::from(offset), magnitude, || {
        let mut sum = Sum::ZERO;
        sum.add_dot(normal, point);
        sum.add([offset]);
        sum
    })
}

/// A plane in `f64`.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the fields are those of the shape")]
pub struct PlaneBody<T> {
    pub normal: Vec3<T>,
    pub offset: T,
}

impl<T: Real> Body<T> for PlaneBody<T> {
    #[inline(always)]
    fn nearest(&self, point: Vec3<T>) -> Nearest<T> {
        let offset =
            self.normal * ((self.normal.dot(point) + self.offset) / self.normal.dot(self.normal));
        Nearest { offset, uv: [self.offset.like(0.0); 2] }
    }

    #[inline(always)]
    fn entry(&self, motion: &Motion<T>) -> T {
        let (height, rate) =
            (self.normal.dot(motion.start) + self.offset, self.normal.dot(motion.step));
        (height.abs() - motion.radius * self.normal.dot(self.normal).sqrt()) / rate.abs()
    }
}

impl Place for PlaneBody<f64> {
    type Placed = Self;

    fn place(&self, map: &Affine) -> Self {
        let normal = map.normal(self.normal);
        Self { normal, offset: self.offset - normal.dot(map.columns[3].into()) }
    }
}
