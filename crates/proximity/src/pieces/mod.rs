//! The connected pieces of a mesh: which are closed, how those nest, and which way each face counts.

mod box_tree;
mod cache;
mod convex;
mod copies;
mod cracks;
mod edges;
mod enclosure;
mod list;
mod nesting;
mod outline;
mod split;

pub(crate) use box_tree::BoxTree;
pub(crate) use cache::{known_pieces, pieces_of};
pub(crate) use convex::Wrap;
pub(crate) use cracks::{BorderEdge, Neighbour, add_neighbour, partner};
pub(crate) use enclosure::encloses;
pub use list::{ListedPiece, list_pieces};

use crate::winding::{BorderTree, WindingTree, by_passes};
use lanecast_bvh::boxes::{EMPTY, holds};
use lanecast_bvh::collections::lazy::Lazy;
use lanecast_bvh::geometry::{Mesh, SharedGeometry};
use lanecast_core::{Aabb, Error, Triangle, Vec3, memory};
use std::ops::Range;
use std::sync::Arc;

type V = Vec3<f64>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PieceKind {
    /// It has no opening that matters at its own scale.
    Closed,
    /// It is open, and nearly encloses a space.
    Enclosing,
    /// It is open, and encloses nothing by itself.
    Sheet,
    /// It is open, and is stored once for each side or has no area.
    Sideless,
}

/// A face's piece, and the way in which it counts.
#[derive(Clone, Copy)]
pub(crate) struct Face(u32);

impl Face {
    fn new(piece: u32, sign: i8) -> Self {
        Self(piece << 2 | (sign + 1) as u32)
    }

    #[inline]
    pub fn piece(self) -> u32 {
        self.0 >> 2
    }

    /// 1 if it counts as it is stored, -1 if reversed, and 0 if not at all.
    #[inline]
    pub fn sign(self) -> i8 {
        (self.0 & 3) as i8 - 1
    }
}

/// An edge that a piece runs along more often one way than the other.
#[derive(Clone, Copy)]
pub(crate) struct Border {
    /// The vertices where it starts and ends, and then the third of its face.
    pub corners: [u32; 3],
    pub face: u32,
    /// The distance to the edge on the other side of a crack; infinite if there is none.
    gap: f64,
}

impl Border {
    pub fn ends(&self, mesh: Mesh<'_>) -> [[f32; 3]; 2] {
        [0, 1].map(|i| mesh.vertex(self.corners[i]))
    }

    pub fn edge(&self, mesh: Mesh<'_>) -> BorderEdge {
        BorderEdge::new(self.corners.map(|vertex| mesh.vertex(vertex).into()))
    }

    /// Whether no other edge of the mesh continues it.
    pub fn is_free(&self) -> bool {
        self.gap.is_infinite()
    }
}

/// Faces that are joined across edges and cracks.
pub(crate) struct Piece {
    pub kind: PieceKind,
    pub bounds: Aabb,
    /// It is negative if the faces count inwards.
    volume: f64,
    /// The closed piece that it hollows out.
    pub cavity_of: Option<u32>,
    pub has_cavities: bool,
    faces: Range<usize>,
    border: Range<usize>,
    border_tree: Lazy<BorderTree>,
    winding_tree: Lazy<WindingTree>,
    hull: Lazy<Option<Arc<SharedGeometry>>>,
    wrap: Lazy<Wrap>,
}

impl Piece {
    fn new(faces: Range<usize>, border: Range<usize>) -> Self {
        Self {
            kind: PieceKind::Sideless,
            bounds: EMPTY,
            volume: 0.0,
            cavity_of: None,
            has_cavities: false,
            faces,
            border,
            border_tree: Lazy::default(),
            winding_tree: Lazy::default(),
            hull: Lazy::default(),
            wrap: Lazy::default(),
        }
    }

    pub fn is_cavity(&self) -> bool {
        self.cavity_of.is_some()
    }

    /// Whether it is closed but for cracks or small holes, so that one ray does not tell its inside.
    #[inline]
    pub fn is_cracked(&self) -> bool {
        self.kind == PieceKind::Closed && !self.border.is_empty()
    }

    /// The sum of its box's sides.
    fn size(&self) -> f64 {
        (V::from(self.bounds.max) - self.bounds.min.into()).norm1()
    }
}

#[derive(Default)]
pub(crate) struct Pieces {
    /// In the order of their first faces.
    pub all: Vec<Piece>,
    faces: Vec<Face>,
    /// The indices of the faces, by piece.
    order: Vec<u32>,
    /// By piece, and then by face.
    border: Vec<Border>,
    /// The tree over the closed pieces' boxes.
    pub closed: BoxTree,
    /// A bit for each kind that there is.
    kinds: u8,
    pub has_cracks: bool,
    /// The outlines of the enclosing pieces and of the sheets.
    outlines: [Lazy<Outline>; 2],
    /// That around all of them.
    wrap: Lazy<Wrap>,
}

impl Pieces {
    #[inline]
    pub fn has(&self, kind: PieceKind) -> bool {
        self.kinds >> kind as u8 & 1 != 0
    }

    #[inline]
    pub fn face(&self, face: u32) -> Face {
        self.faces[face as usize]
    }

    /// The piece that a face is in.
    #[inline]
    pub fn piece_at(&self, face: u32) -> &Piece {
        &self.all[self.face(face).piece() as usize]
    }

    /// The piece that a face is in or, if that is a cavity, the piece that it hollows out.
    pub fn whole_at(&self, face: u32) -> &Piece {
        let piece = self.piece_at(face);
        piece.cavity_of.map_or(piece, |outer| &self.all[outer as usize])
    }

    /// 1 if a face's normal leads out of the solid that it bounds, -1 if that leads in, and 0 if there is none.
    pub fn outward(&self, face: u32) -> i8 {
        match self.piece_at(face) {
            piece if piece.kind != PieceKind::Closed => 0,
            piece if (piece.volume < 0.0) == piece.is_cavity() => self.face(face).sign(),
            _ => -self.face(face).sign(),
        }
    }

    /// The faces of a piece, in order.
    pub fn faces_of(&self, piece: &Piece) -> &[u32] {
        &self.order[piece.faces.clone()]
    }

    pub fn border_of(&self, piece: &Piece) -> &[Border] {
        &self.border[piece.border.clone()]
    }

    /// The edges of one face that are on a border.
    pub fn border_at(&self, face: u32) -> impl Iterator<Item = &Border> {
        let all = self.border_of(self.piece_at(face));
        all[all.partition_point(|edge| edge.face < face)..]
            .iter()
            .take_while(move |edge| edge.face == face)
    }

    /// The faces of some pieces that count, each wound as it does.
    pub fn triangles<'a>(
        &'a self,
        mesh: Mesh<'a>,
        pieces: impl Iterator<Item = &'a Piece>,
    ) -> impl Iterator<Item = Triangle> {
        pieces.flat_map(|piece| self.faces_of(piece)).filter_map(move |&face| {
            let triangle @ Triangle { a, b, c } = mesh.triangle(face);
            [Some(Triangle::new(a, c, b)), None, Some(triangle)]
                [(self.face(face).sign() + 1) as usize]
        })
    }

    /// The tree over one piece's border.
    pub fn border_tree<'a>(
        &self,
        mesh: Mesh<'_>,
        piece: &'a Piece,
    ) -> Result<&'a BorderTree, Error> {
        let edges = self.border_of(piece).iter().map(|edge| edge.ends(mesh));
        piece.border_tree.get_or_make(|| BorderTree::new(edges, piece.bounds))
    }

    /// Whether a point is within one closed piece or on it, by a sum over its faces.
    pub fn winds_around(&self, mesh: Mesh<'_>, piece: &Piece, point: V) -> Result<bool, Error> {
        // A hull rules a point out far sooner than the sum does.
        if !holds(&piece.bounds, point) || piece.wrap.get().is_some_and(|wrap| wrap.excludes(point))
        {
            return Ok(false);
        }
        let triangles = self.triangles(mesh, std::iter::once(piece));
        let tree = piece.winding_tree.get_or_make(|| WindingTree::new(triangles))?;
        Ok(by_passes(|far| tree.winding(point, far)))
    }

    /// Replaces `solids` with the closed pieces that hold a point outside their cavities, in order.
    pub fn solids_at(&self, mesh: Mesh<'_>, point: V, solids: &mut Vec<u32>) -> Result<(), Error> {
        solids.clear();
        self.closed.each_holding(point, |index| {
            match self.winds_around(mesh, &self.all[index as usize], point)? {
                true => memory::push(solids, index),
                false => Ok(()),
            }
        })?;
        solids.sort_unstable();
        self.keep_solids(solids);
        Ok(())
    }

    /// Of the closed pieces that hold a point, in order, keeps those whose cavities do not.
    pub fn keep_solids(&self, holders: &mut Vec<u32>) {
        /// Marks a piece to be dropped, and keeps the order.
        const HOLLOW: u32 = 1 << 31;
        for i in 0..holders.len() {
            if let Some(outer) = self.all[(holders[i] & !HOLLOW) as usize].cavity_of {
                holders[i] |= HOLLOW;
                if let Ok(place) = holders.binary_search_by_key(&outer, |holder| holder & !HOLLOW) {
                    holders[place] |= HOLLOW;
                }
            }
        }
        holders.retain(|holder| holder & HOLLOW == 0);
    }
}

/// A summary of all the pieces of one kind.
#[derive(Default)]
pub(crate) struct Outline {
    /// The sum of their area vectors.
    pub area_vector: V,
    /// Area vectors that stand for those of the faces.
    pub faces: Vec<V>,
    /// Edges with no partner in the mesh, each with the length of border that it stands for.
    pub border: Vec<(Border, f64)>,
}
