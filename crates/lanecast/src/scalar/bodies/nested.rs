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
    /// A point of the first such piece, where no surfaces touch. The part's own pieces come first.
    pub fn nested_point(&self) -> Result<Option<V>, Error> {
        let own_pieces = pieces(self.part.geometry, &self.shapes)?;
        let mut objects = Vec::new();
        for (object, shapes) in &self.objects {
            objects.push((object.map, shapes, pieces(object.geometry, shapes)?));
        }
        for point in points(&own_pieces, &self.shapes).map(|offset| self.position + offset) {
            for (map, _, pieces) in &objects {
                if is_inside(pieces, map.map_or(point, |map| map.local_point(point))) {
                    return Ok(Some(point));
                }
            }
        }
        let Some(map) = Affine::new(self.part.columns) else { return Ok(None) };
        let mut offsets = objects.iter().flat_map(|(_, shapes, pieces)| points(pieces, shapes));
        let held = offsets.find(|&offset| is_inside(&own_pieces, map.local_step(offset)));
        Ok(held.map(|offset| self.position + offset))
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

/// One point of each piece but planes, which nothing can hold.
fn points(pieces: &[ListedPiece], shapes: &[Shape<'_>]) -> impl Iterator<Item = V> {
    let firsts = pieces.iter().map(|piece| &shapes[piece.first as usize]);
    let bounded = firsts.filter(|shape| !matches!(shape.core, Core::Plane { .. }));
    bounded.map(|shape| shape.support(V::new(1.0, 0.0, 0.0)))
}

/// Whether a closed piece winds around a point, and none of its cavities does.
fn is_inside(pieces: &[ListedPiece], point: V) -> bool {
    let winds = |piece: &ListedPiece| {
        piece.closed_surface.iter().map(|face| face.winding(point)).sum::<f64>().abs() > 0.5
    };
    let is_hollow =
        |index| pieces.iter().any(|piece| piece.cavity_of == Some(index) && winds(piece));
    let mut solids = (0..).zip(pieces).filter(|(_, piece)| piece.cavity_of.is_none());
    solids.any(|(index, piece)| winds(piece) && !is_hollow(index))
}
