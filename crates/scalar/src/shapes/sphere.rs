//! Spheres. Rays use the discriminant and roots of Haines and others, "Precision
//! Improvements for Ray/Sphere Intersection" (2019), which do not cancel for a far or huge sphere.

use super::body::{Body, Motion, Nearest, Place, enter_ball};
use super::primitive::{Face, Primitive};
use super::{ellipsoid::PlacedSphere, range, rounded::Rounded};
use crate::exact::{Sum, TRUSTED, power_of_two, refine};
use crate::narrow::{Frame, Shape};
use crate::{affine::Affine, real::Real};
use lanecast_core::{Aabb, Crossing, Ray, Sphere, Vec3};

/// The magnitudes below are multiplied by this. The terms are rounded up to 12 times, and a root
/// combines three estimates, where [`TRUSTED`] allows for 8 and two.
pub const MARGIN: f64 = 4.0;

impl Primitive for Sphere {
    const IS_SOLID: bool = true;

    type Body = SphereBody<f64>;

    #[inline(always)]
    fn widen(&self) -> Self::Body {
        SphereBody { center: self.center.into(), radius: self.radius.into() }
    }

    #[inline]
    fn to_shape(&self, frame: &Frame) -> Shape<'static> {
        Shape::capsule(frame, self.center.into(), self.center.into(), self.radius.into())
    }

    #[inline(always)]
    fn intersect(&self, ray: &Ray) -> Option<Crossing> {
        let d = Vec3::from(ray.direction());
        let f = Vec3::from(ray.origin()) - Vec3::from(self.center);
        let r2 = f64::from(self.radius) * f64::from(self.radius);

        // The crossings are the roots of a t² + 2 b t + c.
        let discriminant = discriminant(ray, self);
        if discriminant < 0.0 {
            return None;
        }
        let a = d.dot(d);
        let b = refine(f.dot(d), MARGIN * f.abs().dot(d.abs()), || exact_b(ray, self));
        let c = refine(f.dot(f) - r2, MARGIN * (f.dot(f) + r2), || exact_c(ray, self));

        let root = discriminant.sqrt();
        let q = if b < 0.0 { root - b } else { -root - b };
        // q is zero only where the ray grazes the sphere at its own origin.
        let (t0, t1) = if q == 0.0 { (0.0, 0.0) } else { (c / q, q / a) };
        let (entry, exit) = if t0 < t1 { (t0, t1) } else { (t1, t0) };
        range::entry_or_exit(ray, entry, exit)
    }

    fn normal(&self, ray: &Ray, front: bool) -> [f32; 3] {
        let d = Vec3::from(ray.direction());
        let side = if front { -1.0 } else { 1.0 };
        if self.radius == 0.0 {
            return (d * side).normalized().rounded();
        }
        let f = Vec3::from(ray.origin()) - Vec3::from(self.center);
        let mut moment = f.cross(d);
        if f64::from(self.radius) < TRUSTED * f.norm1() {
            let along = |axis| exact_moment(ray, self, axis).value();
            moment = Vec3::new(along(0), along(1), along(2));
        }
        // From the centre to the nearest point of the line, then half a chord along it.
        (d.cross(moment) + d * (side * discriminant(ray, self).sqrt())).normalized().rounded()
    }

    #[inline(always)]
    fn bounds(&self) -> Aabb {
        Rounded::from(*self).bounds()
    }

    fn farthest_from(&self, point: Vec3<f64>) -> f64 {
        (Vec3::from(self.center) - point).length() + f64::from(self.radius)
    }

    fn normal_at(&self, point: Vec3<f64>) -> Vec3<f64> {
        point - self.center.into()
    }

    fn faces(&self, point: [f32; 3]) -> impl Iterator<Item = Face> {
        let (normal, radius) = (Vec3::from(point) - self.center.into(), f64::from(self.radius));
        let (square, length) = (normal.dot(normal), normal.length());
        // Only its sign must be right, so a rougher estimate serves.
        let excess = refine(
            square - radius * radius,
            (square + radius * radius) * power_of_two(-22),
            || exact_c(&Ray::new(point, [0.0; 3]), self),
        );
        std::iter::once(match length > 0.0 {
            true => Face { normal, height: excess * (length / (length + radius)) },
            false => Face { normal: Vec3::new(1.0, 0.0, 0.0), height: -radius },
        })
    }

    fn project(&self, point: Vec3<f64>, _: Vec3<f64>) -> Vec3<f64> {
        point - self.widen().nearest(point).offset
    }

    fn meets_box(&self, center: Vec3<f64>, half: Vec3<f64>) -> bool {
        let gap = ((center - self.center.into()).abs() - half).map(|x| x.max(0.0));
        gap.length() <= self.radius.into()
    }

    fn extent_from(&self, point: Vec3<f64>, direction: Vec3<f64>) -> f64 {
        direction.dot(Vec3::from(self.center) - point) + direction.length() * f64::from(self.radius)
    }

    fn holds(&self, point: Vec3<f64>) -> bool {
        Rounded::from(*self).holds(point.rounded())
    }

    fn coordinate_sizes(&self, _: Vec3<f64>) -> Vec3<f64> {
        Vec3::from(self.center).map(|x| x.abs() + f64::from(self.radius))
    }
}

/// `b² - a c`, in the form `|d|² r² - |f × d|²`.
#[inline(always)]
fn discriminant(ray: &Ray, sphere: &Sphere) -> f64 {
    let d = Vec3::from(ray.direction());
    let f = Vec3::from(ray.origin()) - Vec3::from(sphere.center);
    let reach = d.dot(d) * (f64::from(sphere.radius) * f64::from(sphere.radius));
    let moment = f.cross(d);
    // An error e in the moment m becomes e (2 m + e) in its square.
    let size = f.norm1() * d.norm1();
    let magnitude = reach + size * (moment.norm1() + size * f64::EPSILON);
    refine(reach - moment.dot(moment), MARGIN * magnitude, || exact_discriminant(ray, sphere))
}

/// The products that sum to one component of `f × d`.
fn moment_terms(ray: &Ray, sphere: &Sphere, axis: usize) -> [[f32; 2]; 4] {
    let (o, d, c) = (ray.origin(), ray.direction(), sphere.center);
    let (i, j) = ((axis + 1) % 3, (axis + 2) % 3);
    [[o[i], d[j]], [-c[i], d[j]], [-o[j], d[i]], [c[j], d[i]]]
}

fn exact_moment(ray: &Ray, sphere: &Sphere, axis: usize) -> Sum {
    let mut sum = Sum::ZERO;
    moment_terms(ray, sphere, axis).into_iter().for_each(|term| sum.add(term));
    sum
}

fn exact_discriminant(ray: &Ray, sphere: &Sphere) -> Sum {
    let mut sum = Sum::ZERO;
    for (axis, d) in ray.direction().into_iter().enumerate() {
        sum.add([d, d, sphere.radius, sphere.radius]);
        let terms = moment_terms(ray, sphere, axis);
        for [p, q] in terms {
            terms.into_iter().for_each(|[r, s]| sum.add([-p, q, r, s]));
        }
    }
    sum
}

fn exact_b(ray: &Ray, sphere: &Sphere) -> Sum {
    let mut sum = Sum::ZERO;
    sum.add_dot(ray.origin(), ray.direction());
    sum.add_dot(sphere.center.map(|x| -x), ray.direction());
    sum
}

fn exact_c(ray: &Ray, sphere: &Sphere) -> Sum {
    let mut sum = Sum::ZERO;
    for (o, c) in ray.origin().into_iter().zip(sphere.center) {
        sum.add([o, o]);
        sum.add([-2.0, o, c]);
        sum.add([c, c]);
    }
    sum.add([-sphere.radius, sphere.radius]);
    sum
}

/// A sphere in `f64`.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the fields are those of the shape")]
pub struct SphereBody<T> {
    pub center: Vec3<T>,
    pub radius: T,
}

impl<T: Real> Body<T> for SphereBody<T> {
    /// From the centre, the nearest point is taken to be the one along x.
    #[inline(always)]
    fn nearest(&self, point: Vec3<T>) -> Nearest<T> {
        let (out, zero) = (point - self.center, self.radius.like(0.0));
        let length = out.dot(out).sqrt();
        let offset = T::select3(
            zero.lt(length),
            out * ((length - self.radius) / length),
            Vec3::new(-self.radius, zero, zero),
        );
        Nearest { offset, uv: [zero; 2] }
    }

    #[inline(always)]
    fn contains(&self, point: Vec3<T>) -> T::Mask {
        (point - self.center).dot(point - self.center).sqrt().lt(self.radius)
    }

    #[inline(always)]
    fn entry(&self, motion: &Motion<T>) -> T {
        enter_ball(motion.start - self.center, motion.step, motion.radius + self.radius)
    }

    /// Two spheres move closer when their centres do, which holds on the surface too.
    #[inline(always)]
    fn contact_time(&self, motion: &Motion<T>) -> T {
        let time = self
            .entry(motion)
            .lesser(self.radius.like(f64::INFINITY))
            .greater(self.radius.like(0.0));
        let (from, reach) = (motion.start - self.center, motion.radius + self.radius);
        let at_once = from.dot(from).le(reach * reach) & from.dot(motion.step).lt(reach.like(0.0));
        T::select(
            at_once,
            time.like(0.0),
            T::select(time.le(time.like(1.0)), time, time.like(f64::INFINITY)),
        )
    }
}

impl Place for SphereBody<f64> {
    type Placed = PlacedSphere;

    fn place(&self, map: &Affine) -> PlacedSphere {
        PlacedSphere::new(self, map)
    }
}
