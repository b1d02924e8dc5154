//! The hull of a closed piece, if the piece fills it.

use super::{Piece, PieceKind, Pieces};
use lanecast_bvh::geometry::{Mesh, SharedGeometry};
use lanecast_core::{Error, Triangle, Vec3, memory};
use lanecast_scalar::Primitive;
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::hull::Hull;
use std::sync::Arc;

/// A vertex of a convex piece may be off by this share of its coordinates, as when they were written
/// with six digits.
const ROUNDING: f64 = power_of_two(-18);
/// How many faces are tried before a hull is made. Few concave pieces pass.
const SAMPLES: usize = 16;

impl Pieces {
    /// A geometry that stands for a piece, if that is closed and convex and has no cavity.
    pub fn hull<'a>(
        &self,
        mesh: Mesh<'_>,
        piece: &'a Piece,
    ) -> Result<Option<&'a SharedGeometry>, Error> {
        if piece.kind != PieceKind::Closed || piece.is_cavity() || piece.has_cavities {
            return Ok(None);
        }
        Ok(piece.hull.get_or_make(|| self.new_hull(mesh, piece))?.as_deref())
    }

    fn new_hull(
        &self,
        mesh: Mesh<'_>,
        piece: &Piece,
    ) -> Result<Option<Arc<SharedGeometry>>, Error> {
        let faces = self.faces_of(piece);
        let mut corners = memory::gather(faces.iter().flat_map(|&face| mesh.face(face)))?;
        corners.sort_unstable();
        corners.dedup();
        let points = memory::collect(corners.iter().map(|&vertex| mesh.vertex(vertex)))?;
        let rounding = ROUNDING * piece.bounds.coordinate_sizes(Vec3::default()).norm_max();
        let is_outer = |face: &u32, extent: &dyn Fn(Vec3<f64>) -> f64| {
            has_all_on_one_side(mesh.triangle(*face), extent, rounding, piece.size())
        };
        let by_points = |way: Vec3<f64>| {
            points.iter().map(|&point| way.dot(point.into())).fold(f64::MIN, f64::max)
        };
        if !faces
            .iter()
            .step_by(faces.len().div_ceil(SAMPLES))
            .all(|face| is_outer(face, &by_points))
        {
            return Ok(None);
        }
        let (hull, surface) = Hull::new(&points)?;
        let is_convex = faces.iter().all(|face| is_outer(face, &|way| way.dot(hull.support(way))));
        Ok(is_convex.then(|| SharedGeometry::with_hull(surface, Some(hull))))
    }
}

/// Whether a face's plane has a whole piece of some size on one side. `extent` gives the greatest dot
/// product of a vector with a point of that piece.
fn has_all_on_one_side(
    face: Triangle,
    extent: &dyn Fn(Vec3<f64>) -> f64,
    rounding: f64,
    size: f64,
) -> bool {
    let corners = face.widen();
    let (ab, ac) = (corners.b - corners.a, corners.c - corners.a);
    let normal = ab.cross(ac);
    // Rounding tilts a narrow face by more.
    let tolerance =
        (rounding * (ab.length() + ac.length()) * size).min(normal.length() * size / 64.0);
    let is_sliver = normal.length() <= 64.0 * rounding * (ab.length() + ac.length());
    is_sliver || [normal, -normal].iter().any(|&way| extent(way) - way.dot(corners.a) <= tolerance)
}
