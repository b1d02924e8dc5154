//! The border of some meshes: the edges that are run along more often one way than the other.

use lanecast_core::{Error, memory};
use lanecast_scalar::first_at_each_position;

/// Short closed paths, whose edges add up to a border once those that run both ways cancel.
pub(super) struct Loops {
    points: Vec<[f32; 3]>,
    /// Where each loop starts in `points`, and where the last one ends.
    starts: Vec<usize>,
    longest: usize,
}

impl Loops {
    /// From edges, given by one end after the other. Vertices at one position are one. No loop has
    /// more than `longest` edges, which must be at least 4.
    pub fn new(ends: &[[f32; 3]], longest: usize) -> Result<Self, Error> {
        let mut loops = Self { points: Vec::new(), starts: vec![0], longest };
        loops.trace(ends, (0..ends.len() as u32 / 2).map(|i| [2 * i, 2 * i + 1]))?;
        Ok(loops)
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn get(&self, index: usize) -> &[[f32; 3]] {
        &self.points[self.starts[index]..self.starts[index + 1]]
    }

    /// Adds some edges, as loops that meet no position twice.
    fn trace(
        &mut self,
        ends: &[[f32; 3]],
        edges: impl Iterator<Item = [u32; 2]>,
    ) -> Result<(), Error> {
        let mut edges = unmatched(ends, edges)?;
        edges.sort_unstable();

        // For each vertex, its first edge that is still to be walked, and its place in the path.
        let mut next = memory::filled(0, ends.len())?;
        let mut places = memory::filled(None, ends.len())?;
        edges.iter().enumerate().rev().for_each(|(i, edge)| next[edge[0] as usize] = i);
        let mut path = Vec::new();
        for &[mut at, _] in &edges {
            // As many edges leave a vertex as reach it, so the path can end only where it began.
            while let Some(&[_, to]) = edges.get(next[at as usize]).filter(|edge| edge[0] == at) {
                next[at as usize] += 1;
                places[at as usize] = Some(path.len());
                memory::push(&mut path, at as usize)?;
                if let Some(start) = places[to as usize] {
                    path[start..].iter().for_each(|&vertex| places[vertex] = None);
                    self.push(memory::collect(path.drain(start..).map(|vertex| ends[vertex]))?)?;
                }
                at = to;
            }
        }
        Ok(())
    }

    /// A long loop is cut into runs, each closed by its chord, and the loop of those chords. Where it
    /// is smooth, the runs span little area, and so can be left out from quite close by.
    fn push(&mut self, mut points: Vec<[f32; 3]>) -> Result<(), Error> {
        while points.len() > self.longest {
            let (count, runs) = (points.len(), points.len().div_ceil(self.longest - 1));
            let start = |run: usize| (run as u64 * count as u64 / runs as u64) as usize;
            for run in 0..runs {
                self.add((start(run)..start(run + 1) + 1).map(|i| points[i % count]))?;
            }
            points = memory::collect((0..runs).map(|run| points[start(run)]))?;
        }
        if points.len() > 2 { self.add(points.into_iter()) } else { Ok(()) }
    }

    fn add(&mut self, points: impl ExactSizeIterator<Item = [f32; 3]>) -> Result<(), Error> {
        memory::extend(&mut self.points, points)?;
        memory::push(&mut self.starts, self.points.len())
    }
}

pub(super) fn edges_of(points: &[[f32; 3]]) -> impl Iterator<Item = [[f32; 3]; 2]> {
    points.iter().zip(points.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

/// The edges that are left when each cancels one that runs the other way.
fn unmatched(
    vertices: &[[f32; 3]],
    edges: impl Iterator<Item = [u32; 2]>,
) -> Result<Vec<[u32; 2]>, Error> {
    let first = first_at_each_position(vertices)?;
    // The lower vertex, the higher, and whether the edge runs up.
    let key = |[from, to]: [u32; 2]| {
        u64::from(from.min(to)) << 33 | u64::from(from.max(to)) << 1 | u64::from(from < to)
    };
    let welded = edges.map(|edge| edge.map(|i| first[i as usize]));
    let mut keys = memory::gather(welded.filter(|[from, to]| from != to).map(key))?;
    keys.sort_unstable();
    let mut left = Vec::new();
    for run in keys.chunk_by(|a, b| a >> 1 == b >> 1) {
        let (low, high) = ((run[0] >> 33) as u32, (run[0] >> 1) as u32);
        let ups = run.iter().filter(|&key| key & 1 == 1).count();
        let edge = if 2 * ups > run.len() { [low, high] } else { [high, low] };
        memory::extend(&mut left, std::iter::repeat_n(edge, ups.abs_diff(run.len() - ups)))?;
    }
    Ok(left)
}
