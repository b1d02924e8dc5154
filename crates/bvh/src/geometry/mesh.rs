//! A view of the vertices and faces of a mesh or a height field.

use lanecast_core::Triangle;
use lanecast_scalar::Primitives;
use lanecast_scalar::height_field::HeightField;

/// The arrays of a mesh, which are empty for any other geometry, or a height field.
#[derive(Clone, Copy, Default)]
pub struct Mesh<'a> {
    /// The positions of the vertices.
    pub vertices: &'a [[f32; 3]],
    /// Three vertex indices for each face.
    pub faces: &'a [[u32; 3]],
    /// It stands for the arrays. Its vertices are its samples.
    pub field: Option<&'a HeightField>,
}

impl<'a> Mesh<'a> {
    /// The view of `primitives`, if they are triangles.
    #[inline]
    pub fn of(primitives: &'a Primitives) -> Self {
        match primitives {
            Primitives::Triangles { vertices, faces } => Self { vertices, faces, field: None },
            Primitives::Heights(field) => Self { field: Some(field), ..Self::default() },
            _ => Self::default(),
        }
    }

    /// Whether it has no faces.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.faces.is_empty() && self.field.is_none()
    }

    /// The position of a vertex.
    #[inline]
    pub fn vertex(&self, index: u32) -> [f32; 3] {
        self.field.map_or_else(|| self.vertices[index as usize], |field| field.vertex(index))
    }

    /// The vertex indices of a face.
    #[inline]
    pub fn face(&self, face: u32) -> [u32; 3] {
        self.field.map_or_else(|| self.faces[face as usize], |field| field.face(face as usize))
    }

    /// The corners of a face.
    #[inline]
    pub fn triangle(&self, face: u32) -> Triangle {
        match self.field {
            None => Primitives::triangle(self.vertices, self.faces[face as usize]),
            Some(field) => field.triangle(face as usize),
        }
    }
}
