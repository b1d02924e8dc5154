//! A view of a mesh's vertices and faces.

use lanecast_core::Triangle;
use lanecast_scalar::Primitives;

/// The arrays of a mesh. They are empty for any other geometry.
#[derive(Clone, Copy, Default)]
pub struct Mesh<'a> {
    /// The positions of the vertices.
    pub vertices: &'a [[f32; 3]],
    /// Three vertex indices for each face.
    pub faces: &'a [[u32; 3]],
}

impl<'a> Mesh<'a> {
    /// The arrays of `primitives`, if they are triangles.
    #[inline]
    pub fn of(primitives: &'a Primitives) -> Self {
        match primitives {
            Primitives::Triangles { vertices, faces } => Self { vertices, faces },
            _ => Self::default(),
        }
    }

    /// The corners of a face.
    #[inline]
    pub fn triangle(&self, face: u32) -> Triangle {
        Primitives::triangle(self.vertices, self.faces[face as usize])
    }
}
