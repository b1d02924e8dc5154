//! Which of a mesh's named runs of faces are one part.

use crate::Error;
use lanecast_bvh::collections::disjoint_sets::SignedSets;
use lanecast_core::memory;
use std::ops::Range;

/// Faces that follow each other, and their name, which is empty if they have none.
type Run<'a> = (&'a str, Range<u32>);

/// What two runs may have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Corner {
    Vertex(u32),
    /// A position on a run's border. Closed runs at one place stay apart, as they may be duplicates.
    Border([u32; 3]),
}

/// The faces of each part, in the order of their first ones. Runs of one name are joined if they are connected.
pub(super) fn parts<'a>(
    named: impl Iterator<Item = Run<'a>>,
    vertices: &[[f32; 3]],
    faces: &[[u32; 3]],
) -> Result<Vec<Vec<u32>>, Error> {
    let count = faces.len() as u32;
    let (mut runs, mut end) = (Vec::new(), 0);
    for (name, run) in named.chain([("", count..count)]) {
        let run = run.start.clamp(end, count)..run.end.clamp(end, count);
        for run in [("", end..run.start), (name, run.clone())] {
            if !run.1.is_empty() {
                memory::push(&mut runs, run)?;
            }
        }
        end = run.end;
    }
    let mut by_name = memory::collect(0..runs.len() as u32)?;
    by_name.sort_unstable_by_key(|&run| (runs[run as usize].0, run));
    let mut sets = SignedSets::new(runs.len())?;
    let mut corners = Vec::new();
    for same in by_name
        .chunk_by(|&a, &b| runs[a as usize].0 == runs[b as usize].0)
        .filter(|same| same.len() > 1)
    {
        corners.clear();
        for &run in same {
            let Range { start, end } = runs[run as usize].1;
            add_corners(run, vertices, &faces[start as usize..end as usize], &mut corners)?;
        }
        corners.sort_unstable();
        for pair in corners.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            sets.join(pair[0].1, pair[1].1, false);
        }
    }
    let mut parts = memory::filled(Vec::new(), runs.len())?;
    for (root, (_, run)) in sets.into_roots().into_iter().zip(runs) {
        memory::extend(&mut parts[root.to as usize], run)?;
    }
    parts.retain(|faces| !faces.is_empty());
    Ok(parts)
}

fn add_corners(
    run: u32,
    vertices: &[[f32; 3]],
    faces: &[[u32; 3]],
    corners: &mut Vec<(Corner, u32)>,
) -> Result<(), Error> {
    memory::extend(
        corners,
        faces.as_flattened().iter().map(|&vertex| (Corner::Vertex(vertex), run)),
    )?;
    let position = |vertex: u32| vertices[vertex as usize].map(|x| (x + 0.0).to_bits());
    let edges =
        faces.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).map(|ends| ends.map(position));
    let mut edges =
        memory::gather(edges.filter(|[a, b]| a != b).map(|[a, b]| [a.min(b), a.max(b)]))?;
    edges.sort_unstable();
    let mut border =
        edges.chunk_by(|a, b| a == b).filter(|same| same.len() % 2 == 1).flat_map(|same| same[0]);
    border.try_for_each(|end| memory::push(corners, (Corner::Border(end), run)))
}
