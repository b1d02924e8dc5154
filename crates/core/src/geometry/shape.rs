use crate::{Error, ErrorKind, error};
use bytemuck::{Pod, Zeroable};

/// A two-sided triangle. Its front is the side from which `a`, `b`, `c` run counter-clockwise.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Triangle {
    /// The vertex at `(u, v) = (0, 0)`.
    pub a: [f32; 3],
    /// The vertex at `(u, v) = (1, 0)`.
    pub b: [f32; 3],
    /// The vertex at `(u, v) = (0, 1)`.
    pub c: [f32; 3],
}

/// A closed ball.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Sphere {
    /// The centre.
    pub center: [f32; 3],
    /// The radius, which may be zero.
    pub radius: f32,
}

/// A closed axis-aligned box, which may be flat or a single point.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Aabb {
    /// The lowest corner.
    pub min: [f32; 3],
    /// The highest corner.
    pub max: [f32; 3],
}

/// The points within `radius` of a segment. With equal ends it is a sphere.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Capsule {
    /// One end of the segment.
    pub a: [f32; 3],
    /// The other.
    pub b: [f32; 3],
    /// The radius, which may be zero.
    pub radius: f32,
}

/// A solid cylinder with flat caps.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Cylinder {
    /// The centre of one cap.
    pub a: [f32; 3],
    /// The centre of the other, which must differ.
    pub b: [f32; 3],
    /// The radius, which may be zero.
    pub radius: f32,
}

/// The points `x` with `normal · x + offset = 0`. The normal points to the front.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Plane {
    /// The normal, of any length but zero.
    pub normal: [f32; 3],
    /// The constant term.
    pub offset: f32,
}

impl Triangle {
    /// A triangle from its vertices.
    #[inline]
    pub fn new(a: impl Into<[f32; 3]>, b: impl Into<[f32; 3]>, c: impl Into<[f32; 3]>) -> Self {
        Self { a: a.into(), b: b.into(), c: c.into() }
    }
}

impl Sphere {
    /// A sphere from its centre and radius.
    #[inline]
    pub fn new(center: impl Into<[f32; 3]>, radius: f32) -> Self {
        Self { center: center.into(), radius }
    }
}

impl Aabb {
    /// A box from its lowest and highest corners.
    #[inline]
    pub fn new(min: impl Into<[f32; 3]>, max: impl Into<[f32; 3]>) -> Self {
        Self { min: min.into(), max: max.into() }
    }
}

impl Capsule {
    /// A capsule from the ends of its segment, and its radius.
    #[inline]
    pub fn new(a: impl Into<[f32; 3]>, b: impl Into<[f32; 3]>, radius: f32) -> Self {
        Self { a: a.into(), b: b.into(), radius }
    }
}

impl Cylinder {
    /// A cylinder from the centres of its caps, and its radius.
    #[inline]
    pub fn new(a: impl Into<[f32; 3]>, b: impl Into<[f32; 3]>, radius: f32) -> Self {
        Self { a: a.into(), b: b.into(), radius }
    }
}

impl Plane {
    /// A plane from the terms of `normal · x + offset = 0`.
    #[inline]
    pub fn new(normal: impl Into<[f32; 3]>, offset: f32) -> Self {
        Self { normal: normal.into(), offset }
    }
}

macro_rules! from_row {
    ($shape:ty, $row:ty, $doc:literal) => {
        #[doc = $doc]
        impl From<$row> for $shape {
            #[inline]
            fn from(row: $row) -> Self {
                bytemuck::cast(row)
            }
        }
    };
}
from_row!(Triangle, [[f32; 3]; 3], "The three vertices.");
from_row!(Sphere, [f32; 4], "The centre, then the radius.");
from_row!(Aabb, [f32; 6], "The lowest corner, then the highest.");
from_row!(Capsule, [f32; 7], "The two ends, then the radius.");
from_row!(Cylinder, [f32; 7], "The two ends, then the radius.");
from_row!(Plane, [f32; 4], "The normal, then the offset.");

/// The checks that a shape passes before any query sees it.
pub trait Validate: Pod {
    /// What an error calls the shape.
    const NAME: &'static str;

    /// What is wrong with a shape whose numbers are all finite.
    fn flaw(&self) -> Option<String> {
        None
    }

    /// Checks the shape, which is element `index` of the caller's input.
    #[inline]
    fn validate(&self, index: usize) -> Result<(), Error> {
        let numbers: &[f32] = bytemuck::cast_slice(std::slice::from_ref(self));
        let flaw = match numbers.iter().find(|x| !x.is_finite()) {
            Some(x) => Some(format!("it holds {x}; every number must be finite")),
            None => self.flaw(),
        };
        match flaw {
            Some(flaw) => {
                Err(error(ErrorKind::InvalidGeometry, format!("{} {index}: {flaw}", Self::NAME)))
            }
            None => Ok(()),
        }
    }
}

impl Validate for [f32; 3] {
    const NAME: &'static str = "vertex";
}

impl Validate for Triangle {
    const NAME: &'static str = "triangle";
}

impl Validate for Sphere {
    const NAME: &'static str = "sphere";

    #[inline]
    fn flaw(&self) -> Option<String> {
        radius_flaw(self.radius)
    }
}

impl Validate for Capsule {
    const NAME: &'static str = "capsule";

    #[inline]
    fn flaw(&self) -> Option<String> {
        radius_flaw(self.radius)
    }
}

impl Validate for Cylinder {
    const NAME: &'static str = "cylinder";

    #[inline]
    fn flaw(&self) -> Option<String> {
        let no_axis = || format!("both ends are at {:?}, so it has no axis", self.a);
        radius_flaw(self.radius).or_else(|| (self.a == self.b).then(no_axis))
    }
}

#[inline]
fn radius_flaw(radius: f32) -> Option<String> {
    (radius < 0.0).then(|| format!("the radius {radius} is negative"))
}

impl Validate for Aabb {
    const NAME: &'static str = "box";

    #[inline]
    fn flaw(&self) -> Option<String> {
        let axis = (0..3).find(|&i| self.min[i] > self.max[i])?;
        let name = ["x", "y", "z"][axis];
        Some(format!("min_{name} {} is above max_{name} {}", self.min[axis], self.max[axis]))
    }
}

impl Validate for Plane {
    const NAME: &'static str = "plane";

    fn flaw(&self) -> Option<String> {
        (self.normal == [0.0; 3]).then(|| "the normal is zero".into())
    }
}
