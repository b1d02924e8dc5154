//! A convex shape, as its farthest point in any direction.

use super::frame::{AXES, Basis, Frame};
use crate::real::{Real, norm1};
use crate::{hull::Hull, triangle::TriangleBody};
use lanecast_core::Vec3;

type V = Vec3<f64>;

/// The points within a radius of a core. Iterations run on the core, so that spheres and capsules
/// take few and come out exact.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the type's line names the fields")]
pub struct Shape<'a> {
    pub core: Core<'a>,
    pub radius: f64,
}

/// A convex set.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the variants are the shapes")]
pub enum Core<'a> {
    Point(V),
    Segment([V; 2]),
    Triangle(TriangleBody<f64>),
    Box(Basis),
    /// The last axis runs to the centre of a cap.
    Cylinder(Basis),
    /// An ellipsoid that is swept both ways by a step.
    Oval(Basis, V),
    Hull(&'a Hull, Basis),
    /// With a unit normal. It has no farthest point.
    Plane {
        point: V,
        normal: V,
    },
}

impl<'a> From<Core<'a>> for Shape<'a> {
    #[inline(always)]
    fn from(core: Core<'a>) -> Self {
        Self { core, radius: 0.0 }
    }
}

impl<'a> Shape<'a> {
    /// A capsule or a sphere, in a frame.
    #[inline]
    pub fn capsule(frame: &Frame, a: V, b: V, radius: f64) -> Self {
        let Some(scale) = frame.scale.or((radius == 0.0).then_some(0.0)) else {
            let ball = frame.basis((a + b) * 0.5, AXES.map(|axis| axis * radius));
            return Core::Oval(ball, frame.step((b - a) * 0.5)).into();
        };
        let start = frame.point(a);
        let core = if a == b { Core::Point(start) } else { Core::Segment([start, frame.point(b)]) };
        Self { core, radius: radius * scale }
    }

    /// A hull, in a frame.
    #[inline]
    pub fn hull(frame: &Frame, hull: &'a Hull) -> Self {
        Core::Hull(hull, frame.whole()).into()
    }

    /// The same shape, elsewhere.
    #[inline]
    pub fn moved(&self, step: V) -> Self {
        let mut moved = *self;
        match &mut moved.core {
            Core::Point(point) | Core::Plane { point, .. } => *point = *point + step,
            Core::Segment([a, b]) => (*a, *b) = (*a + step, *b + step),
            Core::Triangle(TriangleBody { a, b, c }) => {
                (*a, *b, *c) = (*a + step, *b + step, *c + step)
            }
            Core::Box(own) | Core::Cylinder(own) | Core::Oval(own, _) | Core::Hull(_, own) => {
                own.center = own.center + step;
            }
        }
        moved
    }

    /// The core's farthest point in a direction.
    #[inline(always)]
    pub fn support(&self, direction: V) -> V {
        let farther = |a: V, b: V| if (b - a).dot(direction) > 0.0 { b } else { a };
        match &self.core {
            Core::Point(point) | Core::Plane { point, .. } => *point,
            Core::Segment([a, b]) => farther(*a, *b),
            Core::Triangle(own) => farther(farther(own.a, own.b), own.c),
            Core::Box(own) => own.point(own.direction(direction).map(f64::signum)),
            Core::Cylinder(own) => {
                let local = own.direction(direction);
                own.point(Vec3 { z: local.z.signum(), ..unit(Vec3 { z: 0.0, ..local }) })
            }
            Core::Oval(own, step) => {
                own.point(unit(own.direction(direction))) + *step * step.dot(direction).signum()
            }
            Core::Hull(hull, own) => own.point(hull.support(own.direction(direction))),
        }
    }

    /// The greatest dot product of a unit direction with any point of it.
    #[inline(always)]
    pub fn extent(&self, direction: V) -> f64 {
        match self.core {
            Core::Triangle(own) => own.extent(direction),
            Core::Plane { normal, .. } if normal.cross(direction).norm1() > 0.0 => f64::INFINITY,
            _ => self.support(direction).dot(direction) + self.radius,
        }
    }

    /// A box around the core, which may be turned. A plane has only its point.
    #[inline(always)]
    pub fn enclosure(&self) -> Basis {
        let zero = V::default();
        match self.core {
            Core::Point(center) | Core::Plane { point: center, .. } => {
                Basis { center, axes: [zero; 3] }
            }
            Core::Segment([a, b]) => {
                Basis { center: (a + b) * 0.5, axes: [(b - a) * 0.5, zero, zero] }
            }
            Core::Triangle(TriangleBody { a, b, c }) => {
                Basis { center: (b + c) * 0.5, axes: [(b - a) * 0.5, (c - a) * 0.5, zero] }
            }
            Core::Box(own) | Core::Cylinder(own) => own,
            Core::Oval(own, step) => {
                let half = (own.half_extents() + step.abs()).to_array();
                Basis { center: own.center, axes: [0, 1, 2].map(|i| AXES[i] * half[i]) }
            }
            Core::Hull(hull, own) => {
                let ([min, max], [x, y, z]) = (hull.bounds, own.axes);
                let half = (max - min) * 0.5;
                Basis {
                    center: own.point((min + max) * 0.5),
                    axes: [x * half.x, y * half.y, z * half.z],
                }
            }
        }
    }

    /// About the size of the numbers that its points are computed from.
    #[inline]
    pub fn size(&self) -> f64 {
        if let Core::Triangle(own) = &self.core {
            return triangle_size(own);
        }
        let around = self.enclosure();
        let origin = if let Core::Hull(_, own) = self.core { own.center.norm1() } else { 0.0 };
        around.center.norm1().max(origin) + around.half_extents().norm1() + self.radius
    }
}

/// [`Shape::size`], for a triangle or lanes of them.
#[inline(always)]
pub(super) fn triangle_size<T: Real>(own: &TriangleBody<T>) -> T {
    norm1(own.a).greater(norm1(own.b)).greater(norm1(own.c))
}

impl<T: Real> TriangleBody<T> {
    /// [`Shape::extent`], for a triangle or lanes of them.
    #[inline(always)]
    pub fn extent(&self, direction: Vec3<T>) -> T {
        self.a.dot(direction).greater(self.b.dot(direction)).greater(self.c.dot(direction))
    }
}

/// Of length 1, unless it is zero.
#[inline(always)]
fn unit(v: V) -> V {
    let length = v.length();
    if length > 0.0 { v.map(|x| x / length) } else { v }
}
