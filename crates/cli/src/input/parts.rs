//! A scene's named parts. An OBJ or STL file loads as one object, however many parts it has.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use anyhow::Result;
use lanecast::{Geometry, Origin};

use super::placements::Instance;
use super::scene::{Contents, Object};
use crate::session::{Session, timed};

/// All the triangles of one object that have one name, which may be empty.
struct Part {
    name: String,
    runs: Vec<Range<u32>>,
}

/// An object for each part, in the order of their first faces. Its `source` is the part's name, or
/// the file's if it has none, or both if another file has that name too.
pub fn split(contents: Contents, origin: Origin, session: &mut Session) -> Result<Vec<Object>> {
    let mut lists = Vec::new();
    for model in contents.models() {
        let Some(model) = model else {
            lists.push(Vec::new());
            continue;
        };
        lists.extend(model.placements().iter().enumerate().map(|(index, placement)| {
            let count = model.meshes()[placement.mesh()].triangles().len();
            by_name(model.parts(index), count as u32)
        }));
    }
    let wholes = contents.into_objects(origin, session)?;
    let (shared, mut objects) = (in_several_files(&wholes, &lists), Vec::new());
    for (whole, parts) in wholes.into_iter().zip(&lists) {
        let Instance { geometry, transform, flattened } = &whole.instance;
        for Part { name, runs } in parts {
            let geometry = match parts.len() {
                1 => geometry.clone(),
                _ => timed(&mut session.stats.load, || faces_of(geometry, runs))?,
            };
            let source = match name.as_str() {
                "" => whole.source.clone(),
                name if shared.contains(name) => format!("{}: {name}", whole.source),
                name => name.to_owned(),
            };
            let instance = Instance { geometry, transform: *transform, flattened: *flattened };
            objects.push(Object { source, kind: whole.kind, instance });
        }
        if parts.is_empty() {
            objects.push(whole);
        }
    }
    Ok(objects)
}

/// Exporters often give one name, such as `Mesh`, to every file that they write.
fn in_several_files<'a>(objects: &[Object], lists: &'a [Vec<Part>]) -> HashSet<&'a str> {
    let (mut first_files, mut shared) = (HashMap::new(), HashSet::new());
    for (Object { source, .. }, parts) in objects.iter().zip(lists) {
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
fn faces_of(mesh: &Geometry, runs: &[Range<u32>]) -> Result<Geometry> {
    let (vertices, faces) = mesh.as_triangles().unwrap_or_default();
    let (mut kept, mut indices) = (Vec::new(), HashMap::new());
    let mut renumber = |old: u32| {
        *indices.entry(old).or_insert_with(|| {
            kept.push(vertices[old as usize]);
            kept.len() as u32 - 1
        })
    };
    let chosen = runs.iter().cloned().flatten().map(|face| faces[face as usize].map(&mut renumber));
    let faces = Vec::from_iter(chosen);
    Ok(Geometry::triangles(&kept, &faces)?)
}
