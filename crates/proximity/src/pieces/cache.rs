//! Finds a geometry's pieces once, and keeps them in it.

use super::{Face, Piece, PieceKind, Pieces, split};
use lanecast_bvh::geometry::{Mesh, SharedGeometry};
use lanecast_core::{Error, memory};
use lanecast_scalar::height_field::HeightField;

/// A geometry's pieces. The first call finds them.
#[inline]
pub(crate) fn pieces_of(geometry: &SharedGeometry) -> Result<&Pieces, Error> {
    geometry.pieces.get_or_make(|| Pieces::new(geometry.mesh(), geometry.hull.is_some()))
}

impl Pieces {
    /// The surface of a hull is closed, even if it is flat.
    pub fn new(mesh: Mesh<'_>, is_hull: bool) -> Result<Self, Error> {
        let mut pieces = match mesh.field {
            Some(field) => split_height_field(field)?,
            None => split::split(mesh.vertices, mesh.faces)?,
        };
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

/// Splits the mesh that a field stands for, and gives its faces the field's indices.
fn split_height_field(field: &HeightField) -> Result<Pieces, Error> {
    let vertices = memory::collect((0..field.heights().len() as u32).map(|i| field.vertex(i)))?;
    let indices = memory::gather((0..field.count() as u32).filter(|&i| field.has(i as usize)))?;
    let faces = memory::collect(indices.iter().map(|&index| field.face(index as usize)))?;
    let mut pieces = split::split(&vertices, &faces)?;
    let mut by_index = memory::filled(Face::new(0, 0), field.count())?;
    indices.iter().zip(&pieces.faces).for_each(|(&index, &face)| by_index[index as usize] = face);
    pieces.faces = by_index;
    let faces = pieces.order.iter_mut().chain(pieces.border.iter_mut().map(|edge| &mut edge.face));
    faces.for_each(|face| *face = indices[*face as usize]);
    Ok(pieces)
}
