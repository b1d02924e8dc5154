//! Which side of a sheet a point is on.
//!
//! At an edge or a vertex, the normals of the faces there are weighted by their angles: Bærentzen and
//! Aanæs, "Signed Distance Computation Using the Angle Weighted Pseudonormal" (2005).

use super::interior::FilteredInterior;
use crate::distance::Nearest;
use crate::pieces::{PieceKind, known_pieces};

use lanecast_bvh::scene::SceneTree;
use lanecast_core::Vec3;
use lanecast_scalar::body::{Body, Place};
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::leaving::ROUNDING;
use lanecast_scalar::triangle::TriangleBody;
use lanecast_scalar::{Primitive, with_placed, with_primitive};

type V = Vec3<f64>;

/// A face of a sheet, in the scene's frame.
pub(super) struct SheetFace {
    pub corners: TriangleBody<f64>,
    /// Of length 1, and on the side that it counts as facing.
    normal: V,
}

/// Whether a sheet is at a point's nearest place, and the point is behind it. `near` lists in order each face of a
/// sheet within a distance of a point, and any other primitives.
pub(super) fn is_behind<I: Iterator<Item = (u32, u32)>>(
    scene: &SceneTree,
    view: &FilteredInterior<'_>,
    point: V,
    Nearest { object: id, primitive, .. }: Nearest,
    near: impl FnOnce(V, f64) -> I,
) -> bool {
    let Some(object) = scene.get(id) else { return false };
    let found = with_primitive!(object.primitives(), primitive as usize, |shape| {
        with_placed!(shape, &object.map, |body| body.nearest(point))
    });
    let ([u, v], offset) = (found.uv, found.offset);
    let is_within_face = u.min(v).min(1.0 - u - v) > power_of_two(-20);
    let nearest_face = sheet_face(scene, view, id, primitive);
    let (own_height, place) =
        (nearest_face.map_or(0.0, |nearest_face| nearest_face.normal.dot(offset)), point - offset);
    // No search reaches past the largest `f32`.
    if (is_within_face && own_height > 0.0) || place.norm_max() > f64::from(f32::MAX) {
        return own_height < 0.0;
    }

    let radius = meeting_radius(place.norm_max(), offset.norm_max());
    let (mut height, mut angles) = (0.0, 0.0);
    for (id, face) in near(place, radius) {
        if let Some(SheetFace { corners, normal }) = sheet_face(scene, view, id, face) {
            let angle = corners.angle_at(place, radius);
            height += angle * normal.dot(offset);
            angles += angle;
        }
    }
    // The two sides of a sheet cancel, but for rounding.
    height < -power_of_two(-24) * angles * offset.length()
}

/// Faces that meet only to within their rounding count as meeting: so near a place whose coordinates have this size,
/// for a point at this distance.
pub(super) fn meeting_radius(size: f64, distance: f64) -> f64 {
    size * ROUNDING + distance * power_of_two(-30)
}

pub(super) fn sheet_face(
    scene: &SceneTree,
    view: &FilteredInterior<'_>,
    id: u32,
    face: u32,
) -> Option<SheetFace> {
    let object = scene.get(id)?;
    let pieces = known_pieces(&object.geometry).filter(|pieces| pieces.has(PieceKind::Sheet))?;
    if pieces.piece_at(face).kind != PieceKind::Sheet || view.is_joined(id) {
        return None;
    }
    let triangle = object.geometry.mesh().triangle(face).widen();
    let normal = (triangle.b - triangle.a).cross(triangle.c - triangle.a)
        * f64::from(pieces.face(face).sign());
    let (corners, normal) = match &object.map {
        Some(map) => (triangle.place(map), map.normal(normal)),
        None => (triangle, normal),
    };
    (normal.dot(normal) > 0.0).then(|| SheetFace { corners, normal: normal.normalized() })
}
