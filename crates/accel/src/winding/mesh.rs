//! What the inside test keeps for a geometry.

use super::{BorderTree, WindingTree};
use crate::pieces::{Mesh, Piece, PieceKind, Pieces};
use crate::scene::SharedGeometry;
use crate::support::{boxes::EMPTY, lazy::Lazy};
use lanecast_core::Error;

/// Each part is made by the first query that needs it. It is empty for all but a mesh.
#[derive(Default)]
pub(crate) struct MeshWinding {
    pub pieces: Lazy<Pieces>,
    /// These are of the open pieces: without the sheets, and with them.
    pub(super) borders: [Lazy<BorderTree>; 2],
    trees: [Lazy<WindingTree>; 2],
}

/// Whether a piece adds to the winding number of the open ones. A sheet does where its object is
/// *joined*: it encloses a space together with other objects.
#[inline]
pub(crate) fn winds(piece: &Piece, is_joined: bool) -> bool {
    piece.kind == PieceKind::Enclosing || (is_joined && piece.kind == PieceKind::Sheet)
}

impl SharedGeometry {
    #[inline]
    pub(crate) fn mesh(&self) -> Mesh<'_> {
        Mesh::of(&self.primitives)
    }

    #[inline]
    pub(crate) fn pieces(&self) -> Result<&Pieces, Error> {
        self.winding.pieces.get_or_make(|| Pieces::new(self.mesh(), self.hull.is_some()))
    }

    /// The border edges of the pieces that wind.
    pub(super) fn open_edges(
        &self,
        is_joined: bool,
    ) -> Result<impl Iterator<Item = [[f32; 3]; 2]>, Error> {
        let pieces = self.pieces()?;
        let open = pieces.all.iter().filter(move |piece| winds(piece, is_joined));
        Ok(open.flat_map(|piece| pieces.border_of(piece)).map(|own| own.ends(self.mesh().vertices)))
    }

    /// The tree over those edges.
    pub(super) fn open_border(&self, is_joined: bool) -> Result<&BorderTree, Error> {
        let make = || BorderTree::new(self.open_edges(is_joined)?, self.bounds().unwrap_or(EMPTY));
        self.winding.borders[usize::from(is_joined)].get_or_make(make)
    }

    /// The tree over the faces of those pieces.
    pub(crate) fn open_faces(&self, is_joined: bool) -> Result<&WindingTree, Error> {
        let pieces = self.pieces()?;
        let open = pieces.all.iter().filter(|piece| winds(piece, is_joined));
        let make = || WindingTree::new(pieces.triangles(self.mesh(), open));
        self.winding.trees[usize::from(is_joined)].get_or_make(make)
    }
}
