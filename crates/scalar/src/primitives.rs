//! Lists of primitives.

use crate::Surface;
use crate::nearest::Widen;
use lanecast_core::{Aabb, Plane, Ray, Sphere, Triangle, Vec3};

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

    /// The greatest distance from a point to any of them but planes.
    pub fn farthest_from(&self, point: Vec3<f64>) -> f64 {
        let length = |v: Vec3<f64>| v.dot(v).sqrt();
        let to = |other: [f32; 3]| Vec3::from(other) - point;
        match self {
            Self::Triangles { vertices, faces } => {
                let corners = faces.as_flattened().iter().map(|&i| to(vertices[i as usize]));
                corners.map(|v| v.dot(v)).fold(0.0, f64::max).sqrt()
            }
            Self::Spheres(all) => all
                .iter()
                .map(|own| length(to(own.center)) + f64::from(own.radius))
                .fold(0.0, f64::max),
            Self::Boxes(all) => {
                let far_corner =
                    |own: &Aabb| (to(own.min) + to(own.max)).abs() + (to(own.max) - to(own.min));
                all.iter().map(|own| 0.5 * length(far_corner(own))).fold(0.0, f64::max)
            }
            Self::Planes(_) => 0.0,
        }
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

    /// The direction of the outward normal at a point on one of them; zero if there is none.
    pub fn normal_at(&self, index: usize, point: Vec3<f64>) -> Vec3<f64> {
        match self {
            Self::Triangles { vertices, faces } => {
                Self::triangle(vertices, faces[index]).widen().normal().0
            }
            Self::Spheres(all) => point - all[index].center.into(),
            Self::Planes(all) => all[index].normal.into(),
            Self::Boxes(all) => {
                let (point, Aabb { min, max }) = (point.to_array(), all[index]);
                let faces =
                    (0..3).flat_map(|axis| [(axis, -1.0, min[axis]), (axis, 1.0, max[axis])]);
                let gap =
                    |&(axis, _, face): &(usize, f32, f32)| (point[axis] - f64::from(face)).abs();
                let (axis, sign, _) =
                    faces.min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or_default();
                [0, 1, 2].map(|i| if i == axis { sign } else { 0.0 }).into()
            }
        }
    }

    /// The normal at the ray's crossing with one of them.
    #[inline]
    pub fn normal(&self, index: usize, ray: &Ray, front: bool) -> [f32; 3] {
        with_primitive!(self, index, |shape| shape.normal(ray, front))
    }
}

/// For each vertex, the index of the first that has its position.
pub fn first_at_each_position(vertices: &[[f32; 3]]) -> Vec<u32> {
    let mut firsts = std::collections::HashMap::with_capacity(vertices.len());
    (0..)
        .zip(vertices)
        .map(|(i, v)| *firsts.entry(v.map(|x| (x + 0.0).to_bits())).or_insert(i))
        .collect()
}
