//! The kinds of geometry, as tables of numbers.

use super::extent::Extent;
use super::rows::{Rows, refuse};
use crate::{Error, Geometry};
use bytemuck::cast_slice;
use lanecast_scalar::{Primitives, with_list};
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
    /// The position of a sample. It is made by [`Geometry::height_field`](super::Geometry::height_field).
    HeightField,
}

impl Kind {
    /// The stored form numbers them in this order, so a new kind goes last.
    pub(super) const ALL: [Self; 8] = [
        Self::Triangles,
        Self::Spheres,
        Self::Boxes,
        Self::Capsules,
        Self::Cylinders,
        Self::Hull,
        Self::Planes,
        Self::HeightField,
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
            Self::HeightField => "height_field",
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
            Self::Triangles | Self::Hull | Self::Planes | Self::HeightField => {
                Extent::point(rows.get(row))
            }
        }
    }
}

/// What follows from the list of primitives. A row holds a shape's fields, in order.
macro_rules! rows_of_shapes {
    ([$($variant:ident: $shape:ty,)*]) => {
        impl Kind {
            /// The numbers in a row.
            pub fn width(self) -> usize {
                match self {
                    Self::Triangles | Self::Hull | Self::HeightField => 3,
                    $(Self::$variant => width_of::<$shape>(),)*
                    Self::Planes => 4,
                }
            }

            /// The engine's geometry, from whole rows.
            pub(super) fn make(self, numbers: &[f32], faces: &[[u32; 3]]) -> Result<Geometry, Error> {
                match self {
                    Self::Triangles => Geometry::triangles(numbers.as_chunks::<3>().0, faces),
                    $(Self::$variant => {
                        let rows = numbers.as_chunks::<{ width_of::<$shape>() }>().0;
                        Geometry::of_shapes(Primitives::$variant, rows)
                    })*
                    Self::Hull => Geometry::hull(numbers.as_chunks::<3>().0),
                    Self::Planes => Geometry::planes(numbers.as_chunks::<4>().0),
                    Self::HeightField => refuse("a height field is made by `height_field`".into()),
                }
            }

            /// What [`make`](Self::make) would take to make a geometry again. A height field has no rows.
            pub(super) fn of(geometry: &Geometry) -> (Self, &[f32], &[[u32; 3]]) {
                match &*geometry.shared().primitives {
                    Primitives::Triangles { vertices, .. } if geometry.is_hull() => {
                        (Self::Hull, vertices.as_flattened(), &[])
                    }
                    Primitives::Triangles { vertices, faces } => {
                        (Self::Triangles, vertices.as_flattened(), faces)
                    }
                    Primitives::Heights(_) => (Self::HeightField, &[], &[]),
                    $(Primitives::$variant(all) => (Self::$variant, cast_slice(all), &[]),)*
                    Primitives::Planes(all) => (Self::Planes, cast_slice(all), &[]),
                }
            }
        }
    };
}
with_list!(rows_of_shapes,);

const fn width_of<Shape>() -> usize {
    size_of::<Shape>() / size_of::<f32>()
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
