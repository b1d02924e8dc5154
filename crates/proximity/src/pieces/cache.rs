//! Finds a geometry's pieces once, and keeps them in it.

use super::{Piece, PieceKind, Pieces, split};
use lanecast_bvh::geometry::{Mesh, SharedGeometry};
use lanecast_core::Error;

/// A geometry's pieces. The first call finds them.
#[inline]
pub(crate) fn pieces_of(geometry: &SharedGeometry) -> Result<&Pieces, Error> {
    geometry.pieces.get_or_make(|| Pieces::new(geometry.mesh(), geometry.hull.is_some()))
}

impl Pieces {
    /// The surface of a hull is closed, even if it is flat.
    pub fn new(mesh: Mesh<'_>, is_hull: bool) -> Result<Self, Error> {
        let mut pieces = split::split(mesh.vertices, mesh.faces)?;
        pieces.all.iter_mut().filter(|_| is_hull).for_each(|piece| piece.kind = PieceKind::Closed);
        pieces.kinds = pieces.all.iter().fold(0, |bits, piece| bits | 1 << piece.kind as u8);
        pieces.has_cracks = pieces.all.iter().any(Piece::is_cracked);
        pieces.nest(mesh)?;
        Ok(pieces)
    }
}

/// A geometry's pieces, if they have been found.
#[inline(always)]
pub(crate) fn known_pieces(geometry: &SharedGeometry) -> Option<&Pieces> {
    geometry.pieces.get()
}
