//! A mesh's pieces as plain lists, for the reference.

use super::{Piece, PieceKind, pieces_of};
use lanecast_bvh::geometry::SharedGeometry;
use lanecast_core::{Error, Triangle, memory};

/// Faces that are joined across edges and cracks.
pub struct ListedPiece {
    /// The index of its first face.
    pub first: u32,
    /// Its faces, all wound one way, if it is closed. Otherwise none.
    pub closed_surface: Vec<Triangle>,
    /// The index of the piece that it hollows out.
    pub cavity_of: Option<u32>,
}

/// The pieces of a mesh, in the order of their first faces.
pub fn list_pieces(mesh: &SharedGeometry) -> Result<Vec<ListedPiece>, Error> {
    let pieces = pieces_of(mesh)?;
    let mut list = memory::with_capacity(pieces.all.len())?;
    for piece @ &Piece { kind, cavity_of, .. } in &pieces.all {
        let mut closed_surface = Vec::new();
        if kind == PieceKind::Closed {
            let mut faces = pieces.triangles(mesh.mesh(), std::iter::once(piece));
            faces.try_for_each(|face| memory::push(&mut closed_surface, face))?;
        }
        list.push(ListedPiece { first: pieces.faces_of(piece)[0], closed_surface, cavity_of });
    }
    Ok(list)
}
