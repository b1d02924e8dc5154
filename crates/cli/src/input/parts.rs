//! A scene's named parts. An OBJ or STL file loads as one object, however many parts it has.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use anyhow::Result;
use lanecast::world::Geometry;

use super::scene::Loaded;
use crate::session::{Session, timed};

/// All the triangles of one object that have one name, which may be empty.
struct Part {
    name: String,
    runs: Vec<Range<u32>>,
}

/// An object for each part, in the order of their first faces. Its source is the part's name, or
/// the file's if it has none, or both if another file has that name too.
pub fn split(wholes: &Loaded, session: &mut Session) -> Result<Loaded> {
    let Loaded { world, sources, .. } = wholes;
    let objects =
        world.ids().filter_map(|id| Some((id, world.geometry(id)?, world.transform(id)?)));
    let objects = Vec::from_iter(objects);
    let lists =
        objects.iter().map(|&(id, geometry, _)| by_name(world.parts(id), geometry.len() as u32));
    let lists = Vec::from_iter(lists);
    let shared = in_several_files(sources, &lists);
    let mut split = Loaded::new(session);
    timed(&mut session.stats.load, || {
        for ((&(id, geometry, transform), file), parts) in objects.iter().zip(sources).zip(&lists) {
            let first = split.world.len() as u32;
            if parts.len() < 2 || geometry.faces().is_empty() {
                split.world.add(geometry)?;
            } else {
                let vertices = geometry.to_rows()?;
                for Part { runs, .. } in parts {
                    let (vertices, faces) = faces_of(geometry, vertices.as_chunks().0, runs);
                    split.world.add_triangles(&vertices, &faces)?;
                }
            }
            let added = Vec::from_iter(first..split.world.len() as u32);
            split.world.set_transforms(&added, &[transform])?;
            if world.mask(id) == Some(0) {
                added.iter().try_for_each(|&part| split.world.set_mask(part, 0))?;
            }
            split.sources.extend(parts.iter().map(|Part { name, .. }| match name.as_str() {
                "" => file.clone(),
                name if shared.contains(name) => format!("{file}: {name}"),
                name => name.to_owned(),
            }));
            split.sources.resize(split.world.len(), file.clone());
        }
        Ok(split)
    })
}

/// Exporters often give one name, such as `Mesh`, to every file that they write.
fn in_several_files<'a>(sources: &[String], lists: &'a [Vec<Part>]) -> HashSet<&'a str> {
    let (mut first_files, mut shared) = (HashMap::new(), HashSet::new());
    for (source, parts) in sources.iter().zip(lists) {
        for Part { name, .. } in parts {
            if *first_files.entry(name).or_insert(source) != source {
                shared.insert(name.as_str());
            }
        }
    }
    shared
}

/// Gathers the named runs among `count` triangles, and the gaps between them.
fn by_name<'a>(runs: impl Iterator<Item = (&'a str, Range<u32>)>, count: u32) -> Vec<Part> {
    let (mut parts, mut indices, mut end) = (Vec::new(), HashMap::new(), 0);
    for (name, run) in runs.chain([("", count..count)]) {
        let gap = std::mem::replace(&mut end, run.end)..run.start;
        for (name, run) in [("", gap), (name, run)].into_iter().filter(|(_, run)| !run.is_empty()) {
            let index = *indices.entry(name).or_insert(parts.len());
            if index == parts.len() {
                parts.push(Part { name: name.to_owned(), runs: Vec::new() });
            }
            parts[index].runs.push(run);
        }
    }
    parts
}

/// Some of a mesh's faces, with only the vertices that they use.
fn faces_of(
    mesh: &Geometry,
    vertices: &[[f64; 3]],
    runs: &[Range<u32>],
) -> (Vec<[f64; 3]>, Vec<[u32; 3]>) {
    let faces = mesh.faces();
    let (mut kept, mut indices) = (Vec::new(), HashMap::new());
    let mut renumber = |old: u32| {
        *indices.entry(old).or_insert_with(|| {
            kept.push(vertices[old as usize]);
            kept.len() as u32 - 1
        })
    };
    let chosen = runs.iter().cloned().flatten().map(|face| faces[face as usize].map(&mut renumber));
    let faces = Vec::from_iter(chosen);
    (kept, faces)
}
