//! The placement of an instance.

use super::exact::{Sum, power_of_two};
use super::real::{Real, divided, norm_max, norm1};
use lanecast_core::{Ray, Vec3};

/// An invertible affine map from an object's own frame to the scene's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Affine {
    /// The images of x, y and z, and of the origin.
    pub columns: [[f32; 3]; 4],
    /// The rows of the inverse of the linear part.
    pub inverse: [Vec3<f64>; 3],
}

/// A map's linear part, as the images of x, y and z.
#[derive(Clone, Copy)]
pub struct Axes<T>(pub [Vec3<T>; 3]);

impl<T: Real> Axes<T> {
    /// The determinant, and the size that its rounding error is a share of.
    #[inline(always)]
    pub fn determinant(&self) -> (T, T) {
        let [x, y, z] = self.0;
        (x.dot(y.cross(z)), norm1(x) * norm1(y) * norm1(z))
    }

    /// The rows of the inverse.
    #[inline(always)]
    pub fn inverse(&self, determinant: T) -> [Vec3<T>; 3] {
        let [x, y, z] = self.0;
        [
            divided(y.cross(z), determinant),
            divided(z.cross(x), determinant),
            divided(x.cross(y), determinant),
        ]
    }

    /// The image of a step.
    #[inline(always)]
    pub fn step(&self, step: Vec3<T>) -> Vec3<T> {
        self.0[0] * step.x + self.0[1] * step.y + self.0[2] * step.z
    }

    /// For the sizes of a vector's components, bounds on those of its image.
    #[inline(always)]
    pub fn reach(&self, sizes: Vec3<T>) -> Vec3<T> {
        let [x, y, z] = self.0;
        Self([T::abs3(x), T::abs3(y), T::abs3(z)]).step(sizes)
    }

    /// How much rounding in the object's frame can grow on the way back: Skeel's condition number.
    /// It is at most 3 for any rotation of any scaling.
    #[inline(always)]
    pub fn condition(&self, &[x, y, z]: &[Vec3<T>; 3]) -> T {
        norm_max(self.reach(Vec3::new(norm1(x), norm1(y), norm1(z))))
    }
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
    #[inline(always)]
    pub fn new(columns: [[f32; 3]; 4]) -> Option<Self> {
        let det = exact_determinant(&columns);
        (det != 0.0).then_some(Self { columns, inverse: Axes(axes_of(&columns)).inverse(det) })
    }

    /// Its linear part.
    #[inline(always)]
    pub fn axes(&self) -> Axes<f64> {
        Axes(axes_of(&self.columns))
    }

    /// Whether [`new`](Self::new) takes some finite columns.
    #[inline]
    pub fn is_invertible(columns: &[[f32; 3]; 4]) -> bool {
        exact_determinant(columns) != 0.0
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
        Axes([like.like3(x.into()), like.like3(y.into()), like.like3(z.into())]).step(step)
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

    /// See [`Axes::reach`].
    #[inline]
    pub fn reach(&self, sizes: Vec3<f64>) -> Vec3<f64> {
        self.axes().reach(sizes)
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
        self.axes().determinant().0
    }

    /// See [`Axes::condition`].
    #[inline]
    pub fn condition(&self) -> f64 {
        self.axes().condition(&self.inverse)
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

/// A determinant whose sign is exact.
#[inline(always)]
fn exact_determinant(columns: &[[f32; 3]; 4]) -> f64 {
    let (estimate, magnitude) = Axes(axes_of(columns)).determinant();
    super::exact::refine(estimate, magnitude, || {
        let mut sum = Sum::ZERO;
        sum.add_determinant(columns[0], columns[1], columns[2]);
        sum
    })
}

#[inline(always)]
fn axes_of(&[x, y, z, _]: &[[f32; 3]; 4]) -> [Vec3<f64>; 3] {
    [x.into(), y.into(), z.into()]
}
