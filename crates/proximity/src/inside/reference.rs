//! The scalar twin of the inside test: a sum over every triangle.

use super::interior::inside_view;
use super::open_pieces::winds;
use super::sheets::is_behind;
use crate::distance::least_by_brute_force;
use crate::pieces::{Piece, PieceKind, pieces_of};
use lanecast_bvh::boxes::holds;
use lanecast_bvh::filter::Filter;
use lanecast_bvh::scene::SceneTree;
use lanecast_core::{Error, Vec3};
use lanecast_scalar::measure::Distance;
use lanecast_scalar::{Primitive, with_primitives};

/// A number whose size is over a half just where a point is inside. See `lanecast::scalar`.
pub fn winding_number(scene: &SceneTree, point: Vec3<f64>, filter: Filter) -> Result<f64, Error> {
    let view = inside_view(scene, filter)?;
    let seen = || scene.objects().filter(|(_, object)| filter.sees(object));
    let (mut open, mut closed) = (0.0, 0.0);
    for (id, object) in seen() {
        let (all, point) = (object.primitives(), object.local_point(point));
        if with_primitives!(all, |get| all.indices().any(|i| get(i).winding(point).is_infinite())) {
            return Ok(f64::INFINITY);
        }
        let pieces = pieces_of(&object.geometry)?;
        let winding = |piece: &Piece| {
            let faces = pieces.triangles(object.geometry.mesh(), std::iter::once(piece));
            faces.map(|face| face.winding(point)).sum::<f64>()
        };
        let is_holder = |piece: &Piece| {
            piece.kind == PieceKind::Closed
                && holds(&piece.bounds, point)
                && winding(piece).abs() > 0.5
        };
        let holders: Vec<_> = (0..).zip(&pieces.all).filter(|holder| is_holder(holder.1)).collect();
        let is_hollow = |index| holders.iter().any(|holder| holder.1.cavity_of == Some(index));
        if holders.iter().any(|&(index, piece)| !piece.is_cavity() && !is_hollow(index)) {
            closed += 1.0;
        }
        let open_pieces = pieces.all.iter().filter(|piece| winds(piece, view.is_joined(id)));
        open += open_pieces.map(winding).sum::<f64>();
    }
    let faces = |_, _| {
        seen().flat_map(|(id, object)| object.primitives().indices().map(move |i| (id, i as u32)))
    };
    if closed == 0.0
        && open.abs() <= 0.5
        && let Some(nearest) = least_by_brute_force(scene, &Distance(point), filter)
        && is_behind(scene, &view, point, nearest, faces)
    {
        closed = 1.0;
    }
    Ok(if open < -0.5 { open - closed } else { open + closed })
}
