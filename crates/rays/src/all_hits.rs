//! All the hits along one ray, in order, with each crossing listed once.

use lanecast_bvh::scene::SceneTree;
use lanecast_core::{Ray, SceneHit};

/// Sorts a ray's hits, and keeps one of each crossing.
pub(crate) fn sort_and_merge_hits(scene: &SceneTree, ray: &Ray, hits: &mut Vec<SceneHit>) {
    hits.sort_unstable_by(|a, b| {
        a.crossing
            .t
            .total_cmp(&b.crossing.t)
            .then((a.object, a.primitive).cmp(&(b.object, b.primitive)))
    });
    hits.dedup();

    // Each triangle at an edge or vertex reports the crossing there, with a `t` that may be
    // rounded either way. So the last such crossing of each object is remembered for one step.
    let (mut kept, mut borders) = (0, Vec::<SceneHit>::new());
    for i in 0..hits.len() {
        let hit = hits[i];
        let is_close = |other: &SceneHit| {
            other.crossing.t.next_up() >= hit.crossing.t
                && hit.crossing.t.next_up() >= other.crossing.t
        };
        let is_alone =
            !hits.get(i + 1).is_some_and(is_close) && !borders.last().is_some_and(is_close);
        if let Some(corners) = (!is_alone).then(|| scene.border_triangle(ray, &hit)).flatten() {
            borders.retain(is_close);
            let is_same = |other: &SceneHit| {
                let is_joined = || {
                    scene
                        .border_triangle(ray, other)
                        .is_some_and(|others| others.iter().any(|corner| corners.contains(corner)))
                };
                other.object == hit.object && (other.crossing.t == hit.crossing.t || is_joined())
            };
            if borders.iter().any(is_same) {
                continue;
            }
            borders.push(hit);
        }
        (hits[kept], kept) = (hit, kept + 1);
    }
    hits.truncate(kept);
}
