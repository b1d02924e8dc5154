//! The normals of a part's hits.

use super::faces::{BLOCK, HitFaces};
use super::output::Output;
use super::tiles::Part;
use lanecast_bvh::scene::SceneTree;
use lanecast_core::INVALID_ID;
use lanecast_simd::{Isa, OCTET, triangle, vectorize};

pub(crate) fn add_normals(
    scene: &SceneTree,
    isa: Option<Isa>,
    part: &Part<'_>,
    out: &Output<'_>,
    normals: &mut [[f32; 3]],
) {
    let alone = |i: usize| {
        let object = scene.get(out.object[i]).filter(|_| out.id[i] != INVALID_ID);
        object.map_or([0.0; 3], |object| object.normal(out.id[i], &part.ray(i), out.front[i]))
    };
    let Some(isa) = isa.filter(|_| normals.len() >= OCTET) else {
        return normals.iter_mut().enumerate().for_each(|(i, normal)| *normal = alone(i));
    };
    let (mut faces, mut found) = (HitFaces::new(), [[0.0; 3]; BLOCK]);
    // Runs on one object whose normals are not just their triangles', and whether those were fetched.
    let mut special = [(0, 0, false); BLOCK];
    for (start, normals) in (0..).step_by(BLOCK).zip(normals.chunks_mut(BLOCK)) {
        let (rays, mut count) = (start..start + normals.len(), 0);
        faces.fetch(scene, &out.object[rays.clone()], &out.id[rays], |runs, object, is_fetched| {
            special[count % BLOCK] = (runs.start as u8, (runs.end - 1) as u8, is_fetched);
            count += usize::from(!is_fetched || object.is_some_and(|object| object.map.is_some()));
        });
        let blocks = faces.triangles.as_chunks().0.iter().take(faces.count.div_ceil(OCTET));
        vectorize!(isa => |s| {
            for (triangles, found) in blocks.zip(found.as_chunks_mut().0) {
                *found = triangle::normals(s, triangles);
            }
        });
        let length = normals.len();
        let special = special[..count].iter().map(|&(first, last, is_fetched)| {
            let runs = usize::from(first)..usize::from(last) + 1;
            let rays = faces.rays(runs.clone(), length);
            (runs, scene.get(out.object[start + rays.start]), rays, is_fetched)
        });
        for (runs, object, ..) in special.clone() {
            for normal in &mut found[runs] {
                *normal = object.map_or([0.0; 3], |object| object.placed_normal(*normal));
            }
        }
        normals.iter_mut().enumerate().for_each(|(i, normal)| *normal = found[faces.run(i)]);
        for (.., rays, _) in
            special.filter(|(_, object, _, is_fetched)| object.is_some() && !is_fetched)
        {
            rays.for_each(|i| normals[i] = alone(start + i));
        }
    }
}
