//! The trees that the inside test keeps over a geometry's open pieces.

use crate::pieces::{Piece, PieceKind, pieces_of};
use crate::winding::{BorderTree, WindingTree};
use lanecast_bvh::boxes::EMPTY;
use lanecast_bvh::collections::lazy::Lazy;
use lanecast_bvh::geometry::SharedGeometry;
use lanecast_core::Error;

/// The trees over a mesh's open pieces. Each is built by the first query that needs it.
#[derive(Default)]
struct MeshWinding {
    /// Each array has a tree without the sheets, and one with them.
    borders: [Lazy<BorderTree>; 2],
    trees: [Lazy<WindingTree>; 2],
}

/// Whether a piece adds to the winding number of the open ones. A sheet does where its object is
/// *joined*: it encloses a space together with other objects.
#[inline]
pub(crate) fn winds(piece: &Piece, is_joined: bool) -> bool {
    piece.kind == PieceKind::Enclosing || (is_joined && piece.kind == PieceKind::Sheet)
}

/// The border edges of the pieces that wind.
pub(super) fn open_edges(
    geometry: &SharedGeometry,
    is_joined: bool,
) -> Result<impl Iterator<Item = [[f32; 3]; 2]>, Error> {
    let pieces = pieces_of(geometry)?;
    let open = pieces.all.iter().filter(move |piece| winds(piece, is_joined));
    Ok(open.flat_map(|piece| pieces.border_of(piece)).map(|edge| edge.ends(geometry.mesh())))
}

/// The tree over the border edges of the pieces that wind.
pub(super) fn open_border(
    geometry: &SharedGeometry,
    is_joined: bool,
) -> Result<&BorderTree, Error> {
    let make =
        || BorderTree::new(open_edges(geometry, is_joined)?, geometry.bounds().unwrap_or(EMPTY));
    winding_of(geometry)?.borders[usize::from(is_joined)].get_or_make(make)
}

/// The tree over the faces of the pieces that wind.
pub(crate) fn open_faces(
    geometry: &SharedGeometry,
    is_joined: bool,
) -> Result<&WindingTree, Error> {
    let pieces = pieces_of(geometry)?;
    let open = pieces.all.iter().filter(|piece| winds(piece, is_joined));
    let make = || WindingTree::new(pieces.triangles(geometry.mesh(), open));
    winding_of(geometry)?.trees[usize::from(is_joined)].get_or_make(make)
}

/// The tree that [`open_border`] gives, if it has been made.
#[inline]
pub(super) fn known_border(geometry: &SharedGeometry, is_joined: bool) -> Option<&BorderTree> {
    geometry.winding.get::<MeshWinding>()?.borders[usize::from(is_joined)].get()
}

fn winding_of(geometry: &SharedGeometry) -> Result<&MeshWinding, Error> {
    geometry.winding.get_or_make(|| Ok(MeshWinding::default()))
}
