//! The kinds of geometry, as tables of numbers.

use super::extent::Extent;
use super::rows::{Rows, refuse};
use crate::{Error, Geometry};
use bytemuck::cast_slice;
use std::{fmt, str::FromStr};

/// What a [`Geometry`](super::Geometry) is made of, and what its rows hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// A vertex in each row, and faces beside them.
    Triangles,
    /// A centre and a radius.
    Spheres,
    /// The lowest corner and the highest.
    Boxes,
    /// Two ends and a radius.
    Capsules,
    /// The centres of the two caps, and a radius.
    Cylinders,
    /// The points of a convex hull.
    Hull,
    /// The terms of n·x + d = 0.
    Planes,
}

impl Kind {
    /// The stored form numbers them in this order.
    pub(super) const ALL: [Self; 7] = [
        Self::Triangles,
        Self::Spheres,
        Self::Boxes,
        Self::Capsules,
        Self::Cylinders,
        Self::Hull,
        Self::Planes,
    ];

    /// Its name in lower case, which `parse` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Triangles => "triangles",
            Self::Spheres => "spheres",
            Self::Boxes => "boxes",
            Self::Capsules => "capsules",
            Self::Cylinders => "cylinders",
            Self::Hull => "hull",
            Self::Planes => "planes",
        }
    }

    /// The numbers in a row.
    pub fn width(self) -> usize {
        match self {
            Self::Triangles | Self::Hull => 3,
            Self::Spheres | Self::Planes => 4,
            Self::Boxes => 6,
            Self::Capsules | Self::Cylinders => 7,
        }
    }

    /// How many points a row starts with.
    pub(super) fn points(self) -> usize {
        if self == Self::Planes { 0 } else { self.width() / 3 }
    }

    /// A box around one row. It is loose for a cylinder, and means nothing for a plane.
    #[inline(always)]
    pub(super) fn extent(self, rows: &Rows<'_>, row: usize) -> Extent {
        match self {
            Self::Spheres => {
                let [center @ .., radius] = rows.get::<4>(row);
                Extent::point(center).grown(radius)
            }
            Self::Boxes => {
                let [min, max] = bytemuck::cast(rows.get::<6>(row));
                Extent { min, max }
            }
            Self::Capsules | Self::Cylinders => {
                let [ends @ .., radius] = rows.get::<7>(row);
                Extent::around(bytemuck::cast::<_, [_; 2]>(ends).map(Extent::point)).grown(radius)
            }
            _ => Extent::point(rows.get(row)),
        }
    }

    /// The engine's geometry, from whole rows.
    pub(super) fn make(self, numbers: &[f32], faces: &[[u32; 3]]) -> Result<Geometry, Error> {
        match self {
            Self::Triangles => Geometry::triangles(numbers.as_chunks::<3>().0, faces),
            Self::Spheres => Geometry::spheres(numbers.as_chunks::<4>().0),
            Self::Boxes => Geometry::boxes(numbers.as_chunks::<6>().0),
            Self::Capsules => Geometry::capsules(numbers.as_chunks::<7>().0),
            Self::Cylinders => Geometry::cylinders(numbers.as_chunks::<7>().0),
            Self::Hull => Geometry::hull(numbers.as_chunks::<3>().0),
            Self::Planes => Geometry::planes(numbers.as_chunks::<4>().0),
        }
    }

    /// What [`make`](Self::make) would take to make a geometry again.
    pub(super) fn of(geometry: &Geometry) -> (Self, &[f32], &[[u32; 3]]) {
        let shapes = (geometry.as_spheres().map(|all| (Self::Spheres, cast_slice(all))))
            .or(geometry.as_boxes().map(|all| (Self::Boxes, cast_slice(all))))
            .or(geometry.as_capsules().map(|all| (Self::Capsules, cast_slice(all))))
            .or(geometry.as_cylinders().map(|all| (Self::Cylinders, cast_slice(all))))
            .or(geometry.as_planes().map(|all| (Self::Planes, cast_slice(all))));
        let (vertices, faces) = geometry.as_triangles().unwrap_or_default();
        match shapes {
            Some((kind, numbers)) => (kind, numbers, &[]),
            None if geometry.is_hull() => (Self::Hull, vertices.as_flattened(), &[]),
            None => (Self::Triangles, vertices.as_flattened(), faces),
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Kind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let kind = Self::ALL.into_iter().find(|kind| kind.name() == name);
        kind.map_or_else(|| refuse(format!("no kind of geometry is named {name:?}")), Ok)
    }
}
