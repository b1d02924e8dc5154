//! Lists of primitives, and brute force over them.

use crate::Surface;
use lanecast_core::{Aabb, Crossing, Found, Plane, Ray, Sphere, Triangle};

/// The valid primitives of one object.
#[derive(Clone, Debug)]
pub enum Primitives {
    /// An indexed mesh.
    Triangles {
        /// The positions.
        vertices: Vec<[f32; 3]>,
        /// Three indices into `vertices` for each triangle.
        faces: Vec<[u32; 3]>,
    },
    /// Spheres.
    Spheres(Vec<Sphere>),
    /// Boxes.
    Boxes(Vec<Aabb>),
    /// Planes.
    Planes(Vec<Plane>),
}

/// Evaluates `$body` with `$shape` bound to one primitive, whatever its kind.
#[macro_export]
macro_rules! with_primitive {
    ($primitives:expr, $index:expr, |$shape:ident| $body:expr) => {
        match $primitives {
            $crate::Primitives::Triangles { vertices, faces } => {
                let $shape = &$crate::Primitives::triangle(vertices, faces[$index]);
                $body
            }
            $crate::Primitives::Spheres(all) => {
                let $shape = &all[$index];
                $body
            }
            $crate::Primitives::Boxes(all) => {
                let $shape = &all[$index];
                $body
            }
            $crate::Primitives::Planes(all) => {
                let $shape = &all[$index];
                $body
            }
        }
    };
}

impl Primitives {
    /// The triangle of one face.
    #[inline(always)]
    pub fn triangle(vertices: &[[f32; 3]], [a, b, c]: [u32; 3]) -> Triangle {
        Triangle::new(vertices[a as usize], vertices[b as usize], vertices[c as usize])
    }

    /// How many there are.
    #[inline]
    pub fn count(&self) -> usize {
        match self {
            Self::Triangles { faces, .. } => faces.len(),
            Self::Spheres(all) => all.len(),
            Self::Boxes(all) => all.len(),
            Self::Planes(all) => all.len(),
        }
    }

    /// The ray's first crossing with one of them.
    #[inline]
    pub fn intersect(&self, index: usize, ray: &Ray) -> Option<Crossing> {
        with_primitive!(self, index, |shape| shape.intersect(ray))
    }

    /// The normal at the ray's crossing with one of them.
    #[inline]
    pub fn normal(&self, index: usize, ray: &Ray, front: bool) -> [f32; 3] {
        with_primitive!(self, index, |shape| shape.normal(ray, front))
    }
}

/// The closest hit, by testing every primitive. Each object comes with its first primitive's id.
pub fn closest<'a>(objects: impl IntoIterator<Item = (u32, &'a Primitives)>, ray: &Ray) -> Found {
    let mut best = Found::MISS;
    for (first_id, primitives) in objects {
        for index in 0..primitives.count() {
            if let Some(crossing) = primitives.intersect(index, ray) {
                let found = Found { crossing, id: first_id + index as u32 };
                if found.beats(&best) {
                    best = found;
                }
            }
        }
    }
    best
}
