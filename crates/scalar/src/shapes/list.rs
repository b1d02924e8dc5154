//! The kinds of primitive, and lists of them.

use crate::height_field::HeightField;
use lanecast_core::{Error, Plane, Triangle, memory};

/// The one list of primitives. It calls a macro with the list, and then the given arguments.
///
/// Triangles, which come from a mesh or a height field, and planes, which no tree holds, are not in
/// it: each macro has cases of its own for them.
#[macro_export]
macro_rules! with_list {
    ($($then:ident)::+, $($arguments:tt)*) => {
        $($then)::+! {
            [
                Spheres: lanecast_core::Sphere,
                Boxes: lanecast_core::Aabb,
                Capsules: lanecast_core::Capsule,
                Cylinders: lanecast_core::Cylinder,
            ]
            $($arguments)*
        }
    };
}

macro_rules! declare {
    ([$($variant:ident: $shape:ty,)*]) => {
        /// The valid primitives of one object.
        #[derive(Clone, Debug)]
        #[expect(missing_docs, reason = "the variants are the shapes")]
        pub enum Primitives {
            /// A mesh that deforms shares its faces with its earlier selves.
            Triangles { vertices: Vec<[f32; 3]>, faces: std::sync::Arc<Vec<[u32; 3]>> },
            Heights(std::sync::Arc<HeightField>),
            $($variant(Vec<$shape>),)*
            Planes(Vec<Plane>),
        }

        /// The kinds of primitive that a tree can hold.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[expect(missing_docs, reason = "the variants are the shapes")]
        pub enum Kind {
            Triangles,
            $($variant,)*
        }

        impl Kind {
            /// Each at the index that is its number.
            pub const ALL: &[Self] = &[Self::Triangles, $(Self::$variant,)*];
        }

        impl Primitives {
            /// Their kind; none for planes.
            #[inline]
            pub fn kind(&self) -> Option<Kind> {
                match self {
                    Self::Triangles { .. } | Self::Heights(_) => Some(Kind::Triangles),
                    $(Self::$variant(_) => Some(Kind::$variant),)*
                    Self::Planes(_) => None,
                }
            }

            /// How many there are, with the holes of a height field.
            #[inline]
            pub fn count(&self) -> usize {
                match self {
                    Self::Triangles { faces, .. } => faces.len(),
                    Self::Heights(field) => field.count(),
                    $(Self::$variant(all) => all.len(),)*
                    Self::Planes(all) => all.len(),
                }
            }
        }
    };
}
with_list!(declare,);

/// Evaluates `$body` with `$shape` as the type of a [`Kind`]. A caller that has dealt with
/// triangles gives another expression for them, and so spares compiling `$body` for them.
#[macro_export]
macro_rules! with_kind {
    ([$($variant:ident: $type:ty,)*] $kind:expr, $shape:ident, $body:expr, $triangles:expr) => {
        match $kind {
            $crate::Kind::Triangles => $triangles,
            $($crate::Kind::$variant => {
                type $shape = $type;
                $body
            })*
        }
    };
    ($kind:expr, |$shape:ident| $body:expr) => {
        $crate::with_kind!($kind, |$shape| $body, Triangles => {
            type $shape = lanecast_core::Triangle;
            $body
        })
    };
    ($kind:expr, |$shape:ident| $body:expr, Triangles => $triangles:expr) => {
        $crate::with_list!(lanecast_scalar::with_kind, $kind, $shape, $body, $triangles)
    };
}

/// Evaluates `$body` with `$get` bound to a function from an index to a primitive, whatever their
/// kind. A loop in `$body` is compiled once for each kind.
#[macro_export]
macro_rules! with_primitives {
    ([$($variant:ident: $type:ty,)*] $primitives:expr, $get:ident, $body:expr) => {
        match $primitives {
            $crate::Primitives::Triangles { vertices, faces } => {
                let $get = $crate::Primitives::triangles(vertices, faces);
                $body
            }
            $crate::Primitives::Heights(field) => {
                let $get = |index: usize| field.triangle(index);
                $body
            }
            $($crate::Primitives::$variant(all) => {
                let $get = |index: usize| all[index];
                $body
            })*
            $crate::Primitives::Planes(all) => {
                let $get = |index: usize| all[index];
                $body
            }
        }
    };
    ($primitives:expr, |$get:ident| $body:expr) => {
        $crate::with_list!(lanecast_scalar::with_primitives, $primitives, $get, $body)
    };
}

/// Evaluates `$body` with `$shape` bound to one primitive, whatever its kind.
#[macro_export]
macro_rules! with_primitive {
    ($primitives:expr, $index:expr, |$shape:ident| $body:expr) => {
        $crate::with_primitives!($primitives, |get| {
            let $shape = &get($index);
            $body
        })
    };
}

impl Primitives {
    /// The height field, if they are one.
    #[inline(always)]
    pub fn height_field(&self) -> Option<&std::sync::Arc<HeightField>> {
        if let Self::Heights(field) = self { Some(field) } else { None }
    }

    /// Whether an index is that of a hole in a height field, which no query sees.
    #[inline]
    pub fn is_hole(&self, index: usize) -> bool {
        self.height_field().is_some_and(|field| !field.has(index))
    }

    /// The index of each, less the holes.
    #[inline]
    pub fn indices(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.count()).filter(|&index| !self.is_hole(index))
    }

    /// The function that gives a face's triangle, by its index.
    #[inline(always)]
    pub fn triangles(
        vertices: &[[f32; 3]],
        faces: &[[u32; 3]],
    ) -> impl Fn(usize) -> Triangle + Copy {
        #[inline(always)]
        |index| Self::triangle(vertices, faces[index])
    }

    /// The triangle of one face.
    #[inline(always)]
    pub fn triangle(vertices: &[[f32; 3]], [a, b, c]: [u32; 3]) -> Triangle {
        Triangle::new(vertices[a as usize], vertices[b as usize], vertices[c as usize])
    }
}

/// For each vertex, the index of the first that has its position.
pub fn first_at_each_position(vertices: &[[f32; 3]]) -> Result<Vec<u32>, Error> {
    let mut firsts = std::collections::HashMap::new();
    firsts.try_reserve(vertices.len()).map_err(|_| memory::refused::<[u32; 4]>(vertices.len()))?;
    let first = |(i, vertex): (usize, &[f32; 3])| {
        *firsts.entry(vertex.map(|x| (x + 0.0).to_bits())).or_insert(i as u32)
    };
    memory::collect(vertices.iter().enumerate().map(first))
}
