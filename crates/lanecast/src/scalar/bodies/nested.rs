//! A piece of one side that lies inside a closed mesh of the other.

use super::pairs::AllPairs;
use lanecast_bvh::geometry::SharedGeometry;
use lanecast_core::{Error, Vec3};
use lanecast_proximity::{ListedPiece, list_pieces};
use lanecast_scalar::Primitive;
use lanecast_scalar::affine::Affine;
use lanecast_scalar::narrow::{Core, Shape};

type V = Vec3<f64>;

impl AllPairs<'_> {
    /// The first such piece, where no surfaces touch: the first primitives of the part's piece and of the
    /// object's, and a point of the inner one. The part's own pieces come first.
    pub fn nested(&self) -> Result<Option<([u32; 2], V)>, Error> {
        let own_pieces = pieces(self.part.geometry, &self.shapes)?;
        let mut objects = Vec::new();
        for (object, shapes) in &self.objects {
            objects.push((object.map, shapes, pieces(object.geometry, shapes)?));
        }
        for (first, offset) in points(&own_pieces, &self.shapes) {
            let point = self.position + offset;
            for (map, _, pieces) in &objects {
                if let Some(other) = holder(pieces, map.map_or(point, |map| map.local_point(point)))
                {
                    return Ok(Some(([first, other], point)));
                }
            }
        }
        let Some(map) = Affine::new(self.part.columns) else { return Ok(None) };
        let mut offsets = objects.iter().flat_map(|(_, shapes, pieces)| points(pieces, shapes));
        Ok(offsets.find_map(|(other, offset)| {
            Some(([holder(&own_pieces, map.local_step(offset))?, other], self.position + offset))
        }))
    }
}

/// Outside a mesh, each shape is a piece, and has no closed surface.
fn pieces(geometry: &SharedGeometry, shapes: &[Shape<'_>]) -> Result<Vec<ListedPiece>, Error> {
    if geometry.is_mesh() {
        return list_pieces(geometry);
    }
    let alone = |first| ListedPiece { first, closed_surface: Vec::new(), cavity_of: None };
    Ok((0..shapes.len() as u32).map(alone).collect())
}

/// The first primitive and one point of each piece but planes, which nothing can hold.
fn points(pieces: &[ListedPiece], shapes: &[Shape<'_>]) -> impl Iterator<Item = (u32, V)> {
    let firsts = pieces.iter().map(|piece| (piece.first, &shapes[piece.first as usize]));
    let bounded = firsts.filter(|(_, shape)| !matches!(shape.core, Core::Plane { .. }));
    bounded.map(|(first, shape)| (first, shape.support(V::new(1.0, 0.0, 0.0))))
}

/// The first face of the first closed piece that winds around a point, while none of its cavities does.
fn holder(pieces: &[ListedPiece], point: V) -> Option<u32> {
    let winds = |piece: &ListedPiece| {
        piece.closed_surface.iter().map(|face| face.winding(point)).sum::<f64>().abs() > 0.5
    };
    let is_hollow =
        |index| pieces.iter().any(|piece| piece.cavity_of == Some(index) && winds(piece));
    let mut solids = (0..).zip(pieces).filter(|(_, piece)| piece.cavity_of.is_none());
    solids.find(|&(index, piece)| winds(piece) && !is_hollow(index)).map(|(_, piece)| piece.first)
}
