//! What moves as one when two things are freed.

use super::nested::{any_point, each_solid_at};
use super::part::{convex, convex_count, is_solid};
use crate::pieces::{Piece, PieceKind, Pieces, Wrap, pieces_of};
use lanecast_bvh::geometry::SharedGeometry;
use lanecast_core::{Error, Vec3};
use lanecast_scalar::Primitive;
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::narrow::Frame;
use lanecast_scalar::triangle::TriangleBody;

type V = Vec3<f64>;

/// A mesh with up to so many pieces, and so many closed ones, has few enough to try each.
const FEW_PIECES: usize = 64;
const FEW_CLOSED: usize = 3;

/// What a part of a mesh takes in. All but one piece are surfaces, with no inside.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Span {
    One,
    Open,
    All,
}

/// A convex primitive, or a piece of a mesh with its cavities.
#[derive(Clone, Copy)]
pub(super) struct ConnectedPart<'a> {
    pub geometry: &'a SharedGeometry,
    /// Its first primitive.
    pub first: u32,
    piece: Option<(&'a Pieces, &'a Piece)>,
    /// For several pieces, `piece` is an open one of them.
    pub span: Span,
}

impl<'a> ConnectedPart<'a> {
    /// The connected part that a primitive is in.
    pub fn of(geometry: &'a SharedGeometry, primitive: u32) -> Result<Self, Error> {
        if !geometry.is_mesh() {
            return Ok(Self { geometry, first: primitive, piece: None, span: Span::One });
        }
        let pieces = pieces_of(geometry)?;
        let piece = pieces.whole_at(primitive);
        Ok(Self {
            geometry,
            first: pieces.faces_of(piece)[0],
            piece: Some((pieces, piece)),
            span: Span::One,
        })
    }

    /// Those of a geometry that has few: each closed piece, and then all the open ones as one.
    pub fn few(
        geometry: &'a SharedGeometry,
    ) -> Result<Option<[Option<Self>; FEW_CLOSED + 1]>, Error> {
        let mut parts = [None; FEW_CLOSED + 1];
        if !geometry.is_mesh() {
            parts[0] = Some(Self::of(geometry, 0)?);
            return Ok((convex_count(geometry) == 1).then_some(parts));
        }
        let (pieces, mut closed) = (pieces_of(geometry)?, 0);
        if pieces.all.len() > FEW_PIECES {
            return Ok(None);
        }
        for piece in pieces.all.iter().filter(|piece| !piece.is_cavity()) {
            let part = Self {
                geometry,
                first: pieces.faces_of(piece)[0],
                piece: Some((pieces, piece)),
                span: Span::One,
            };
            match piece.kind {
                PieceKind::Closed if closed == FEW_CLOSED => return Ok(None),
                PieceKind::Closed => (parts[closed], closed) = (Some(part), closed + 1),
                _ => _ = parts[FEW_CLOSED].get_or_insert(Self { span: Span::Open, ..part }),
            }
        }
        Ok(Some(parts))
    }

    /// That of a geometry which is one solid or one closed piece, or all of a mesh that has a few open ones.
    pub fn whole(geometry: &'a SharedGeometry) -> Result<Option<Self>, Error> {
        Ok(match Self::few(geometry)? {
            Some([.., Some(open)]) => Some(Self { span: Span::All, ..open }),
            Some([only, None, ..]) => only,
            _ => None,
        })
    }

    /// The faces of each of its pieces, without any cavities.
    pub fn faces(self) -> impl Iterator<Item = &'a [u32]> {
        self.piece.into_iter().flat_map(move |(pieces, piece)| {
            let some =
                if self.span == Span::One { std::slice::from_ref(piece) } else { &pieces.all };
            some.iter().map(|piece| pieces.faces_of(piece)).filter(move |faces| self.has(faces[0]))
        })
    }

    /// 1 if a face's normal leads out of it, -1 if that leads in, and 0 if it has no inside.
    pub fn outward(&self, face: u32) -> i8 {
        self.piece.filter(|_| self.span == Span::One).map_or(0, |(pieces, _)| pieces.outward(face))
    }

    /// Its hull, if it is a closed piece or all of a mesh.
    pub fn wrap(&self) -> Result<Option<&'a Wrap>, Error> {
        match self.piece {
            Some((pieces, _)) if self.span == Span::All => pieces.wrap_all(self.geometry.mesh()),
            Some((pieces, piece)) => pieces.wrap(self.geometry.mesh(), piece),
            None => Ok(None),
        }
    }

    pub fn has(&self, primitive: u32) -> bool {
        match self.piece {
            Some((pieces, piece)) => match self.span {
                Span::One => std::ptr::eq(pieces.whole_at(primitive), piece),
                Span::Open => pieces.piece_at(primitive).kind != PieceKind::Closed,
                Span::All => true,
            },
            None => primitive == self.first,
        }
    }

    pub fn is_closed_mesh(&self) -> bool {
        self.piece.is_some_and(|(_, piece)| piece.kind == PieceKind::Closed)
    }

    /// Its hull, if it is a convex and closed piece of a mesh.
    pub fn hull(&self) -> Result<Option<&'a SharedGeometry>, Error> {
        self.piece.map_or(Ok(None), |(pieces, piece)| pieces.hull(self.geometry.mesh(), piece))
    }

    /// Whether it is a closed mesh that holds a point of its own frame.
    pub fn holds(&self, point: V) -> Result<bool, Error> {
        if !self.is_closed_mesh() {
            return Ok(false);
        }
        each_solid_at(self.geometry, point, |first| Ok(first != self.first)).map(|goes_on| !goes_on)
    }

    /// A point of it, which is off its surface if it has an inside. A door that fills a wall's
    /// thickness has its faces in the wall's, where they decide nothing.
    pub fn inner_point(&self, frame: &Frame) -> Result<V, Error> {
        if self.is_closed_mesh() {
            let TriangleBody { a, b, c } = self.geometry.mesh().triangle(self.first).widen();
            let (middle, normal) = ((a + b + c) * (1.0 / 3.0), (b - a).cross(c - a));
            let step = normal * (power_of_two(-8) / normal.length().sqrt().max(f64::MIN_POSITIVE));
            for point in [middle - step, middle + step] {
                if self.holds(point)? {
                    return Ok(frame.point(point));
                }
            }
        }
        let shape = convex(self.geometry, self.first, frame);
        if !is_solid(self.geometry) {
            return Ok(any_point(&shape));
        }
        let corners = [[1.0, 0.9, 0.8], [1.0, -0.9, -0.8], [-1.0, 0.9, -0.8], [-1.0, -0.9, 0.8]];
        let ways = corners.map(|[x, y, z]| V::new(x, y, z).normalized());
        let sum = ways
            .iter()
            .fold(V::default(), |sum, &way| sum + shape.support(way) + shape.support(-way));
        Ok(sum * 0.125)
    }

    /// At least the distance between any two of its points; zero for a plane.
    pub fn diameter(&self, frame: &Frame) -> f64 {
        let (around, radius) = match self.piece {
            Some((_, piece)) => {
                let bounds = self
                    .geometry
                    .bounds()
                    .filter(|_| self.span != Span::One)
                    .unwrap_or(piece.bounds);
                (frame.cuboid(bounds.min.into(), bounds.max.into()), 0.0)
            }
            None => {
                let shape = convex(self.geometry, self.first, frame);
                (shape.enclosure(), shape.radius)
            }
        };
        2.0 * (around.half_extents().length() + radius)
    }
}
