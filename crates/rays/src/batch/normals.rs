//! The normals of a part's hits.

use super::output::Output;
use super::tiles::Part;
use lanecast_bvh::scene::SceneTree;
use lanecast_core::{INVALID_ID, Triangle};
use lanecast_scalar::Primitives;
use lanecast_simd::{Isa, OCTET, triangle, vectorize};

/// Rays taken through each pass together. Enough to overlap their trips to memory.
const BLOCK: usize = 256;

/// Each pass is a short loop with no branch that depends on a load, so the loads overlap.
pub(crate) fn add_normals(
    scene: &SceneTree,
    isa: Option<Isa>,
    part: &Part<'_>,
    out: &Output<'_>,
    normals: &mut [[f32; 3]],
) {
    if normals.is_empty() {
        return;
    }
    const NOTHING: Triangle = Triangle { a: [0.0; 3], b: [1.0, 0.0, 0.0], c: [0.0, 1.0, 0.0] };
    let (mut places, mut faces, mut triangles) = ([0; BLOCK], [[0; 3]; BLOCK], [NOTHING; BLOCK]);
    let (mut slots, mut found) = ([0; BLOCK], [[0.0; 3]; BLOCK]);
    for (start, normals) in (0..).step_by(BLOCK).zip(normals.chunks_mut(BLOCK)) {
        let (objects, ids) =
            (&out.object[start..][..normals.len()], &out.id[start..][..normals.len()]);
        normals.fill([0.0; 3]);
        let mut count = 0;
        for (i, &id) in ids.iter().enumerate() {
            places[count % BLOCK] = i;
            count += usize::from(id != INVALID_ID);
        }
        for places in places[..count].chunk_by(|&a, &b| objects[a] == objects[b]) {
            let Some(object) = scene.get(objects[places[0]]) else { continue };
            let (Some(isa), Primitives::Triangles { vertices, faces: all }, true) =
                (isa, object.primitives(), places.len() >= OCTET / 2)
            else {
                for &i in places {
                    normals[i] = object.normal(ids[i], &part.ray(start + i), out.front[start + i]);
                }
                continue;
            };
            // Neighbouring rays often hit one triangle, whose normal is the same everywhere.
            let (mut slot, mut last) = (usize::MAX, INVALID_ID);
            for (&i, entry) in places.iter().zip(&mut slots) {
                slot = slot.wrapping_add(usize::from(ids[i] != last)) % BLOCK;
                (faces[slot], *entry, last) = (all[ids[i] as usize], slot, ids[i]);
            }
            for (triangle, &face) in triangles.iter_mut().zip(&faces[..=slot]) {
                *triangle = Primitives::triangle(vertices, face);
            }
            let blocks = triangles.as_chunks().0.iter().take(slot / OCTET + 1);
            vectorize!(isa => |s| {
                for (triangles, found) in blocks.zip(found.as_chunks_mut().0) {
                    *found = triangle::normals(s, triangles);
                }
            });
            if object.map.is_some() {
                found[..=slot]
                    .iter_mut()
                    .for_each(|normal| *normal = object.placed_normal(*normal));
            }
            places.iter().zip(&slots).for_each(|(&i, &slot)| normals[i] = found[slot % BLOCK]);
        }
    }
}
