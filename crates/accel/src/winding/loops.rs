//! The border of some meshes: the edges that are run along more often one way than the other.
use lanecast_scalar::first_at_each_position;

/// Edges, given by one end after the other, as closed loops, none of which meets a position twice.
/// Vertices at one position are one.
pub(super) fn loops(ends: &[[f32; 3]]) -> Vec<Vec<[f32; 3]>> {
    let mut edges = unmatched(ends, (0..ends.len() as u32 / 2).map(|i| [2 * i, 2 * i + 1]));
    edges.sort_unstable();

    // For each vertex, its first edge that is still to be walked, and its place in the path.
    let (mut next, mut places) = (vec![0; ends.len()], vec![None; ends.len()]);
    edges.iter().enumerate().rev().for_each(|(i, edge)| next[edge[0] as usize] = i);
    let (mut loops, mut path) = (Vec::new(), Vec::new());
    for &[mut at, _] in &edges {
        // As many edges leave a vertex as reach it, so the path can end only where it began.
        while let Some(&[_, to]) = edges.get(next[at as usize]).filter(|edge| edge[0] == at) {
            next[at as usize] += 1;
            places[at as usize] = Some(path.len());
            path.push(at as usize);
            if let Some(start) = places[to as usize] {
                path[start..].iter().for_each(|&vertex| places[vertex] = None);
                loops.push(path.drain(start..).map(|vertex| ends[vertex]).collect());
            }
            at = to;
        }
    }
    loops
}

/// The edges that are left when each cancels one that runs the other way.
fn unmatched(vertices: &[[f32; 3]], edges: impl Iterator<Item = [u32; 2]>) -> Vec<[u32; 2]> {
    let first = first_at_each_position(vertices);
    // The lower vertex, the higher, and whether the edge runs up.
    let key = |[from, to]: [u32; 2]| {
        u64::from(from.min(to)) << 33 | u64::from(from.max(to)) << 1 | u64::from(from < to)
    };
    let welded = edges.map(|edge| edge.map(|i| first[i as usize]));
    let mut keys: Vec<_> = welded.filter(|[from, to]| from != to).map(key).collect();
    keys.sort_unstable();
    let mut left = Vec::new();
    for run in keys.chunk_by(|a, b| a >> 1 == b >> 1) {
        let (low, high) = ((run[0] >> 33) as u32, (run[0] >> 1) as u32);
        let ups = run.iter().filter(|&key| key & 1 == 1).count();
        let edge = if 2 * ups > run.len() { [low, high] } else { [high, low] };
        left.extend(std::iter::repeat_n(edge, ups.abs_diff(run.len() - ups)));
    }
    left
}
