//! The inside test by the parity of a ray's crossings with all the open pieces.

use crate::pieces::{PieceKind, known_pieces};
use lanecast_bvh::filter::{Filter, Side};
use lanecast_bvh::options::WalkOptions;
use lanecast_bvh::scene::SceneTree;
use lanecast_core::{Ray, SceneHit, Vec3};

/// Far from every axis and diagonal. The next is tried if a ray passes through an edge, which it may
/// only graze.
const DIRECTIONS: [[f32; 3]; 4] =
    [[2.9, 1.3, 3.7], [-3.1, 2.3, 1.9], [1.7, -4.3, 2.3], [1.1, 3.7, -2.9]];

/// The normals of two copies of a face differ by less.
const PARALLEL: f64 = 1e-6;

/// Whether a ray from a point has an odd number of distinct crossings with the open pieces.
pub(super) fn has_odd_crossings(
    scene: &SceneTree,
    point: [f32; 3],
    WalkOptions { isa, filter }: WalkOptions,
    hits: &mut Vec<SceneHit>,
) -> bool {
    for ray in DIRECTIONS.map(|direction| Ray::new(point, direction)) {
        scene.crossings(isa, ray, Filter { side: Side::Both, ..filter }, hits);
        hits.retain(|hit| {
            let geometry = scene.get(hit.object).map(|object| &object.geometry);
            let pieces = geometry.and_then(|geometry| known_pieces(geometry));
            pieces.is_some_and(|pieces| {
                !pieces.all.is_empty() && pieces.piece_at(hit.primitive).kind != PieceKind::Closed
            })
        });
        hits.sort_unstable_by(|a, b| {
            (a.object.cmp(&b.object).then(a.crossing.t.total_cmp(&b.crossing.t)))
                .then(a.primitive.cmp(&b.primitive))
        });
        // Close by an edge, a ray may go in and out at what looks like one place.
        let is_corner = |pair: &[SceneHit]| {
            let normal = |i: usize| Vec3::from(scene.normal(&ray, &pair[i]));
            is_one(&pair[0], &pair[1]) && normal(0).cross(normal(1)).norm1() > PARALLEL
        };
        if hits.iter().all(|hit| scene.border_triangle(&ray, hit).is_none())
            && !hits.windows(2).any(is_corner)
        {
            break;
        }
    }
    hits.chunk_by(is_one).count() % 2 == 1
}

/// The copies of a face are crossed at one point, whose `t` may round either way.
fn is_one(a: &SceneHit, b: &SceneHit) -> bool {
    a.object == b.object && b.crossing.t <= a.crossing.t.next_up()
}
