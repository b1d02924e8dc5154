//! From a geometry's own frame to that of the narrow phase.

use crate::{affine::Affine, real::Real, triangle::TriangleBody};
use lanecast_core::Vec3;

type V = Vec3<f64>;

pub(crate) const AXES: [V; 3] = [
    Vec3 { x: 1.0, y: 0.0, z: 0.0 },
    Vec3 { x: 0.0, y: 1.0, z: 0.0 },
    Vec3 { x: 0.0, y: 0.0, z: 1.0 },
];

/// An affine map in `f64`.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    /// The images of x, y and z; none if those are unchanged.
    axes: Option<[V; 3]>,
    origin: V,
    /// The factor by which it scales every length, if there is one.
    pub(super) scale: Option<f64>,
}

/// A centre and three axes: the image of the cube from -1 to 1, or of some other unit shape.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the type's line names the fields")]
pub struct Basis {
    pub center: V,
    pub axes: [V; 3],
}

impl Frame {
    /// For an object of a scene, seen from a position.
    #[inline]
    pub fn of_object(map: Option<&Affine>, position: V) -> Self {
        let Some(map) = map else {
            return Self { axes: None, origin: -position, scale: Some(1.0) };
        };
        let [x, y, z, origin] = map.columns.map(Vec3::from);
        Self { axes: Some([x, y, z]), origin: origin - position, scale: map.uniform_scale() }
    }

    /// For a body that is turned to these axes, and lies at `origin`.
    #[inline]
    pub fn of_pose(axes: [[f32; 3]; 3], origin: V) -> Self {
        Self { axes: Some(axes.map(Vec3::from)), origin, scale: Some(1.0) }
    }

    /// The same, for axes that scale every length by this factor, or by no one factor.
    #[inline]
    pub fn with_scale(self, scale: Option<f64>) -> Self {
        Self { scale, ..self }
    }

    /// The image of a step.
    #[inline(always)]
    pub fn step<T: Real>(&self, step: Vec3<T>) -> Vec3<T> {
        let (Some([x, y, z]), like) = (self.axes, step.x) else { return step };
        like.like3(x) * step.x + like.like3(y) * step.y + like.like3(z) * step.z
    }

    /// The image of a point.
    #[inline(always)]
    pub fn point<T: Real>(&self, point: Vec3<T>) -> Vec3<T> {
        self.step(point) + point.x.like3(self.origin)
    }

    /// The image of a triangle.
    #[inline(always)]
    pub fn triangle<T: Real>(&self, own: &TriangleBody<T>) -> TriangleBody<T> {
        TriangleBody { a: self.point(own.a), b: self.point(own.b), c: self.point(own.c) }
    }

    /// A unit normal to the image of a plane, on either side.
    pub(crate) fn normal(&self, normal: V) -> V {
        let [x, y, z] = self.axes.unwrap_or(AXES);
        let image = y.cross(z) * normal.x + z.cross(x) * normal.y + x.cross(y) * normal.z;
        let image = image.map(|own| own / image.norm_max());
        image.map(|own| own / image.length())
    }

    /// The image of a basis.
    #[inline]
    pub(crate) fn basis(&self, center: V, [x, y, z]: [V; 3]) -> Basis {
        Basis { center: self.point(center), axes: [self.step(x), self.step(y), self.step(z)] }
    }

    /// The image of a box, from its lowest and highest corners.
    #[inline]
    pub fn cuboid(&self, min: V, max: V) -> Basis {
        let ([x, y, z], half) = (self.axes.unwrap_or(AXES), (max - min) * 0.5);
        Basis { center: self.point((min + max) * 0.5), axes: [x * half.x, y * half.y, z * half.z] }
    }

    /// The whole map.
    #[inline]
    pub(super) fn whole(&self) -> Basis {
        Basis { center: self.origin, axes: self.axes.unwrap_or(AXES) }
    }
}

impl Basis {
    #[inline(always)]
    pub(super) fn point(&self, own: V) -> V {
        let [x, y, z] = self.axes;
        x * own.x + y * own.y + z * own.z + self.center
    }

    /// The direction in the unit shape's frame that has the same farthest point.
    #[inline(always)]
    pub(super) fn direction(&self, direction: V) -> V {
        let [x, y, z] = self.axes;
        Vec3::new(x.dot(direction), y.dot(direction), z.dot(direction))
    }

    /// The half extents of the box around the cube's image.
    #[inline(always)]
    pub fn half_extents(&self) -> V {
        self.axes[0].abs() + self.axes[1].abs() + self.axes[2].abs()
    }
}
