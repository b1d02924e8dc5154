//! The placement of an instance.

use super::exact::{Sum, power_of_two};
use super::real::Real;
use lanecast_core::{Ray, Vec3};

/// An invertible affine map from an object's own frame to the scene's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Affine {
    /// The images of x, y and z, and of the origin.
    pub columns: [[f32; 3]; 4],
    /// The rows of the inverse of the linear part.
    pub inverse: [Vec3<f64>; 3],
}

impl Affine {
    /// The map that changes nothing.
    pub const IDENTITY: Self = Self {
        columns: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]],
        inverse: [
            Vec3 { x: 1.0, y: 0.0, z: 0.0 },
            Vec3 { x: 0.0, y: 1.0, z: 0.0 },
            Vec3 { x: 0.0, y: 0.0, z: 1.0 },
        ],
    };

    /// From finite columns, unless they are singular.
    pub fn new(columns: [[f32; 3]; 4]) -> Option<Self> {
        let [x, y, z] = axes_of(&columns);
        let det =
            super::exact::refine(x.dot(y.cross(z)), x.norm1() * y.norm1() * z.norm1(), || {
                let mut sum = Sum::ZERO;
                sum.add_determinant(columns[0], columns[1], columns[2]);
                sum
            });
        let row = |across: Vec3<f64>| across.map(|x| x / det);
        (det != 0.0)
            .then(|| Self { columns, inverse: [row(y.cross(z)), row(z.cross(x)), row(x.cross(y))] })
    }

    /// A point, in the scene's frame.
    #[inline(always)]
    pub fn point<T: Real>(&self, p: Vec3<T>) -> Vec3<T> {
        self.step(p) + p.x.like3(self.columns[3].into())
    }

    /// A step, in the scene's frame.
    #[inline(always)]
    pub fn step<T: Real>(&self, step: Vec3<T>) -> Vec3<T> {
        let ([x, y, z, _], like) = (self.columns, step.x);
        like.like3(x.into()) * step.x
            + like.like3(y.into()) * step.y
            + like.like3(z.into()) * step.z
    }

    /// A normal, in the object's frame, and not of unit length.
    #[inline]
    pub fn local_normal(&self, n: Vec3<f64>) -> Vec3<f64> {
        let [x, y, z] = axes_of(&self.columns);
        Vec3::new(x.dot(n), y.dot(n), z.dot(n))
    }

    /// A normal, in the scene's frame, and not of unit length. It stays on its side of the surface.
    #[inline]
    pub fn normal(&self, n: Vec3<f64>) -> Vec3<f64> {
        self.inverse[0] * n.x + self.inverse[1] * n.y + self.inverse[2] * n.z
    }

    /// A step, in the object's frame.
    #[inline]
    pub fn local_step(&self, step: Vec3<f64>) -> Vec3<f64> {
        Vec3::new(self.inverse[0].dot(step), self.inverse[1].dot(step), self.inverse[2].dot(step))
    }

    /// A point, in the object's frame.
    #[inline]
    pub fn local_point(&self, p: Vec3<f64>) -> Vec3<f64> {
        self.local_step(p - self.columns[3].into())
    }

    /// The ray that the object is tested with. It has the same `t`.
    #[inline(always)]
    pub fn local_ray(&self, ray: &Ray) -> Ray {
        let (origin, direction) =
            (self.local_point(ray.origin().into()), self.local_step(ray.direction().into()));
        Ray::new(origin.rounded(), direction.rounded()).with_range(ray.t_min(), ray.t_max())
    }

    /// For the sizes of a vector's components, bounds on those of its image.
    #[inline]
    pub fn reach(&self, sizes: Vec3<f64>) -> Vec3<f64> {
        let [x, y, z] = axes_of(&self.columns);
        x.abs() * sizes.x + y.abs() * sizes.y + z.abs() * sizes.z
    }

    /// [`reach`](Self::reach), from the scene's frame to the object's.
    #[inline]
    pub fn local_reach(&self, sizes: Vec3<f64>) -> Vec3<f64> {
        let [x, y, z] = self.inverse.map(|row| row.abs().dot(sizes));
        Vec3::new(x, y, z)
    }

    /// The factor by which it scales volumes. It is negative for a mirror.
    #[inline]
    pub fn determinant(&self) -> f64 {
        let [x, y, z] = axes_of(&self.columns);
        x.dot(y.cross(z))
    }

    /// How much rounding in the object's frame can grow on the way back: Skeel's condition number.
    /// It is at most 3 for any rotation of any scaling.
    #[inline]
    pub fn condition(&self) -> f64 {
        let [x, y, z] = self.inverse.map(Vec3::norm1);
        self.reach(Vec3::new(x, y, z)).norm_max()
    }

    /// At least the most that a length grows in the object's frame, by Gershgorin's theorem.
    pub fn local_stretch(&self) -> f64 {
        let ([x, y, z], sum) = (self.inverse, |row| self.local_step(row).norm1());
        Vec3::new(sum(x), sum(y), sum(z)).norm_max().sqrt() * (1.0 + power_of_two(-20))
    }

    /// The factor by which it scales every length, if it keeps spheres round to `f32` precision.
    pub fn uniform_scale(&self) -> Option<f64> {
        let [x, y, z] = axes_of(&self.columns);
        let square = (x.dot(x) + y.dot(y) + z.dot(z)) / 3.0;
        let flaws = [x.dot(x) - square, y.dot(y) - square, x.dot(y), y.dot(z), z.dot(x)];
        flaws.iter().all(|flaw| flaw.abs() <= square * power_of_two(-20)).then(|| square.sqrt())
    }
}

#[inline(always)]
fn axes_of(&[x, y, z, _]: &[[f32; 3]; 4]) -> [Vec3<f64>; 3] {
    [x.into(), y.into(), z.into()]
}
